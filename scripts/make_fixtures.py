"""Store an index and a vocabulary of each kind in today's format, for every later release to open.

    python scripts/make_fixtures.py

What is already stored is never replaced.
"""

import shutil
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import lookalike
from lookalike.media.walk import CATALOGUE_NAME
from lookalike.methods.registry import method_class
from lookalike.store.schema import FORMAT_VERSION

TESTS = Path(__file__).resolve().parents[1] / "tests"
sys.path.append(str(TESTS))

from samples import METHODS_WITHOUT_MODEL, save_scene, save_scenes, stored_name  # noqa: E402

STORED = TESTS / "release" / "stored" / f"format-{FORMAT_VERSION}"
WITH_TEXT = "dcd.text"  # Beside the method whose index is the smallest.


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
    with closing(sqlite3.connect(scratch / "index" / CATALOGUE_NAME, isolation_level=None)) as database:
        for table in ("folders", "directories"):  # The pictures become those of an unplugged drive.
            database.execute(f"UPDATE {table} SET path = ?", [b"/unplugged/pictures/"])
        database.execute("UPDATE directories SET trail = '/id0:2/id0:3/id1:2'")
        database.execute("VACUUM")
    shutil.copytree(scratch / "index", STORED / f"{name}.index", ignore=shutil.ignore_patterns("*.lock"))


if __name__ == "__main__":
    if not STORED.exists():
        store_pictures(STORED / "pictures")
    for name in (*map(stored_name, METHODS_WITHOUT_MODEL), WITH_TEXT):
        if not (STORED / f"{name}.index").exists():
            with tempfile.TemporaryDirectory() as scratch:
                store_index(name.partition(".")[0], name, Path(scratch))
