"""One run of `add`, from the user's paths to the report."""

import logging
import operator
import os
from collections.abc import Iterable, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from importlib.util import find_spec

from lookalike.common.paths import Scope, UserPath, enclosing, split
from lookalike.common.threads import worker_count
from lookalike.errors import ArgumentError, UnavailableError
from lookalike.files.volumes import Volumes
from lookalike.indexing import gaps, successors
from lookalike.indexing import text as text_rows
from lookalike.indexing.changes import changed_targets
from lookalike.indexing.commit import commit
from lookalike.indexing.describe import describe
from lookalike.indexing.evidence import Evidence
from lookalike.indexing.open_index import OpenIndex
from lookalike.indexing.plan import make_plan
from lookalike.indexing.previews import add_previews
from lookalike.indexing.rules import Rules
from lookalike.indexing.scan import scan
from lookalike.indexing.targets import register
from lookalike.indexing.workers import Workers
from lookalike.matching import KEYPOINTS
from lookalike.media.video.reader import NEEDS_EXTRA
from lookalike.results import AddReport, ProgressCallback
from lookalike.store.decisions import tidied_places
from lookalike.store.edit import Edit
from lookalike.store.records import SEARCH_ROLE, TEXT_ROLE, DescriptorSet, Folder
from lookalike.store.store import Store
from lookalike.store.view import View

log = logging.getLogger(__name__)


def add(
    index: OpenIndex,
    paths: Sequence[UserPath],
    exclude: str | Iterable[str],
    max_pixels: int | None,
    workers: int | None,
    executor: Executor | None,
    progress: ProgressCallback,
    *,
    upgrade: bool = False,
    points: int | None = None,
    text: bool | None = None,
    videos: bool | None = None,
    changed: Iterable[UserPath] | None = None,
) -> AddReport:
    store, globs, max_pixels = index.store, _checked_globs(exclude), _checked_limit(max_pixels)
    workers = None if workers is None else worker_count(workers)
    points = None if points is None else successors.checked_points(points)
    if points and index.wants_keypoints is False:
        raise ArgumentError("points need keypoints, which are turned off")
    if videos and not find_spec("av"):
        raise UnavailableError(NEEDS_EXTRA)
    with store.writing(progress):
        if upgrade:
            successors.begin_upgrade(index)
        with store.edit() as edit:
            if changed is None:
                targets = register(edit, paths, globs, max_pixels, None if videos is None else bool(videos))
            else:
                targets = changed_targets(edit, changed)
            store_wishes(edit, index, points)
        if text is not None:
            text_rows.store_wish(index, bool(text))
        successors.promote(store)
        with store.read() as view:
            sets = _quick_sets(view)
            rules = Rules(view.folders(), view.forgotten() | tidied_places())
            folders, volumes = Scope.of(targets.folders), Volumes()
            named = (each.path for each in view.entries_added_by_name())
            files = [*targets.files, *(path for path in named if path in folders or split(path)[0] in targets.shallow)]
            scanned, evidence = scan(folders, files, rules, volumes, targets.shallow), Evidence(view, rules, volumes)
            plan = make_plan(view, scanned, folders, files, rules, evidence, max_pixels, progress, targets.shallow)
            del scanned, evidence
        log.info("%d files to read, %d unchanged, %d gone", plan.job_count, plan.unchanged, len(plan.gone))
        row_sets = [each for each in sets if each.method != KEYPOINTS]
        with Workers(row_sets, index.method, workers, executor, previews=True) as describers:
            add_previews(store, plan.previews, describers, progress)
        with Workers(sets, index.method, workers, executor) as describers:
            report = commit(store, targets, plan, describe(store, plan.jobs, set(files), describers), progress)
            gaps.renew(store, describers, None if executor else workers, progress)
        for each in _sets_to_fill(store):
            with Workers([each], index.method, workers, executor) as describers:
                gaps.fill_set(store, each, describers, progress)
        successors.promote(store)
        if plan.gone:
            with store.edit() as edit:
                _drop_vanished_subfolders(edit, rules, folders)
        text_rows.fill(index, workers, executor, progress)
        store.compact()
    return report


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
        raise ArgumentError(f"max_pixels must be a positive whole number, not {max_pixels!r}")
    return limit


def store_wishes(edit: Edit, index: OpenIndex, points: int | None) -> None:
    """What the index was opened with, and the number of points."""
    if points:
        successors.begin_points(edit, points)
    wants_keypoints = True if points else index.wants_keypoints
    for before in edit.sets():
        after = before
        if before.method == KEYPOINTS and wants_keypoints is not None:
            after = replace(before, is_wanted=wants_keypoints)
        if before.role == SEARCH_ROLE and index.model_name:
            after = replace(before, settings=replace(before.settings, model=index.model_name))
        after = replace(after, may_have_gaps=after.may_have_gaps or not after.is_wanted)
        if vars(after) != vars(before):
            edit.update_set(after)


def _quick_sets(view: View) -> list[DescriptorSet]:
    """Those that a picture is described for when it comes."""
    return [each for each in view.sets() if each.is_wanted and each.role != TEXT_ROLE]


def _sets_to_fill(store: Store) -> list[DescriptorSet]:
    with store.read() as view:
        outgoing = {role for role, next_role in successors.SUCCESSOR_ROLES.items() if view.find_set(next_role)}
        return [each for each in _quick_sets(view) if each.may_have_gaps and each.role not in outgoing]


def _drop_vanished_subfolders(edit: Edit, rules: Rules, scanned: Scope) -> None:
    """An added folder inside another is part of it, and has no reason to outlive its files."""
    for path in rules.folders:
        is_inner = path in scanned and any(each in rules.folders for each in list(enclosing(path))[1:])
        has_settings = rules.folders[path] != Folder(path)
        if is_inner and not has_settings and not os.path.lexists(path) and not edit.has_files(Scope.of([path])):
            edit.remove_folder(path)
