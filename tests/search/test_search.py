import shutil

import numpy as np
import pytest
from PIL import Image, ImageOps
from samples import METHODS_WITHOUT_MODEL, save_scene, save_scenes, scene

from lookalike import ArgumentError, Index, PictureError, StoreError, VocabularyError
from lookalike.methods.vocabulary import built_in_vocabulary


def paths(matches):
    return [match.path for match in matches]


@pytest.mark.parametrize("method", METHODS_WITHOUT_MODEL)
def test_a_file_finds_itself_then_its_copies_then_the_rest(tmp_path, folder, method):
    copies = [shutil.copyfile(folder / "005.jpg", folder / name) for name in ("000 copy.jpg", "z.jpg")]
    with Index(tmp_path / "index", method=method, keypoints=False) as index:
        index.add(folder)
        matches = index.search(copies[1], top=99)
        assert paths(matches)[:3] == [copies[1], copies[0], folder / "005.jpg"]
        assert len(matches) == len(index) == 14
        scores = [match.score for match in matches]
        assert [1, *scores, 0] == sorted([1, *scores, 0], reverse=True)
        assert [index.search(copies[1], top=top) for top in (1, 2, 5)] == [matches[:top] for top in (1, 2, 5)]


def test_a_path_an_image_and_an_array_ask_the_same(filled, tmp_path):
    path = save_scene(tmp_path / "query.png", 50)
    expected = filled.search(path)
    assert filled.search(Image.open(path)) == filled.search(np.asarray(Image.open(path))) == expected
    assert filled.search_many([str(path), [path]]) == [expected, expected]


def test_several_examples_counter_examples_and_regions(filled, folder):
    first, second = folder / "001.jpg", folder / "002.jpg"
    assert set(paths(filled.search([first, second], top=2))) == {first, second}
    runner_up = filled.search(first)[1].path
    assert paths(filled.search(first, unlike=[runner_up], top=12)).index(runner_up) > 1
    collage = np.hstack([scene(1), scene(2)])
    assert [filled.search(collage, region=(x, 0, 192, 128))[0].path for x in (0, 192)] == [first, second]


def test_within_means_the_folder_and_not_its_name_as_a_prefix(filled, folder):
    inside = save_scenes(folder / "trip", 2, 20)
    save_scenes(folder / "trip 2", 2, 30)
    filled.add()
    assert sorted(paths(filled.search(folder / "001.jpg", within=folder / "trip"))) == inside


def test_descriptors_are_sorted_rows_of_describe(filled, folder):
    found, matrix = filled.descriptors()
    assert (found, matrix.dtype) == (sorted(folder.iterdir()), np.float32)
    np.testing.assert_array_equal(matrix[3], filled.describe(found[3]))


def test_an_empty_index_finds_nothing(index):
    assert (index.search(scene(0)), index.duplicates(), index.descriptors()[0]) == ([], [], [])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"top": 0}, "top must be"),
        ({"weights": (-1, 2)}, "not negative"),
        ({"weights": (0, 0)}, "not both zero"),
        ({"weights": (1, float("nan"))}, "finite"),
        ({"within": "no such folder"}, "not a folder"),
    ],
)
def test_a_bad_argument_is_named(index, options, cause):
    with pytest.raises(ArgumentError, match=cause):
        index.search(scene(0), **options)


def test_a_missing_query_is_named(index, tmp_path):
    with pytest.raises(PictureError, match=r"absent\.jpg: no such file"):
        index.search(tmp_path / "absent.jpg")


def test_settings_that_conflict_with_the_index_are_refused(filled, tmp_path):
    with pytest.raises(StoreError, match="uses the method dense, not paper"):
        Index(tmp_path / "index", method="paper")
    (tmp_path / "paper.npz").write_bytes(built_in_vocabulary("paper").to_bytes())
    with pytest.raises(StoreError, match="another vocabulary"):
        Index(tmp_path / "index", vocabulary=tmp_path / "paper.npz")


def test_a_wrong_vocabulary_leaves_no_index(tmp_path):
    np.savez(tmp_path / "pickled.npz", header=np.array([{}]))
    (tmp_path / "paper.npz").write_bytes(built_in_vocabulary("paper").to_bytes())
    for name in ("pickled.npz", "paper.npz", "absent.npz"):
        with pytest.raises(VocabularyError):
            Index(tmp_path / "new", method="dense", vocabulary=tmp_path / name)
    assert not (tmp_path / "new").exists()


def test_each_method_has_its_own_default_index(folder):
    with Index() as dense, Index(method="lba") as lba:
        dense.add(folder)
        assert (len(dense), len(lba), lba.info().method) == (12, 0, "lba")


def test_keypoints_can_be_filled_in_later(tmp_path, folder):
    with Index(tmp_path / "index", keypoints=False) as index:
        index.add(folder)
        assert index.info().pictures_without_keypoints == 12
    with Index(tmp_path / "index", keypoints=True) as index:
        assert index.add().unchanged == 12
        assert index.info().pictures_without_keypoints == 0
        assert index.locate(ImageOps.crop(scene(3), 15))[0].path == folder / "003.jpg"
