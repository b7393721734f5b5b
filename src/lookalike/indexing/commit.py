"""Step 4: writing the outcomes, about once a second. Entries go only at the end, so a failed run loses none."""

import logging
import os
import time
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import TypeVar

from lookalike.common.paths import Scope, as_path
from lookalike.errors import StoreError
from lookalike.files.formats import is_picture_name, is_video_name
from lookalike.files.stamps import is_provisional
from lookalike.indexing.describe import Outcome, Outcomes
from lookalike.indexing.moves import finish_move
from lookalike.indexing.plan import Plan
from lookalike.indexing.targets import Targets
from lookalike.indexing.task import Failed, Job, decoders_digest
from lookalike.results import AddReport, Progress, ProgressCallback
from lookalike.store.edit import Edit
from lookalike.store.records import Content, Failure, FileEntry
from lookalike.store.store import Store

log = logging.getLogger(__name__)

Item = TypeVar("Item")

_COMMIT_SECONDS = 1
_COMMIT_FILES = 5000


def commit(
    store: Store, targets: Targets, plan: Plan, outcomes: Iterable[Outcomes], progress: ProgressCallback
) -> AddReport:
    with store.edit() as edit:
        for directory_id, trail in plan.directory_trails.items():
            edit.set_directory_trail(directory_id, trail)
        for entry_id, own_trail in plan.entry_trails.items():
            edit.set_entry_trail(entry_id, own_trail)
        for path in plan.outdated_failures:
            edit.remove_failure(path)
    writer = _Writer(targets, plan)
    if total := plan.job_count:
        write_in_turns(store, outcomes, writer.write, lambda done: progress(Progress("indexing", done, total)))
    with store.edit() as edit:
        return writer.finish(edit)


def write_in_turns(
    store: Store,
    batches: Iterable[Sequence[Item]],
    write: Callable[[Edit, Item], object],
    report: Callable[[int], object],
) -> None:
    def write_all(items: list[Item]) -> None:
        with store.edit() as edit:
            for item in items:
                write(edit, item)

    in_turns(batches, write_all, report, store.catch_up)


def in_turns(
    batches: Iterable[Sequence[Item]],
    write_all: Callable[[list[Item]], object],
    report: Callable[[int], object],
    between_turns: Callable[[], object] = lambda: None,
    is_full: Callable[[list[Item]], bool] = lambda waiting: False,
) -> None:
    """What has come is written even if the run is interrupted."""
    waiting: list[Item] = []

    def flush() -> None:
        items, waiting[:] = waiting[:], []
        if items:
            write_all(items)

    done, due = 0, time.monotonic() + _COMMIT_SECONDS
    try:
        report(done)
        for batch in batches:
            waiting += batch
            if time.monotonic() >= due or len(waiting) >= _COMMIT_FILES or is_full(waiting):
                flush()
                between_turns()
                due = time.monotonic() + _COMMIT_SECONDS
            report(done := done + len(batch))
    except BaseException:
        with suppress(StoreError):
            flush()
        raise
    flush()


class _Writer:
    def __init__(self, targets: Targets, plan: Plan) -> None:
        self._targets, self._plan, self._named = targets, plan, set(targets.files)
        self._counts = Counter(unchanged=plan.unchanged)
        self._unclaimed = Counter(entry.content_id for entry in plan.gone)
        self._skipped = plan.problems | dict.fromkeys(targets.refused, "it is a video; `--videos` takes it")
        self._partial: dict[bytes, str] = {}
        self._spoilt: list[FileEntry] = []

    def write(self, edit: Edit, item: tuple[Job, Outcome]) -> None:
        job, outcome = item
        if isinstance(outcome, Failed):
            self._write_failure(edit, job, outcome)
        elif content_id := edit.put_content(outcome) if isinstance(outcome, Content) else edit.content_id(outcome):
            self._counts[self._write_entry(edit, job, content_id)] += 1
            if isinstance(outcome, Content) and outcome.loss:
                self._partial[job.path] = outcome.loss
                log.warning("indexed in part: %s: %s", as_path(job.path), outcome.loss)
        else:
            self._skipped[job.path] = "an item with the same picture was deleted meanwhile; the next run takes it"

    def finish(self, edit: Edit) -> AddReport:
        counts = self._counts
        for entry in (*self._plan.gone, *self._spoilt):
            edit.remove_entry(entry.id)
        counts["removed"] = self._unclaimed.total() + sum(not is_provisional(each.stamp) for each in self._spoilt)
        for named in filter(None, map(edit.entry_at, self._named)):
            edit.mark_added_by_name(named.id)
        for move in self._targets.moves:
            moved, removed = finish_move(edit, move)
            moved = min(moved, counts["added"])
            counts.update(added=-moved, moved=moved, removed=removed)
        offline = {directory: count for directory, count in self._plan.offline.items() if edit.directory(directory)}
        return AddReport(
            added=counts["added"],
            updated=counts["updated"],
            moved=counts["moved"],
            unchanged=counts["unchanged"],
            removed=counts["removed"],
            skipped=sorted((as_path(path), reason) for path, reason in self._skipped.items()),
            offline=sum(offline.values()),
            offline_folders=list(map(as_path, Scope.of(offline).directories)),
            in_cloud=self._plan.in_cloud,
            passed_over={os.fsdecode(kind): count for kind, count in sorted(self._plan.passed_over.items())},
            partial=sorted((as_path(path), loss) for path, loss in self._partial.items()),
        )

    def _write_entry(self, edit: Edit, job: Job, content_id: int) -> str:
        """Returns how the file is counted."""
        entry = edit.entry_at(job.path)
        if entry and entry.content_id == content_id:
            edit.restamp(entry.id, job.stamp)
            return "unchanged"
        if entry:
            edit.remove_entry(entry.id)
        edit.put_entry(
            job.path, job.trail, job.stamp, content_id, job.path in self._named or bool(entry and entry.added_by_name)
        )
        if entry and not is_provisional(entry.stamp):
            return "updated"
        if self._unclaimed[content_id]:
            self._unclaimed[content_id] -= 1
            return "moved"
        return "added"

    def _write_failure(self, edit: Edit, job: Job, failed: Failed) -> None:
        entry = edit.entry_at(job.path)
        is_expected = is_picture_name(job.path) or is_video_name(job.path) or job.path in self._named
        is_worth_naming = is_expected or not failed.is_unknown_format
        if is_worth_naming or entry:
            self._skipped[job.path] = failed.reason
        else:
            self._plan.passed_over[b""] += 1
        if not failed.is_unreachable:
            reason = failed.reason if is_worth_naming else None
            edit.put_failure(job.path, Failure(job.stamp, job.max_pixels, decoders_digest(), reason))
            self._spoilt += [entry] if entry else []
