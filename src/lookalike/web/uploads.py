"""Pictures that visitors search with. They wait in a private temporary folder, so that Back and reload work."""

import re
import secrets
import threading
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from cachetools import LRUCache
from fastapi import HTTPException

from lookalike import Picture, PictureError

KEPT_BYTES = 500_000_000
KEPT_FILES = 200


class Upload(NamedTuple):
    id: str
    name: str
    """Only a label."""
    path: Path
    bytes: int
    width: int
    height: int


class _Kept(LRUCache[str, Upload]):
    def popitem(self) -> tuple[str, Upload]:
        upload_id, upload = super().popitem()
        upload.path.unlink(missing_ok=True)
        return upload_id, upload


class Uploads:
    def __init__(self, decode: Callable[[Path], Picture]) -> None:
        self._decode = decode
        self._kept = _Kept(KEPT_BYTES, lambda upload: max(upload.bytes, KEPT_BYTES // KEPT_FILES))
        self._lock = threading.Lock()

    def keep(self, body: Path, name: str) -> Upload:
        upload_id = f"u{secrets.token_hex(12)}"
        ending = re.search(r"\.[A-Za-z0-9]{3,4}\Z", name)  # It tells a RAW file or a video.
        path = body.rename(body.with_name(upload_id + (ending[0] if ending else "")))
        try:
            picture = self._decode(path)
        except BaseException as error:
            path.unlink()
            if isinstance(error, PictureError):
                raise HTTPException(415, f"{name}: {error.reason}") from error
            raise
        upload = Upload(upload_id, name, path, path.stat().st_size, picture.width, picture.height)
        with self._lock:
            self._kept[upload_id] = upload
        return upload

    def get(self, upload_id: str) -> Upload:
        with self._lock:
            if upload_id not in self._kept:
                raise HTTPException(404, "that upload is no longer kept; choose the file again")
            return self._kept[upload_id]
