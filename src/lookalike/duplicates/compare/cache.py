"""What was decided on the originals, kept beside the catalogue by the pair of hashes.

Losing it costs only time. It lapses when the comparing code or a decoder changes.
"""

import logging
import sqlite3
import threading
from collections.abc import Set
from contextlib import closing
from pathlib import Path
from typing import Any, TypeVar
from zlib import crc32

import msgspec
import numpy as np

from lookalike.common.sources import sources_checksum
from lookalike.media.decode import decoder_versions
from lookalike.store.database import file_uri

log = logging.getLogger(__name__)

Key = tuple[bytes, bytes]
Value = TypeVar("Value")

_COMPARING_CODE = ("duplicates", "files", "kernels", "matching", "media")
_TABLE = """CREATE TABLE IF NOT EXISTS findings (
    first BLOB, second BLOB, value TEXT NOT NULL, checksum INTEGER NOT NULL, PRIMARY KEY (first, second)
) WITHOUT ROWID"""
_SAVED_EVERY = 100


class Cache:
    """For any number of threads. A value is a number or a dataclass."""

    def __init__(self, folder: Path, writable: bool) -> None:
        self._path, self._writable = folder / "findings.sqlite", writable
        self._known: dict[Key, str] = {}
        self._unsaved: list[Key] = []
        self._lapsed: list[Key] = []
        self._lock = threading.Lock()
        self._is_damaged = False
        try:
            if self._path.exists():
                with closing(sqlite3.connect(file_uri(self._path, "mode=ro"), uri=True)) as connection:
                    rows = connection.execute("SELECT * FROM findings").fetchall()
                self._known = {row[:2]: row[2] for row in rows if row[3] == _checksum(*row[:3])}
                self._lapsed = [row[:2] for row in rows if row[:2] not in self._known]
        except sqlite3.Error as error:
            log.info("earlier comparisons cannot be read: %s", error)
            self._is_damaged = True

    def get(self, key: Key, kind: type[Value]) -> Value | None:
        text = self._known.get(key)
        return None if text is None else msgspec.json.decode(text, type=kind)

    def put(self, key: Key, value: object) -> None:
        with self._lock:
            self._known[key] = msgspec.json.encode(value, enc_hook=np.generic.item).decode()
            self._unsaved.append(key)
        if len(self._unsaved) >= _SAVED_EVERY:
            self.save()

    def save(self, only: Set[bytes] | None = None) -> None:
        """With `only`, drop what is about any other content."""
        with self._lock:
            stale = [] if only is None else [key for key in self._known if not (key[0] in only and key[1] in only)]
            rows = [(*key, self._known[key], _checksum(*key, self._known[key])) for key in self._unsaved]
            stale += [key for key in self._lapsed if key not in self._known]
            self._unsaved, self._lapsed = [], []
            if self._writable and (rows or stale):
                self._write(rows, stale)

    def _write(self, rows: list[Any], stale: list[Key]) -> None:
        try:
            if self._is_damaged:
                self._path.unlink(missing_ok=True)
                self._is_damaged = False
            with closing(sqlite3.connect(self._path)) as connection, connection:
                connection.execute(_TABLE)
                connection.executemany("REPLACE INTO findings VALUES (?, ?, ?, ?)", rows)
                connection.executemany("DELETE FROM findings WHERE first = ? AND second = ?", stale)
        except (sqlite3.Error, OSError) as error:
            log.info("these comparisons are not kept: %s", error)


def _checksum(first: object, second: object, value: object) -> int:
    """A flipped bit must not make a file spare."""
    return crc32(repr((decoder_versions(), first, second, value)).encode(), sources_checksum(*_COMPARING_CODE))
