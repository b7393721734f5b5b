"""What one server shows: an index, or one folder of it, and the visitors' uploads."""

import os
import threading
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import Self

import numpy as np
from fastapi import HTTPException
from numpy.typing import NDArray

from lookalike import Entry, Filter, GroupFile, Index, Match, Picture
from lookalike.common.paths import UserPath, as_path, resolved
from lookalike.drawing.moments import decode_shown
from lookalike.web.duplicates import DuplicateFinder
from lookalike.web.folders import FolderTree
from lookalike.web.thumbnails import Thumbnails
from lookalike.web.updater import Updater
from lookalike.web.uploads import Upload, Uploads

Region = tuple[int, int, int, int]

_KEPT_QUERIES = 8


class Library:
    """Every id that a request names is looked up here, so nothing outside the served folder can be reached."""

    def __init__(self, index: Index, folder: UserPath | None = None) -> None:
        self.index, self.method = index, index.method
        index.entries(within=folder, limit=0)  # It refuses what is no folder.
        self.folder = None if folder is None else as_path(resolved(folder))
        self._tree: FolderTree | None = None
        self._tree_lock = threading.Lock()
        self.updater = Updater(index, self.folder)
        self.duplicates = DuplicateFinder(index)
        self.thumbnails = Thumbnails(index)
        # A query is asked again at each move of the slider, and a camera's file can take a second to decode.
        self._decoded = lru_cache(_KEPT_QUERIES)(_decode)
        self.uploads = Uploads(lambda file: self._decoded(file, None, None))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.uploads.close()

    def warm_up(self) -> None:
        """Load the kernels and the rows, so that the visitor's first search is as quick as the rest."""
        for entry in self.page(None, None, 1):
            self.index.search(entry, top=1)

    def tree(self) -> FolderTree:
        with self._tree_lock:
            if not self._tree or self._tree.revision != self.index.revision:
                self._tree = FolderTree.read(self.index, self.folder)
            return self._tree

    def within(self, folder_id: str | None) -> Path | None:
        """The folder to look in."""
        if folder_id is None:
            return self.folder
        if not (branch := self.tree().branches.get(folder_id)):
            raise HTTPException(404, "that folder is not in the index")
        return branch.path

    def item(self, picture_id: str) -> Entry | Upload:
        return self.uploads.get(picture_id) if picture_id.startswith("u") else self.entry(int(picture_id))

    def entry(self, entry_id: int) -> Entry:
        if not (entry := self._if_served(self.index.entry(entry_id))):
            raise HTTPException(404, "that picture is not in the index; it may have been moved, edited or deleted")
        return entry

    def entries_of(self, results: Iterable[Match | GroupFile]) -> list[Entry | None]:
        index = self.index
        return [self._if_served(index.entry(each.path) if each.path else index.item(each.key)) for each in results]

    def page(self, folder_id: str | None, after: int | None, limit: int, where: Filter | None = None) -> list[Entry]:
        within, last = self.within(folder_id), None if after is None else self.entry(after)
        return self.index.entries(within=within, where=where, after=last, limit=limit, items=True)

    def example(self, picture_id: str, region: Region | None = None) -> Entry | NDArray[np.uint8]:
        """What to search with. A whole indexed picture needs no file, so it may be offline."""
        item = self.item(picture_id)
        if not region and (entry := item if isinstance(item, Entry) else self.index.entry(item.path.read_bytes())):
            return entry
        return self.pixels(picture_id, region)

    def pixels(self, picture_id: str, region: Region | None = None) -> NDArray[np.uint8]:
        item = self.item(picture_id)
        if not item.path:
            raise HTTPException(409, "an item's original is not kept, and this needs the picture itself")
        return self._decoded(item.path, region, item.hash if isinstance(item, Entry) else None).pixels

    def _if_served(self, entry: Entry | None) -> Entry | None:
        is_inside = not self.folder or (entry and entry.path and entry.path.is_relative_to(self.folder))
        return entry if is_inside else None


def _decode(file: Path, region: Region | None, version: str | None) -> Picture:
    """`version` only keeps the cache from answering for a file that was edited since."""
    if not os.path.exists(file):
        raise HTTPException(409, f"{file.name} is offline, and this needs the picture itself")
    return decode_shown(file, region=region)
