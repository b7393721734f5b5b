"""Derived files: parts that only grow, and a manifest that says how much of each is published."""

import json
import mmap
import os
import secrets
import zlib
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lookalike.store.locks import try_lock
from lookalike.store.records import Commit


class _Part(NamedTuple):
    file: str
    size: int
    checksum: int
    modified: int


@dataclass(frozen=True, eq=False)
class Edition:
    """A published state. Its bytes never change."""

    commit: Commit
    facts: Mapping[str, Any]
    parts: Mapping[str, NDArray[np.uint8]]
    """Memory-mapped and read-only."""
    layout: Mapping[str, _Part]


class Draft:
    """The next edition, which starts as the previous one, if that is sound."""

    def __init__(self, folder: Path, name: str, previous: Edition | None) -> None:
        self.previous = previous
        self.facts: dict[str, Any] = dict(previous.facts) if previous else {}
        """Anything that JSON can hold."""
        self.layout = dict(previous.layout) if previous else {}
        self._folder, self._name = folder, name

    def append(self, part: str, data: NDArray[Any]) -> None:
        """Add to the end of a part, or start it."""
        file, size, checksum, _ = self.layout.get(part) or _Part(f"{self._name}.{secrets.token_hex(8)}.part", 0, 0, 0)
        raw = np.ascontiguousarray(data).reshape(-1).view(np.uint8).data
        # What lies past `size` was never published, so no reader has it mapped.
        with open(self._folder / file, "r+b" if size else "wb") as output:
            output.seek(size)
            output.write(raw)
        self.layout[part] = _Part(file, size + len(raw), zlib.crc32(raw, checksum), 0)

    def drop(self, part: str) -> None:
        """Leave a part out. Appending to it afterwards starts a new file."""
        self.layout.pop(part, None)


class Shelf:
    """One set of derived files. Nothing here fails: a reader without an edition falls back on the catalogue."""

    def __init__(self, folder: Path, name: str, in_history: Callable[[Commit], bool], writable: bool) -> None:
        self._folder, self._name, self._in_history, self._writable = folder, name, in_history, writable
        self._manifest = folder / f"{name}.manifest"
        self._loaded: tuple[object, Edition | None] = (None, None)

    def current(self) -> Edition | None:
        """The latest edition, unless it is missing, damaged or stale. It may be newer than the caller's view."""
        seen, edition = self._loaded
        if seen != self._signature(edition):
            manifest = self._signature(None)
            edition = self._load(verify=False)
            self._loaded = (manifest + self._signature(edition)[1:], edition)
        return edition if edition and self._in_history(edition.commit) else None

    def revise(self, commit: Commit, write: Callable[[Draft], object]) -> None:
        """Publish what `write` drafts from a view at `commit`, unless that is old news or cannot be done now."""
        if not self._writable:
            return
        with suppress(OSError), try_lock(self._folder / f"{self._name}.lock") as locked:
            previous = self.current()
            if not locked or not self._in_history(commit) or (previous and previous.commit.number > commit.number):
                return
            draft = Draft(self._folder, self._name, previous)
            try:
                write(draft)
                self._publish(commit, draft)
            finally:
                self._remove_unpublished_parts()

    def discard_if_damaged(self) -> None:
        """Check every byte, which finds the damage that leaves sizes and times alone."""
        if self._load(verify=True) is None:
            self._loaded = (self._signature(None), None)
            if self._writable:
                with suppress(OSError):
                    self._manifest.unlink()

    def close(self) -> None:
        self._loaded = (None, None)

    def _signature(self, edition: Edition | None) -> tuple[object, ...]:
        parts = [self._folder / part.file for part in edition.layout.values()] if edition else []
        return tuple(map(_identity, [self._manifest, *parts]))

    def _load(self, verify: bool) -> Edition | None:
        try:
            checksum, _, text = self._manifest.read_bytes().partition(b"\n")
            if int(checksum) != zlib.crc32(text):
                return None
            manifest = json.loads(text)
            layout = {name: _Part(*part) for name, part in manifest["parts"].items()}
            parts = {name: self._map(part, verify) for name, part in layout.items()}
        except (OSError, ValueError):
            return None
        return Edition(Commit(*manifest["commit"]), manifest["facts"], parts, layout)

    def _map(self, part: _Part, verify: bool) -> NDArray[np.uint8]:
        with open(self._folder / part.file, "rb") as file:
            data = mmap.mmap(file.fileno(), part.size, access=mmap.ACCESS_READ) if part.size else b""
            touched = os.fstat(file.fileno()).st_mtime_ns != part.modified
        if (verify or touched) and zlib.crc32(data) != part.checksum:
            raise ValueError("wrong checksum")
        return np.frombuffer(data, np.uint8)

    def _publish(self, commit: Commit, draft: Draft) -> None:
        parts = {}
        for name, part in draft.layout.items():
            with open(self._folder / part.file, "r+b") as file:
                os.fsync(file.fileno())
                parts[name] = part._replace(modified=os.fstat(file.fileno()).st_mtime_ns)
        text = json.dumps({"commit": commit, "facts": draft.facts, "parts": parts}).encode()
        unpublished = self._manifest.with_suffix(".new")
        unpublished.write_bytes(b"%d\n%s" % (zlib.crc32(text), text))
        unpublished.replace(self._manifest)

    def _remove_unpublished_parts(self) -> None:
        edition = self.current()
        kept = {part.file for part in edition.layout.values()} if edition else set()
        for path in self._folder.glob(f"{self._name}.*.part"):
            if path.name not in kept:
                with suppress(OSError):  # Windows keeps a mapped file; a later edition removes it.
                    path.unlink()


def _identity(path: Path) -> tuple[int, int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns
