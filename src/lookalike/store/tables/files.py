"""Files as they were last seen on the disk, which is what `sync` compares."""

from collections.abc import Iterator, Sequence

from lookalike.common.paths import Scope, split
from lookalike.files.stamps import Stamp
from lookalike.media.metadata.facts import SidecarDates
from lookalike.store.records import (
    Directory,
    Failure,
    FileEntry,
)
from lookalike.store.tables.sql import (
    BY_DIRECTORY,
    IN_RANGE,
    WITH_PICTURES,
    Sql,
    ranges,
)

_BY_ENTRY = "entries CROSS JOIN directories ON directories.id = directory_id"
_COLUMNS = """entries.id, path, name, entries.size, modified, changed, entries.content_id, added_by_name,
    ifnull(entries.inode_path, directories.inode_path), is_provisional"""


class Files(Sql):
    def directories(self, scope: Scope | None = None) -> dict[bytes, Directory]:
        """Those that hold an entry, in order of path."""
        found = self._over(scope, f"SELECT path, id, inode_path FROM directories WHERE {IN_RANGE} ORDER BY path")
        return {row[0]: Directory(*row[1:]) for row in found}

    def directory(self, path: bytes) -> Directory | None:
        row = self.sql("SELECT id, inode_path FROM directories WHERE path = ?", path).fetchone()
        return Directory(*row) if row else None

    def per_directory(self, scope: Scope | None) -> dict[bytes, int]:
        count = "SELECT count(*) FROM entries WHERE directory_id = directories.id"
        return dict(self._over(scope, f"SELECT path, ({count}) FROM directories WHERE {IN_RANGE} ORDER BY path"))

    def exist(self, scope: Scope | None = None) -> bool:
        return any(self.value(f"SELECT 1 FROM directories WHERE {IN_RANGE} LIMIT 1", *each) for each in ranges(scope))

    def stamps_in(self, directory_id: int) -> dict[bytes, Stamp]:
        found = self.sql("SELECT name, size, modified, changed FROM entries WHERE directory_id = ?", directory_id)
        return {row[0]: row[1:] for row in found}

    def names_larger_than(self, directory_id: int, pixels: int) -> list[bytes]:
        condition = "directory_id = ? AND width * height > ?"
        return [
            row[0]
            for row in self.sql(f"SELECT name FROM entries {WITH_PICTURES} WHERE {condition}", directory_id, pixels)
        ]

    def at(self, path: bytes) -> FileEntry | None:
        return next(self._select(BY_DIRECTORY, "path = ? AND name = ?", *split(path)), None)

    def in_scope(self, scope: Scope | None = None) -> Iterator[FileEntry]:
        for each in ranges(scope):
            yield from self._select(BY_DIRECTORY, IN_RANGE, *each)

    def in_directory(self, directory_id: int) -> list[FileEntry]:
        return list(self._select(_BY_ENTRY, "directory_id = ?", directory_id))

    def added_by_name(self) -> list[FileEntry]:
        return list(self._select(_BY_ENTRY, "added_by_name"))

    def left_behind(self) -> list[FileEntry]:
        """Those that were last seen somewhere else than the rest of their directory."""
        return list(self._select(_BY_ENTRY, "entries.inode_path IS NOT NULL"))

    def provisional(self) -> list[FileEntry]:
        return list(self._select(_BY_ENTRY, "is_provisional"))

    def provisional_names(self, directory: bytes) -> set[bytes]:
        return {
            row[0] for row in self.sql(f"SELECT name FROM {BY_DIRECTORY} WHERE path = ? AND is_provisional", directory)
        }

    def directories_with_sidecars(self) -> set[bytes]:
        chosen = "SELECT directory_id FROM entries WHERE sidecars IS NOT NULL"
        return {path for (path,) in self.sql(f"SELECT path FROM directories WHERE id IN ({chosen})")}

    def sidecar_checksums(self, directory: bytes) -> list[tuple[int, bytes, int | None]]:
        """For each file there: its entry's id, its name, and the checksum."""
        return self.sql(f"SELECT entries.id, name, sidecars FROM {BY_DIRECTORY} WHERE path = ?", directory).fetchall()

    def of_size(self, size: int, limit: int) -> list[FileEntry]:
        tables = f"contents CROSS JOIN {_BY_ENTRY}"
        return list(self._select(tables, "content_id = contents.id AND contents.size = ? LIMIT ?", size, limit))

    def failures(self, scope: Scope | None, paths: Sequence[bytes] = ()) -> dict[bytes, Failure]:
        statement = f"SELECT * FROM failures WHERE {IN_RANGE}"
        found = [
            *self._over(scope, statement),
            *(row for path in paths for row in self.sql(statement, path, path + b"\0")),
        ]
        return {row[0]: Failure(row[1:4], *row[4:]) for row in found}

    def _select(self, tables: str, condition: str, *parameters: object) -> Iterator[FileEntry]:
        found = self.sql(f"SELECT {_COLUMNS} FROM {tables} WHERE {condition}", *parameters)
        return (FileEntry(row[0], row[1] + row[2], row[3:6], *row[6:]) for row in found)


