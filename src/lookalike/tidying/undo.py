"""Putting back what `tidy` moved to a folder."""

import logging
import os
from contextlib import suppress

from lookalike.common.paths import as_directory, as_path, enclosing
from lookalike.common.text import os_reason
from lookalike.errors import ArgumentError, LookalikeError
from lookalike.files.moving import digest_of
from lookalike.indexing.add import add
from lookalike.indexing.open_index import OpenIndex
from lookalike.results import Left, Move, Progress, ProgressCallback, TidyReport
from lookalike.tidying.record import Moved, Record, Tidy, open_record

log = logging.getLogger(__name__)


def undo(index: OpenIndex, progress: ProgressCallback) -> TidyReport:
    back, left, size = list[Moved](), [], 0
    with open_record() as record:
        tidy = _last(record)
        moves = record.moves(tidy)
        for number, move in enumerate(moves):
            progress(Progress("moving back", number, len(moves)))
            try:
                if hindrance := _hindrance(move):
                    left.append(Left(as_path(move.target), hindrance))
                    continue
                own_size = os.path.getsize(move.target)
                record.move_back(move, digest_of(move.target) or move.hash)
            except OSError as error:
                left.append(Left(as_path(move.target), f"it was not moved back: {os_reason(error)}"))
                continue
            back.append(move)
            size += own_size
            _remove_emptied_folders(move, tidy)
        record.end(tidy, undone=True)
    progress(Progress("moving back", len(moves), len(moves)))
    _index_again(index, back, progress)
    return TidyReport([Move(as_path(move.target), as_path(move.source)) for move in back], left, size, True, left)


def _last(record: Record) -> Tidy:
    """What an earlier `undo` had to leave does not stand in the way of the tidies before it."""
    if not (tidies := record.tidies()):
        raise ArgumentError("there is nothing to undo; only what `tidy --move-to` moved can be put back")
    promising = (each for each in tidies if not each.was_undone or not all(map(_hindrance, record.moves(each))))
    return next(promising, tidies[0])


def _hindrance(move: Moved) -> str | None:
    if not os.path.isfile(move.target):
        return "it is no longer there, or its drive is unplugged"
    if os.path.lexists(move.source):
        return f"its old place, {as_path(move.source)}, has been taken; both files stay"
    if not os.path.isdir(move.root):
        return f"the folder that it came from, {as_path(move.root)}, is not there"
    return None


def _remove_emptied_folders(move: Moved, tidy: Tidy) -> None:
    """Only those that `tidy` filled, and never its target."""
    with suppress(OSError):
        for folder in enclosing(move.target):
            if folder == as_directory(tidy.target) or not folder.startswith(as_directory(move.new_place)):
                break
            os.rmdir(folder)


def _index_again(index: OpenIndex, back: list[Moved], progress: ProgressCallback) -> None:
    with index.store.read() as view:
        added = {folder.path for folder in view.folders.all()}
    folders = {next((each for each in enclosing(move.source) if each in added), None) for move in back}
    try:
        if paths := list(map(as_path, filter(None, folders))):
            add(index, paths, progress)
    except LookalikeError as error:
        log.warning("the index lacks the files that are back until it is refreshed: %s", error)
