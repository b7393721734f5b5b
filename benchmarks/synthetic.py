"""Large indexes in seconds, for timing only: their rows are spliced from real ones, and their files do not exist."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np

from lookalike import Index
from lookalike.index import collection_of
from lookalike.media.walk import CATALOGUE_NAME, as_directory
from lookalike.methods.ranking import take_rows

_PIECES = 4
_FILES_PER_DIRECTORY = 1000


def grow(index_path: Path, total: int, folder: Path) -> None:
    """Bring an index of real pictures up to `total` files, with offline entries in the added folder `folder`."""
    with Index(index_path) as index:
        store, missing = collection_of(index).store, total - len(index)
        with store.read() as view:
            table = store.rows.table(view)
        real = take_rows(table.blocks, np.arange(len(table)))
        root, rng = as_directory(os.fsencode(folder)), np.random.default_rng(total)
        pieces = np.array_split(real, _PIECES, axis=1)
        with closing(sqlite3.connect(index_path / CATALOGUE_NAME)) as database, database:
            database.execute("PRAGMA cache_size = -200000")
            database.execute("INSERT OR IGNORE INTO folders (path) VALUES (?)", [root])
            first = database.execute("SELECT max(id) + 1 FROM contents").fetchone()[0]
            for start in range(first, first + missing, _FILES_PER_DIRECTORY):
                ids = range(start, min(start + _FILES_PER_DIRECTORY, first + missing))
                rows = np.hstack([piece[rng.integers(len(real), size=len(ids))] for piece in pieces])
                path = as_directory(root + b"%08d" % start)
                directory = database.execute("INSERT INTO directories VALUES (NULL, ?)", [path]).lastrowid
                database.executemany(
                    "INSERT INTO contents VALUES (?, ?, ?, 384, 256, '{}', ?)",
                    [(number, rng.bytes(20), number, row.tobytes()) for number, row in zip(ids, rows, strict=True)],
                )
                database.executemany(
                    "INSERT INTO files VALUES (NULL, ?, ?, ?, 0, 0, ?, 0)",
                    [(directory, b"%d.jpg" % number, number, number) for number in ids],
                )
            database.execute("INSERT INTO commits DEFAULT VALUES")
        store.catch_up()
