"""Real processes that are stopped, disks that fill, and files that are damaged."""

import gc
import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
import weakref
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from commands import command, refusal, run_json
from samples import save_scenes, scene

from lookalike import Index, IndexBusyError, StoreError
from lookalike.store.database import file_uri

pytestmark = pytest.mark.heavy

MANY = 300
SLOWED = """
import time
from lookalike.cli import main
from lookalike.indexing.sources import FileSource
read = FileSource.read
FileSource.read = lambda *arguments: time.sleep(0.05) or read(*arguments)
main()
"""
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and resource limits")


@pytest.fixture(scope="module")
def many(tmp_path_factory):
    folder = tmp_path_factory.mktemp("many")
    sources = [path.read_bytes() for path in save_scenes(tmp_path_factory.mktemp("sources"), 10)]
    for number in range(MANY):
        (folder / f"{number}.jpg").write_bytes(sources[number % 10] + bytes(number))
    return folder


@pytest.fixture
def writer(index, many):
    """A process that has committed a part of a long run."""
    arguments = ["index", many, "--index", index.info().path, "--workers", "1"]
    with subprocess.Popen([sys.executable, "-c", SLOWED, *arguments], stderr=subprocess.PIPE, text=True) as process:
        while not len(index):
            assert process.poll() is None
            time.sleep(0.02)
        yield process
        process.kill()


def assert_the_next_run_finishes(index, kept):
    assert index.info().sound
    report = index.add()
    assert kept <= report.unchanged < MANY
    assert report.unchanged + report.added == len(index.search(scene(0), top=9999)) == MANY


@posix
def test_ctrl_c_keeps_the_work(index, writer):
    kept = len(index)
    writer.send_signal(signal.SIGINT)
    assert (writer.communicate()[1], writer.returncode) == ("lookalike: interrupted\n", 130)
    assert_the_next_run_finishes(index, kept)


@pytest.mark.parametrize("delay", [0, 0.4, 1.0])
def test_a_killed_run_keeps_the_work(index, writer, delay):
    time.sleep(delay)
    kept = len(index)
    writer.kill(), writer.wait()
    assert_the_next_run_finishes(index, kept)


@posix
@pytest.mark.slow
def test_a_full_disk_gets_one_line(index, many):
    import resource

    index.add(many / "0.jpg")  # So that no kernel is left to be compiled and cached.
    line = refusal(
        *("index", many, "--index", index.info().path),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, 500_000)),
    )
    assert "disk has space" in line
    assert_the_next_run_finishes(index, 1)


def test_readers_see_new_commits_and_a_second_writer_is_told(index, writer, many):
    before = len(index.search(scene(0), top=9999))
    with pytest.raises(IndexBusyError, match="another writer"):
        index.add(many)
    assert len(run_json("search", many / "1.jpg", "--index", index.info().path, "--top", 9999)) >= before
    while len(index.search(scene(0), top=9999)) == before:
        assert writer.poll() is None


def test_threads_search_while_one_adds(index, many):
    with ThreadPoolExecutor(1) as pool:
        adding, sizes = pool.submit(index.add, many), []
        while not adding.done():
            sizes += map(len, index.search_many([scene(0)], top=9999))
    assert sizes == sorted(sizes)
    assert adding.result().added == len(index.search(scene(0), top=9999))


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:-9], lambda data: bytes(len(data)), None])
@pytest.mark.parametrize("pattern", ["*.part", "*.manifest"])
def test_damaged_derived_files_are_rebuilt(filled, folder, tmp_path, damage, pattern):
    expected = filled.search(scene(3)), filled.locate(scene(3))
    filled.close()
    files = list((tmp_path / "index").glob(pattern))
    for path in files:
        path.write_bytes(damage(path.read_bytes())) if damage else path.unlink()
    with Index(tmp_path / "index") as index:
        assert (index.search(scene(3)), index.locate(scene(3))) == expected
    assert files


def test_closing_lets_go_of_every_file_without_waiting_for_the_collector(filled, folder):
    for _ in range(2):  # Compiling a kernel leaves its arguments in a cycle.
        gc.collect()
        gc.disable()
        try:
            with Index(filled.path) as index:
                assert index.search(scene(3), within=folder)
                with index._store.read() as view:
                    mapped = weakref.ref(index._store.matrix(view.sets.search).files.latest().arrays["rows"])
            is_mapped = mapped() is not None
        finally:
            gc.enable()
    assert not is_mapped


def test_derived_files_of_another_index_are_not_trusted(filled, tmp_path):
    expected = filled.search(scene(3))
    with Index(tmp_path / "other") as other:
        other.add(*save_scenes(tmp_path / "others", 12, 50))
    for path in (tmp_path / "other").glob("set-1.*"):
        shutil.copy2(path, tmp_path / "index")
    assert filled.search(scene(3)) == expected


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: b"junk" * 2000,
        lambda data: data[:50_000],
        lambda data: data[:8192].ljust(len(data), b"\7"),
    ],
)
def test_a_damaged_catalogue_is_reported_and_left_alone(filled, folder, tmp_path, damage):
    filled.close()
    catalogue = tmp_path / "index" / "lookalike.sqlite"
    catalogue.write_bytes(damaged := damage(catalogue.read_bytes()))
    with pytest.raises(StoreError, match="is damaged"), Index(tmp_path / "index") as index:
        index.add(folder)
    assert catalogue.read_bytes() == damaged


