"""Locks between processes and threads, which end with their holder."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def try_lock(path: Path, seconds: float = 0) -> Iterator[bool]:
    """Tells whether the lock was had within `seconds`."""
    import filelock  # It imports asyncio, which a search should not wait for.

    lock = filelock.FileLock(path)
    with suppress(filelock.Timeout):
        lock.acquire(timeout=seconds)
    try:
        yield lock.is_locked
    finally:
        lock.release()
