"""Moving an index to a new version of its method, or to another number of keypoints."""

import shutil
from functools import partial

import numpy as np
import pytest
from PIL import Image, ImageOps
from samples import STORED, copy_stored_index, save_scene, save_scenes, scene

from lookalike import ArgumentError, Index, VocabularyError
from lookalike.indexing import open_index
from lookalike.matching.keypoints import unpack
from lookalike.methods.registry import load_method
from lookalike.store import matrix


@pytest.fixture
def older(tmp_path, folder, monkeypatch):
    """An index with the first version of `dense`, and derived files."""
    monkeypatch.setattr(matrix, "_LONGEST_TAIL", 1)
    with monkeypatch.context() as patch:
        patch.setattr(open_index, "load_method", partial(load_method, version=1))
        index = Index(tmp_path / "index")
    with index:
        index.add(folder)
        yield index


def stop_after_some(stage):
    def progress(step):
        if step.stage == stage and step.done:
            raise KeyboardInterrupt

    return progress


def most_points(index):
    with index._store.read() as view:
        records = (view.descriptors.get(view.sets.keypoints, file.picture_id) for file in view.entries.files())
        return max(len(unpack(record).codes) for record in records)


def test_an_older_index_says_so_and_stays_as_it_is_until_asked(older, folder, command):
    assert "lookalike index --upgrade" in command("index")[2]
    assert (older.info().method_version, older.info().newer_version) == (1, 2)
    assert command("index", "--upgrade")[::2] == (0, "")
    assert (older.info().method_version, older.info().newer_version) == (2, None)


def test_an_upgraded_index_is_like_a_new_one_also_to_a_reader_that_was_open(older, folder, tmp_path):
    entries = older.entries()
    with Index(older.path, readonly=True) as reader, Index(tmp_path / "new") as new:
        before = reader.search(scene(3))
        assert older.add(upgrade=True).unchanged == 12
        new.add(folder)
        assert before != reader.search(scene(3)) == new.search(scene(3))
        np.testing.assert_array_equal(reader.descriptors()[1], new.descriptors()[1])
    older.add()
    assert older.entries() == entries
    assert (older.info().sound, older.info().described) == (True, {"dense": 12, "keypoints": 12, "flaws": 12})
    assert not list(older.path.glob("set-1.*"))


def test_a_stopped_upgrade_changes_no_answer_and_the_next_run_finishes_it(older, folder, described):
    save_scenes(folder, 40, start=12)
    older.add()
    before = older.search(scene(3))
    with pytest.raises(KeyboardInterrupt):
        older.add(upgrade=True, workers=1, progress=stop_after_some("upgrade"))
    done = older.info().described["upgrade"]
    assert 0 < done < 52
    assert (older.search(scene(3)), older.info().sound) == (before, True)
    save_scene(folder / "late.jpg", 99)
    older.add()
    assert (older.info().method_version, older.info().described["dense"]) == (2, 53)
    assert len(described) < 40 + 52 + 52 - done


def test_an_upgrade_waits_for_an_unplugged_drive(older, tmp_path, command):
    drive = save_scene(tmp_path / "drive" / "far.jpg", 50).parent
    older.add(drive)
    drive.rename(tmp_path / "away")
    assert "the upgrade waits for 1 picture" in command("index", "--upgrade")[2]
    assert (older.info().method_version, older.search(scene(50))[0].path.name) == (1, "far.jpg")
    (tmp_path / "away").rename(drive)
    older.add()
    assert (older.info().method_version, older.search(scene(50))[0].path.name) == (2, "far.jpg")


def test_a_vocabulary_of_ones_own_is_not_given_up(tmp_path):
    stored = STORED / "format-1" / "dense.index"
    with Index(copy_stored_index(stored, tmp_path / "index")) as index:
        index.add(shutil.copytree(stored.parent / "pictures", tmp_path / "pictures"))
        with pytest.raises(VocabularyError, match="lookalike train"):
            index.add(upgrade=True)
        assert "upgrade" not in index.info().described


def test_the_newest_version_needs_no_upgrade(filled, described):
    assert (filled.add(upgrade=True).unchanged, described) == (12, [])


def test_the_number_of_points_can_be_raised_is_remembered_and_can_be_lowered(index, library):
    first = save_scene(library / "first.png", 0, (900, 600))
    noise = np.random.default_rng(0).integers(0, 256, (100, 150, 3), np.uint8)
    index.add(library)
    index.add(points=1000)
    Image.fromarray(noise).resize((900, 600)).save(library / "second.png")
    index.add()
    assert (index.info().points, most_points(index), index.info().sound) == (1000, 1000, True)
    assert index.locate(ImageOps.crop(scene(0, (900, 600)), 90))[0].path == first
    index.add(points=384)
    assert (index.info().points, most_points(index), index.info().described) == (
        384,
        384,
        {"dense": 2, "keypoints": 2, "flaws": 2},
    )


@pytest.mark.parametrize("points", [0, 383, 4001, 500.5, "many"])
def test_other_numbers_of_points_are_refused(index, points):
    with pytest.raises(ArgumentError, match="from 384 to 4000"):
        index.add(points=points)
