"""Upright JPEGs of any picture, cached in memory up to a limit."""

import threading
from typing import NamedTuple

from cachetools import LRUCache, cached

from lookalike import Entry, Index, PictureError
from lookalike.common.threads import worker_count
from lookalike.drawing.jpeg import as_jpeg
from lookalike.drawing.moments import decode_shown
from lookalike.web.uploads import Upload

SIDES = {"small": 480, "large": 1920}
CACHE_BYTES = 64_000_000


class Thumbnail(NamedTuple):
    jpeg: bytes
    is_stand_in: bool
    """There is no file to read, so this is the tiny picture that the index keeps with the keypoints."""


class Thumbnails:
    def __init__(self, index: Index) -> None:
        self._index, self._decoders = index, threading.Semaphore(worker_count())
        cache: LRUCache[object, bytes] = LRUCache(CACHE_BYTES, len)
        self._jpeg = cached(cache, lambda item, side: (item.id, side), threading.Lock())(self._make)

    def get(self, item: Entry | Upload, side: int) -> Thumbnail:
        try:
            return Thumbnail(self._jpeg(item, side), is_stand_in=False)
        except PictureError:
            if isinstance(item, Entry) and (stored := self._index.thumbnail(item)):
                return Thumbnail(stored, is_stand_in=True)
            raise

    def _make(self, item: Entry | Upload, side: int) -> bytes:
        if not item.path:
            raise PictureError("an item has a thumbnail only in an index with keypoints")
        with self._decoders:
            return as_jpeg(
                decode_shown(item.path, side, time=item.time if isinstance(item, Entry) else None).pixels, side
            )
