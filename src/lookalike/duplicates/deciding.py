"""Noting a person's decisions: which files are not to be grouped, and which to keep or reject."""

import os
from collections.abc import Sequence
from itertools import combinations

from lookalike.common.paths import UserPath, absolute, as_directory, resolved, spellings
from lookalike.errors import ArgumentError
from lookalike.files.moving import digest_of
from lookalike.files.reading import hash_file
from lookalike.results import Decision
from lookalike.store.decisions import set_apart
from lookalike.store.marks import set_marks
from lookalike.store.records import StoredEntry
from lookalike.store.store import Store

_MOST_PATHS = 1000  # Each pair of them is stored.


def mark(store: Store, decision: Decision | None, paths: Sequence[UserPath]) -> None:
    if decision not in ("keep", "reject", None):
        raise ArgumentError(f'a decision is "keep", "reject" or None, not {decision!r:.40}')
    set_marks(decision, {_own_name(store, path): _hash(store, path) for path in paths})


def keep_apart(store: Store, paths: Sequence[UserPath], undo: bool) -> None:
    by_path = {resolved(path): path for path in paths}
    if not 2 <= len(by_path) <= _MOST_PATHS:
        raise ArgumentError(f"name from 2 to {_MOST_PATHS:,} different files to keep apart, not {len(by_path):,}")
    set_apart(combinations([_hash(store, path) for path in by_path.values()], 2), apart=not undo)


def _indexed(store: Store, path: UserPath) -> StoredEntry | None:
    with store.read() as view:
        return next(filter(None, map(view.entries.at, spellings(path))), None)


def _own_name(store: Store, path: UserPath) -> bytes:
    """A link stands for itself."""
    file, whole = _indexed(store, path), absolute(path)
    return file.path if file else as_directory(resolved(whole.parent)) + os.fsencode(whole.name)


def _hash(store: Store, path: UserPath) -> bytes:
    """Of the file as it is now, or as it was indexed if it is out of reach. `hash_file` says what else is wrong."""
    if not os.path.exists(resolved(path)) and (file := _indexed(store, path)):
        return file.hash
    return digest_of(resolved(path)) or hash_file(resolved(path))
