"""An entry goes only on evidence that its file is gone. A folder that is renamed away stands for an unplugged drive."""

import os
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
from samples import counts, names, needs_links, save_scene, save_scenes

from lookalike import Index
from lookalike.files import stamps, volumes, walk


@pytest.fixture
def index(tmp_path):
    with Index(tmp_path / "index", method="lba", keypoints=False) as opened:
        yield opened


@pytest.fixture(params=["named volumes", "device numbers"], autouse=True)
def _kind_of_volume(request, monkeypatch):
    name = "id1" if request.param == "named volumes" else "dev1"
    monkeypatch.setattr(volumes, "_volume_name", lambda path, device: name)


def unplug(drive, away):
    drive.rename(away)
    drive.mkdir()


def plug_in(drive, away):
    shutil.rmtree(drive)
    away.rename(drive)


@pytest.mark.parametrize("stray", ["NOT_MOUNTED", "notes.txt", "other/a.txt", "other.jpg"])
def test_what_lies_in_the_mount_point_is_no_evidence(filled, folder, tmp_path, stray):
    unplug(folder, tmp_path / "away")
    save_scene(folder / stray, 50, format="JPEG") if stray == "other.jpg" else os.renames(
        touched(tmp_path), folder / stray
    )
    for _ in range(3):
        report = filled.add()
        assert (report.removed, report.offline, report.offline_folders) == (0, 12, [folder])
    plug_in(folder, tmp_path / "away")
    (folder / "003.jpg").unlink()
    report = filled.add()
    assert (report.unchanged, report.removed, report.offline) == (11, 1, stray == "other.jpg")


def touched(folder):
    (folder / "touched").touch()
    return folder / "touched"


def test_two_cards_take_turns_at_one_path(index, tmp_path):
    card = tmp_path / "card"
    for number in (0, 1):
        save_scenes(tmp_path / f"{number}" / "DCIM" / "100", 2, 10 * number)
        save_scenes(tmp_path / f"{number}" / "DCIM" / f"{101 + number}", 1, 10 * number + 5)
    for number in (0, 1, 1, 0, 0, 1):
        (tmp_path / f"{number}").rename(card)
        assert index.add(card).removed == 0
        card.rename(tmp_path / f"{number}")
    assert len(index) == 6


def test_a_drive_below_the_folder_is_safe_after_an_interrupted_first_run(index, folder, tmp_path):
    save_scenes(folder / "drive", 3, 20)

    def stop(progress):
        if progress.stage == "indexing" and progress.done == progress.total:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        index.add(folder, progress=stop)
    unplug(folder / "drive", tmp_path / "away")
    touched(folder / "drive")
    assert counts(index.add()) == {"unchanged": 12, "offline": 3}


@needs_links
def test_links_to_a_drive_stay_and_links_that_were_deleted_go(index, library, folder, tmp_path):
    save_scene(library / "own.jpg", 50)
    for path in folder.iterdir():
        (library / path.name).symlink_to(path)
    (library / "more").symlink_to(save_scene(tmp_path / "more" / "a.jpg", 51).parent)
    index.add(library)
    unplug(folder, tmp_path / "away"), (tmp_path / "more").rename(tmp_path / "more away")
    report = index.add()
    assert (counts(report), report.skipped) == ({"unchanged": 1, "offline": 13}, [])
    (library / "001.jpg").unlink(), (library / "more").unlink()
    assert counts(index.add()) == {"unchanged": 1, "offline": 11, "removed": 2}


@needs_links
def test_a_link_goes_with_the_file_that_it_led_to(filled, folder):
    (folder / "link.jpg").symlink_to(folder / "001.jpg")
    filled.add()
    (folder / "001.jpg").unlink()
    assert counts(filled.add()) == {"unchanged": 11, "removed": 2}


def test_deleted_and_replaced_subfolders_go(filled, folder, tmp_path):
    save_scenes(folder / "a" / "deep", 2, 20), save_scenes(folder / "b", 2, 30)
    filled.add()
    save_scenes(tmp_path / "new", 1, 40)
    shutil.rmtree(folder / "a"), shutil.rmtree(folder / "b"), (tmp_path / "new").rename(folder / "b")
    assert counts(filled.add()) == {"unchanged": 12, "removed": 4, "added": 1}


@pytest.mark.parametrize("inner_first", [False, True])
def test_a_renamed_subfolder_leaves_no_ghosts(index, folder, inner_first):
    save_scenes(folder / "trip", 3, 20)
    for path in (folder, folder / "trip")[:: -1 if inner_first else 1]:
        index.add(path)
    (folder / "trip").rename(folder / "2021 trip")
    assert (counts(index.add()), index.info().folders) == ({"unchanged": 12, "moved": 3}, [folder])


