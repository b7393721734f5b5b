"""From formats 1 and 2, as their releases stored them."""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import datetime

import pytest
from PIL import Image, ImageOps
from samples import METHODS_WITHOUT_MODEL, STORED, copy_stored_index, counts, scene

from lookalike import Index, StoreError
from lookalike.files.stamps import current_stamp
from lookalike.store.schema import FORMAT_VERSION

PICTURES = STORED / "format-1" / "pictures"


def sql(folder, statement, *parameters):
    with closing(sqlite3.connect(folder / "lookalike.sqlite")) as database, database:
        return database.execute(statement, parameters).fetchall()


def answers(index):
    picture = Image.open(PICTURES / "001.png")
    paths, rows = index.descriptors()
    found = index.search(paths[0]), index.search(picture), index.locate(ImageOps.crop(picture, 15)), index.duplicates()
    return paths, rows.tolist(), found, index.entries(), index.info().described


@pytest.fixture
def old(tmp_path):
    return copy_stored_index(STORED / "format-1" / "lba.index", tmp_path / "old")


@pytest.mark.parametrize("method", METHODS_WITHOUT_MODEL)
def test_it_answers_alike_before_and_after_and_keeps_every_byte(tmp_path, method, described):
    old = copy_stored_index(STORED / "format-1" / f"{method}.index", tmp_path / "old")
    stored = sql(old, "SELECT row FROM contents ORDER BY id"), sql(old, "SELECT * FROM keypoints")
    with Index(old, readonly=True) as reader:
        before = answers(reader)
        assert (reader.info().format_version, reader.info().sound) == (1, True)
        with Index(old, progress=(steps := []).append) as index:
            assert (answers(index), index.info().format_version, index.info().sound) == (before, FORMAT_VERSION, True)
        assert answers(reader) == before
    assert (sql(old, "SELECT data FROM descriptors_1"), sql(old, "SELECT * FROM descriptors_2")) == stored
    assert (steps[-1].stage, steps[-1].done, steps[-1].total, described) == ("migrating", 4, 4, [])


def test_format_2_answers_alike_before_and_after_and_gets_its_kinds(tmp_path):
    def answers(index):
        found = index.search(scene(3)), index.locate(scene(5)), index.duplicates(), index.entries(items=True)
        with index._store.read() as view:
            every = view.entries.files() + view.entries.items()
            kinds = {
                (each.key or os.path.basename(each.path)).decode(): (each.kind, each.content_kind) for each in every
            }
            return found, kinds, view.folders.all(), view.sets.all(), index.info().described, index.info().sound

    old = copy_stored_index(STORED / "format-2" / "library" / "index", tmp_path / "old")
    sql(old, "UPDATE sqlite_sequence SET seq = 7 WHERE name = 'sets'")
    with Index(old, readonly=True) as reader:
        before = _, kinds, (folder,), sets, _, sound = answers(reader)
        with Index(old) as index:
            assert (answers(index), index.info().format_version) == (before, FORMAT_VERSION)
        assert answers(reader) == before
    assert [kinds[name] for name in ("a.jpg", "pages.tif", "clip.mp4", "sku-1")] == [
        ("file", "still"),
        ("file", "pages"),
        ("file", "video"),
        ("item", "still"),
    ]
    assert [(each.extractor, each.method) for each in sets] == [("method", "dcd"), ("keypoints", None), ("text", None)]
    assert (folder.videos, sound, sql(old, "SELECT name FROM settings")) == (True, True, [("identity",)])
    assert sql(old, "SELECT seq FROM sqlite_sequence WHERE name = 'sets'") == [(7,)]


def test_a_preview_from_format_2_is_still_provisional(tmp_path):
    old = copy_stored_index(STORED / "format-2" / "lba.index", tmp_path / "old")
    sql(old, "UPDATE entries SET changed = ? WHERE name = ?", -(2**62), b"001.png")
    Index(old).close()
    assert sql(old, "SELECT name FROM entries WHERE is_provisional") == [(b"001.png",)]


@pytest.mark.parametrize("release", ["format-1", "format-2"])
def test_the_tables_are_those_of_a_new_index(release, index, tmp_path):
    old = copy_stored_index(STORED / release / "lba.index", tmp_path / "old")

    def layout(folder):
        objects = sql(folder, "SELECT type, name FROM sqlite_master WHERE name NOT LIKE 'sqlite_%' ORDER BY name")
        return [
            (name, [column[1:3] for column in sql(folder, f"PRAGMA {kind}_info({name})")]) for kind, name in objects
        ]

    with Index(old) as migrated:
        migrated.flaws()  # This adds the set that they lack.
    assert layout(old) == layout(index.path)


def test_a_kill_half_way_loses_nothing(old):
    with Index(old, readonly=True) as index:
        before = answers(index)
    program = "import os, sys, lookalike; lookalike.Index(sys.argv[1], progress=lambda step: step.done and os._exit(9))"
    assert subprocess.run([sys.executable, "-c", program, old]).returncode == 9
    assert sql(old, "PRAGMA user_version") == [(1,)]
    with Index(old) as index:
        assert (answers(index), index.info().sound) == (before, True)


def test_the_next_add_fills_in_the_facts_without_describing(old, library, described):
    exif = Image.Exif()
    exif[271], exif[272], exif.get_ifd(0x8769)[36867] = "Acme", "One", "2020:02:03 04:05:06"
    shutil.copytree(PICTURES, library, dirs_exist_ok=True)
    Image.open(PICTURES / "large.jpg").save(library / "large.jpg", exif=exif)
    for table in ("folders", "directories"):
        sql(old, f"UPDATE {table} SET path = ?", bytes(library / "x")[:-1])
    for path in library.iterdir():
        sql(
            old,
            "UPDATE files SET size = ?, modified = ?, changed = ? WHERE name = ?",
            *current_stamp(bytes(path)),
            path.name.encode(),
        )
    (library / "002.png").unlink()
    with Index(old) as index:
        assert index.entry(library / "large.jpg").camera is None
        assert counts(index.add()) == {"unchanged": 4, "removed": 1}
        entry = index.entry(library / "large.jpg")
        assert (entry.camera, entry.taken, described) == ("Acme One", datetime(2020, 2, 3, 4, 5, 6), [])
        assert index.info().sound


@pytest.mark.parametrize("role", ["search", "keypoints"])
def test_a_newer_version_of_a_method_or_of_the_keypoints_is_refused_and_left_alone(index, role):
    index.close()
    sql(index.path, "UPDATE sets SET version = 99 WHERE role = ?", role)
    before = (index.path / "lookalike.sqlite").read_bytes()
    with pytest.raises(StoreError, match="newer release"):
        Index(index.path)
    assert (index.path / "lookalike.sqlite").read_bytes() == before
