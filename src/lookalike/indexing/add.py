"""One run of `add`, from the user's paths to the report: `sync`, then `fill` over each backlog."""

import operator
import os
from collections.abc import Iterable, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from importlib.util import find_spec

from lookalike.common.paths import UserPath
from lookalike.common.threads import worker_count
from lookalike.errors import ArgumentError, UnavailableError
from lookalike.indexing import upgrades
from lookalike.indexing.fill.changed_files import ChangedFiles
from lookalike.indexing.fill.gaps import Gaps
from lookalike.indexing.fill.loop import fill
from lookalike.indexing.fill.previews import Previews
from lookalike.indexing.fill.stale_facts import StaleFacts
from lookalike.indexing.fill.text import TEXT_STAGE, TextRows, only_thumbnails_left
from lookalike.indexing.fill.workers import Workers
from lookalike.indexing.open_index import OpenIndex
from lookalike.indexing.settings import save_settings, save_text_setting
from lookalike.indexing.sync.plan import plan_changes
from lookalike.indexing.sync.record import Recorder
from lookalike.indexing.sync.sidecars import sync_sidecars
from lookalike.indexing.sync.targets import changed_targets, register
from lookalike.media.video.reader import NEEDS_EXTRA
from lookalike.methods.downloads import reporting_downloads
from lookalike.results import AddReport, ProgressCallback
from lookalike.store.records import TEXT_ROLE, DescriptorSet
from lookalike.store.store import Store
from lookalike.store.view import View


def add(
    index: OpenIndex,
    paths: Sequence[UserPath],
    progress: ProgressCallback,
    *,
    exclude: str | Iterable[str] = (),
    max_pixels: int | None = None,
    workers: int | None = None,
    executor: Executor | None = None,
    upgrade: bool = False,
    points: int | None = None,
    text: bool | None = None,
    videos: bool | None = None,
    changed: Iterable[UserPath] | None = None,
) -> AddReport:
    store, globs, max_pixels = index.store, _checked_globs(exclude), _checked_limit(max_pixels)
    describers = Workers(index.extractor, None if workers is None else worker_count(workers), executor)
    points = None if points is None else upgrades.checked_points(points)
    if points and index.wants_keypoints is False:
        raise ArgumentError("points need keypoints, which are turned off")
    if videos and not find_spec("av"):
        raise UnavailableError(NEEDS_EXTRA)
    with store.writing(progress), reporting_downloads(progress):
        if upgrade:
            upgrades.begin_upgrade(index)
        with store.edit() as edit:
            if changed is None:
                targets = register(edit, paths, globs, max_pixels, None if videos is None else bool(videos))
            else:
                targets = changed_targets(edit, changed)
            save_settings(edit, index, points)
        if text is not None:
            save_text_setting(index, bool(text))
        upgrades.promote(store)
        with store.read() as view:
            sets, plan = _sets_for_new_files(view), plan_changes(view, targets, max_pixels, progress)
        recorder = Recorder(targets, plan)
        with store.edit() as edit:
            recorder.begin(edit)
        fill(Previews(store, sets, plan), describers, progress)
        fill(ChangedFiles(store, sets, plan, recorder), describers, progress)
        with store.edit() as edit:
            report = recorder.finish(edit)
        sync_sidecars(store, plan.with_sidecars, progress)
        fill(StaleFacts(store, sets), describers.in_this_process(), progress)
        _fill_gaps(store, describers, progress)
        _fill_text(index, describers, progress)
        store.compact()
    return report


def _sets_for_new_files(view: View) -> list[DescriptorSet]:
    """The text model is so slow that it comes after all else."""
    return [each for each in view.sets.all() if each.is_wanted and each.role != TEXT_ROLE]


def _fill_gaps(store: Store, workers: Workers, progress: ProgressCallback) -> None:
    with store.read() as view:
        outgoing = {role for role, next_role in upgrades.NEXT_ROLES.items() if view.sets.find(next_role)}
        sets = [each for each in _sets_for_new_files(view) if each.may_have_gaps and each.role not in outgoing]
    for of in sets:
        fill(Gaps(store, of, of.role or of.name), workers, progress)
        with store.edit() as edit:
            if not len(edit.descriptors.lacking(of)):
                edit.sets.update(replace(of, may_have_gaps=False))
    upgrades.promote(store)


def _fill_text(index: OpenIndex, workers: Workers, progress: ProgressCallback) -> None:
    with (store := index.store).read() as view:
        of = view.sets.find(TEXT_ROLE)
    if of and of.is_wanted:
        fill(Gaps(store, of, TEXT_STAGE), workers, progress)
        with store.read() as view:
            left = only_thumbnails_left(view)
        if len(left):
            fill(TextRows(store, index.text_extractor(of), left), workers.in_this_process(), progress)


def _checked_globs(exclude: str | Iterable[str]) -> tuple[str, ...] | None:
    """None leaves a folder's globs as they are."""
    globs = [exclude] if isinstance(exclude, str | os.PathLike) else list(exclude or ())
    if not all(isinstance(glob, str | os.PathLike) for glob in globs):
        raise ArgumentError(f"exclude takes globs as text, not {exclude!r}")
    return tuple(filter(None, map(os.fspath, globs))) if globs else None


def _checked_limit(max_pixels: float | None) -> int | None:
    if max_pixels is None:
        return None
    try:
        limit = int(max_pixels) if isinstance(max_pixels, float) else operator.index(max_pixels)
    except (TypeError, ValueError, OverflowError):
        limit = 0
    if not 1 <= limit < 2**63:
        raise ArgumentError(f"max_pixels must be a positive integer, not {max_pixels!r}")
    return limit
