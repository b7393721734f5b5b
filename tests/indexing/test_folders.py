"""Which files a run takes."""

import errno
import os
import sys

import numpy as np
import pytest
from samples import save_scene, save_scenes

from lookalike import ArgumentError, Index


def names(index, folder):
    return [path.relative_to(folder).as_posix() for path in index.descriptors()[0]]


def test_unreadable_files_are_named_and_the_rest_is_indexed(index, folder):
    (folder / "empty.jpg").touch()
    (folder / "text.png").write_text("text")
    (folder / "cut.jpg").write_bytes((folder / "001.jpg").read_bytes()[:2000])
    report = index.add(folder)
    assert report.added == 12
    assert [(path.name, reason[:10]) for path, reason in report.skipped] == [
        ("cut.jpg", "damaged or"),
        ("empty.jpg", "the file i"),
        ("text.png", "not a pict"),
    ]


@pytest.mark.skipif(sys.platform != "linux", reason="needs names of any bytes, links and pipes")
def test_any_name_is_taken_and_clutter_loops_and_pipes_are_passed_over(tmp_path):
    folder = tmp_path / "photos"
    wanted = ["-dash.JPG", ".hidden/a.jpg", "[b]é\nx.jpeg", os.fsdecode(b"\xff\xfe.png")]
    clutter = ["._a.jpg", "@eaDir/a.jpg", ".Trash-1000/a.jpg", ".thumbnails/a.png", "$RECYCLE.BIN/a.jpg"]
    for seed, name in enumerate(wanted + clutter):
        save_scene(folder / name, seed)
    (folder / "notes.txt").write_text("text")
    os.mkfifo(folder / "pipe.jpg")
    (folder / "loop").symlink_to(folder)
    (folder / "up").symlink_to(tmp_path)
    (folder / "linked").symlink_to(save_scene(tmp_path / "elsewhere" / "a.jpg", 20).parent)
    with Index(folder / "index") as index:
        assert index.add(folder).skipped == []
        assert sorted(names(index, folder)) == sorted([*wanted, "linked/a.jpg"])


def test_nested_folders_and_files_give_no_double_entries(index, folder):
    save_scenes(folder / "trip", 2, 20)
    assert index.add(folder / "trip").added == 2
    report = index.add(folder, folder / "trip", folder / "001.jpg", folder / "trip" / "..")
    assert (report.added, report.unchanged, len(index), index.add().unchanged) == (12, 2, 14, 14)


def test_a_file_does_not_register_its_folder(index, folder):
    index.add(folder / "001.jpg")
    assert (index.add().unchanged, len(index), index.info().folders) == (1, 1, [])


def test_a_folder_remembers_its_exclusions_and_its_limit(index, folder):
    save_scene(folder / "private" / "a.jpg", 20), save_scene(folder / "large.jpg", 21, (400, 300))
    report = index.add(folder, exclude=["private", "00*"], max_pixels=100_000)
    assert "over the limit" in dict(report.skipped)[folder / "large.jpg"]
    index.add(folder)
    assert names(index, folder) == ["010.jpg", "011.jpg"]
    report = index.add(folder, exclude=["01*"], max_pixels=200_000)
    assert (report.added, report.removed) == (12, 2)
    assert index.add(folder, exclude=[""]).added == 2


def test_a_forgotten_path_stays_out_until_it_is_added_by_name(filled, folder):
    save_scenes(folder / "trip", 2, 20)
    filled.add()
    assert filled.forget(folder / "trip", folder / "001.jpg") == 3
    assert (filled.add(folder).added, filled.add().added) == (0, 0)
    assert folder / "001.jpg" not in [match.path for match in filled.search(folder / "001.jpg", top=99)]
    assert filled.add(folder / "trip", folder / "001.jpg").added == 3
    assert (filled.forget(folder), filled.add().added, len(list(folder.iterdir()))) == (14, 0, 13)


def test_a_missing_path_changes_nothing(index, folder):
    with pytest.raises(ArgumentError, match="no such file"):
        index.add(folder, folder / "absent")
    assert (len(index), index.info().folders) == (0, [])


def test_what_is_forbidden_is_named_and_keeps_its_entries(filled, folder, monkeypatch):
    save_scenes(folder / "locked", 2, 20)
    filled.add()
    save_scene(folder / "locked.jpg", 30)

    def forbidding(call):  # File modes would not stop root.
        def guarded(path, *rest, **options):
            if "locked" in os.path.basename(os.fsdecode(path).rstrip(os.sep)):
                raise PermissionError(errno.EACCES, "Permission denied")
            return call(path, *rest, **options)

        return guarded

    monkeypatch.setattr(os, "scandir", forbidding(os.scandir))
    monkeypatch.setattr(os, "open", forbidding(os.open))
    report = filled.add()
    assert [(path.name, "permission denied" in reason) for path, reason in report.skipped] == [
        ("locked", True),
        ("locked.jpg", True),
    ]
    assert (report.removed, len(filled)) == (0, 14)


def test_progress_reaches_its_total(index, folder):
    steps = []
    index.add(folder, progress=steps.append)
    assert (steps[-1].stage, steps[-1].done, steps[-1].total) == ("indexing", 12, 12)


def test_an_apple_library_gives_only_its_originals(index, library):
    for seed, place in enumerate(("originals/A", "resources/derivatives/A", "scopes/cloudsharing")):
        save_scene(library / "Photos Library.photoslibrary" / place / "a.jpeg", seed)
    index.add(library)
    assert names(index, library) == ["Photos Library.photoslibrary/originals/A/a.jpeg"]


def test_a_search_may_be_limited_to_thousands_of_folders(filled, folder):
    others = [folder / str(number) for number in range(1500)]
    for other in others:
        other.mkdir()
    save_scene(others[700] / "a.jpg", 50)
    filled.add(max_pixels=np.int64(10**7))
    assert [match.path.name for match in filled.search(folder / "001.jpg", within=others)] == ["a.jpg"]
