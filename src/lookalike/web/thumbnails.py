"""Upright JPEGs of any picture, cached in memory up to a limit."""

import threading
from typing import NamedTuple

from lookalike.common.threads import worker_count
from lookalike.drawing.jpeg import as_jpeg
from lookalike.errors import PictureError
from lookalike.media import decode
from lookalike.store.browse import Card
from lookalike.store.store import Store
from lookalike.web.uploads import Upload

SIDES = {"small": 480, "large": 1920}
CACHE_BYTES = 64_000_000


class Thumbnail(NamedTuple):
    jpeg: bytes
    is_stand_in: bool
    """The file could not be read, so this is the tiny picture that the index keeps with the keypoints."""


class Thumbnails:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._cache: dict[tuple[bytes, int], bytes] = {}
        self._cached_bytes = 0
        self._lock = threading.Lock()
        self._decoders = threading.Semaphore(worker_count())

    def get(self, item: Card | Upload, side: int) -> Thumbnail:
        key = item.hash, side
        if not (jpeg := self._cache.get(key)):
            try:
                with self._decoders:
                    jpeg = as_jpeg(decode(item.file, side).pixels, side)
            except PictureError:
                if isinstance(item, Card) and (stored := self._stored(item)):
                    return Thumbnail(stored, is_stand_in=True)
                raise
        self._remember(key, jpeg)
        return Thumbnail(jpeg, is_stand_in=False)

    def _remember(self, key: tuple[bytes, int], jpeg: bytes) -> None:
        """The last one used is the last to go."""
        with self._lock:
            self._cached_bytes += len(jpeg) - len(self._cache.pop(key, b""))
            self._cache[key] = jpeg
            while self._cached_bytes > CACHE_BYTES:
                self._cached_bytes -= len(self._cache.pop(next(iter(self._cache))))

    def _stored(self, card: Card) -> bytes | None:
        with self._store.read() as view:
            data = view.keypoints(card.content_id)
        if not data:
            return None
        from lookalike.matching.keypoints import unpack

        return unpack(data).jpeg
