"""Upright JPEGs of any picture, cached in memory up to a limit."""

import os
import threading
from typing import NamedTuple

from cachetools import LRUCache, cached

from lookalike import Entry, Index, PictureError, decode, worker_count
from lookalike.web.uploads import Upload

SIDES = {"small": 480, "large": 1920, "full": 8192}
CACHE_BYTES = 64_000_000


class Moment(NamedTuple):
    """Which page or second of a file; by default its first."""

    page: int | None = None
    time: float | None = None


class Thumbnail(NamedTuple):
    jpeg: bytes
    is_lasting: bool
    """Otherwise the file has changed since it was indexed; or it is away, and the index's tiny picture stands in."""


class Thumbnails:
    def __init__(self, index: Index) -> None:
        self._index, self._decoders = index, threading.Semaphore(worker_count())
        cache: LRUCache[object, bytes] = LRUCache(CACHE_BYTES, len)
        self._jpeg = cached(cache, lambda item, *rest: (item.id, *rest), threading.Lock())(self._make)

    def get(self, item: Entry | Upload, side: int, moment: Moment) -> Thumbnail:
        try:
            is_lasting = not (isinstance(item, Entry) and _has_changed(item))
            make = self._jpeg if is_lasting and side < SIDES["full"] else self._make
            return Thumbnail(make(item, side, moment), is_lasting)
        except PictureError:
            if isinstance(item, Entry) and (stored := self._index.thumbnail(item)):
                return Thumbnail(stored, is_lasting=False)
            raise

    def _make(self, item: Entry | Upload, side: int, moment: Moment) -> bytes:
        if not item.path:
            raise PictureError("an item has a thumbnail only in an index with keypoints")
        with self._decoders:
            picture = decode(item.path, side, page=moment.page, time=moment.time)
            return picture.as_jpeg(side, faithful=side == SIDES["full"])


def _has_changed(entry: Entry) -> bool:
    try:
        status = os.stat(entry.path or "")
    except OSError:
        return False
    return status.st_size != entry.bytes or bool(
        entry.modified and abs(status.st_mtime - entry.modified.timestamp()) > 0.001
    )
