"""Noting that some files are not to be grouped."""

import os
from collections.abc import Sequence
from itertools import combinations

from lookalike.common.paths import UserPath, resolved, spellings
from lookalike.errors import ArgumentError
from lookalike.files.reading import hash_file
from lookalike.store.decisions import set_apart
from lookalike.store.store import Store

_MOST_PATHS = 1000  # Each pair of them is stored.


def keep_apart(store: Store, paths: Sequence[UserPath], undo: bool) -> None:
    by_path = {resolved(path): path for path in paths}
    if not 2 <= len(by_path) <= _MOST_PATHS:
        raise ArgumentError(f"name from 2 to {_MOST_PATHS:,} different files to keep apart, not {len(by_path):,}")
    set_apart(combinations([_hash(store, path) for path in by_path.values()], 2), apart=not undo)


def _hash(store: Store, path: UserPath) -> bytes:
    """Of the file as it is now, or as it was indexed if it is out of reach."""
    if not os.path.exists(resolved(path)):
        with store.read() as view:
            if file := next(filter(None, map(view.entries.at, spellings(path))), None):
                return file.hash
    return hash_file(resolved(path))
