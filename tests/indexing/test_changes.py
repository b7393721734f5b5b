import os
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import counts, save_scene, save_scenes, scene

from lookalike import Index, PictureError


def test_each_change_is_counted_and_only_new_content_is_described(filled, folder, described):
    assert counts(filled.add()) == {"unchanged": 12}
    save_scene(folder / "000.jpg", 50), save_scene(folder / "new.jpg", 51)
    (folder / "trip").mkdir()
    (folder / "001.jpg").rename(folder / "trip" / "renamed.jpg")
    (folder / "002.jpg").unlink()
    os.utime(folder / "003.jpg", (0, 0))
    for original in ("004.jpg", "new.jpg"):
        shutil.copyfile(folder / original, folder / f"second {original}")
    assert counts(filled.add()) == {"added": 3, "updated": 1, "moved": 1, "removed": 1, "unchanged": 9}
    assert sorted(map(os.path.basename, described)) == [b"000.jpg", b"new.jpg"]


def test_an_edit_that_keeps_size_and_time_is_seen(index, tmp_path):
    path = save_scene(tmp_path / "photos" / "a.bmp", 0)
    index.add(path.parent)
    before = path.stat()
    os.utime(save_scene(path, 1), ns=(before.st_atime_ns, before.st_mtime_ns))
    assert counts(index.add()) == {"updated": 1}


@pytest.mark.parametrize("leaves_mount_point", [False, True])
def test_an_unplugged_drive_loses_nothing(filled, folder, tmp_path, described, leaves_mount_point):
    query = folder / "001.jpg"
    before = filled.search(query)
    folder.rename(tmp_path / "away")
    if leaves_mount_point:
        folder.mkdir()
    assert (filled.add().removed, filled.add(folder).removed, filled.info().offline_folders) == (0, 0, [folder])
    assert [(m.path, m.score, m.offline) for m in filled.search(query)] == [(m.path, m.score, True) for m in before]
    with pytest.raises(PictureError, match="offline"):
        filled.search(query, region=(0, 0, 50, 50))
    if leaves_mount_point:
        folder.rmdir()
    (tmp_path / "away").rename(folder)
    assert (counts(filled.add()), filled.search(query), described) == ({"unchanged": 12}, before, [])


def test_a_folder_at_a_new_path_is_not_described_again(filled, folder, tmp_path, described):
    moved = shutil.copytree(folder, tmp_path / "new drive")
    folder.rename(tmp_path / "away")
    assert (counts(filled.add(moved)), described) == ({"moved": 12}, [])
    assert filled.descriptors()[0] == sorted(moved.iterdir())
    (tmp_path / "away").rename(folder)
    assert counts(filled.add()) == {"added": 12, "unchanged": 12}


def test_other_pictures_under_the_same_names_are_no_move(filled, folder, tmp_path):
    for seed in range(12):
        save_scene(tmp_path / "other" / f"{seed:03}.jpg", 100 + seed)
    shutil.rmtree(folder)
    assert (counts(filled.add(tmp_path / "other")), len(filled)) == ({"added": 12}, 24)


def test_many_deletions_leave_only_the_rest(index, tmp_path):
    paths = save_scenes(tmp_path / "photos", 90)
    index.add(tmp_path / "photos")
    for path in paths[3:]:
        path.unlink()
    assert index.add().removed == 87
    assert (sorted(match.path for match in index.search(scene(50))), index.info().sound) == (paths[:3], True)


NAMES = st.sampled_from([f"{place}/{name}.png" for place in ("one", "one/inner", "two") for name in "ab"])
STEPS = st.one_of(
    st.tuples(st.just("write"), NAMES, st.integers(0, 5)),
    st.tuples(st.sampled_from(["move", "copy"]), NAMES, NAMES),
    st.tuples(st.sampled_from(["delete", "damage"]), NAMES, st.none()),
    st.tuples(st.just("add"), st.sampled_from(["one", "one/inner", "two"]), st.none()),
)


@given(st.lists(STEPS, min_size=4, max_size=25))
@pytest.mark.slow
def test_after_any_changes_the_index_answers_as_a_fresh_one(steps):
    with tempfile.TemporaryDirectory() as scratch, Index(Path(scratch, "old"), keypoints=False) as old:
        root = Path(scratch).resolve()
        for seed, place in enumerate(("one", "one/inner", "two")):
            save_scene(root / place / "kept.png", seed), save_scene(root / place / "a.png", seed + 1)
        old.add(root / "one", root / "two")
        for action, name, other in steps:
            path = root / name
            if action == "write":
                save_scene(path, other)
            elif action == "add":
                old.add(path)
            elif action == "damage":
                path.write_text("junk")
            elif action == "delete":
                path.unlink(missing_ok=True)
            elif path.exists() and name != other:
                (shutil.move if action == "move" else shutil.copy2)(path, root / other)
        old.add()
        with Index(root / "fresh", keypoints=False) as fresh:
            fresh.add(root / "one", root / "two")
            assert old.search(scene(1), top=99) == fresh.search(scene(1), top=99)
            assert old.duplicates() == fresh.duplicates()
