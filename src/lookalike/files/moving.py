"""Moving and copying a file so that nothing is overwritten, and a kill at any moment leaves its bytes whole."""

import errno
import io
import os
import shutil
import stat
from collections.abc import Callable, Iterator, Sequence, Set
from contextlib import contextmanager, suppress
from itertools import count, repeat
from tempfile import TemporaryFile
from typing import BinaryIO

from blake3 import blake3

from lookalike.common.paths import UserPath, as_path, enclosing, resolved
from lookalike.common.text import os_reason
from lookalike.errors import ArgumentError
from lookalike.files.attributes import copy_attributes
from lookalike.files.reading import content_hash


def digest_of(path: bytes) -> bytes | None:
    """None unless it is a file that can be read."""
    if os.path.isfile(path):
        with suppress(OSError), open(path, "rb") as file:
            return content_hash(file)
    return None


def writable_folder(folder: UserPath) -> bytes:
    """Resolved. It need not exist yet, and is not made here."""
    path = resolved(folder)
    try:
        TemporaryFile(dir=nearest_existing(path)).close()
        with suppress(FileNotFoundError):
            os.lstat(path)  # Its name may be too long.
    except OSError as error:
        raise ArgumentError(f"cannot write to {as_path(path)}: {os_reason(error)}") from error
    return path


def nearest_existing(path: bytes) -> bytes:
    return next((each for each in (path, *enclosing(path)) if os.path.lexists(os.path.normpath(each))), path)


def free_names(paths: Sequence[bytes], taken: Set[bytes], digests: Sequence[bytes | None] = ()) -> list[bytes]:
    """All with the same number added, if any is in use, so that a picture and its sidecars still match.

    `taken` is in lower case, since many file systems ignore case. A file that holds its digest is not in the way.
    """

    def is_free(path: bytes, digest: bytes | None) -> bool:
        return path.lower() not in taken and (not os.path.lexists(path) or bool(digest and digest_of(path) == digest))

    candidates = ([numbered(path, number) for path in paths] for number in count(1))
    return next(names for names in candidates if all(map(is_free, names, digests or repeat(None))))


def move(source: bytes, target: bytes, digest: bytes) -> None:
    """Raises `OSError`, with the file where it was."""
    os.makedirs(os.path.dirname(target), exist_ok=True)
    try:
        _rename(source, target)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        copy(source, target, digest)
        try:
            if digest_of(source) != digest:
                raise OSError("it changed while it was moved")
            os.unlink(source)
        except OSError:
            if os.path.lexists(source):
                os.unlink(target)
            raise


def copy(source: bytes, target: bytes, digest: bytes) -> None:
    """The target appears whole, read back and on the disk, or not at all."""
    with open(source, "rb") as original, _drafted(original, target, digest) as draft:
        _copy_details(source, draft)


def create(target: bytes, data: bytes) -> None:
    """As `copy` does."""
    with _drafted(io.BytesIO(data), target, content_hash(io.BytesIO(data))):
        pass


def is_unfinished(path: bytes) -> bool:
    """Whether it is the empty file with which a `copy` had taken the name when it was killed."""
    return os.path.lexists(_draft_of(path)) and os.path.isfile(path) and not os.path.getsize(path)


@contextmanager
def way_back(path: bytes, digest: bytes) -> Iterator[Callable[[], None]]:
    """For a file that is about to go where it cannot be fetched from. Gives what restores it within the block."""
    reserve = _draft_of(path + os.urandom(8).hex().encode())
    try:
        os.link(path, reserve)
    except OSError:
        copy(path, reserve, digest)
    try:
        yield lambda: _rename(reserve, path)
    finally:
        with suppress(FileNotFoundError):
            os.unlink(reserve)


def settle(source: bytes, target: bytes, digest: bytes) -> bool | None:
    """Clear up after a `move` that was killed. Tells whether the file arrived; None if it is at neither place."""
    with suppress(OSError):
        os.unlink(_draft_of(target))
    has_arrived = digest_of(target) == digest
    if digest_of(source) != digest:
        return has_arrived or None
    with suppress(OSError):
        is_same_name = os.path.realpath(source) == os.path.realpath(target)
        if not is_same_name and (has_arrived or not os.path.getsize(target)):  # Our own copy, or our placeholder.
            os.unlink(target)
    return False


@contextmanager
def _drafted(content: BinaryIO, target: bytes, digest: bytes) -> Iterator[bytes]:
    """Gives a hidden file with the content, which takes the target's name after the block."""
    os.makedirs(folder := os.path.dirname(target), exist_ok=True)
    draft = _draft_of(target)
    if is_unfinished(target):
        os.unlink(target)
    try:
        with open(draft, "wb") as output:
            shutil.copyfileobj(content, output)
            output.flush()
            os.fsync(output.fileno())
        if digest_of(draft) != digest:
            raise OSError("its copy came out different")
        yield draft
        _rename(draft, target)
    finally:
        with suppress(FileNotFoundError):
            os.unlink(draft)
    with suppress(OSError):  # Windows cannot open a folder, and needs no such step.
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _copy_details(source: bytes, target: bytes) -> None:
    """What the file system takes of them. Not `shutil.copystat`: on macOS it drops tags, and locks the draft."""
    status = os.stat(source)
    copy_attributes(source, target)
    if hasattr(os, "chown"):
        for owner in (status.st_uid, -1), (-1, status.st_gid):  # Who may not give a file away may still set its group.
            with suppress(OSError):
                os.chown(target, *owner)
    # macOS moves the date of creation back to an earlier date of change.
    for modified in (int(getattr(status, "st_birthtime", status.st_mtime) * 1e9), status.st_mtime_ns):
        with suppress(OSError):
            os.utime(target, ns=(status.st_atime_ns, modified))
    with suppress(OSError):
        os.chmod(target, stat.S_IMODE(status.st_mode))


def _rename(source: bytes, target: bytes) -> None:
    """Renaming would overwrite, so the name is first taken with an empty file. Hard links would not do on a card."""
    open(target, "xb").close()
    try:
        os.replace(source, target)
    except OSError:
        if os.path.lexists(source) or not os.path.getsize(target):
            os.unlink(target)
        raise


def _draft_of(target: bytes) -> bytes:
    folder, name = os.path.split(target)
    return os.path.join(folder, b".pending-lookalike-" + blake3(name).hexdigest(8).encode())


def numbered(path: bytes, number: int) -> bytes:
    folder, name = os.path.split(path)
    stem, dot, rest = name.partition(b".")
    return path if number == 1 else os.path.join(folder, b"%s (%d)%s%s" % (stem, number, dot, rest))
