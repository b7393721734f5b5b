"""Store what every later release must open or reproduce: indexes, vocabularies, decisions, and golden rows.

    python scripts/make_fixtures.py

What is already stored is never replaced.
"""

import os
import shutil
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import numpy as np

import lookalike
from lookalike.files.walk import CATALOGUE_NAME
from lookalike.methods.registry import method_class
from lookalike.store.schema import FORMAT_VERSION

TESTS = Path(__file__).resolve().parents[1] / "tests"
sys.path.append(str(TESTS))

import golden  # noqa: E402
from films import drifting, write_video  # noqa: E402
from samples import METHODS_WITHOUT_MODEL, save_scene, save_scenes, scene, stored_name  # noqa: E402

STORED = TESTS / "release" / "stored" / f"format-{FORMAT_VERSION}"
WITH_TEXT = "dcd.text"  # Beside the method whose index is the smallest.
UNPLUGGED = b"/unplugged/pictures/"


def store_pictures(folder: Path) -> None:
    save_scenes(folder, 3, suffix=".png")
    save_scene(folder / "large.jpg", 3, (1000, 700), quality=50)
    shutil.copyfile(folder / "000.png", folder / "copy.png")


def store_index(method: str, name: str, scratch: Path) -> None:
    kind = method_class(method).vocabulary_kind
    vocabulary = STORED / f"{stored_name(kind)}.npz" if kind else None
    if vocabulary and not vocabulary.exists():
        save_scenes(scratch / "training", 40, start=100)
        lookalike.train(scratch / "training", vocabulary, method=kind)
    with lookalike.Index(scratch / "index", method=method, vocabulary=vocabulary) as index:
        index.add(STORED / "pictures", text=name == WITH_TEXT)
    store_unplugged(scratch / "index", STORED / f"{name}.index")


def store_unplugged(index: Path, target: Path) -> None:
    """The pictures become those of an unplugged drive."""
    with closing(sqlite3.connect(index / CATALOGUE_NAME, isolation_level=None)) as database:
        for table in ("folders", "directories"):
            database.execute(f"UPDATE {table} SET path = ?", [UNPLUGGED])
        database.execute("UPDATE directories SET inode_path = '/id0:2/id0:3/id1:2'")
        database.execute("VACUUM")
    shutil.copytree(index, target, ignore=shutil.ignore_patterns("*.lock"))


def store_library(target: Path, scratch: Path) -> None:
    """Every kind of entry, with text rows; two files that are kept apart; a mark; and a tidy that is not undone."""
    os.environ["LOOKALIKE_HOME"] = str(scratch / "home")
    pictures = scratch / "pictures"
    for name, seed, quality in (("a", 0, 90), ("b", 1, 90), ("b-apart", 1, 60)):
        save_scene(pictures / f"{name}.jpg", seed, quality=quality)
    shutil.copyfile(pictures / "a.jpg", pictures / "a (1).jpg")
    scene(2).save(pictures / "pages.tif", save_all=True, append_images=[scene(3)], compression="jpeg")
    write_video(pictures / "clip.mp4", drifting([scene(4), scene(5)], 3, (192, 128)))
    with lookalike.Index(scratch / "index", method="dcd") as index:
        index.add(pictures, videos=True, text=True)
        index.put("sku-1", scene(6), {"colour": "red", "price": 12.5, "new": True})
        index.put("clé/2", scene(7))
        index.keep_apart(pictures / "b.jpg", pictures / "b-apart.jpg")
        index.mark("keep", pictures / "b.jpg")
        index.tidy(move_to=scratch / "spare", apply=True)
    store_unplugged(scratch / "index", target / "index")
    for folder in ("pictures", "spare"):
        shutil.copytree(scratch / folder, target / folder)
    with closing(sqlite3.connect(scratch / "home" / "decisions.sqlite", isolation_level=None)) as database:
        database.create_function("unplugged", 1, lambda path: path.replace(os.fsencode(scratch), b"/unplugged"))
        database.execute("UPDATE tidies SET target = unplugged(target)")
        database.execute("UPDATE marks SET path = unplugged(path), inode = ''")
        columns = ("root", "source", "target", "new_place")
        database.execute(f"UPDATE moves SET {', '.join(f'{each} = unplugged({each})' for each in columns)}")
        database.execute("VACUUM INTO ?", [str(target / "decisions.sqlite")])


if __name__ == "__main__":
    if not STORED.exists():
        store_pictures(STORED / "pictures")
    for name in (*map(stored_name, METHODS_WITHOUT_MODEL), WITH_TEXT):
        if not (STORED / f"{name}.index").exists():
            with tempfile.TemporaryDirectory() as scratch:
                store_index(name.partition(".")[0], name, Path(scratch))
    if not (STORED / "library").exists():
        with tempfile.TemporaryDirectory() as scratch:
            store_library(STORED / "library", Path(scratch).resolve())
    for name in golden.NAMES:
        if not golden.file_of(name).exists():
            with tempfile.TemporaryDirectory() as scratch:
                np.savez_compressed(golden.file_of(name), **golden.measure(name, Path(scratch)))
