"""What one server shows: an index, or one folder of it, and the visitors' uploads."""

import os
import threading
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import Self

import numpy as np
from blake3 import blake3
from cachetools import LRUCache
from fastapi import HTTPException
from numpy.typing import NDArray

from lookalike import Entry, Filter, Flaw, GroupFile, Index, Match, Picture, Progress, absolute_path, decode, is_video
from lookalike.web.bodies import Bodies
from lookalike.web.finder import Part
from lookalike.web.findings import Findings
from lookalike.web.folders import FolderTree, inode_of
from lookalike.web.thumbnails import Moment, Thumbnails
from lookalike.web.tidier import DEFAULT_FOLDER, Tidier
from lookalike.web.updater import Updater
from lookalike.web.uploads import Upload, Uploads

Region = tuple[int, int, int, int]

_KEPT_QUERIES, _KEPT_FOLDERS, _KEPT_ENTRIES = 8, 100, 5000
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
        self.findings = Findings(index, self.state)
        self.updater = Updater(index, self.folder, self.findings.copies.look_ahead)
        self.download: Progress | None = None
        default_target = next((root / DEFAULT_FOLDER for root in self.tree().roots), None)
        target = default_target if move_to is None else absolute_path(move_to, resolve=True)
        self.tidier = Tidier(index, target, lambda: self.tree().roots)
        self.id = blake3(self.tree().identity.encode() + os.fsencode(self.folder or "")).hexdigest(4)
        self._shown: LRUCache[int, Entry] = LRUCache(_KEPT_ENTRIES)
        """So that a renamed file can be followed, and a page can follow one that has gone."""
        self._chosen: LRUCache[str, tuple[Path, object]] = LRUCache(_KEPT_FOLDERS)
        """The same for folders: the path and the inode."""
        self._shown_lock = threading.Lock()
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
            repr((self.id, tree.revision, roots, self.updater.reach, self.index.decisions_revision)).encode()
        ).hexdigest(8)

    def within(self, folder_id: str | None) -> Path | None:
        """The folder to look in."""
        if folder_id is None:
            return self.folder
        if not (branch := self.tree().branches.get(folder_id)):
            raise HTTPException(404, "that folder is not in the index")
        if inode := inode_of(branch.path):
            with self._shown_lock:
                self._chosen[folder_id] = branch.path, inode
        return branch.path

    def folder_now(self, folder_id: str) -> str:
        """The id of a folder that may have been renamed; or else that of the nearest one around it."""
        with self._shown_lock:
            branches, (path, inode) = self.tree().branches, self._chosen.get(folder_id, (Path(), None))
        if folder_id in branches:
            return folder_id
        same = (key for key, branch in branches.items() if inode and inode_of(branch.path) == inode)
        around = (key for key, branch in reversed(branches.items()) if path.is_relative_to(branch.path))
        if not (found := next(chain(same, around), None)):
            raise HTTPException(404, "that folder is not in the index")
        return found

    def rejected(self, part: Part) -> list[Path]:
        marked = self.index.marked(within=part.within, where=part.where)
        return [each.path for each in marked if each.path and each.mark == "reject"]

    def item(self, picture_id: str) -> Entry | Upload:
        return self.uploads.get(picture_id) if picture_id.startswith("u") else self.entry(int(picture_id))

    def entry(self, entry_id: int, *, follow: bool = False) -> Entry:
        """With `follow`, a file that has been renamed or edited since it was shown is found too."""
        with self._shown_lock:
            earlier = self._shown.get(entry_id) if follow else None
        if not (entry := self._if_served(self.index.entry(earlier or entry_id))):
            raise HTTPException(404, "that picture is not in the index; it may have been moved, edited or deleted")
        return entry

    def entries_of(self, results: Iterable[Match | GroupFile | Flaw]) -> list[Entry | None]:
        """A page asks for much the same results again and again, and looking one up costs as much as finding it."""
        revision = self.index.revision, self.index.decisions_revision
        return [self._entry_of(each.path, each.key, each.offline, revision) for each in results]

    def page(
        self, folder_id: str | None, after: int | None, limit: int, where: Filter | None = None
    ) -> tuple[list[Entry], bool]:
        """And whether there are more."""
        with self._shown_lock:
            last = None if after is None else self._shown.get(after)
        last = last or (None if after is None else self.entry(after))
        found = self.index.entries(within=self.within(folder_id), where=where, after=last, limit=limit + 1, items=True)
        with self._shown_lock:
            self._shown.update((each.id, each) for each in found)
        return found[:limit], len(found) > limit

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
        if not entry or (self.folder and not (entry.path and entry.path.is_relative_to(self.folder))):
            return None
        with self._shown_lock:
            self._shown[entry.id] = entry
        return entry


def _decode(file: Path, region: Region | None, moment: Moment, version: str | None) -> Picture:
    """`version` only keeps the cache from answering for a file that was edited since."""
    if not os.path.exists(file):
        raise HTTPException(409, f"{file.name} is offline, and this needs the picture itself")
    return decode(file, page=moment.page, time=moment.time, region=region)
