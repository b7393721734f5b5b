"""Recognising an added folder at a new path, without reading it again."""

import os
from dataclasses import dataclass, replace

from lookalike.common.paths import Scope
from lookalike.errors import PictureError
from lookalike.media.files import hash_file
from lookalike.media.walk import Stamp, is_vacant, walk
from lookalike.store.edit import Edit
from lookalike.store.records import Entry
from lookalike.store.view import View

_NEARLY_ALL = 0.9
_FEWEST_SAMPLES, _MOST_SAMPLES, _FILES_PER_SAMPLE = 3, 32, 20
_SECOND = 1_000_000


@dataclass(frozen=True)
class Move:
    old: bytes
    new: bytes
    stamps: dict[int, Stamp]
    """The new stamps of the files that are taken on trust. The others will be hashed."""


def find_move(view: View, new: bytes) -> Move | None:
    """A missing or empty folder, nearly all of whose files lie in `new` under the same relative paths."""
    if view.has_files(Scope.of([new])):
        return None
    candidates = [
        folder.path
        for folder in view.folders()
        if not new.startswith(folder.path) and view.has_files(Scope.of([folder.path])) and is_vacant(folder.path)
    ]
    if not candidates:
        return None
    found = {listing.directory + name: stamp for listing in walk(new) for name, stamp in listing.files.items()}
    most_entries = int(len(found) / _NEARLY_ALL)
    for old in candidates:
        entries = view.entries(Scope.of([old]), limit=most_entries + 1)
        paths = ((entry, new + entry.path[len(old) :]) for entry in entries)
        alike = [(entry, path) for entry, path in paths if path in found and found[path][0] == entry.stamp[0]]
        if len(entries) > most_entries or len(alike) < _NEARLY_ALL * len(entries):
            continue
        trusted = [(entry, path) for entry, path in alike if _is_same_time(entry.stamp[1], found[path][1])]
        if _sample_agrees(view, trusted or alike):
            return Move(old, new, {entry.id: found[path] for entry, path in trusted})
    return None


def apply_move(edit: Edit, move: Move) -> None:
    """The entries and the user's wishes follow the folder. The old one stays known, in case it comes back."""
    edit.move_directories(move.old, move.new)
    for file_id, stamp in move.stamps.items():
        edit.restamp(file_id, stamp)
    for folder in edit.folders():
        path = move.new + folder.path.removeprefix(move.old)
        if folder.path.startswith(move.old) and os.path.isdir(path):
            edit.put_folder(replace(folder, path=path))
    for path in edit.forgotten():
        if path.startswith(move.old):
            edit.keep_out(move.new + path.removeprefix(move.old))


def _is_same_time(first: int, second: int) -> bool:
    # FAT keeps times to two seconds, and many copying tools to one.
    is_rounded = first % _SECOND == 0 or second % _SECOND == 0
    return first == second or (is_rounded and abs(first - second) <= 2 * _SECOND)


def _sample_agrees(view: View, pairs: list[tuple[Entry, bytes]]) -> bool:
    count = min(max(len(pairs) // _FILES_PER_SAMPLE, _FEWEST_SAMPLES), _MOST_SAMPLES)
    sample = pairs[:: max(1, len(pairs) // count)][:count]
    try:
        return all(hash_file(path) == view.content(entry.content_id).hash for entry, path in sample)
    except PictureError:
        return False
