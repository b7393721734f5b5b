"""What a release has stored opens, whole, in every later one."""

import os
import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pytest
from PIL import Image, ImageOps
from samples import METHODS_WITHOUT_MODEL, STORED, copy_stored_index, counts, save_scene, scene, stored_name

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
            np.testing.assert_allclose(index.describe(pictures / path.name), row, rtol=0, atol=3e-3)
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


@pytest.mark.parametrize("stored", sorted(STORED.glob("*/library")), ids=name_of)
def test_a_stored_library_keeps_its_items_pages_frames_and_text_rows(stored, tmp_path):
    pictures = shutil.copytree(stored / "pictures", tmp_path / "pictures")
    count = {"format-2": 12, "format-3": 13}[stored.parent.name]  # Each release chose its own frames.
    with Index(copy_stored_index(stored / "index", tmp_path / "index")) as index:
        info = index.info()
        assert (info.sound, info.files, info.items, info.pictures) == (True, 5, 2, count)
        assert (info.text, info.described["text"]) == (True, count)
        assert {key: index.item(key).attributes for key in index.keys()} == {  # noqa: SIM118
            "clé/2": {},
            "sku-1": {"colour": "red", "price": 12.5, "new": True},
        }
        assert index.search(scene(6), top=1)[0].key == "sku-1"
        (page,) = index.search(scene(3), top=1)
        assert (page.path.name, page.page) == ("pages.tif", 1)
        frame = index.locate(scene(5))[0]
        assert (frame.path.name, frame.time >= 3) == ("clip.mp4", True)
        assert counts(index.add(pictures, videos=True, text=False)) == {"moved": 5}


@pytest.mark.parametrize("stored", sorted(STORED.glob("*/library")), ids=name_of)
def test_stored_decisions_keep_files_apart_and_undo_a_tidy(stored, index, tmp_path):
    home = shutil.copytree(stored, tmp_path / "unplugged").resolve()
    with closing(sqlite3.connect(shutil.copy(home / "decisions.sqlite", os.environ["LOOKALIKE_HOME"]))) as database:
        database.create_function(
            "here", 1, lambda path: path.replace(b"/", os.fsencode(os.sep)).replace(b"unplugged", b"", 1)[1:]
        )
        with database:
            tables = {"tidies": ["target"], "moves": ["root", "source", "target", "new_place"]}
            for table, columns in (tables | ({"marks": ["path"]} if stored.parent.name != "format-2" else {})).items():
                for column in columns:
                    database.execute(f"UPDATE {table} SET {column} = CAST(? || here({column}) AS BLOB)", [str(home)])
    index.add(home / "pictures")
    assert index.duplicates() == []
    assert [each.files for each in index.tidies()] == [1]
    assert index.entry(home / "pictures" / "b.jpg").mark == {"format-2": None, "format-3": "keep"}[stored.parent.name]
    assert [move.target for move in index.undo().moves] == [home / "pictures" / "a (1).jpg"]
    index.keep_apart(home / "pictures" / "b.jpg", home / "pictures" / "b-apart.jpg", undo=True)
    assert [[path.name for path in group.paths] for group in index.duplicates()] == [
        ["a.jpg", "a (1).jpg"],
        ["b.jpg", "b-apart.jpg"],
    ]
