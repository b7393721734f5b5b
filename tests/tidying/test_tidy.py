import csv
import errno
import json
import os
import shutil
import subprocess
import sys
from itertools import count

import pytest
from edits import photo, save, scaled
from samples import names, needs_links, tag, tree

from lookalike import ArgumentError, Index, IndexBusyError
from lookalike.files import moving, trash
from lookalike.tidying.record import open_record

SPARE = ["trip/a.jpg", "trip/day/b.jpg"]


@pytest.fixture
def target(library):
    return library.with_name("spare")


@pytest.fixture(params=["one file system", "two file systems"])
def _either_way(request, monkeypatch):
    replace = os.replace

    def refuse_to_cross(source, target):
        if os.path.dirname(source) != os.path.dirname(target):
            raise OSError(errno.EXDEV, "Invalid cross-device link")
        replace(source, target)

    if request.param == "two file systems":
        monkeypatch.setattr(moving.os, "replace", refuse_to_cross)


def reasons(report):
    return {path.name: reason for path, reason in report.left}


def test_a_plan_changes_nothing(untidy, library, target):
    before, report = tree(library.parent / "pictures"), untidy.tidy(move_to=target)
    assert sorted(report.moves) == [(library / name, target / name) for name in SPARE]
    assert (report.bytes, report.applied) == (sum(len(before[name]) for name in SPARE), False)
    assert "crop" in reasons(report)["b-cut.jpg"]
    assert (tree(library), target.exists()) == (before, False)


@pytest.mark.usefixtures("_either_way")
def test_spare_files_move_and_come_back(untidy, library, target):
    before, modified = tree(library), (library / SPARE[0]).stat().st_mtime_ns
    assert untidy.tidy(move_to=target, apply=True).applied
    assert tree(target) == {name: before[name] for name in SPARE}
    assert sorted(tree(library)) == names(untidy) == ["a.jpg", "b-cut.jpg", "b.jpg"]
    assert untidy.tidy(move_to=target, apply=True).moves == []
    assert sorted(untidy.undo().moves) == [(target / name, library / name) for name in SPARE]
    assert (tree(library), list(target.iterdir()), len(untidy)) == (before, [], len(before))
    assert (library / SPARE[0]).stat().st_mtime_ns == modified
    with pytest.raises(ArgumentError, match="nothing to undo"):
        untidy.undo()


def test_a_target_inside_the_library_is_no_part_of_any_index(untidy, library, tmp_path):
    untidy.tidy(move_to=library / "spare", apply=True)
    with Index(tmp_path / "other") as other:
        assert (untidy.add(library).added, other.add(library).added) == (0, 3)


def test_the_users_own_pictures_in_the_target_stay_indexed(untidy, library):
    save(photo(3), library / "old" / "c.jpg")
    untidy.tidy(move_to=library / "old", apply=True)
    untidy.add(library)
    assert names(untidy) == ["a.jpg", "b-cut.jpg", "b.jpg", "c.jpg"]


def test_nothing_in_the_target_is_overwritten(untidy, target):
    (target / "trip").mkdir(parents=True)
    (target / SPARE[0]).write_bytes(b"mine")
    untidy.tidy(move_to=target, apply=True)
    assert sorted(tree(target)) == ["trip/a (2).jpg", *SPARE]
    untidy.undo()
    assert tree(target) == {SPARE[0]: b"mine"}


@pytest.mark.parametrize("changed", ["a.jpg", "trip/a.jpg"])
def test_a_file_that_changes_after_the_comparison_stops_its_move(untidy, library, target, changed):
    def meddle(progress):
        if (progress.stage, progress.done) == ("moving", 0):
            save(photo(3), library / changed)

    report = untidy.tidy(move_to=target, apply=True, progress=meddle)
    assert list(tree(target)) == ["trip/day/b.jpg"]
    assert "has changed" in reasons(report)["a.jpg"]


@pytest.mark.parametrize("sidecar", ["a.xmp", "a.jpg.xmp", "A.AAE", "a.jpg.json", "a.jpg.supplemental.json", "a.MOV"])
def test_a_sidecar_holds_its_picture_back_unless_the_kept_one_has_it_too(untidy, library, target, sidecar):
    (library / "trip" / sidecar).write_bytes(b"five stars")
    assert sidecar in reasons(untidy.tidy())["a.jpg"]
    (library / sidecar).write_bytes(b"one star")
    assert sidecar in reasons(untidy.tidy())["a.jpg"]
    (library / sidecar).write_bytes(b"five stars")
    before = tree(library)
    untidy.tidy(move_to=target, apply=True)
    assert set(tree(target)) == {*SPARE, f"trip/{sidecar}"}
    untidy.undo()
    assert tree(library) == before


