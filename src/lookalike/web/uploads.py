"""Pictures that visitors search with. They wait in a private temporary folder, so that Back and reload work."""

import secrets
import tempfile
import threading
from collections.abc import AsyncIterable, Callable
from pathlib import Path
from typing import NamedTuple

from fastapi import HTTPException
from fastapi.concurrency import run_in_threadpool

from lookalike.errors import PictureError
from lookalike.media import Picture
from lookalike.media.files import hash_file
from lookalike.media.formats import is_raw_name

MOST_BYTES = 100_000_000
KEPT_BYTES = 500_000_000
KEPT_FILES = 200


class Upload(NamedTuple):
    id: str
    name: str
    """Only a label."""
    file: Path
    hash: bytes
    size: int
    width: int
    height: int


class Uploads:
    def __init__(self, decode: Callable[[Path], Picture]) -> None:
        self._decode = decode
        self._folder = tempfile.TemporaryDirectory(prefix="lookalike-", ignore_cleanup_errors=True)
        self._kept: dict[str, Upload] = {}
        self._lock = threading.Lock()

    async def receive(self, chunks: AsyncIterable[bytes], name: str, announced_size: int) -> Upload:
        _check_size(announced_size)
        upload_id, size = f"u{secrets.token_hex(12)}", 0
        path = Path(self._folder.name, f"{upload_id}{'.dng' if is_raw_name(name) else ''}")
        try:
            with path.open("wb") as file:
                async for chunk in chunks:
                    _check_size(size := size + len(chunk))
                    file.write(chunk)
            picture, digest = await run_in_threadpool(lambda: (self._decode(path), hash_file(path)))
        except BaseException as error:
            path.unlink(missing_ok=True)
            if isinstance(error, PictureError):
                raise HTTPException(415, f"{name}: {error.reason}") from error
            if isinstance(error, OSError):
                raise HTTPException(507, f"cannot keep the upload: {error.strerror}") from error
            raise
        upload = Upload(upload_id, name, path, digest, size, picture.width, picture.height)
        self._keep(upload)
        return upload

    def get(self, upload_id: str) -> Upload:
        with self._lock:
            if upload_id not in self._kept:
                raise HTTPException(404, "that upload is no longer kept; choose the file again")
            upload = self._kept[upload_id] = self._kept.pop(upload_id)  # The last one used is the last to go.
        return upload

    def close(self) -> None:
        self._folder.cleanup()

    def _keep(self, upload: Upload) -> None:
        with self._lock:
            self._kept[upload.id] = upload
            while len(self._kept) > KEPT_FILES or sum(kept.size for kept in self._kept.values()) > KEPT_BYTES:
                self._kept.pop(next(iter(self._kept))).file.unlink(missing_ok=True)


def _check_size(size: int) -> None:
    if size > MOST_BYTES:
        raise HTTPException(413, f"the file is over the limit of {MOST_BYTES // 10**6} MB")