def test_info_finds_damage_that_opening_does_not(filled, tmp_path):
    with closing(sqlite3.connect(tmp_path / "index" / "lookalike.sqlite")) as database, database:
        database.execute("DELETE FROM contents WHERE id = 3")
    assert (filled.info().sound, filled.info().problems) == (False, ["some files have no descriptor"])


def test_an_index_from_a_newer_release_is_refused(index, tmp_path):
    with closing(sqlite3.connect(tmp_path / "index" / "lookalike.sqlite")) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(StoreError, match="newer release"):
        Index(tmp_path / "index")


def test_readonly_changes_nothing_and_creates_nothing(filled, folder, tmp_path):
    with Index(tmp_path / "index", readonly=True) as index:
        assert index.search(scene(3)) == filled.search(scene(3))
        with pytest.raises(StoreError, match="read-only"):
            index.add(folder)
    with pytest.raises(StoreError, match="no index"):
        Index(tmp_path / "absent", readonly=True)


@pytest.mark.parametrize("rows_in_the_log", [False, True])
def test_an_index_on_read_only_media_is_searched(filled, folder, tmp_path, rows_in_the_log):
    if not shutil.which("unshare") or subprocess.run(["unshare", "-rm", "true"], capture_output=True).returncode:
        pytest.skip("needs a mount namespace")
    if not rows_in_the_log:
        filled.close()
    media = shutil.copytree(tmp_path / "index", tmp_path / "media", ignore=shutil.ignore_patterns("*-shm"))
    mounted = ["unshare", "-rm", "sh", "-c", 'mount --bind -o ro "$0" "$0" && exec "$@"', media]
    output = subprocess.check_output([*mounted, *command("search", folder / "001.jpg", "--index", media, "--top", 99)])
    assert len(output.splitlines()) == 12


@pytest.mark.parametrize(
    "change",
    [
        "UPDATE descriptors_1 SET data = zeroblob(length(data)) WHERE id = 3",
        "UPDATE descriptors_1 SET data = substr(data, 2) WHERE id = 3",
        "UPDATE descriptors_2 SET data = substr(data, 1, 100) WHERE id = 3",
        "DELETE FROM descriptors_1 WHERE id = 3",
        "UPDATE contents SET metadata = '{' WHERE id = 3",
        "UPDATE pictures SET width = -1 WHERE id = 3",
        "UPDATE vocabularies SET data = substr(data, 1, 100)",
    ],
)
def test_info_finds_damaged_values(filled, change):
    with closing(sqlite3.connect(filled.path / "lookalike.sqlite")) as database, database:
        database.execute(change)
    assert not filled.info().sound


def test_a_rotten_part_that_keeps_its_size_and_time_is_not_used(filled):
    expected = filled.search(scene(3))
    filled.close()
    part = max(filled.path.glob("set-1.*.part"), key=lambda path: path.stat().st_size)
    status = part.stat()
    part.write_bytes(part.read_bytes()[::-1])
    os.utime(part, ns=(status.st_atime_ns, status.st_mtime_ns))
    scene(3).save(query := filled.path.parent / "query.png")
    found = run_json("search", query, "--index", filled.path, cwd=query.parent)  # Each process checks a part once.
    assert [(each["path"], each["score"]) for each in found] == [(each.key, each.score) for each in expected]


def test_an_unknown_sql_error_is_not_called_damage(index):
    with pytest.raises(StoreError, match="SQLite refused") as refused, index._store.read() as view:
        view.sql("SELECT nothing_like_it()")
    assert "damaged" not in str(refused.value)


def test_an_index_gives_back_the_space_of_what_is_forgotten(tmp_path, many):
    with Index(tmp_path / "index", method="lba") as index:
        index.add(many)
        before = index.info().bytes_on_disk
        index.forget(*sorted(many.iterdir())[MANY // 10 :])
        assert index.info().bytes_on_disk < before / 4
        assert (len(index.search(scene(0), top=9999)), index.info().sound) == (MANY // 10, True)


@posix
def test_an_index_that_is_rebuilt_while_open_is_refused(filled, folder):
    filled.search(scene(1))
    shutil.rmtree(filled.path)
    with pytest.raises(StoreError, match="deleted"):
        filled.search(scene(1))
    with Index(filled.path) as rebuilt:
        rebuilt.add(folder / "001.jpg")
    for call in (lambda: filled.search(scene(1)), lambda: filled.add(folder)):
        with pytest.raises(StoreError, match="replaced"):
            call()


@posix
def test_what_a_forked_child_adds_is_kept(tmp_path, folder):
    program = """if True:
        import os, sys, lookalike
        index = lookalike.Index(sys.argv[1], method="lba", keypoints=False)
        index.add(sys.argv[2] + "/001.jpg")
        wait, go = os.pipe()
        if os.fork() == 0:
            os.read(wait, 1), index.add(sys.argv[2]), os._exit(0)
        index.close(), os.write(go, b"!"), os.wait()
        print(len(lookalike.Index(sys.argv[1])))
    """
    assert subprocess.check_output([sys.executable, "-c", program, tmp_path / "forked", folder]) == b"12\n"


@pytest.mark.parametrize(
    ("path", "uri"), [("/a b/c?#%", "file:///a%20b/c%3F%23%25"), ("//server/share/x", "file:////server/share/x")]
)
def test_any_path_becomes_a_uri_without_a_host(path, uri):
    assert file_uri(path, "mode=ro") == f"{uri}?mode=ro"