def test_a_sidecar_that_another_picture_needs_stays(untidy, library, target):
    for folder in (library, library / "trip"):
        (folder / "a.xmp").write_bytes(b"five stars")
    (library / "trip" / "a.cr2").write_bytes(b"raw")
    untidy.tidy(move_to=target, apply=True)
    assert sorted(tree(target)) == SPARE


def test_a_photo_library_is_left_alone(index, library):
    save(scaled(photo(1), 0.5), library / "Photos.photoslibrary" / "originals" / "a.jpg")
    save(photo(1), library / "b.jpg")
    index.add(library)
    report = index.tidy()
    assert (report.moves, "photo library" in reasons(report)["a.jpg"]) == ([], True)


@needs_links
def test_a_file_under_two_names_is_not_moved_from_under_either(index, library, target):
    save(photo(1), library / "real" / "a.jpg")
    (library / "linked").symlink_to(library / "real")
    (library / "b.jpg").hardlink_to(library / "real" / "a.jpg")
    index.add(library)
    assert index.tidy(move_to=target, apply=True).moves == []
    assert index.tidy(against=library / "linked", move_to=target, apply=True).moves == []


def test_against_moves_only_what_the_library_holds_as_well(untidy, library):
    assert [move.source for move in untidy.tidy(against=library / "trip").moves] == [library / "a.jpg"]


def test_undo_leaves_both_if_the_old_place_is_taken_and_finishes_later(untidy, library, target):
    untidy.tidy(move_to=target, apply=True)
    (library / SPARE[0]).write_bytes(b"new")
    assert "has been taken" in reasons(untidy.undo())["a.jpg"]
    assert (list(tree(target)), (library / SPARE[0]).read_bytes()) == ([SPARE[0]], b"new")
    (library / SPARE[0]).unlink()
    assert (len(untidy.undo().moves), tree(target)) == (1, {})


def test_tidies_are_undone_from_the_last_to_the_first(untidy, library, target):
    before = tree(library)
    untidy.tidy(move_to=target, apply=True)
    shutil.copyfile(library / "a.jpg", library / "a copy.jpg")
    untidy.add(library)
    untidy.tidy(move_to=target, apply=True)
    assert [len(untidy.undo().moves) for _ in range(2)] == [1, 2]
    assert tree(library) == {**before, "a copy.jpg": before["a.jpg"]}


@pytest.mark.parametrize("_either_way", ["two file systems"], indirect=True)
@pytest.mark.usefixtures("_either_way")
def test_a_full_target_moves_nothing_and_keeps_no_part(untidy, library, target, monkeypatch):
    def fill(source, output):
        output.write(source.read(100))
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(moving.shutil, "copyfileobj", fill)
    before, report = tree(library), untidy.tidy(move_to=target, apply=True)
    assert (report.moves, tree(library), tree(target)) == ([], before, {})
    assert "space" in reasons(report)["a.jpg"].lower()


def killed_at(step, job, folders):
    """Runs `job` in a child that dies before its `step`th change to a file in `folders`. Tells whether it did."""
    if child := os.fork():
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        assert status in (0, 9)
        return bool(status)
    steps = count()

    def die(event, arguments):
        is_change = event in ("os.rename", "os.remove", "os.utime") or (event == "open" and arguments[1] in ("w", "x"))
        if is_change and any(folder.name in str(arguments[0]) for folder in folders) and next(steps) == step:
            os._exit(9)

    sys.addaudithook(die)
    try:
        job()
        os._exit(0)
    finally:
        os._exit(1)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.usefixtures("_either_way")
@pytest.mark.parametrize("victim", ["tidy", "undo"])
@pytest.mark.heavy
def test_a_kill_at_any_step_loses_nothing_and_undo_restores_the_tree(untidy, library, target, victim):
    before = tree(library)
    untidy.tidy()
    for step in count():
        if victim == "undo":
            untidy.tidy(move_to=target, apply=True)
        job = untidy.undo if victim == "undo" else lambda: untidy.tidy(move_to=target, apply=True)
        was_killed = killed_at(step, job, [library, target])
        assert all(data in (tree(library).get(name), tree(target).get(name)) for name, data in before.items())
        try:
            assert untidy.undo().left == []
        except ArgumentError as error:
            assert "nothing to undo" in str(error)  # noqa: PT017
        assert (tree(library), tree(target)) == (before, {})
        untidy.add(library)
        if not was_killed:
            break
    assert step >= 2 * len(SPARE)


