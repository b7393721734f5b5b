"""Reading a picture's bytes."""

import io
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

from blake3 import blake3

from lookalike.errors import PictureError
from lookalike.media.formats import Name

_READ_WHOLE_BYTES = 32 * 2**20
_CHUNK_BYTES = 2**20


class UnreachableError(PictureError):
    """The bytes could not be had, which says nothing about the picture in them."""


@contextmanager
def open_file(path: Name) -> Iterator[BinaryIO]:
    """A seekable view of a regular file. Errors in the block come out as `PictureError`s that name the path."""
    try:
        with open(path, "rb", opener=_open_without_waiting) as file:
            status = os.fstat(file.fileno())
            if not stat.S_ISREG(status.st_mode):
                raise PictureError("not a regular file")
            if status.st_size == 0:
                raise PictureError("the file is empty")
            yield io.BytesIO(file.read()) if status.st_size <= _READ_WHOLE_BYTES else file
    except OSError as error:
        raise UnreachableError(os_reason(error), os.fsdecode(path)) from error
    except PictureError as error:
        raise type(error)(error.reason, os.fsdecode(path)) from error


def content_hash(file: BinaryIO) -> bytes:
    file.seek(0)
    hasher = blake3()
    while chunk := file.read(_CHUNK_BYTES):
        hasher.update(chunk)
    return hasher.digest(20)


def hash_file(path: Name) -> bytes:
    with open_file(path) as file:
        return content_hash(file)


def os_reason(error: OSError) -> str:
    return (error.strerror or str(error)).lower()


def _open_without_waiting(path: str, flags: int) -> int:
    # Opening a pipe would otherwise wait for a writer.
    return os.open(path, flags | getattr(os, "O_NONBLOCK", 0))
