"""Putting back what `tidy` moved to a folder."""

import logging
import os
from contextlib import suppress
from datetime import UTC, datetime

from lookalike.common.paths import Folders, Scope, as_directory, as_path, enclosing, spellings
from lookalike.common.text import os_reason
from lookalike.errors import ArgumentError, LookalikeError
from lookalike.files.moving import digest_of
from lookalike.files.stamps import current_stamp
from lookalike.indexing.add import add
from lookalike.indexing.open_index import OpenIndex
from lookalike.lookup.selection import as_several
from lookalike.results import Left, Move, Progress, ProgressCallback, Tidy, TidyReport
from lookalike.tidying.record import Moved, Record, Run, open_record

log = logging.getLogger(__name__)


def tidies(within: Folders | None) -> list[Tidy]:
    scope = None if within is None else Scope.of(name for each in as_several(within) for name in spellings(each))
    with open_record(write=False) as record:
        runs = [(run, record.moves(run)) for run in record.tidies()]
    return [
        _summary(run, moves) for run, moves in runs if not scope or (moves and all(m.source in scope for m in moves))
    ]


def undo(index: OpenIndex, which: int | Tidy | None, progress: ProgressCallback) -> TidyReport:
    back, left, size = list[Moved](), [], 0
    with open_record() as record:
        tidy = _last(record) if which is None else _chosen(record, which)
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
        sidecars, edited = _take_back_sidecars(record, tidy)
        record.end(tidy, undone=True)
    progress(Progress("moving back", len(moves), len(moves)))
    _index_again(index, [*(move.source for move in back), *sidecars], progress)
    returned = [Move(as_path(move.target), as_path(move.source), "it was put back") for move in back]
    return TidyReport(returned, left + edited, size, True, left, list(map(as_path, sidecars)))


def _summary(run: Run, moves: list[Moved]) -> Tidy:
    when = datetime.fromtimestamp(run.started, UTC).replace(microsecond=0) if run.started else None
    size = sum((current_stamp(move.target) or [0])[0] for move in moves)
    return Tidy(run.id, when, sorted({as_path(move.root) for move in moves}), len(moves), size, as_path(run.target))


def _chosen(record: Record, which: int | Tidy) -> Run:
    wanted = which.id if isinstance(which, Tidy) else which
    if found := next((run for run in record.tidies() if run.id == wanted), None):
        return found
    raise ArgumentError(f"there is no tidy {wanted!r:.20} to undo; `lookalike undo --list` shows them")


def _take_back_sidecars(record: Record, tidy: Run) -> tuple[list[bytes], list[Left]]:
    """Only one that is byte for byte as `tidy` wrote it. Any other is the user's by now."""
    removed, left = [], []
    for path, digest in record.needless_sidecars(tidy):
        try:
            if digest_of(path) == digest:
                os.unlink(path)
                removed.append(path)
            elif os.path.lexists(path):
                left.append(Left(as_path(path), "this sidecar has been edited since it was written"))
        except OSError as error:
            left.append(Left(as_path(path), f"this sidecar was not taken back: {os_reason(error)}"))
        record.forget_sidecar(tidy, path)
    return removed, left


def _last(record: Record) -> Run:
    """What an earlier `undo` had to leave does not stand in the way of the tidies before it."""
    if not (runs := record.tidies()):
        raise ArgumentError("there is nothing to undo; only what `tidy --move-to` moved can be put back")
    promising = (each for each in runs if not each.was_undone or not all(map(_hindrance, record.moves(each))))
    return next(promising, runs[0])


def _hindrance(move: Moved) -> str | None:
    if not os.path.isfile(move.target):
        return "it is no longer there, or its drive is unplugged"
    if os.path.lexists(move.source):
        return f"its old place, {as_path(move.source)}, has been taken; both files stay"
    if not os.path.isdir(move.root):
        return f"the folder that it came from, {as_path(move.root)}, is not there"
    return None


def _remove_emptied_folders(move: Moved, tidy: Run) -> None:
    """Only those that `tidy` filled, and never its target."""
    with suppress(OSError):
        for folder in enclosing(move.target):
            if folder == as_directory(tidy.target) or not folder.startswith(as_directory(move.new_place)):
                break
            os.rmdir(folder)


def _index_again(index: OpenIndex, changed: list[bytes], progress: ProgressCallback) -> None:
    with index.store.read() as view:
        added = {folder.path for folder in view.folders.all()}
    folders = {next((each for each in enclosing(path) if each in added), None) for path in changed}
    try:
        if paths := list(map(as_path, filter(None, folders))):
            add(index, paths, progress)
    except LookalikeError as error:
        log.warning("the index lacks the files that are back until it is refreshed: %s", error)
