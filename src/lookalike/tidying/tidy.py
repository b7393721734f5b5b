"""Carrying out a plan."""

import logging
import os
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from functools import partial

from lookalike.common.paths import Folders, UserPath, as_path, resolved, spellings
from lookalike.common.text import os_reason
from lookalike.duplicates.find import duplicates
from lookalike.errors import ArgumentError, StoreError
from lookalike.files.moving import digest_of, way_back, writable_folder
from lookalike.files.trash import send_to_trash
from lookalike.indexing.open_index import OpenIndex
from lookalike.results import Left, Move, Progress, ProgressCallback, TidyReport
from lookalike.store.store import Store
from lookalike.tidying.plan import Parcel, Plan, make_plan
from lookalike.tidying.record import Record, Tidy, open_record

log = logging.getLogger(__name__)


def tidy(
    index: OpenIndex,
    within: Folders | None,
    against: Folders | None,
    prefer: Folders,
    move_to: UserPath | None,
    trash: bool,
    apply: bool,
    only: Iterable[UserPath] | None,
    progress: ProgressCallback,
) -> TidyReport:
    if trash and move_to is not None:
        raise ArgumentError("give a folder to move to, or the bin, not both")
    if apply and not trash and move_to is None:
        raise ArgumentError("to apply the plan, say where the spare files go: --move-to DIR, or --trash")
    target = None if move_to is None else writable_folder(move_to) if apply else resolved(move_to)
    named = [only] if isinstance(only, str | os.PathLike) else only
    allowed = None if named is None else {name for path in named for name in spellings(path)}
    groups = duplicates(index, within=within, against=against, prefer=prefer, items=False, progress=progress)
    with (store := index.store).read() as view:
        plan = make_plan(groups, [folder.path for folder in view.folders.all()], target, allowed)
    moved = [parcel for step in plan.steps for parcel in step.parcels]
    failed = list[Left]()
    if apply and moved:
        moved, failed = _carry_out(plan, target, progress)
        _drop_entries(store, moved)
    moves = [Move(as_path(parcel.source), as_path(parcel.target) if parcel.target else None) for parcel in moved]
    return TidyReport(moves, plan.left + failed, sum(parcel.size for parcel in moved), bool(apply), failed)


def _carry_out(plan: Plan, target: bytes | None, progress: ProgressCallback) -> tuple[list[Parcel], list[Left]]:
    """What moved, and what did not."""
    moved, failed = [], []
    with open_record() as record:
        run = record.begin(target) if target else None
        for number, step in enumerate(plan.steps):
            progress(Progress("moving", number, len(plan.steps)))
            for parcel in step.parcels:
                try:
                    for each in step.parcels if parcel is step.parcels[0] else [parcel]:
                        _check(each)
                    _move(record, run, step.root, parcel)
                except OSError as error:
                    failed.append(Left(as_path(parcel.source), f"it was not moved: {os_reason(error)}"))
                    break
                moved.append(parcel)
        if run:
            record.end(run)
    progress(Progress("moving", len(plan.steps), len(plan.steps)))
    return moved, failed


def _move(record: Record, run: Tidy | None, root: bytes, parcel: Parcel) -> None:
    """Another user may be moving the kept file right now, with a lock of their own. So it is checked afterwards too."""
    with ExitStack() as stack:
        if run and parcel.target:
            done = record.move_away(run, root, parcel.source, parcel.target, parcel.hash)
            put_back: Callable[[], None] = partial(record.move_back, done, parcel.hash)
        else:
            put_back = stack.enter_context(way_back(parcel.source, parcel.hash))
            send_to_trash(parcel.source)
        if digest_of(parcel.kept) != parcel.kept_hash:
            try:
                put_back()
            except OSError as error:
                place = as_path(parcel.target) if parcel.target else "the bin"
                raise OSError(f"the copy to keep has gone too, so fetch this one from {place}") from error
            raise OSError("the copy to keep went away meanwhile, so this one was put back")


def _check(parcel: Parcel) -> None:
    """Both files must still be what was compared, and must be two files."""
    if digest_of(parcel.kept) != parcel.kept_hash:
        raise OSError("the copy to keep has changed, or is gone")
    if digest_of(parcel.source) != parcel.hash:
        raise OSError("it has changed, or is gone")
    if os.path.islink(parcel.source) or os.path.samefile(parcel.source, parcel.kept):
        raise OSError("it and the copy to keep are one file")


def _drop_entries(store: Store, moved: list[Parcel]) -> None:
    try:
        with store.writing():
            with store.edit() as edit:
                for entry in filter(None, (edit.files.at(parcel.source) for parcel in moved)):
                    edit.files.remove(entry.id)
            store.compact()
    except StoreError as error:
        log.warning("the index lists the moved files until it is refreshed: %s", error)