class FilesEdit(Files):
    def put(
        self,
        path: bytes,
        inode_path: str,
        stamp: Stamp,
        content_id: int,
        *,
        added_by_name: bool = False,
        is_provisional: bool = False,
    ) -> None:
        """Add a file that has no entry. `inode_path` is for its directory, if that is new."""
        directory, name = split(path)
        known = self.directory(directory)
        directory_id = known.id if known else self._insert("directories VALUES (NULL, ?, ?)", directory, inode_path)
        values = directory_id, name, *stamp, content_id, added_by_name, is_provisional
        self._insert("entries VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, NULL, NULL, 'file', ?, NULL, NULL, NULL)", *values)

    def restamp(self, entry_id: int, stamp: Stamp) -> None:
        self.sql("UPDATE entries SET size = ?, modified = ?, changed = ? WHERE id = ?", *stamp, entry_id)

    def set_sidecars(self, entry_id: int, checksum: int | None, dates: SidecarDates) -> None:
        values = checksum, *(each and each.isoformat() for each in dates), entry_id
        self.sql("UPDATE entries SET sidecars = ?, xmp_date = ?, takeout_date = ? WHERE id = ?", *values)

    def set_directory_inode_path(self, directory_id: int, inode_path: str) -> None:
        self.sql("UPDATE directories SET inode_path = ? WHERE id = ?", inode_path, directory_id)

    def set_own_inode_path(self, entry_id: int, inode_path: str | None) -> None:
        """None makes it that of its directory."""
        self.sql("UPDATE entries SET inode_path = ? WHERE id = ?", inode_path, entry_id)

    def mark_added_by_name(self, entry_id: int) -> None:
        self.sql("UPDATE entries SET added_by_name = 1 WHERE id = ? AND NOT added_by_name", entry_id)

    def remove(self, entry_id: int) -> None:
        self.sql("DELETE FROM entries WHERE id = ?", entry_id)

    def put_failure(self, path: bytes, failure: Failure) -> None:
        self.sql("INSERT OR REPLACE INTO failures VALUES (?, ?, ?, ?, ?, ?, ?)", path, *failure.stamp, *failure[1:])

    def remove_failure(self, path: bytes) -> None:
        self.sql("DELETE FROM failures WHERE path = ?", path)

    def remove_below(self, path: bytes) -> int:
        """Drop all that is known at or below `path`, and return the number of entries that went."""
        scope = Scope.of([path])
        for table in ("folders", "forgotten", "failures"):
            self.sql(f"DELETE FROM {table} WHERE path >= ? AND path < ?", *ranges(scope)[0])
        self.remove_failure(path)
        directories = self.directories(scope).values()
        removed = sum(self.sql("DELETE FROM entries WHERE directory_id = ?", each.id).rowcount for each in directories)
        if entry := self.at(path):
            self.remove(entry.id)
            removed += 1
        return removed