def test_two_runs_never_move_at_once(untidy, target):
    with open_record(), pytest.raises(IndexBusyError, match="another"):
        untidy.tidy(move_to=target, apply=True)
    assert not target.exists()


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the bin cannot be put into a scratch folder")
def test_the_bin_gets_the_spare_files(untidy, library, tmp_path):
    before = tree(library)
    (data := tmp_path / "data").mkdir()
    command = [sys.executable, "-m", "lookalike", "tidy", "--trash", "--apply", "--index", untidy.path]
    subprocess.run(command, check=True, env=os.environ | {"XDG_DATA_HOME": str(data)})
    after = tree(library)
    assert sorted(map(str, before.keys() - after.keys())) == sorted(SPARE)
    binned = sorted(file.read_bytes() for file in (data / "Trash" / "files").iterdir())
    assert binned == sorted(before[name] for name in before.keys() - after.keys())


def test_bad_requests_get_one_line_and_move_nothing(untidy, command, library, target):
    before = tree(library)
    for arguments, cause in (
        (["tidy", "--apply"], "--move-to"),
        (["tidy", "--apply", "--trash", "--move-to", target], "not both"),
        (["tidy", "--apply", "--move-to", library / "a.jpg" / "below"], "cannot write"),
        (["undo"], "nothing to undo"),
    ):
        status, output, warning = command(*arguments)
        assert (status, output, warning.count("\n"), cause in warning) == (1, "", 1, True)
    assert tree(library) == before


def test_the_commands_tell_what_moves_and_what_stays(untidy, command, library, target):
    assert "2 files" in command("tidy")[1].splitlines()[-1]
    rows = list(csv.DictReader(command("tidy", "--csv", "--move-to", target)[1].lstrip("\ufeff").splitlines()))
    assert [row["action"] for row in rows] == ["move", "move", "stays"]
    report = json.loads(command("tidy", "--move-to", target, "--apply", "--json")[1])
    assert (str(library / SPARE[0]), str(target / SPARE[0])) in [(e["source"], e["target"]) for e in report["moves"]]
    assert report["left"][0]["path"] == str(library / "b-cut.jpg")
    assert "2 files" in command("undo")[1].splitlines()[-1]


def test_every_folder_of_against_is_left_alone_and_one_path_refuses_a_second(command, library, target):
    for folder in ("one", "two", "drive"):
        save(photo(1), library / folder / "a.jpg")
    against = "--against", library / "one", "--against", library / "two"
    status, _, warning = command("tidy", "--in", library, *against, "--move-to", target, "--move-to", library)
    assert (status, "--move-to was given more than once" in warning) == (2, True)
    assert command("tidy", "--in", library, *against, "--move-to", target, "--apply")[0] == 0
    assert sorted(tree(library)) == ["one/a.jpg", "two/a.jpg"]


def test_a_move_that_fails_is_an_error_of_the_command(untidy, command, library, target):
    target.mkdir()
    (target / "trip").write_bytes(b"in the way of a folder")
    status, output, _ = command("tidy", "--move-to", target, "--apply", "--json")
    assert (status, len(json.loads(output)["failed"])) == (1, 2)
    (target / "trip").unlink()
    assert command("tidy", "--move-to", target, "--apply")[0] == 0
    (library / SPARE[0]).write_bytes(b"new")
    assert command("undo")[0] == 1


@pytest.mark.parametrize("to_bin", [False, True])
def test_a_file_is_put_back_if_another_user_moves_the_kept_one_meanwhile(untidy, library, target, monkeypatch, to_bin):
    before, move = tree(library), moving.move

    def race(source, *rest):
        move(source, *rest) if rest else os.unlink(source)
        (library / os.path.basename(os.fsdecode(source))).unlink(missing_ok=True)

    monkeypatch.setattr(trash, "check_room", lambda found, size: None)  # Wine has no bin.
    monkeypatch.setattr(*((trash, "send2trash") if to_bin else (moving, "move")), race)
    report = untidy.tidy(**({"trash": True} if to_bin else {"move_to": target}), apply=True)
    assert (report.moves, ["put back" in reason for _, reason in report.failed]) == ([], [True, True])
    assert tree(library) == {name: before[name] for name in (*SPARE, "b-cut.jpg")}


@pytest.mark.parametrize(
    ("found", "cause"),
    [(None, "no bin"), (trash.Bin(False, 100, 0), "turned off"), (trash.Bin(True, 100, 91), "no room")],
)
def test_a_bin_that_would_delete_for_good_is_refused(found, cause):
    trash.check_room(trash.Bin(True, 100, 90), 10)
    with pytest.raises(OSError, match=cause):
        trash.check_room(found, 10)


def test_a_copy_keeps_its_dates_mode_and_tags(library):
    source, copied = save(photo(1), library / "a.jpg"), library / "elsewhere" / "a.jpg"
    tag(source, b"harbour")
    source.chmod(0o640)
    os.utime(source, (1e9, 1e9))
    moving.copy(bytes(source), bytes(copied), moving.digest_of(bytes(source)))
    assert (copied.stat().st_mtime, copied.stat().st_mode) == (1e9, source.stat().st_mode)
    assert os.getxattr(copied, "user.xdg.tags") == b"harbour"
