"""`tidy`: from the user's options to a plan, and from its outcome to the report."""

import logging
import os
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from lookalike.common.paths import Folders, UserPath, as_path, resolved, spellings, split
from lookalike.duplicates.carrying import Carrier
from lookalike.duplicates.find import duplicates, library_companions
from lookalike.errors import ArgumentError, StoreError
from lookalike.files.moving import writable_folder
from lookalike.indexing.open_index import OpenIndex
from lookalike.indexing.sync.sidecars import sync_sidecars
from lookalike.lookup.flaws import checked_kinds, find_flaws
from lookalike.lookup.selection import resolve_scope
from lookalike.results import Left, Move, ProgressCallback, TidyReport
from lookalike.store.store import Store
from lookalike.tidying.moving import Outcome, carry_out
from lookalike.tidying.plan import Planner
from lookalike.tidying.wishes import Selector, spare_files

log = logging.getLogger(__name__)


def tidy(
    index: OpenIndex,
    *,
    within: Folders | None,
    against: Folders | None,
    prefer: Folders,
    move_to: UserPath | None,
    trash: bool,
    apply: bool,
    only: Iterable[UserPath] | None,
    keep_best: int | None,
    flaws: Iterable[str],
    carry: bool,
    progress: ProgressCallback,
) -> TidyReport:
    target, kinds, store = _target(move_to, trash, apply), checked_kinds(flaws), index.store
    if keep_best is not None and not (hasattr(keep_best, "__index__") and keep_best >= 1):
        raise ArgumentError(f"keep_best must be an integer of at least 1, not {keep_best!r}")
    named = [only] if isinstance(only, str | os.PathLike) else only
    allowed = None if named is None else {name for path in named for name in spellings(path)}
    with store.read() as view:
        companions = library_companions(view)
    find = partial(
        duplicates, index, within=within, prefer=prefer, items=False, companions=companions, progress=progress
    )
    groups = find(
        against=against, similar=bool(keep_best and not against), carrier=Carrier(companions) if carry else None
    )
    similar = find(against=None, similar=True) if keep_best and against else groups
    flawed = [each for each in find_flaws(index, within, None, progress) if each.kind in kinds] if kinds else []
    spare = spare_files(groups)
    with store.read() as view:
        selector = Selector(view, companions, prefer, resolve_scope(view, against))
        selector.add_rejected(resolve_scope(view, within))
        selector.add_flawed(flawed)
        if keep_best:
            selector.add_lesser_shots(similar, keep_best, spare)
        planner = Planner(companions, [folder.path for folder in view.folders.all()], target, allowed)
    plan = planner.plan(spare, selector.wishes)
    outcome = Outcome([parcel for step in plan.steps for parcel in step.parcels], [], list(plan.sidecars))
    planned = {parcel.source for parcel in outcome.moved}
    if apply and planned:
        _update_index(store, outcome := carry_out(plan, target, progress), progress)
    members = (each for advice in groups if advice.group.kind != "similar" for each in advice.members[1:])
    staying = {each.file.path: each.reason for each in members} | selector.refused | plan.left
    left = [Left(as_path(path), reason) for path, reason in staying.items() if path not in planned]
    moves = [Move(as_path(each.source), _path(each.target), each.reason, _path(each.kept)) for each in outcome.moved]
    size, sidecars = sum(each.size for each in outcome.moved), list(map(as_path, outcome.sidecars))
    return TidyReport(moves, left + outcome.failed, size, bool(apply), outcome.failed, sidecars)


def _target(move_to: UserPath | None, trash: bool, apply: bool) -> bytes | None:
    if trash and move_to is not None:
        raise ArgumentError("give a folder to move to, or the bin, not both")
    if apply and not trash and move_to is None:
        raise ArgumentError("to apply the plan, say where the spare files go: --move-to DIR, or --trash")
    return None if move_to is None else writable_folder(move_to) if apply else resolved(move_to)


def _path(path: bytes | None) -> Path | None:
    return as_path(path) if path else None


def _update_index(store: Store, outcome: Outcome, progress: ProgressCallback) -> None:
    try:
        with store.writing():
            with store.edit() as edit:
                for parcel in outcome.moved:
                    edit.files.remove_failure(parcel.source)
                    if entry := edit.files.at(parcel.source):
                        edit.files.remove(entry.id)
            sync_sidecars(store, sorted({split(path)[0] for path in outcome.sidecars}), progress)
            store.compact()
    except StoreError as error:
        log.warning("the index lists the moved files until it is refreshed: %s", error)
