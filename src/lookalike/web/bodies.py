"""Request bodies. Each goes straight to a private temporary file, so many clients take no more memory than one."""

import asyncio
import secrets
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from fastapi import HTTPException, Request

MOST_BYTES = 100_000_000
MOST_BYTES_IN_ALL = 4_000_000_000
STALL_SECONDS = 30

_CLOSE = {"Connection": "close"}  # Or the server would go on reading the rest.


class Bodies:
    """For the event loop's thread alone."""

    def __init__(self) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="lookalike-", ignore_cleanup_errors=True)
        self._sizes: dict[Path, int] = {}

    @asynccontextmanager
    async def received(self, request: Request) -> AsyncIterator[Path]:
        """The body as a file, which goes at the end of the block unless it was renamed."""
        _check_size(int(request.headers.get("content-length", 0)))
        path = Path(self._folder.name, secrets.token_hex(12))
        self._sizes[path] = 0
        try:
            await self._write(request, path)
            yield path
        finally:
            del self._sizes[path]
            path.unlink(missing_ok=True)

    def close(self) -> None:
        self._folder.cleanup()

    async def _write(self, request: Request, path: Path) -> None:
        chunks = request.stream()
        try:
            with path.open("wb") as file:
                while chunk := await asyncio.wait_for(anext(chunks, b""), STALL_SECONDS):
                    self._sizes[path] += len(chunk)
                    _check_size(self._sizes[path])
                    if sum(self._sizes.values()) > MOST_BYTES_IN_ALL:
                        raise HTTPException(503, "too many files are arriving at once; try again shortly", _CLOSE)
                    file.write(chunk)
        except TimeoutError:
            raise HTTPException(408, f"no more of the body arrived for {STALL_SECONDS} seconds", _CLOSE) from None
        except OSError as error:
            raise HTTPException(507, f"cannot keep the body: {error.strerror}") from error


def _check_size(size: int) -> None:
    if size > MOST_BYTES:
        raise HTTPException(413, f"the file is over the limit of {MOST_BYTES // 10**6} MB")
