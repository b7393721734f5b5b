"""Reading the catalogue as it stood at one commit."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lookalike.common.paths import Scope, bounds, path_order, split
from lookalike.media.walk import Stamp
from lookalike.store.records import Commit, Content, Entry, Folder, Settings, origin_from_text

Ids = NDArray[np.int64]

PLACED_FILES = "directories CROSS JOIN files ON directories.id = directory_id"
"""For a query that picks by directory: CROSS makes SQLite start from there."""
_FILES_WITH_PLACES = "files CROSS JOIN directories ON directories.id = directory_id"
_ENTRY = "files.id, path, name, size, modified, changed, content_id, added_by_name"


def in_scope(scope: Scope | None) -> tuple[str, list[bytes]]:
    """An SQL condition on `directories.path`, and its parameters."""
    if scope is None:
        return "1", []
    condition = " OR ".join("path >= ? AND path < ?" for _ in scope.directories)
    return f"({condition or 0})", [bound for directory in scope.directories for bound in bounds(directory)]


class View:
    """For one thread at a time. Read each iterator to its end before the view closes."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def sql(self, statement: str, *parameters: object) -> sqlite3.Cursor:
        return self._connection.execute(statement, parameters)

    def value(self, statement: str, *parameters: object) -> Any:
        """The first column of the first row, or None."""
        row = self.sql(statement, *parameters).fetchone()
        return row and row[0]

    def ids(self, statement: str, *parameters: object) -> Ids:
        """The numbers that a query gives, passed as one text: fetching them row by row takes five times as long."""
        text = self.value(f"WITH found (id) AS ({statement}) SELECT group_concat(id) FROM found", *parameters)
        return np.fromstring(text or "", np.int64, sep=",")

    @cached_property
    def commit(self) -> Commit:
        return Commit(*self.sql("SELECT number, token FROM commits ORDER BY number DESC LIMIT 1").fetchone())

    def settings(self) -> Settings:
        return Settings(**dict(self.sql("SELECT name, value FROM settings")))

    def vocabulary(self) -> bytes | None:
        data: bytes | None = self.value("SELECT data FROM vocabulary")
        return data

    def folders(self) -> list[Folder]:
        """Each folder comes before those inside it."""
        return [
            Folder(path, None if exclude is None else tuple(json.loads(exclude)), max_pixels)
            for path, exclude, max_pixels in self.sql("SELECT path, exclude, max_pixels FROM folders ORDER BY path")
        ]

    def forgotten(self) -> set[bytes]:
        return {path for (path,) in self.sql("SELECT path FROM forgotten")}

    def mounts(self) -> dict[bytes, bool]:
        """For each directory that was on a drive of its own, whether a link led there."""
        return dict(self.sql("SELECT path, is_link FROM mounts"))

    def directories(self, scope: Scope | None = None) -> dict[bytes, int]:
        """The id of each directory that holds an indexed file, in order of path."""
        condition, parameters = in_scope(scope)
        return dict(self.sql(f"SELECT path, id FROM directories WHERE {condition} ORDER BY path", *parameters))

    def file_count(self, scope: Scope | None = None) -> int:
        if scope is None:
            return int(self.value("SELECT count(*) FROM files"))
        condition, parameters = in_scope(scope)
        return int(self.value(f"SELECT count(*) FROM {PLACED_FILES} WHERE {condition}", *parameters))

    def has_files(self, scope: Scope | None = None) -> bool:
        condition, parameters = in_scope(scope)
        return bool(self.value(f"SELECT 1 FROM directories WHERE {condition} LIMIT 1", *parameters))

    def has_files_outside(self, scope: Scope) -> bool:
        ends = self.sql("SELECT (SELECT min(path) FROM directories), (SELECT max(path) FROM directories)").fetchone()
        if ends[0] is None or any(all(end.startswith(start) for end in ends) for start in scope.directories):
            return False
        condition, parameters = in_scope(scope)
        return bool(self.value(f"SELECT 1 FROM directories WHERE NOT {condition} LIMIT 1", *parameters))

    def stamps_in(self, directory_id: int) -> dict[bytes, Stamp]:
        found = self.sql("SELECT name, size, modified, changed FROM files WHERE directory_id = ?", directory_id)
        return {row[0]: row[1:] for row in found}

    def names_larger_than(self, directory_id: int, pixels: int) -> list[bytes]:
        joined = "files CROSS JOIN contents ON contents.id = content_id"
        found = self.sql(
            f"SELECT name FROM {joined} WHERE directory_id = ? AND width * height > ?", directory_id, pixels
        )
        return [name for (name,) in found]

    def entry(self, file_id: int) -> Entry | None:
        return next(iter(self._entries(_FILES_WITH_PLACES, "files.id = ?", [file_id])), None)

    def entry_at(self, path: bytes) -> Entry | None:
        return next(iter(self._entries(PLACED_FILES, "path = ? AND name = ?", split(path))), None)

    def entries(self, scope: Scope | None = None, limit: int = -1) -> list[Entry]:
        condition, parameters = in_scope(scope)
        return self._entries(PLACED_FILES, f"{condition} LIMIT ?", [*parameters, limit])

    def entries_added_by_name(self) -> list[Entry]:
        return self._entries(_FILES_WITH_PLACES, "added_by_name", [])

    def entries_of(self, content_id: int, scope: Scope | None = None) -> list[Entry]:
        """The files that hold a content, in order of path."""
        found = self._entries(_FILES_WITH_PLACES, "content_id = ?", [content_id])
        return sorted((entry for entry in found if scope is None or entry.path in scope), key=_by_path)

    def content(self, content_id: int) -> Content:
        found = self.sql("SELECT hash, size, width, height, origin, row FROM contents WHERE id = ?", content_id)
        digest, size, width, height, origin, row = found.fetchone()
        return Content(digest, size, width, height, origin_from_text(origin), row)

    def content_id(self, digest: bytes) -> int | None:
        found: int | None = self.value("SELECT id FROM contents WHERE hash = ?", digest)
        return found

    def known_sizes(self, sizes: Sequence[int]) -> set[int]:
        """Those of `sizes` that some content has."""
        statement = "SELECT value FROM json_each(?) WHERE EXISTS (SELECT 1 FROM contents WHERE size = value)"
        return set(self.ids(statement, json.dumps(sizes)).tolist())

    def content_ids(self, scope: Scope) -> Ids:
        """The content of each file in `scope`, so with repeats."""
        condition, parameters = in_scope(scope)
        return self.ids(f"SELECT content_id FROM {PLACED_FILES} WHERE {condition}", *parameters)

    def unused_content_ids(self) -> Ids:
        """Contents that derived files may hold, but no file has."""
        return self.ids("SELECT content_id FROM unused")

    def content_ids_without_keypoints(self) -> Ids:
        return self.ids(
            "SELECT id FROM contents EXCEPT SELECT content_id FROM keypoints EXCEPT SELECT content_id FROM unused"
        )

    def keypoints(self, content_id: int) -> bytes | None:
        data: bytes | None = self.value("SELECT data FROM keypoints WHERE content_id = ?", content_id)
        return data

    def rows_after(self, content_id: int, batch: int) -> Iterator[tuple[Ids, bytes]]:
        """The ids and the joined rows of later contents, in order, `batch` at a time."""
        cursor = self.sql("SELECT id, row FROM contents WHERE id > ? ORDER BY id", content_id)
        while found := cursor.fetchmany(batch):
            yield np.array([row[0] for row in found], np.int64), b"".join([row[1] for row in found])

    def _entries(self, tables: str, condition: str, parameters: Sequence[object]) -> list[Entry]:
        found = self.sql(f"SELECT {_ENTRY} FROM {tables} WHERE {condition}", *parameters)
        return [Entry(row[0], row[1] + row[2], row[3:6], row[6], bool(row[7])) for row in found]


def _by_path(entry: Entry) -> list[str]:
    return path_order(entry.path)
