"""Noting a person's decisions: which files are not to be grouped, and which to keep or reject."""

import os
from collections.abc import Sequence
from itertools import combinations

from lookalike.common.paths import Folders, UserPath, absolute, as_directory, resolved, spellings
from lookalike.errors import ArgumentError
from lookalike.files.moving import digest_of
from lookalike.files.reading import hash_file
from lookalike.filters import Filter
from lookalike.lookup.facts import as_entry
from lookalike.lookup.selection import Selection, select
from lookalike.results import Decision, Entry
from lookalike.store.decisions import kept_apart, set_apart
from lookalike.store.marks import Marks, set_marks
from lookalike.store.records import StoredEntry
from lookalike.store.store import Store
from lookalike.store.tables.entries import entry_order
from lookalike.store.view import View

_MOST_PATHS = 1000  # Each pair of them is stored.


def mark(store: Store, decision: Decision | None, paths: Sequence[UserPath]) -> None:
    if decision not in ("keep", "reject", None):
        raise ArgumentError(f'a decision is "keep", "reject" or None, not {decision!r:.40}')
    set_marks(decision, {_own_name(store, path): _hash(store, path) for path in paths})


def marked(store: Store, within: Folders | None, where: Filter | None) -> list[Entry]:
    with store.read() as view:
        selection, marks = select(view, within, where), Marks()
        files = (file for digest in marks.contents() for file in _files_of(view, selection, digest))
        return [as_entry(file, marks) for file in sorted(files, key=entry_order) if marks.of(file.path, file.hash)]


def pairs_kept_apart(store: Store, within: Folders | None) -> list[tuple[Entry, Entry]]:
    pairs = []
    with store.read() as view:
        selection = select(view, within, None)
        for one, other in ((one, other) for one, others in kept_apart().items() for other in others if one <= other):
            firsts, seconds = _files_of(view, selection, one), _files_of(view, selection, other)[one == other :]
            if firsts and seconds:
                first, second = map(as_entry, sorted([firsts[0], seconds[0]], key=entry_order))
                pairs.append((first, second))
    return sorted(pairs, key=lambda pair: (pair[0].key, pair[1].key))


def _files_of(view: View, selection: Selection, digest: bytes) -> list[StoredEntry]:
    return [each for each in selection.files_of(view, view.pictures.first_of(digest) or 0) if not each.is_item]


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
