"""Derived files: parts that only grow, and a manifest that says how much of each is published."""

import json
import logging
import mmap
import os
import secrets
import threading
import zlib
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from cachetools import LRUCache
from numpy.typing import DTypeLike, NDArray

from lookalike.store.locks import try_lock
from lookalike.store.records import Commit

log = logging.getLogger(__name__)

_CHUNK_BYTES = 2**20


class Part(NamedTuple):
    file: str
    size: int
    checksum: int


@dataclass(frozen=True, eq=False)
class Snapshot:
    """A published state. Its bytes never change."""

    commit: Commit
    facts: Mapping[str, Any]
    arrays: Mapping[str, NDArray[np.uint8]]
    """Memory-mapped and read-only."""
    parts: Mapping[str, Part]


class Draft:
    """The next snapshot, which starts as the previous one, if that is sound."""

    def __init__(self, folder: Path, stem: str, previous: Snapshot | None) -> None:
        self.facts: dict[str, Any] = dict(previous.facts) if previous else {}
        """Anything that JSON can hold."""
        self.parts = dict(previous.parts) if previous else {}
        self._folder, self._stem = folder, stem

    def append(self, name: str, data: NDArray[Any]) -> None:
        """Add to the end of a part, or start it."""
        file, size, checksum = self.parts.get(name) or Part(f"{self._stem}.{secrets.token_hex(8)}.part", 0, 0)
        raw = np.ascontiguousarray(data).reshape(-1).view(np.uint8).data
        # What lies past `size` was never published, so no reader has it mapped.
        with open(self._folder / file, "r+b" if size else "wb") as output:
            output.seek(size)
            output.write(raw)
        self.parts[name] = Part(file, size + len(raw), zlib.crc32(raw, checksum))

    def read(self, part: Part, dtype: DTypeLike, start: int = 0, count: int | None = None) -> NDArray[Any]:
        """Read rather than mapped, since mapped pages would stay in the writer's memory."""
        size = np.dtype(dtype).itemsize
        return np.fromfile(
            self._folder / part.file, dtype, part.size // size if count is None else count, offset=start * size
        )


class DerivedFiles:
    """Those of one set. Nothing here fails: a reader without a snapshot falls back on the catalogue."""

    def __init__(self, folder: Path, stem: str, in_history: Callable[[Commit], bool], writable: bool) -> None:
        self._folder, self._stem, self._in_history, self._writable = folder, stem, in_history, writable
        self._manifest = folder / f"{stem}.manifest"
        self._loaded: tuple[object, Snapshot | None] = (None, None)
        self._checked: Snapshot | None = None

    def latest(self) -> Snapshot | None:
        """Unless it is missing or stale. Only its facts may be used, since its bytes are not checked."""
        seen, snapshot = self._loaded
        if seen != self._signature(snapshot):
            manifest = self._signature(None)
            snapshot = self._load()
            self._loaded = (manifest + self._signature(snapshot)[1:], snapshot)
        return snapshot if snapshot and self._in_history(snapshot.commit) else None

    def are_stale(self) -> bool:
        return self.latest() is None and os.path.exists(self._manifest)

    def checked(self, *, afresh: bool = False) -> Snapshot | None:
        """The latest snapshot, unless it is damaged. It may be newer than the caller's view.

        A process checks each byte once, before it first relies on it, or again with `afresh`.
        """
        snapshot = self.latest()
        if snapshot and (afresh or snapshot is not self._checked):
            if not all(_is_sound(self._folder / part.file, part, afresh) for part in snapshot.parts.values()):
                log.info("the derived files %s of %s are damaged, and are set aside", self._stem, self._folder)
                self._loaded = (self._signature(None), None)
                if self._writable:
                    with suppress(OSError):
                        self._manifest.unlink()
                return None
            self._checked = snapshot
        return snapshot

    def revise(self, commit: Commit, write: Callable[[Draft], object], *, reads: bool = False) -> None:
        """Publish what `write` drafts from a view at `commit`, unless that is old news or cannot be done now.

        With `reads`, the draft's bytes are checked first. Appending needs no check: a checksum carries damage along.
        """
        if not self._writable:
            return
        with suppress(OSError), try_lock(self._folder / f"{self._stem}.lock") as locked:
            previous = self.checked() if reads else self.latest()
            if not locked or not self._in_history(commit) or (previous and previous.commit.number > commit.number):
                return
            draft = Draft(self._folder, self._stem, previous)
            try:
                write(draft)
                self._publish(commit, draft)
            finally:
                previous = self._checked = None  # Windows would not delete what is mapped.
                self._remove_unpublished_parts()

    def close(self) -> None:
        self._loaded, self._checked = (None, None), None

    def _signature(self, snapshot: Snapshot | None) -> tuple[object, ...]:
        parts = [self._folder / part.file for part in snapshot.parts.values()] if snapshot else []
        return tuple(map(_state, [self._manifest, *parts]))

    def _load(self) -> Snapshot | None:
        try:
            checksum, _, text = self._manifest.read_bytes().partition(b"\n")
            if int(checksum) != zlib.crc32(text):
                return None
            manifest = json.loads(text)
            parts = {name: Part(*part[:3]) for name, part in manifest["parts"].items()}
            arrays = {name: self._map(part) for name, part in parts.items()}
        except (OSError, ValueError):
            return None
        return Snapshot(Commit(*manifest["commit"]), manifest["facts"], arrays, parts)

    def _map(self, part: Part) -> NDArray[np.uint8]:
        with open(self._folder / part.file, "rb") as file:
            data = mmap.mmap(file.fileno(), part.size, access=mmap.ACCESS_READ) if part.size else b""
        return np.frombuffer(data, np.uint8)

    def _publish(self, commit: Commit, draft: Draft) -> None:
        for part in draft.parts.values():
            with open(self._folder / part.file, "r+b") as file:
                os.fsync(file.fileno())
        text = json.dumps({"commit": commit, "facts": draft.facts, "parts": draft.parts}).encode()
        unpublished = self._manifest.with_suffix(".new")
        unpublished.write_bytes(b"%d\n%s" % (zlib.crc32(text), text))
        unpublished.replace(self._manifest)

    def _remove_unpublished_parts(self) -> None:
        snapshot = self.latest()
        kept = {part.file for part in snapshot.parts.values()} if snapshot else set()
        for path in self._folder.glob(f"{self._stem}.*.part"):
            if path.name not in kept:
                with suppress(OSError):  # Windows keeps a mapped file; a later snapshot removes it.
                    path.unlink()


_sound: LRUCache[Path, tuple[Part, object]] = LRUCache(256)
"""How much of a file this process has checked, and the file's state then."""
_sound_lock = threading.Lock()


def _is_sound(path: Path, part: Part, afresh: bool) -> bool:
    state = _state(path)
    with _sound_lock:
        known, known_state = _sound.get(path, (part, None))
    if afresh or not known_state or not (known.size < part.size or (known.size == part.size and state == known_state)):
        known = Part(part.file, 0, 0)
    checksum = known.checksum
    try:
        with open(path, "rb", buffering=0) as file:
            file.seek(known.size)
            for start in range(known.size, part.size, _CHUNK_BYTES):
                checksum = zlib.crc32(file.read(min(_CHUNK_BYTES, part.size - start)), checksum)
    except OSError:
        return False
    with _sound_lock:
        _sound[path] = part, state if checksum == part.checksum else None
    return checksum == part.checksum


def _state(path: Path) -> tuple[int, ...] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
