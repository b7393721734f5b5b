"""Results carry their facts, and a picture may be bytes."""

import csv
import io
import json
import os
import shutil
import threading
from datetime import datetime
from pathlib import Path

import pytest
from PIL import Image
from samples import save_scene, save_scenes, scene

import lookalike
from lookalike import ArgumentError, Match, PictureError

FACTS = ("key", "width", "height", "bytes", "taken", "camera", "attributes", "page", "time")


@pytest.fixture
def shot(index, library):
    exif = Image.Exif()
    exif[271], exif[272], exif[274], exif.get_ifd(0x8769)[36867] = "=Acme", "One;+1", 6, "2021:07:04 12:30:00"
    path = save_scene(library / "é.jpg", 1, (320, 240), exif=exif)
    shutil.copyfile(path, library / "é2.jpg"), save_scenes(library / "more", 3, 5)
    index.add(library)
    return path


def test_every_kind_of_result_has_them_even_offline(index, shot):
    expected = [str(shot), 240, 320, shot.stat().st_size, datetime(2021, 7, 4, 12, 30), "=Acme One;+1", {}, None, None]
    shot.parent.rename(shot.parent.with_name("away"))
    for result in (index.search(shot)[0], index.locate(shot)[0], index.duplicates()[0].files[0], index.entry(shot)):
        assert [getattr(result, name) for name in FACTS] == expected


def test_results_are_built_compared_and_hashed_without_them(index, shot):
    match = index.search(shot)[0]
    assert {match} == {Match(shot, match.score, False)}
    assert Match(Path("a"), 1, False).key == "a"


@pytest.mark.parametrize("name", ["search", "locate", "duplicates"])
def test_the_commands_print_them(shot, command, name):
    arguments = [name] if name == "duplicates" else [name, shot]
    first = json.loads(command(*arguments, "--json")[1])[0]
    first = first["files"][0] if name == "duplicates" else first
    assert (first["taken"], first["width"], first["camera"]) == ("2021-07-04T12:30:00", 240, "=Acme One;+1")
    text = command(*arguments, "--csv")[1]
    row = next(csv.DictReader(io.StringIO(text[1:])))
    assert (text[0], row["path"], row["height"], row["camera"]) == ("\ufeff", str(shot), "320", "'=Acme One;'+1")
    assert "not both" in command(*arguments, "--csv", "--json")[2]


def pipe_of(data):
    read, write = os.pipe()
    threading.Thread(target=lambda: (os.write(write, data), os.close(write))).start()
    return open(read, "rb")


@pytest.mark.parametrize("wrap", [bytes, bytearray, memoryview, io.BytesIO, pipe_of])
@pytest.mark.parametrize("is_indexed", [False, True])
def test_bytes_and_open_files_are_pictures_wherever_a_path_is(index, shot, tmp_path, wrap, is_indexed):
    path = shot if is_indexed else save_scene(tmp_path / "query.png", 5)

    def picture():
        return wrap(path.read_bytes())

    assert index.search(picture()) == index.search_many([picture()])[0] == index.search(path)
    assert index.search([shot, picture()], unlike=picture()) == index.search([shot, path], unlike=path)
    assert index.locate(picture()) == index.locate(path) != []
    assert (index.describe(picture()) == index.describe(path)).all()
    assert lookalike.explain(picture(), shot) == index.explain(path, picture() if is_indexed else shot)
    assert index.entry(picture()) == index.entry(path)


@pytest.mark.parametrize("data", [b"", b"secret " * 1000, b"\xff\xd8\xff" + b"secret"])
def test_bytes_that_are_no_picture_are_not_printed(filled, data):
    with pytest.raises(PictureError) as refused:
        filled.search(data)
    assert "secret" not in str(refused.value)
    assert len(str(refused.value).splitlines()) == 1


def test_bytes_are_one_picture_and_no_list(filled):
    with pytest.raises(ArgumentError, match="list of queries"):
        filled.search_many(b"bytes")


def test_entries_come_in_pages_and_are_queries(index, shot, library):
    first, rest = index.entries(limit=3), index.entries(after=index.entries(limit=3)[-1])
    assert [entry.path.name for entry in first + rest] == ["é.jpg", "é2.jpg", "005.jpg", "006.jpg", "007.jpg"]
    assert index.folders() == {library: 2, library / "more": 3}
    assert index.entries(within=library / "more") == [first[2], *rest]
    assert (index.entry(first[1].id), index.entry(10**30), index.entry(library / "absent")) == (first[1], None, None)
    assert index.search(first[1]) == index.search(first[1].path)
    assert Image.open(io.BytesIO(index.thumbnail(shot))).size == (120, 160)


def test_the_revision_rises_only_with_a_change(filled, folder):
    before = filled.revision
    filled.add(), filled.add(folder), filled.search(scene(1))
    assert filled.revision == before
    filled.forget(folder / "001.jpg")
    assert filled.revision > before


def test_a_set_may_be_partly_filled(tmp_path, folder):
    with lookalike.Index(tmp_path / "index", keypoints=False) as index:
        index.add(folder)
    lone = save_scene(tmp_path / "lone.jpg", 50)
    folder.rename(tmp_path / "away")
    with lookalike.Index(tmp_path / "index", keypoints=True) as index:
        index.add(lone)
        assert index.info().described == {"dense": 13, "keypoints": 1, "flaws": 13}
        (tmp_path / "away").rename(folder)
        index.add()
        assert (index.info().described, index.info().sound) == ({"dense": 13, "keypoints": 13, "flaws": 13}, True)
