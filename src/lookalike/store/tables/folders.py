"""The folders that the user added, and the paths that they took out."""

import json

from lookalike.store.records import (
    Folder,
    parsed,
)
from lookalike.store.tables.sql import (
    Sql,
)


class Folders(Sql):
    def all(self) -> list[Folder]:
        """Each folder comes before those inside it."""
        found = self.sql("SELECT path, exclude, max_pixels, videos FROM folders ORDER BY path")
        return [
            Folder(path, exclude and parsed(tuple, exclude), max_pixels, None if videos is None else bool(videos))
            for path, exclude, max_pixels, videos in found
        ]

    def is_added(self, folder: bytes) -> bool:
        return bool(self.value("SELECT 1 FROM folders WHERE path = ?", folder))

    def forgotten(self) -> set[bytes]:
        return {path for (path,) in self.sql("SELECT path FROM forgotten")}


class FoldersEdit(Folders):
    def put(self, folder: Folder) -> None:
        exclude = None if folder.exclude is None else json.dumps(folder.exclude)
        self.sql("REPLACE INTO folders VALUES (?, ?, ?, ?)", folder.path, exclude, folder.max_pixels, folder.videos)

    def remove(self, path: bytes) -> None:
        """Its entries stay."""
        self.sql("DELETE FROM folders WHERE path = ?", path)

    def keep_out(self, path: bytes) -> None:
        self.sql("INSERT OR IGNORE INTO forgotten VALUES (?)", path)

    def let_in(self, path: bytes) -> None:
        self.sql("DELETE FROM forgotten WHERE path = ?", path)
