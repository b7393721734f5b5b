"""Carrying out the plan of a tidy."""

import io
import os
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from typing import NamedTuple

from lookalike.common.paths import as_path
from lookalike.common.text import os_reason
from lookalike.files.moving import create, digest_of, is_unfinished, way_back
from lookalike.files.reading import content_hash
from lookalike.files.trash import send_to_trash
from lookalike.results import Left, Progress, ProgressCallback
from lookalike.tidying.plan import Parcel, Plan
from lookalike.tidying.record import Record, Run, open_record


class Outcome(NamedTuple):
    moved: list[Parcel]
    failed: list[Left]
    sidecars: list[bytes]


def carry_out(plan: Plan, target: bytes | None, progress: ProgressCallback) -> Outcome:
    outcome = Outcome([], [], [])
    with open_record() as record:
        run = record.begin(target) if target else None
        for number, (root, parcels, sidecar) in enumerate(plan.steps):
            progress(Progress("moving", number, len(plan.steps)))
            for parcel in parcels:
                try:
                    for each in parcels if parcel is parcels[0] else [parcel]:
                        _check(each)
                    if sidecar:
                        parcel = _after_writing(record, run, parcel, sidecar, plan.sidecars[sidecar], outcome)
                    _move(record, run, root, parcel)
                except OSError as error:
                    outcome.failed.append(Left(as_path(parcel.source), f"it was not moved: {os_reason(error)}"))
                    break
                outcome.moved.append(parcel)
        if run:
            record.end(run)
    progress(Progress("moving", len(plan.steps), len(plan.steps)))
    return outcome


def _after_writing(
    record: Record, run: Run | None, parcel: Parcel, sidecar: bytes, data: bytes, outcome: Outcome
) -> Parcel:
    """The parcel, which now counts on the sidecar too. Several copies may share one."""
    digest, is_written = content_hash(io.BytesIO(data)), sidecar in outcome.sidecars
    if not data or (os.path.lexists(sidecar) and not is_written and not is_unfinished(sidecar)):
        raise OSError(f"the sidecar {as_path(sidecar)} cannot be written")
    if run:
        record.note_sidecar(run, parcel.source, sidecar, digest)
    if not is_written:
        create(sidecar, data)
        outcome.sidecars.append(sidecar)
    return parcel._replace(needs={**parcel.needs, sidecar: digest})


def _move(record: Record, run: Run | None, root: bytes, parcel: Parcel) -> None:
    """Another user may be moving the kept file right now, with a lock of their own. So it is checked afterwards too."""
    with ExitStack() as stack:
        if run and parcel.target:
            done = record.move_away(run, root, parcel.source, parcel.target, parcel.hash)
            put_back: Callable[[], None] = partial(record.move_back, done, parcel.hash)
        else:
            put_back = stack.enter_context(way_back(parcel.source, parcel.hash))
            send_to_trash(parcel.source)
        if not _has_its_needs(parcel):
            try:
                put_back()
            except OSError as error:
                place = as_path(parcel.target) if parcel.target else "the bin"
                raise OSError(f"the copy to keep has gone too, so fetch this one from {place}") from error
            raise OSError("the copy to keep went away meanwhile, so this one was put back")


def _check(parcel: Parcel) -> None:
    """The files must still be what was compared, and must be different files."""
    if not _has_its_needs(parcel):
        raise OSError("the copy to keep has changed, or is gone")
    if digest_of(parcel.source) != parcel.hash:
        raise OSError("it has changed, or is gone")
    if os.path.islink(parcel.source) or any(os.path.samefile(parcel.source, each) for each in parcel.needs):
        raise OSError("it and the copy to keep are one file")


def _has_its_needs(parcel: Parcel) -> bool:
    return all(digest_of(path) == digest for path, digest in parcel.needs.items())
