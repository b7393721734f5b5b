"""What one server shows: an index, or one folder of it, and the visitors' uploads."""

import os
import threading
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import Self

import numpy as np
from blake3 import blake3
from cachetools import LRUCache
from fastapi import HTTPException
from numpy.typing import NDArray

from lookalike import Entry, Filter, GroupFile, Index, Match, Picture, Progress, absolute_path, decode, is_video
from lookalike.web.bodies import Bodies
from lookalike.web.duplicates import DuplicateFinder
from lookalike.web.folders import FolderTree, inode_of
from lookalike.web.thumbnails import Moment, Thumbnails
from lookalike.web.tidier import DEFAULT_FOLDER, Tidier
from lookalike.web.updater import Updater
from lookalike.web.uploads import Upload, Uploads

Region = tuple[int, int, int, int]

_KEPT_QUERIES, _KEPT_CURSORS, _KEPT_ENTRIES = 8, 2000, 5000
_WATCHED_ROOTS = 100
_FIRST = Moment()


class Library:
    """Every id that a request names is looked up here, so nothing outside the served folder can be reached."""

    def __init__(self, index: Index, folder: str | Path | None = None, move_to: str | Path | None = None) -> None:
        self.index, self.method = index, index.method
        index.entries(within=folder, limit=0)  # It refuses what is no folder.
        self.folder = None if folder is None else absolute_path(folder, resolve=True)
        self._tree: FolderTree | None = None
        self._tree_lock = threading.Lock()
        self.updater = Updater(index, self.folder)
        self.download: Progress | None = None
        self.duplicates = DuplicateFinder(index)
        default_target = next((root / DEFAULT_FOLDER for root in self.tree().roots), None)
        self.tidier = Tidier(index, default_target if move_to is None else absolute_path(move_to, resolve=True))
        self.id = blake3(self.tree().identity.encode() + os.fsencode(self.folder or "")).hexdigest(4)
        self._cursors: LRUCache[int, Entry] = LRUCache(_KEPT_CURSORS)
        """The last entries of pages, so that the next page follows even if one has gone since."""
        self.thumbnails = Thumbnails(index)
        # A query is asked again at each move of the slider, and a camera's file can take a second to decode.
        self._decoded = lru_cache(_KEPT_QUERIES)(_decode)
        self._entry_of = lru_cache(_KEPT_ENTRIES)(self._look_up)
        self.bodies = Bodies()
        self.uploads = Uploads(lambda file: self._decoded(file, None, _FIRST, None))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.updater.stop.set()
        self.bodies.close()

    def warm_up(self) -> None:
        """Load the kernels and the rows, so that the visitor's first search is as quick as the rest."""
        for entry in self.page(None, None, 1)[0]:
            self.index.search(entry, top=1)

    def tree(self) -> FolderTree:
        with self._tree_lock:
            if not self._tree or self._tree.revision != self.index.revision:
                self._tree = FolderTree.read(self.index, self.folder)
            return self._tree

    def state(self) -> str:
        """It changes whenever any answer may: with the index, with what is plugged in, and with each decision."""
        tree = self.tree()
        roots = [inode_of(root) for root in tree.roots[:_WATCHED_ROOTS]]
        return blake3(
            repr((self.id, tree.revision, roots, self.updater.reach, self.duplicates.decisions)).encode()
        ).hexdigest(8)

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
        """A page asks for much the same results again and again, and looking one up costs as much as finding it."""
        revision = self.index.revision
        return [self._entry_of(each.path, each.key, each.offline, revision) for each in results]

    def page(
        self, folder_id: str | None, after: int | None, limit: int, where: Filter | None = None
    ) -> tuple[list[Entry], bool]:
        """And whether there are more."""
        with self._tree_lock:
            last = None if after is None else self._cursors.get(after)
        last = last or (None if after is None else self.entry(after))
        found = self.index.entries(within=self.within(folder_id), where=where, after=last, limit=limit + 1, items=True)
        if has_more := len(found) > limit:
            with self._tree_lock:
                self._cursors[found[limit - 1].id] = found[limit - 1]
        return found[:limit], has_more

    def example(
        self, picture_id: str, region: Region | None = None, moment: Moment = _FIRST
    ) -> Entry | Path | NDArray[np.uint8]:
        """What to search with. A whole indexed picture needs no file, so it may be offline."""
        picture_id, _, place = picture_id.partition("~")
        kind, _, value = place.partition("=")
        moment = {"page": Moment(page=int(float(value or 0))), "time": Moment(time=float(value or 0))}.get(kind, moment)
        item = self.item(picture_id)
        if not region and not any(moment):
            if entry := item if isinstance(item, Entry) else self.index.entry(item.path.read_bytes()):
                return entry
            if item.path and is_video(item.path):
                return item.path
        return self.pixels(picture_id, region, moment)

    def pixels(self, picture_id: str, region: Region | None = None, moment: Moment = _FIRST) -> NDArray[np.uint8]:
        item = self.item(picture_id)
        if not item.path:
            raise HTTPException(409, "an item's original is not kept, and this needs the picture itself")
        return self._decoded(item.path, region, moment, item.hash if isinstance(item, Entry) else None).pixels

    def _look_up(self, path: Path | None, key: str, *version: object) -> Entry | None:
        return self._if_served(self.index.entry(path) if path else self.index.item(key))

    def _if_served(self, entry: Entry | None) -> Entry | None:
        is_inside = not self.folder or (entry and entry.path and entry.path.is_relative_to(self.folder))
        return entry if is_inside else None


def _decode(file: Path, region: Region | None, moment: Moment, version: str | None) -> Picture:
    """`version` only keeps the cache from answering for a file that was edited since."""
    if not os.path.exists(file):
        raise HTTPException(409, f"{file.name} is offline, and this needs the picture itself")
    return decode(file, page=moment.page, time=moment.time, region=region)
