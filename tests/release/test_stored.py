"""What a release has stored opens, whole, in every later one."""

import shutil

import numpy as np
import pytest
from PIL import Image, ImageOps
from samples import METHODS_WITHOUT_MODEL, STORED, copy_stored_index, save_scene, stored_name

from lookalike import Index
from lookalike.store.schema import FORMAT_VERSION


def name_of(path):
    return path.relative_to(STORED).as_posix()


def test_todays_format_is_stored_for_the_newest_version_of_every_method():
    stored = {path.stem for path in STORED.glob(f"format-{FORMAT_VERSION}/*.index")}
    assert {name.partition(".")[0] for name in stored} == set(METHODS_WITHOUT_MODEL)
    assert stored >= set(map(stored_name, METHODS_WITHOUT_MODEL))


@pytest.mark.parametrize("stored", sorted(STORED.glob("*/*.index")), ids=name_of)
def test_a_stored_index_answers_and_grows(stored, tmp_path):
    pictures = shutil.copytree(stored.parent / "pictures", tmp_path / "pictures")
    with Index(copy_stored_index(stored, tmp_path / "index")) as index:
        paths, rows = index.descriptors()
        assert [path.name for path in paths] == sorted(path.name for path in pictures.iterdir())
        assert (index.info().method, index.info().sound) == (stored.name.partition(".")[0], True)
        for path, row in zip(paths, rows, strict=True):
            # Another processor or decoder may move a few samples to a neighbouring word.
            assert np.linalg.norm(index.describe(pictures / path.name) - row) < 0.1 * np.linalg.norm(row)
        picture = Image.open(pictures / "001.png")
        assert [(match.path, match.offline) for match in index.search(picture, top=1)] == [(paths[1], True)]
        assert index.locate(ImageOps.crop(picture, 15))[0].path == paths[1]
        assert [[path.name for path in group.paths] for group in index.duplicates()] == [["000.png", "copy.png"]]
        save_scene(pictures / "new.png", 9)
        report = index.add(pictures, text=False)
        assert (report.moved, report.added) == (5, 1)


@pytest.mark.parametrize("stored", sorted(STORED.glob("*/*.npz")), ids=name_of)
def test_a_stored_vocabulary_still_fits_its_index_and_makes_a_new_one(stored, tmp_path):
    with (
        Index(copy_stored_index(stored.with_suffix(".index"), tmp_path / "old"), vocabulary=stored) as old,
        Index(tmp_path / "new", vocabulary=stored) as new,
    ):
        assert new.add(stored.parent / "pictures").added == 5
        assert new.info().vocabulary == old.info().vocabulary
