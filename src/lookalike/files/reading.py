"""Reading a picture's bytes."""

import io
import os
import stat
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO, cast

from blake3 import blake3

from lookalike.common.paths import absolute
from lookalike.common.text import os_reason
from lookalike.errors import ArgumentError, PictureError
from lookalike.files.archives import member_at
from lookalike.files.errors import UnreachableError
from lookalike.files.formats import Name
from lookalike.files.stamps import HAS_PLACEHOLDERS, is_placeholder

READ_WHOLE_BYTES = 32 * 2**20
MOST_STREAM_BYTES = 2**30
HASH_BYTES = 20
_BLOCK_BYTES, _CHUNK_BYTES = 2**16, 2**20


@contextmanager
def open_file(path: Name, *, whole: bool = True) -> Iterator[BinaryIO]:
    """A regular file whose bytes stay the same while the block runs. Errors in the block come out naming the path.

    Without `whole`, even a small file is read only as far as it is needed.
    """
    try:
        if member := member_at(path):
            if not member.size:
                raise PictureError("the file is empty")
            yield io.BytesIO(member.read())
            return
        if HAS_PLACEHOLDERS and is_placeholder(os.stat(path)):
            raise UnreachableError("it is a cloud placeholder; download it first")
        with open(path, "rb", buffering=0, opener=_open_without_waiting) as file:
            status = os.fstat(file.fileno())
            if not stat.S_ISREG(status.st_mode):
                raise PictureError("not a regular file")
            if status.st_size == 0:
                raise PictureError("the file is empty")
            if whole and status.st_size <= READ_WHOLE_BYTES:
                yield io.BytesIO(file.readall())
            else:
                yield io.BufferedReader(_SteadyFile(file, status.st_size))
    except OSError as error:
        raise UnreachableError(os_reason(error), os.fsdecode(path)) from error
    except PictureError as error:
        raise type(error)(error.reason, os.fsdecode(path)) from error


def is_encoded(source: object) -> bool:
    """A path, bytes or an open file, as opposed to pixels."""
    return isinstance(source, str | os.PathLike | bytes | bytearray | memoryview) or hasattr(source, "read")


@contextmanager
def open_source(source: Any, *, whole: bool = True) -> Iterator[tuple[BinaryIO, Name]]:
    """What `is_encoded`, as a file and its name, which is empty if it has none."""
    if isinstance(source, str | os.PathLike):
        path = os.fspath(source) if os.path.isabs(source) and "\0" not in os.fsdecode(source) else absolute(source)
        with open_file(path, whole=whole) as file:
            yield file, path
    elif data := _read_stream(source) if hasattr(source, "read") else bytes(source):
        name = getattr(source, "name", "")
        yield io.BytesIO(data), name if isinstance(name, str | bytes) else ""
    else:
        raise PictureError("the picture has no bytes")


def rereadable(source: Any) -> Any:
    """An open file as a copy in memory, since a stream gives its bytes only once. Anything else stays as it is."""
    if not hasattr(source, "read") or isinstance(source, os.PathLike):
        return source
    with open_source(source) as (copy, name):
        copy.name = name  # type: ignore[misc]
        return copy


def content_hash(file: BinaryIO) -> bytes:
    """This leaves the file at its end."""
    if isinstance(file, io.BytesIO):  # This copies nothing.
        file.seek(0, os.SEEK_END)
        return blake3(file.getvalue()).digest(HASH_BYTES)
    file.seek(0)
    hasher = blake3()
    while chunk := file.read(_CHUNK_BYTES):
        hasher.update(chunk)
    return hasher.digest(HASH_BYTES)


def hash_file(path: Name) -> bytes:
    with open_file(path) as file:
        return content_hash(file)


def _read_stream(stream: BinaryIO) -> bytes:
    """From its start, leaving it where it was, if it can seek."""
    data = bytearray()
    try:
        position = stream.tell() if hasattr(stream, "seekable") and stream.seekable() else None
        if position is not None:
            stream.seek(0)
        while len(data) <= MOST_STREAM_BYTES and (chunk := stream.read(_CHUNK_BYTES)):
            data += chunk
        if position is not None:
            stream.seek(position)
    except (TypeError, UnicodeError):
        raise ArgumentError("an open file must be in binary mode, as in open(path, 'rb')") from None
    except (OSError, ValueError) as error:
        raise UnreachableError(f"cannot read the open file: {error}") from error
    if len(data) > MOST_STREAM_BYTES:
        raise PictureError(f"too large: an open file may hold {MOST_STREAM_BYTES // 2**20:,} MiB; give its path")
    return bytes(data)


class _SteadyFile(io.RawIOBase):
    """Refuses to give two answers for one place, so that a hash and a picture are always of the same bytes.

    It has no descriptor to give, since a decoder would map it, and die if the file were shortened.
    """

    def __init__(self, file: io.FileIO, size: int) -> None:
        self._file, self._size, self._position = file, size, 0
        self._checksums: dict[int, int] = {}
        self._latest = -1, b""

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        if (position := offset + (0, self._position, self._size)[whence]) < 0:
            raise ValueError("a place before the start of the file")
        self._position = position
        return position

    def readinto(self, buffer: Any) -> int:
        if self._position >= self._size:
            return 0
        number, start = divmod(self._position, _BLOCK_BYTES)
        data = memoryview(self._block(number))[start : start + len(buffer)]
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)

    def _block(self, number: int) -> bytes:
        if self._latest[0] != number:
            size = min(_BLOCK_BYTES, self._size - number * _BLOCK_BYTES)
            try:
                self._file.seek(number * _BLOCK_BYTES)
                data = cast(bytes, self._file.read(size))
            except OSError as error:
                raise UnreachableError(os_reason(error)) from error
            checksum = zlib.crc32(data)
            if len(data) < size or self._checksums.setdefault(number, checksum) != checksum:
                raise UnreachableError("the file changed while it was read")
            self._latest = number, data
        return self._latest[1]


def _open_without_waiting(path: str, flags: int) -> int:
    # Opening a pipe would otherwise wait for a writer.
    return os.open(path, flags | getattr(os, "O_NONBLOCK", 0))
