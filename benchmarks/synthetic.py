"""Large indexes in seconds, whose rows are blends of real ones, and their files do not exist."""

import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np

from lookalike import Index
from lookalike.common.paths import as_directory
from lookalike.files.walk import CATALOGUE_NAME
from lookalike.ranking.blocks import take_rows

_FORMAT_1 = Path(__file__).parents[1] / "tests" / "release" / "stored" / "format-1" / "dense.index"
_SHARES = np.array([1, 0.7, 0.5], np.float32)
_MOST_REAL_ROWS = 7500  # The first of an index, which may have been grown before.
_FILES_PER_DIRECTORY = 1000
_INSERTS = (
    "contents VALUES (:id, :hash, :id, '{}', 0, 'still')",
    "pictures VALUES (:id, :id, NULL, NULL, 384, 256)",
    "descriptors_1 VALUES (NULL, :id, :row)",
    """entries (directory_id, name, size, modified, changed, content_id)
        VALUES (:directory, CAST(:id || '.jpg' AS BLOB), :id, 0, 0, :id)""",
)


def grow(index_path: Path, total: int, folder: Path) -> None:
    """Bring an index of real pictures up to `total` files, with offline entries in the added folder `folder`."""
    with Index(index_path) as index:
        store, missing = index._store, total - len(index)
        with store.read() as view:
            table = store.table(view)
        real = take_rows(table.blocks, np.arange(min(len(table), _MOST_REAL_ROWS)))
        root, rng = as_directory(os.fsencode(folder)), np.random.default_rng(total)
        layout = index.method.layout
        parts = layout.unpack(real)
        with closing(sqlite3.connect(index_path / CATALOGUE_NAME)) as database, database:
            database.execute("PRAGMA cache_size = -200000")
            database.execute("INSERT OR IGNORE INTO folders (path) VALUES (?)", [root])
            first = database.execute("SELECT max(id) + 1 FROM contents").fetchone()[0]
            for start in range(first, first + missing, _FILES_PER_DIRECTORY):
                ids = range(start, min(start + _FILES_PER_DIRECTORY, first + missing))
                drawn = rng.integers(len(real), size=(len(ids), len(_SHARES)))
                rows = layout.pack(*(_SHARES @ part[drawn] for part in parts))
                path = as_directory(root + b"%08d" % start)
                directory = database.execute("INSERT INTO directories VALUES (NULL, ?, '')", [path]).lastrowid
                values = [
                    {"id": number, "hash": rng.bytes(20), "row": row.tobytes(), "directory": directory}
                    for number, row in zip(ids, rows, strict=True)
                ]
                for target in _INSERTS:
                    database.executemany(f"INSERT INTO {target}", values)
            database.execute("INSERT INTO commits DEFAULT VALUES")
        store.catch_up()


def as_products(index_path: Path) -> None:
    """Turn the made-up files into items, with a `shelf` from 0 to 999, and a date on one of 1,000 days from 2019."""
    with closing(sqlite3.connect(index_path / CATALOGUE_NAME)) as database, database:
        database.execute("""UPDATE entries SET kind = 'item', directory_id = 0,
            attributes = json_object('shelf', id % 1000, 'in_stock', json(iif(id % 10, 'true', 'false')))
            WHERE modified = 0""")
        database.execute("DELETE FROM directories WHERE id NOT IN (SELECT directory_id FROM entries)")
        database.execute("""UPDATE contents SET metadata = json_object('captured',
            strftime('%Y:%m:%d %H:%M:%S', '2019-01-01', (id % 1000) || ' days')) WHERE metadata = '{}'""")
        database.execute("INSERT INTO commits DEFAULT VALUES")


def grow_text(index_path: Path) -> None:
    """Give every picture a row for words, blended from those that the model has made."""
    with Index(index_path) as index:
        with index._store.read() as view:
            stored = view.sets.get("text")
            table, missing = index._store.matrix(stored).table(view), view.descriptors.lacking(stored)
        layout, rng = index._open.text_extractor(stored).model.layout, np.random.default_rng(0)
        (real,) = layout.unpack(take_rows(table.blocks, np.arange(len(table))))
        with index._store.edit() as edit:
            for ids in np.array_split(rng.permutation(missing), 1 + len(missing) // _FILES_PER_DIRECTORY):
                rows = layout.pack(_SHARES @ real[rng.integers(len(real), size=(len(ids), len(_SHARES)))])
                for picture_id, row in zip(ids.tolist(), rows, strict=True):
                    edit.descriptors.put(stored.id, picture_id, row.tobytes())
        index._store.catch_up()


def write_format_1(index_path: Path, older: Path) -> None:
    """As much as this `dense` index holds, in format 1, starting from the stored fixture. For timing only."""
    older.mkdir()
    shutil.copyfile(_FORMAT_1 / CATALOGUE_NAME, older / CATALOGUE_NAME)
    with closing(sqlite3.connect(older / CATALOGUE_NAME)) as database:
        database.execute("ATTACH ? AS today", [str(index_path / CATALOGUE_NAME)])
        for table in ("files", "keypoints", "contents", "directories", "folders", "unused"):
            database.execute(f"DELETE FROM main.{table}")
        database.executescript("""
            INSERT INTO main.folders SELECT path, exclude, max_pixels FROM today.folders;
            INSERT INTO main.directories SELECT id, path FROM today.directories;
            INSERT INTO main.contents SELECT contents.id, hash, size, width, height, metadata, data
                FROM today.contents JOIN pictures ON content_id = contents.id
                JOIN descriptors_1 ON picture_id = pictures.id;
            INSERT INTO main.keypoints SELECT * FROM descriptors_2;
            INSERT INTO files SELECT id, directory_id, name, size, modified, changed, content_id, 0 FROM entries;
        """)
