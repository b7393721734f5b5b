"""Pictures that visitors search with. They wait in a private temporary folder, so that Back and reload work."""

import re
import secrets
import tempfile
import threading
from collections.abc import AsyncIterable, Callable
from pathlib import Path
from typing import NamedTuple

from cachetools import LRUCache
from fastapi import HTTPException
from fastapi.concurrency import run_in_threadpool

from lookalike import Picture, PictureError

MOST_BYTES = 100_000_000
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
        self._folder = tempfile.TemporaryDirectory(prefix="lookalike-", ignore_cleanup_errors=True)
        self._kept = _Kept(KEPT_BYTES, lambda upload: max(upload.bytes, KEPT_BYTES // KEPT_FILES))
        self._lock = threading.Lock()

    async def receive(self, chunks: AsyncIterable[bytes], name: str, announced_size: int) -> Upload:
        check_size(announced_size)
        upload_id, size = f"u{secrets.token_hex(12)}", 0
        ending = re.search(r"\.[A-Za-z0-9]{3,4}\Z", name)  # It tells a RAW file or a video.
        path = Path(self._folder.name, upload_id + (ending[0] if ending else ""))
        try:
            with path.open("wb") as file:
                async for chunk in chunks:
                    check_size(size := size + len(chunk))
                    file.write(chunk)
            picture = await run_in_threadpool(self._decode, path)
        except BaseException as error:
            path.unlink(missing_ok=True)
            if isinstance(error, PictureError):
                raise HTTPException(415, f"{name}: {error.reason}") from error
            if isinstance(error, OSError):
                raise HTTPException(507, f"cannot keep the upload: {error.strerror}") from error
            raise
        upload = Upload(upload_id, name, path, size, picture.width, picture.height)
        with self._lock:
            self._kept[upload_id] = upload
        return upload

    def get(self, upload_id: str) -> Upload:
        with self._lock:
            if upload_id not in self._kept:
                raise HTTPException(404, "that upload is no longer kept; choose the file again")
            return self._kept[upload_id]

    def close(self) -> None:
        self._folder.cleanup()


def check_size(size: int) -> None:
    if size > MOST_BYTES:
        raise HTTPException(413, f"the file is over the limit of {MOST_BYTES // 10**6} MB")
