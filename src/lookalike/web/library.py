"""What one server shows: an index, or one folder of it, and the visitors' uploads."""

import os
import threading
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import Self

from fastapi import HTTPException

from lookalike.common.paths import Scope, UserPath, resolved
from lookalike.index import Index, collection_of
from lookalike.media import Picture, Pixels, Region, decode
from lookalike.search.by_example import search
from lookalike.search.examples import Stored
from lookalike.search.scope import resolve_scope
from lookalike.store import browse
from lookalike.store.browse import Card
from lookalike.store.records import as_path
from lookalike.web.duplicates import DuplicateFinder
from lookalike.web.folders import FolderTree
from lookalike.web.thumbnails import Thumbnails
from lookalike.web.updater import Updater
from lookalike.web.uploads import Upload, Uploads

Item = Card | Upload

_KEPT_QUERIES = 8


class Library:
    """Every id that a request names is looked up here, so nothing outside the served folder can be reached."""

    def __init__(self, index: Index, folder: UserPath | None = None) -> None:
        collection = collection_of(index)
        self.index, self.store, self.method = index, collection.store, collection.method
        with self.store.read() as view:
            resolve_scope(view, folder)  # It refuses what is no folder.
        self.folder = None if folder is None else as_path(resolved(folder))
        self._scope = _scope_of(self.folder)
        self._tree: FolderTree | None = None
        self._tree_lock = threading.Lock()
        self.updater = Updater(index, self.folder)
        self.duplicates = DuplicateFinder(index)
        self.thumbnails = Thumbnails(self.store)
        # A query is asked again at each move of the slider, and a camera's file can take a second to decode.
        self._decoded = lru_cache(_KEPT_QUERIES)(self._decode)
        self.uploads = Uploads(lambda file: self._decoded(file, None, None))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.uploads.close()

    def warm_up(self) -> None:
        """Load the kernels and the rows, so that the visitor's first search is as quick as the rest."""
        for card in self.page(None, None, 1):
            search(self.store, self.method, [Stored(card.content_id)], top=1)

    def tree(self) -> FolderTree:
        with self._tree_lock, self.store.read() as view:
            if not self._tree or self._tree.commit != view.commit:
                self._tree = FolderTree.read(view, self._scope)
            return self._tree

    def within(self, folder_id: str | None) -> Path | None:
        """The folder to look in."""
        if folder_id is None:
            return self.folder
        if not (branch := self.tree().branches.get(folder_id)):
            raise HTTPException(404, "that folder is not in the index")
        return as_path(branch.directory)

    def item(self, picture_id: str) -> Item:
        return self.uploads.get(picture_id) if picture_id.startswith("u") else self.card(int(picture_id))

    def card(self, file_id: int) -> Card:
        if not (card := self.cards([file_id])[0]):
            raise HTTPException(404, "that picture is not in the index; it may have been moved, edited or deleted")
        return card

    def cards(self, file_ids: list[int]) -> list[Card | None]:
        with self.store.read() as view:
            found = browse.cards_by_id(view, file_ids)
        return [self._if_served(found.get(file_id)) for file_id in file_ids]

    def cards_at(self, paths: Iterable[Path]) -> list[Card | None]:
        with self.store.read() as view:
            return [self._if_served(browse.card_at(view, os.fsencode(path))) for path in paths]

    def page(self, folder_id: str | None, after: int | None, limit: int) -> list[Card]:
        scope, start = _scope_of(self.within(folder_id)), b"" if after is None else self.card(after).path
        with self.store.read() as view:
            return browse.cards_after(view, scope, start, limit)

    def example(self, picture_id: str, region: Region | None = None) -> Stored | Pixels:
        """What to search with. A whole indexed picture needs no file, so it may be offline."""
        item = self.item(picture_id)
        if not region:
            if isinstance(item, Card):
                return Stored(item.content_id, item.path)
            with self.store.read() as view:
                if content_id := view.content_id(item.hash):
                    return Stored(content_id)
        return self.pixels(picture_id, region)

    def pixels(self, picture_id: str, region: Region | None = None) -> Pixels:
        item = self.item(picture_id)
        return self._decoded(item.file, region, item.hash if isinstance(item, Card) else None).pixels

    def _decode(self, file: Path, region: Region | None, version: bytes | None) -> Picture:
        """`version` only keeps the cache from answering for a file that was edited since."""
        if not os.path.exists(file):
            raise HTTPException(409, f"{file.name} is offline, and this needs the picture itself")
        return decode(file, self.method.decode_side, region=region)

    def _if_served(self, card: Card | None) -> Card | None:
        return card if card and (self._scope is None or card.path in self._scope) else None


def _scope_of(folder: Path | None) -> Scope | None:
    return Scope.of([os.fsencode(folder)]) if folder else None
