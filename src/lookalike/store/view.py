"""Reading the catalogue as it stood at one commit."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lookalike.common.paths import Scope, path_order, split
from lookalike.files.stamps import Stamp
from lookalike.media.metadata.facts import Metadata
from lookalike.media.picture import Region
from lookalike.ranking.rows import Ids
from lookalike.store.records import (
    ITEM_MARK,
    ITEMS,
    KEYPOINTS_ROLE,
    SEARCH_ROLE,
    Commit,
    DamagedValueError,
    DescriptorSet,
    Directory,
    Failure,
    FileEntry,
    FilePicture,
    Folder,
    SetSettings,
    parsed,
)

# CROSS makes SQLite take the tables in this order.
_BY_DIRECTORY = "directories CROSS JOIN entries ON directories.id = directory_id"
_BY_ENTRY = "entries CROSS JOIN directories ON directories.id = directory_id"
_WITH_CONTENTS = "CROSS JOIN contents ON contents.id = entries.content_id"
_WITH_PICTURES = "CROSS JOIN pictures ON pictures.content_id = entries.content_id"
_WITH_FIRST_PICTURES = (
    "CROSS JOIN pictures ON pictures.id = (SELECT min(id) FROM pictures WHERE content_id = entries.content_id)"
)
_WITH_ANY_DIRECTORY = "LEFT JOIN directories ON directories.id = directory_id"
_BY_PICTURE = f"pictures CROSS JOIN entries ON entries.content_id = pictures.content_id {_WITH_ANY_DIRECTORY}"
_FILES_AND_ITEMS = f"entries {_WITH_ANY_DIRECTORY} {_WITH_CONTENTS} {_WITH_FIRST_PICTURES}"
_FILES = f"{_BY_DIRECTORY} {_WITH_CONTENTS} {_WITH_FIRST_PICTURES}"

_STAMPED = "entries.id, path, name, entries.size, modified, changed"
_ENTRY = f"{_STAMPED}, entries.content_id, added_by_name, ifnull(entries.trail, directories.trail)"
_FILE_PICTURE = f"{_STAMPED}, attributes, hash, contents.size, metadata, pictures.id, page, time, width, height"
_IN_RANGE = "path >= ? AND path < ?"
_EVERY_PATH = b"", b"\xff"


def ranges(scope: Scope | None) -> list[tuple[bytes, bytes]]:
    """The first path in each directory and the first one past it. SQL has too little room for them all at once."""
    if scope is None:
        return [_EVERY_PATH]
    return [(directory, directory[:-1] + bytes([directory[-1] + 1])) for directory in scope.directories]


def entry_order(file: FilePicture) -> tuple[bool, list[str]]:
    return (True, [file.path.decode()]) if file.is_item else (False, path_order(file.path))


@lru_cache(64)
def _as_set(row: tuple[Any, ...]) -> DescriptorSet:
    return DescriptorSet(*row[:4], parsed(SetSettings, row[4]), *row[5:])  # type: ignore[call-arg]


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

    # Sets and their descriptors

    def sets(self) -> list[DescriptorSet]:
        columns = "id, role, method, version, settings, vocabulary, is_wanted, may_have_gaps, file_stem"
        return list(map(_as_set, self.sql(f"SELECT {columns} FROM sets ORDER BY id")))

    def find_set(self, role: str) -> DescriptorSet | None:
        return next((each for each in self.sets() if each.role == role), None)

    def set_for(self, role: str) -> DescriptorSet:
        if found := self.find_set(role):
            return found
        raise DamagedValueError("its settings are incomplete")

    @cached_property
    def search_set(self) -> DescriptorSet:
        """An upgrade may put another in its place, so it holds for this view alone."""
        return self.set_for(SEARCH_ROLE)

    @cached_property
    def keypoints_set(self) -> DescriptorSet:
        return self.set_for(KEYPOINTS_ROLE)

    def vocabulary(self, digest: str) -> bytes:
        data: bytes = self.value("SELECT data FROM vocabularies WHERE digest = ?", digest) or b""
        return data

    def descriptor(self, of: DescriptorSet, picture_id: int) -> bytes | None:
        data: bytes | None = self.value(f"SELECT data FROM {of.table} WHERE picture_id = ?", picture_id)
        return data

    def descriptor_starts(self, of: DescriptorSet, length: int) -> Iterator[tuple[int, bytes]]:
        """Each picture that has a descriptor, with its first bytes."""
        return self.sql(f"SELECT picture_id, substr(data, 1, ?) FROM {of.table}", length)

    def descriptors_after(self, of: DescriptorSet, last_id: int, batch: int) -> Iterator[list[tuple[int, bytes]]]:
        """Pictures with their descriptors, in the order of describing, `batch` at a time."""
        cursor = self.sql(f"SELECT picture_id, data FROM {of.table} WHERE id > ? ORDER BY id", last_id)
        while found := cursor.fetchmany(batch):
            yield found

    def last_descriptor(self, of: DescriptorSet) -> tuple[int, int]:
        """Its id and its picture's; zeros if the set is empty."""
        return self.sql(f"SELECT id, picture_id FROM {of.table} ORDER BY id DESC LIMIT 1").fetchone() or (0, 0)

    def undescribed(self, *sets: DescriptorSet) -> Ids:
        """The pictures in use that all these sets lack."""
        tables = ["unused", *(each.table for each in sets)]
        return self.ids("SELECT id FROM pictures" + "".join(f" EXCEPT SELECT picture_id FROM {t}" for t in tables))

    def are_described(self, of: DescriptorSet, picture_ids: Ids) -> NDArray[np.bool_]:
        chosen = f"SELECT value FROM json_each(?) WHERE value IN (SELECT picture_id FROM {of.table})"
        return np.isin(picture_ids, self.ids(chosen, json.dumps(picture_ids.tolist())))

    # Pictures and contents

    def picture_count(self, described_for: DescriptorSet | None = None) -> int:
        table, column = (described_for.table, "picture_id") if described_for else ("pictures", "id")
        unused = f"SELECT count(*) FROM {table} WHERE {column} IN (SELECT picture_id FROM unused WHERE NOT collected)"
        return int(self.value(f"SELECT (SELECT count(*) FROM {table}) - ({unused})"))

    def picture_ids(self, scope: Scope) -> Ids:
        """The pictures of each file in `scope`, so with repeats."""
        statement = f"SELECT pictures.id FROM {_BY_DIRECTORY} {_WITH_PICTURES} WHERE {_IN_RANGE}"
        return np.concatenate([np.empty(0, np.int64), *(self.ids(statement, *each) for each in ranges(scope))])

    def unused_picture_ids(self) -> Ids:
        """Pictures that derived files may hold, but no entry has."""
        return self.ids("SELECT picture_id FROM unused")

    def picture_size(self, picture_id: int) -> tuple[int, int]:
        size = self.sql("SELECT width, height FROM pictures WHERE id = ?", picture_id).fetchone()
        if not size:
            raise DamagedValueError("a descriptor has no picture")
        return size[0], size[1]

    def picture_area(self, picture_id: int) -> Region:
        """The part that was described: all of it, unless a video has bars."""
        tables = "pictures CROSS JOIN contents ON contents.id = content_id"
        text = self.value(f"SELECT metadata FROM {tables} WHERE pictures.id = ? AND time IS NOT NULL", picture_id)
        return (text and parsed(Metadata, text).area) or (0, 0, *self.picture_size(picture_id))

    def siblings(self, picture_id: int) -> list[int]:
        """All pictures of its content, in order."""
        content = "(SELECT content_id FROM pictures WHERE id = ?)"
        return sorted(self.ids(f"SELECT id FROM pictures WHERE content_id = {content}", picture_id).tolist())

    def video_of(self, picture_id: int) -> int | None:
        """Its content's id, if it is a frame of a video."""
        found: int | None = self.value("SELECT content_id FROM pictures WHERE id = ? AND time IS NOT NULL", picture_id)
        return found

    def frame_times(self) -> dict[int, float]:
        return dict(self.sql("SELECT id, time FROM pictures WHERE time IS NOT NULL"))

    def first_picture_id(self, digest: bytes) -> int | None:
        found: int | None = self.value("SELECT min(id) FROM pictures WHERE content_id = ?", self.content_id(digest))
        return found

    def content_id(self, digest: bytes) -> int | None:
        found: int | None = self.value("SELECT id FROM contents WHERE hash = ?", digest)
        return found

    def most_pixels(self, digest: bytes) -> int | None:
        """Of a content's largest picture; None if there is no such content."""
        tables = "contents CROSS JOIN pictures ON content_id = contents.id"
        found: int | None = self.value(f"SELECT max(width * height) FROM {tables} WHERE hash = ?", digest)
        return found

    def directories_of(self, picture_ids: Ids) -> list[tuple[bytes, Ids]]:
        """Each directory that holds some of these pictures, with those."""
        chosen = "pictures.id IN (SELECT value FROM json_each(?)) AND path IS NOT NULL"
        statement = f"SELECT path, group_concat(pictures.id) FROM {_BY_PICTURE} WHERE {chosen} GROUP BY directory_id"
        found = self.sql(statement, json.dumps(picture_ids.tolist()))
        return [(path, np.fromstring(text, np.int64, sep=",")) for path, text in found]

    def known_sizes(self, sizes: Sequence[int]) -> Ids:
        """Those of `sizes` that some content has."""
        statement = "SELECT value FROM json_each(?) WHERE EXISTS (SELECT 1 FROM contents WHERE size = value)"
        return self.ids(statement, json.dumps(sizes))

    def stale_picture_ids(self) -> Ids:
        """The first picture of each content whose metadata is to be read again."""
        return self.ids(
            "SELECT (SELECT min(id) FROM pictures WHERE content_id = contents.id) FROM contents WHERE is_stale"
        )

    # Files, with their facts

    def files_of(self, picture_id: int, scope: Scope | None = None) -> list[FilePicture]:
        """The files that hold a picture, in order of path, and then the items. Those lie in no scope."""
        found = self._files(f"{_BY_PICTURE} {_WITH_CONTENTS}", "pictures.id = ?", picture_id)
        found = [file for file in found if not scope or file.path in scope]
        return sorted(found, key=entry_order) if len(found) > 1 else found

    def file(self, entry_id: int) -> FilePicture | None:
        return next(iter(self._files(_FILES_AND_ITEMS, "entries.id = ?", entry_id)), None)

    def item(self, key: bytes) -> FilePicture | None:
        return next(iter(self._files(_FILES_AND_ITEMS, "directory_id = ? AND name = ?", ITEMS, key)), None)

    def items(self, after: bytes = b"", limit: int | None = None) -> list[FilePicture]:
        """In order of key."""
        condition = "directory_id = ? AND name > ? ORDER BY name LIMIT ?"
        return self._files(_FILES_AND_ITEMS, condition, ITEMS, after, -1 if limit is None else limit)

    def item_keys(self) -> Iterator[tuple[bytes, int, str | None]]:
        """In order, each with its picture and its attributes."""
        tables = f"entries {_WITH_FIRST_PICTURES}"
        return self.sql(f"SELECT name, pictures.id, attributes FROM {tables} WHERE directory_id = ? ORDER BY 1", ITEMS)

    def item_count(self) -> int:
        return int(self.value("SELECT count(*) FROM entries WHERE directory_id = ?", ITEMS))

    def paths(self, scope: Scope | None) -> Iterator[tuple[bytes, int]]:
        """Of the files, each with its first picture."""
        tables = f"{_BY_DIRECTORY} {_WITH_FIRST_PICTURES}"
        found = self._over(scope, f"SELECT path, name, pictures.id FROM {tables} WHERE {_IN_RANGE}")
        return ((directory + name, picture_id) for directory, name, picture_id in found)

    def file_at(self, path: bytes) -> FilePicture | None:
        return next(iter(self._files(_FILES, "path = ? AND name = ?", *split(path))), None)

    def files(self, scope: Scope | None = None, after: bytes = b"", limit: int | None = None) -> list[FilePicture]:
        """Each with its first picture, by directory and then by name. Every query walks an index in order."""
        found: list[FilePicture] = []
        directory, name = split(after) if after else (b"", b"")

        def take(condition: str, *parameters: object) -> None:
            room = -1 if limit is None else limit - len(found)
            found.extend(self._files(_FILES, f"{condition} ORDER BY path, name LIMIT ?", *parameters, room))

        if after and (scope is None or directory in scope):
            take("path = ? AND name > ?", directory, name)
        for first, end in ranges(scope):
            take(_IN_RANGE, max(first, directory + b"\0"), end)
        return found

    # Folders and entries

    def folders(self) -> list[Folder]:
        """Each folder comes before those inside it."""
        wish = "SELECT value FROM settings WHERE name = 'videos ' || hex(path)"
        found = self.sql(f"SELECT path, exclude, max_pixels, ({wish}) FROM folders ORDER BY path")
        return [
            Folder(path, exclude and parsed(tuple, exclude), max_pixels, None if videos is None else bool(videos))
            for path, exclude, max_pixels, videos in found
        ]

    def is_added(self, folder: bytes) -> bool:
        return bool(self.value("SELECT 1 FROM folders WHERE path = ?", folder))

    def forgotten(self) -> set[bytes]:
        return {path for (path,) in self.sql("SELECT path FROM forgotten")}

    def directories(self, scope: Scope | None = None) -> dict[bytes, Directory]:
        """Those that hold an entry, in order of path."""
        found = self._over(scope, f"SELECT path, id, trail FROM directories WHERE {_IN_RANGE} ORDER BY path")
        return {row[0]: Directory(*row[1:]) for row in found}

    def directory(self, path: bytes) -> Directory | None:
        row = self.sql("SELECT id, trail FROM directories WHERE path = ?", path).fetchone()
        return Directory(*row) if row else None

    def files_per_directory(self, scope: Scope | None) -> dict[bytes, int]:
        count = "SELECT count(*) FROM entries WHERE directory_id = directories.id"
        return dict(self._over(scope, f"SELECT path, ({count}) FROM directories WHERE {_IN_RANGE} ORDER BY path"))

    def entry_count(self) -> int:
        return int(self.value("SELECT count(*) FROM entries"))

    def has_files(self, scope: Scope | None = None) -> bool:
        return any(self.value(f"SELECT 1 FROM directories WHERE {_IN_RANGE} LIMIT 1", *each) for each in ranges(scope))

    def has_entries_outside(self, scope: Scope) -> bool:
        if self.items(limit=1):
            return True
        ends = [_EVERY_PATH[0], *(end for each in ranges(scope) for end in each), _EVERY_PATH[1]]
        gaps = zip(ends[::2], ends[1::2], strict=True)
        return any(self.value(f"SELECT 1 FROM directories WHERE {_IN_RANGE} LIMIT 1", *gap) for gap in gaps)

    def stamps_in(self, directory_id: int) -> dict[bytes, Stamp]:
        found = self.sql("SELECT name, size, modified, changed FROM entries WHERE directory_id = ?", directory_id)
        return {row[0]: row[1:] for row in found}

    def names_larger_than(self, directory_id: int, pixels: int) -> list[bytes]:
        condition = "directory_id = ? AND width * height > ?"
        return [
            row[0]
            for row in self.sql(f"SELECT name FROM entries {_WITH_PICTURES} WHERE {condition}", directory_id, pixels)
        ]

    def entry_at(self, path: bytes) -> FileEntry | None:
        return next(self._entries(_BY_DIRECTORY, "path = ? AND name = ?", *split(path)), None)

    def entries(self, scope: Scope | None = None) -> Iterator[FileEntry]:
        for each in ranges(scope):
            yield from self._entries(_BY_DIRECTORY, _IN_RANGE, *each)

    def entries_in(self, directory_id: int) -> list[FileEntry]:
        return list(self._entries(_BY_ENTRY, "directory_id = ?", directory_id))

    def entries_added_by_name(self) -> list[FileEntry]:
        return list(self._entries(_BY_ENTRY, "added_by_name"))

    def entries_left_behind(self) -> list[FileEntry]:
        """Those that were last seen somewhere else than the rest of their directory."""
        return list(self._entries(_BY_ENTRY, "entries.trail IS NOT NULL"))

    def entries_of_size(self, size: int, limit: int) -> list[FileEntry]:
        tables = f"contents CROSS JOIN {_BY_ENTRY}"
        return list(self._entries(tables, "content_id = contents.id AND contents.size = ? LIMIT ?", size, limit))

    def failures(self, scope: Scope, paths: Sequence[bytes] = ()) -> dict[bytes, Failure]:
        statement = f"SELECT * FROM failures WHERE {_IN_RANGE}"
        found = [
            *self._over(scope, statement),
            *(row for path in paths for row in self.sql(statement, path, path + b"\0")),
        ]
        return {row[0]: Failure(row[1:4], *row[4:]) for row in found}

    def _over(self, scope: Scope | None, statement: str) -> Iterator[Any]:
        for each in ranges(scope):
            yield from self.sql(statement, *each)

    def _entries(self, tables: str, condition: str, *parameters: object) -> Iterator[FileEntry]:
        found = self.sql(f"SELECT {_ENTRY} FROM {tables} WHERE {condition}", *parameters)
        return (FileEntry(row[0], row[1] + row[2], row[3:6], *row[6:]) for row in found)

    def _files(self, tables: str, condition: str, *parameters: object) -> list[FilePicture]:
        found = self.sql(f"SELECT {_FILE_PICTURE} FROM {tables} WHERE {condition}", *parameters)
        return [FilePicture(row[0], (row[1] or ITEM_MARK) + row[2], row[3:6], *row[6:]) for row in found]
