"""Files and items, with all that a result tells of them."""

import time
from collections.abc import Iterator
from typing import Any

from lookalike.common.paths import Scope, path_order, split
from lookalike.store.records import (
    NO_DIRECTORY,
    StoredEntry,
)
from lookalike.store.tables.contents import Contents, ContentsEdit
from lookalike.store.tables.sql import (
    BY_DIRECTORY,
    BY_PICTURE,
    EVERY_PATH,
    IN_RANGE,
    WITH_ANY_DIRECTORY,
    WITH_PICTURES,
    Sql,
    ranges,
)

_WITH_CONTENTS = "CROSS JOIN contents ON contents.id = entries.content_id"
_WITH_FIRST_PICTURES = (
    "CROSS JOIN pictures ON pictures.id = (SELECT min(id) FROM pictures WHERE content_id = entries.content_id)"
)
_FILES_AND_ITEMS = f"entries {WITH_ANY_DIRECTORY} {_WITH_CONTENTS} {_WITH_FIRST_PICTURES}"
_FILES = f"{BY_DIRECTORY} {_WITH_CONTENTS} {_WITH_FIRST_PICTURES}"
_COLUMNS = """entries.id, entries.kind, path, name, entries.size, modified, changed, is_provisional, attributes,
    hash, contents.kind, contents.size, metadata, pictures.id, page, time, width, height, xmp_date, takeout_date"""
IS_ITEM = "entries.kind = 'item'"
_ITEMS = f"directory_id = {NO_DIRECTORY} AND {IS_ITEM}"  # The first test lets SQLite use its index of names.


def entry_order(entry: StoredEntry) -> tuple[bool, list[str]]:
    return (True, [entry.key.decode()]) if entry.is_item else (False, path_order(entry.path))


class Entries(Sql):
    def of_picture(self, picture_id: int, scope: Scope | None = None) -> list[StoredEntry]:
        """The files that hold a picture, in order of path, and then the items. Those lie in no scope."""
        found = self._select(f"{BY_PICTURE} {_WITH_CONTENTS}", "pictures.id = ?", picture_id)
        found = [file for file in found if not scope or file.path in scope]
        return sorted(found, key=entry_order) if len(found) > 1 else found

    def paths_of(self, picture_id: int) -> list[bytes]:
        """Of the files that hold a picture."""
        found = self.sql(f"SELECT path, name FROM {BY_PICTURE} WHERE pictures.id = ? AND path IS NOT NULL", picture_id)
        return [directory + name for directory, name in found]

    def by_id(self, entry_id: int) -> StoredEntry | None:
        return next(iter(self._select(_FILES_AND_ITEMS, "entries.id = ?", entry_id)), None)

    def at(self, path: bytes) -> StoredEntry | None:
        return next(iter(self._select(_FILES, "path = ? AND name = ?", *split(path))), None)

    def files(self, scope: Scope | None = None, after: bytes = b"", limit: int | None = None) -> list[StoredEntry]:
        """Each with its first picture, by directory and then by name. Every query walks an index in order."""
        found: list[StoredEntry] = []
        directory, name = split(after) if after else (b"", b"")

        def take(condition: str, *parameters: object) -> None:
            room = -1 if limit is None else limit - len(found)
            found.extend(self._select(_FILES, f"{condition} ORDER BY path, name LIMIT ?", *parameters, room))

        if after and (scope is None or directory in scope):
            take("path = ? AND name > ?", directory, name)
        for first, end in ranges(scope):
            take(IN_RANGE, max(first, directory + b"\0"), end)
        return found

    def sharing_content_with_sidecars(self) -> list[StoredEntry]:
        """The files that have sidecars, and all entries with the same bytes, each once for each of its pictures."""
        chosen = "entries.content_id IN (SELECT content_id FROM entries WHERE sidecars IS NOT NULL)"
        return self._select(f"entries {WITH_ANY_DIRECTORY} {_WITH_CONTENTS} {WITH_PICTURES}", chosen)

    def item(self, key: bytes) -> StoredEntry | None:
        return next(iter(self._select(_FILES_AND_ITEMS, f"{_ITEMS} AND name = ?", key)), None)

    def items(self, after: bytes = b"", limit: int | None = None) -> list[StoredEntry]:
        """In order of key."""
        condition = f"{_ITEMS} AND name > ? ORDER BY name LIMIT ?"
        return self._select(_FILES_AND_ITEMS, condition, after, -1 if limit is None else limit)

    def item_keys(self) -> Iterator[tuple[bytes, int, str | None]]:
        """In order, each with its picture and its attributes."""
        tables = f"entries {_WITH_FIRST_PICTURES}"
        return self.sql(f"SELECT name, pictures.id, attributes FROM {tables} WHERE {_ITEMS} ORDER BY 1")

    def item_count(self) -> int:
        return int(self.value(f"SELECT count(*) FROM entries WHERE directory_id = {NO_DIRECTORY}"))

    def paths(self, scope: Scope | None) -> Iterator[tuple[bytes, int]]:
        """Of the files, each with its first picture."""
        tables = f"{BY_DIRECTORY} {_WITH_FIRST_PICTURES}"
        found = self._over(scope, f"SELECT path, name, pictures.id FROM {tables} WHERE {IN_RANGE}")
        return ((directory + name, picture_id) for directory, name, picture_id in found)

    def count(self) -> int:
        return int(self.value("SELECT count(*) FROM entries"))

    def any_outside(self, scope: Scope) -> bool:
        if self.items(limit=1):
            return True
        ends = [EVERY_PATH[0], *(end for each in ranges(scope) for end in each), EVERY_PATH[1]]
        gaps = zip(ends[::2], ends[1::2], strict=True)
        return any(self.value(f"SELECT 1 FROM directories WHERE {IN_RANGE} LIMIT 1", *gap) for gap in gaps)

    def _select(self, tables: str, condition: str, *parameters: object) -> list[StoredEntry]:
        found = self.sql(f"SELECT {_COLUMNS} FROM {tables} WHERE {condition}", *parameters)
        return list(map(_as_entry, found))


class EntriesEdit(Entries):
    def put_item(self, key: bytes, digest: bytes, attributes: str | None) -> None:
        self._remove_item(key)
        columns = "NULL, ?, ?, size, ?, 0, id, 0, NULL, ?, 'item', 0, NULL, NULL, NULL"
        values = NO_DIRECTORY, key, time.time_ns() // 1000, attributes, digest
        self.sql(f"INSERT INTO entries SELECT {columns} FROM contents WHERE hash = ?", *values)

    def erase_item(self, key: bytes) -> int:
        """With its content, at once, unless another entry has that. A writer's unused contents are left to it."""
        if not (item := self.item(key)):
            return 0
        content_id = Contents(self._connection).id_of(item.hash)
        self._remove_item(key)
        for (picture_id,) in self.sql("SELECT id FROM pictures WHERE content_id = ?", content_id).fetchall():
            ContentsEdit(self._connection).collect(f"picture_id = {picture_id:d}")
        return 1

    def _remove_item(self, key: bytes) -> int:
        return self.sql(f"DELETE FROM entries WHERE {_ITEMS} AND name = ?", key).rowcount


def _as_entry(row: tuple[Any, ...]) -> StoredEntry:
    entry_id, kind, directory, name = row[:4]
    path, key = (b"", name) if kind == "item" else (directory + name, b"")
    return StoredEntry(entry_id, kind, path, key, row[4:7], *row[7:])