@pytest.mark.parametrize("flaw", ["lacks one", "one is zeroed"])
def test_a_backup_with_a_flaw_is_no_move(filled, folder, tmp_path, flaw):
    backup = shutil.copytree(folder, tmp_path / "backup")
    victim, status = backup / "007.jpg", (backup / "007.jpg").stat()
    victim.unlink()
    if flaw == "one is zeroed":
        victim.write_bytes(bytes(status.st_size))
        os.utime(victim, ns=(status.st_atime_ns, status.st_mtime_ns))
    folder.rename(tmp_path / "away")
    assert counts(filled.add(backup)) == {"added": 11}
    assert (filled.entry(folder / "007.jpg").offline, filled.entry(victim)) == (True, None)


def test_wishes_follow_a_folder_that_was_renamed(index, folder, tmp_path):
    index.add(folder, exclude="00[1-5]*")
    index.forget(folder / "011.jpg")
    folder.rename(tmp_path / "renamed")
    assert counts(index.add(tmp_path / "renamed")) == {"moved": 6}


def test_offline_entries_are_dropped_on_request_and_may_return(filled, folder, tmp_path, command):
    save_scenes(folder / "drive", 3, 20)
    filled.add()
    unplug(folder / "drive", tmp_path / "away")
    assert f"3 missing files in {folder / 'drive'}; `lookalike forget --offline`" in command("index")[2]
    assert command("forget", "--offline")[1] == "forgot 3 files\n"
    plug_in(folder / "drive", tmp_path / "away")
    assert counts(filled.add()) == {"unchanged": 12, "added": 3}


@needs_links
@pytest.mark.parametrize("how", ["forgotten", "excluded"])
def test_what_was_left_out_does_not_return_through_a_link(index, library, tmp_path, how):
    secret = save_scene(library / "private" / "deep" / "secret.jpg", 1)
    save_scene(library / "open.jpg", 2), save_scene(tmp_path / "other" / "other.jpg", 3)
    index.add(library, tmp_path / "other", exclude=["private"] if how == "excluded" else [])
    if how == "forgotten":
        index.forget(library / "private")
        os.link(secret, library / "hard.jpg")
    for place in (library, tmp_path / "other"):
        (place / "file.jpg").symlink_to(secret)
        (place / "top").symlink_to(library / "private"), (place / "deep").symlink_to(secret.parent)
    index.add()
    assert names(index) == ["open.jpg", "other.jpg"]


def test_placeholders_are_counted_and_never_opened(filled, folder, monkeypatch, described):
    cloudy = {os.stat(path).st_ino for path in (folder / "001.jpg", save_scene(folder / "new.jpg", 50))}
    monkeypatch.setattr(walk, "HAS_PLACEHOLDERS", True)
    for module in (walk, stamps):
        monkeypatch.setattr(module, "is_placeholder", lambda status: status.st_size in sizes)
    sizes = {os.stat(path).st_size for path in folder.iterdir() if os.stat(path).st_ino in cloudy}
    (folder / "002.jpg").rename(folder / ".002.jpg.icloud")
    assert (counts(filled.add()), described, len(filled)) == ({"unchanged": 10, "in_cloud": 3}, [], 12)
    assert filled.entry(folder / "001.jpg").offline


def test_real_mounts(tmp_path, request):
    if "device" in request.node.name:
        pytest.skip("the volumes are real here")
    if not shutil.which("unshare") or subprocess.run(["unshare", "-rm", "true"], capture_output=True).returncode:
        pytest.skip("needs a mount namespace")
    program = """
        import os, subprocess
        from pathlib import Path
        from samples import counts, save_scenes
        from lookalike import Index

        def mount(*words):
            os.makedirs(words[-1], exist_ok=True)
            subprocess.run(["mount", *words], check=True)

        index = Index("index", method="lba", keypoints=False)
        save_scenes(Path("lib"), 2), save_scenes(Path("lib/private"), 1, 5)
        mount("-t", "tmpfs", "none", "lib/drive")
        save_scenes(Path("lib/drive/trip"), 3, 10)
        index.add("lib"), index.forget("lib/private")
        mount("--bind", "lib/drive", "kept")
        subprocess.run(["umount", "lib/drive"], check=True)
        os.rmdir("lib/drive")
        assert counts(index.add()) == {"unchanged": 2, "offline": 3}
        mount("-t", "tmpfs", "none", "lib/drive")
        save_scenes(Path("lib/drive/trip"), 1, 20)
        assert counts(index.add()) == {"unchanged": 2, "offline": 3, "added": 1}
        mount("--bind", "kept", "lib/drive")
        os.unlink("lib/drive/trip/010.jpg")
        assert counts(index.add()) == {"unchanged": 4, "offline": 1, "removed": 1}
        mount("--bind", "lib/private", "lib/second name")
        mount("--rbind", "lib", "alias")
        assert counts(index.add("alias")) == {"unchanged": 4, "offline": 1}
    """
    arguments = ["unshare", "-rm", sys.executable, "-c", textwrap.dedent(program)]
    subprocess.run(
        arguments, check=True, cwd=tmp_path, env={**os.environ, "PYTHONPATH": str(Path(__file__).parents[1])}
    )
