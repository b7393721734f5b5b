"""Changing the catalogue, within one transaction."""

import json

from lookalike.common.paths import Scope, bounds, split
from lookalike.media.walk import Stamp, as_directory
from lookalike.store.records import Content, Folder, Settings, origin_to_text
from lookalike.store.view import View

_TOLERATED_DEAD_ROWS = 64
_TOLERATED_DEAD_SHARE = 0.1


class Edit(View):
    def put_settings(self, settings: Settings) -> None:
        self._connection.executemany("INSERT OR REPLACE INTO settings VALUES (?, ?)", vars(settings).items())

    def put_folder(self, folder: Folder) -> None:
        exclude = None if folder.exclude is None else json.dumps(folder.exclude)
        self.sql("INSERT OR REPLACE INTO folders VALUES (?, ?, ?)", folder.path, exclude, folder.max_pixels)

    def put_mount(self, directory: bytes, is_link: bool) -> None:
        self.sql("INSERT OR REPLACE INTO mounts VALUES (?, ?)", directory, is_link)

    def put_content(self, content: Content) -> int:
        """Its id, whether or not it is new."""
        values = (content.size, content.width, content.height, origin_to_text(content.origin), content.row)
        return self.content_id(content.hash) or self._insert(
            "contents VALUES (NULL, ?, ?, ?, ?, ?, ?)", content.hash, *values
        )

    def put_keypoints(self, content_id: int, data: bytes) -> None:
        self.sql("INSERT OR IGNORE INTO keypoints VALUES (NULL, ?, ?)", content_id, data)

    def put_file(self, path: bytes, stamp: Stamp, content_id: int, added_by_name: bool) -> None:
        """Add a file that has no entry."""
        directory, name = split(path)
        directory_id = self.value("SELECT id FROM directories WHERE path = ?", directory)
        directory_id = directory_id or self._insert("directories VALUES (NULL, ?)", directory)
        self._insert("files VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", directory_id, name, *stamp, content_id, added_by_name)

    def restamp(self, file_id: int, stamp: Stamp) -> None:
        self.sql("UPDATE files SET size = ?, modified = ?, changed = ? WHERE id = ?", *stamp, file_id)

    def mark_added_by_name(self, file_id: int) -> None:
        self.sql("UPDATE files SET added_by_name = 1 WHERE id = ? AND NOT added_by_name", file_id)

    def remove_file(self, file_id: int) -> None:
        self.sql("DELETE FROM files WHERE id = ?", file_id)

    def remove(self, path: bytes) -> int:
        """Drop all that is known at or below `path`, and return the number of entries that went."""
        below = bounds(as_directory(path))
        for table in ("folders", "forgotten", "mounts"):
            self.sql(f"DELETE FROM {table} WHERE path >= ? AND path < ?", *below)
        directories = list(self.directories(Scope.of([path])).values())
        removed = sum(self.sql("DELETE FROM files WHERE directory_id = ?", found).rowcount for found in directories)
        if entry := self.entry_at(path):
            self.remove_file(entry.id)
            removed += 1
        return removed

    def keep_out(self, path: bytes) -> None:
        self.sql("INSERT OR IGNORE INTO forgotten VALUES (?)", path)

    def let_in(self, path: bytes) -> None:
        self.sql("DELETE FROM forgotten WHERE path = ?", path)

    def move_directories(self, old: bytes, new: bytes) -> None:
        """Give the entries below `old` their paths below `new`, which has none."""
        for path, directory_id in self.directories(Scope.of([old])).items():
            self.sql("UPDATE directories SET path = ? WHERE id = ?", new + path[len(old) :], directory_id)

    def collect_unused(self) -> bool:
        """Delete the contents that no file has. True if so many have gone that derived files should start afresh."""
        waiting = "(SELECT content_id FROM unused WHERE NOT collected)"
        self.sql(f"DELETE FROM keypoints WHERE content_id IN {waiting}")
        if not self.sql(f"DELETE FROM contents WHERE id IN {waiting}").rowcount:
            return False
        self.sql("UPDATE unused SET collected = 1 WHERE NOT collected")
        alive = self.value("SELECT count(*) FROM contents")
        if alive and self.value("SELECT count(*) FROM unused") <= _TOLERATED_DEAD_ROWS + _TOLERATED_DEAD_SHARE * alive:
            return False
        self.sql("DELETE FROM unused")
        self.sql("DELETE FROM commits")
        return True

    def _insert(self, target: str, *values: object) -> int:
        new_id = self.sql(f"INSERT INTO {target}", *values).lastrowid
        assert new_id is not None
        return new_id
