"""Recognising an added folder at another path."""

import os
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from lookalike.common.paths import SEPARATOR, Scope, enclosing, identity
from lookalike.files.stamps import current_stamp
from lookalike.files.volumes import Volumes, folder_ids
from lookalike.files.walk import WithVideos, is_vacant, walk
from lookalike.store.records import FileEntry
from lookalike.store.view import Edit, View

_SAMPLED_FILES = 8
_ENTRIES_PER_SIZE = 200


class Move(NamedTuple):
    old: bytes
    new: bytes
    is_certain: bool
    """It is the very same folder. Otherwise it may be a backup, and counts as a move only if it lacks nothing."""

    def new_path(self, old_path: bytes) -> bytes:
        return self.new + old_path.removeprefix(self.old)


def known_name(view: View, folder: bytes) -> bytes:
    """The name under which the index already has this folder, as after a bind mount or a mapped drive."""
    own = identity(folder)
    same = (old for old, _ in _namesakes(view, folder) if own and identity(old) == own)
    return next((old for old in same if os.path.realpath(old) == os.path.normpath(old)), folder)


def find_move(view: View, new: bytes) -> Move | None:
    """An added folder that is missing or empty, and whose files seem to lie in `new`."""
    tried = set()
    for old, entry in _namesakes(view, new):
        if old in tried or new.startswith(old) or not view.folders.is_added(old):
            continue
        tried.add(old)
        move = Move(old, new, _is_same_folder(old, entry, new))
        if move.is_certain or (is_vacant(old) and _all_seem_there(view, move)):
            return move
    return None


def carry_settings(edit: Edit, move: Move) -> None:
    """The user's wishes follow the folder. The old one stays known, in case it comes back."""
    for folder in edit.folders.all():
        if folder.path.startswith(move.old) and os.path.isdir(path := move.new_path(folder.path)):
            edit.folders.put(replace(folder, path=path))
    for path in edit.folders.forgotten():
        if path.startswith(move.old):
            edit.folders.keep_out(move.new_path(path))


def finish_move(edit: Edit, move: Move) -> tuple[int, int]:
    """Once the new folder has been read, drop the old entries. Returns how many moved, and how many are gone."""
    entries = list(edit.files.in_scope(Scope.of([move.old])))
    upgrades = ((entry, edit.files.at(move.new_path(entry.path))) for entry in entries)
    moved = sum(new is not None and new.content_id == old.content_id for old, new in upgrades)
    if moved < len(entries) and not move.is_certain:
        return 0, 0
    for entry in entries:
        edit.files.remove(entry.id)
    return moved, len(entries) - moved


def _namesakes(view: View, new: bytes) -> Iterator[tuple[bytes, FileEntry]]:
    """For a folder without entries: the folders that have one of its first files, by relative path and size."""
    if not view.files.exist() or view.files.exist(Scope.of([new])):
        return
    listings = walk(new, WithVideos())
    files = ((listing.directory + name, stamp) for listing in listings for name, stamp in listing.files.items())
    for path, stamp in islice(files, _SAMPLED_FILES):
        relative = path.removeprefix(new)
        for entry in view.files.of_size(stamp[0], _ENTRIES_PER_SIZE):
            if entry.path.endswith(SEPARATOR + relative):
                yield entry.path.removesuffix(relative), entry


def _is_same_folder(old: bytes, inside: FileEntry, new: bytes) -> bool:
    ids, depth = folder_ids(inside.inode_path), len(list(enclosing(old)))
    if len(ids) < depth or identity(old) == identity(new):
        return False
    try:
        return ids[depth - 1].is_lasting and ids[depth - 1] == folder_ids(Volumes().inode_path(new))[-1]
    except OSError:
        return False


def _all_seem_there(view: View, move: Move) -> bool:
    for directory, (directory_id, _) in view.files.directories(Scope.of([move.old])).items():
        for name, stamp in view.files.stamps_in(directory_id).items():
            if (current_stamp(move.new_path(directory) + name) or [None])[0] != stamp[0]:
                return False
    return True
