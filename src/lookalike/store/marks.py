"""The files that a person marked to keep or to reject. A mark is for one file, and not for its identical copies."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from lookalike.results import Decision
from lookalike.store.decisions import decisions_file, open_decisions
from lookalike.store.records import StoredEntry
from lookalike.store.view import View


class _Mark(NamedTuple):
    path: bytes
    inode: str
    modified: int
    decision: Decision

    def applies_to(self, path: bytes) -> bool:
        """Another drive gives a file another inode. Only "keep" follows it there, since it could be a backup."""
        if path == self.path:
            return True
        inode, modified = _identity(path)
        has_moved = os.path.basename(path) == os.path.basename(self.path) and not os.path.lexists(self.path)
        is_same_file = bool(inode) and inode == self.inode
        return modified == self.modified and (is_same_file or (has_moved and self.decision == "keep"))


class Marks:
    """As they were when this was made: all of them, or those of one content."""

    def __init__(self, only: bytes | None = None) -> None:
        self._by_hash = defaultdict[bytes, list[_Mark]](list)
        if os.path.exists(decisions_file()):
            condition, values = ("WHERE hash = ?", [only]) if only else ("", [])
            with open_decisions(write=False) as connection:
                for digest, *mark in connection.execute(f"SELECT * FROM marks {condition}", values):
                    self._by_hash[digest].append(_Mark(*mark))

    def __bool__(self) -> bool:
        return bool(self._by_hash)

    def contents(self) -> list[bytes]:
        return list(self._by_hash)

    def of(self, path: bytes, digest: bytes | None) -> Decision | None:
        """In doubt, "keep" wins."""
        return min((each.decision for each in self.applying(path, digest)), default=None)

    def applying(self, path: bytes, digest: bytes | None) -> list[_Mark]:
        return [each for each in self._by_hash.get(digest or b"", ()) if path and each.applies_to(path)]


def marked_files(view: View, marks: Marks, decision: Decision) -> Iterator[StoredEntry]:
    """Among the indexed ones."""
    for picture_id in filter(None, map(view.pictures.first_of, marks.contents())):
        yield from (file for file in view.entries.of_picture(picture_id) if marks.of(file.path, file.hash) == decision)


def set_marks(decision: Decision | None, digests: Mapping[bytes, bytes]) -> None:
    """For files by their paths, in place of the marks that they have."""
    marks = Marks()
    with open_decisions(write=True) as connection, connection:
        connection.execute("BEGIN IMMEDIATE")
        for path, digest in digests.items():
            for old in marks.applying(path, digest):
                connection.execute("DELETE FROM marks WHERE hash = ? AND path = ?", [digest, old.path])
        rows = [(digest, path, *_identity(path), decision) for path, digest in digests.items()]
        connection.executemany("REPLACE INTO marks VALUES (?, ?, ?, ?, ?)", rows if decision else [])


def _identity(path: bytes) -> tuple[str, int]:
    try:
        status = os.lstat(path)
    except OSError:
        return "", -1
    return f"{status.st_dev} {status.st_ino}" if status.st_ino else "", status.st_mtime_ns // 1000
