"""One run of `add`, from the user's paths to the report."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from lookalike.common.paths import Scope, UserPath
from lookalike.common.threads import worker_count
from lookalike.errors import ArgumentError, StoreError
from lookalike.indexing.backfill import fill_in_keypoints
from lookalike.indexing.crew import hire
from lookalike.indexing.intake import Intake
from lookalike.indexing.ledger import Ledger
from lookalike.indexing.moves import apply_move, find_move
from lookalike.indexing.survey import Survey
from lookalike.indexing.targets import Targets, find_targets
from lookalike.methods.protocol import Method
from lookalike.results import AddReport, ProgressCallback
from lookalike.store.edit import Edit
from lookalike.store.records import Folder, Settings
from lookalike.store.store import Store


@dataclass(frozen=True)
class Request:
    """The arguments of `Index.add`, and the settings that the index was opened with. None leaves a setting as it is."""

    paths: Sequence[UserPath]
    exclude: tuple[str, ...] | None
    max_pixels: int | None
    workers: int | None
    executor: Executor | None
    progress: ProgressCallback
    keypoints: bool | None
    model: str | None

    def __post_init__(self) -> None:
        worker_count(self.workers)
        if self.max_pixels is not None and not 1 <= self.max_pixels < 2**63:
            raise ArgumentError(f"max_pixels must be a positive whole number, not {self.max_pixels}")


def add(store: Store, get_method: Callable[[], Method[Any]], request: Request) -> AddReport:
    """`get_method` is only called if there is something to describe."""
    with store.writing():
        with store.edit() as edit:
            targets = find_targets(edit, request.paths)
            settings = _update_settings(edit, request)
            moved = _register(edit, targets, request)
        with store.read() as view:
            survey = Survey(view, targets, request.max_pixels, request.progress)
        ledger = Ledger(store, survey, targets.files, moved)
        try:
            if survey.changes:
                with hire(get_method(), request.workers, request.executor) as workers:
                    Intake(store, ledger, survey.changes, request.progress).run(workers, settings.keypoints)
            report = ledger.close()
            if settings.keypoints and settings.keypoints_missing:
                with hire(get_method(), request.workers, request.executor) as workers:
                    fill_in_keypoints(store, ledger, workers, request.progress)
        except BaseException:
            with suppress(StoreError):
                ledger.commit()
            raise
        store.tidy()
        if settings.keypoints and settings.keypoints_missing:
            with store.edit() as edit:
                if not len(edit.content_ids_without_keypoints()):
                    edit.put_settings(replace(settings, keypoints_missing=False))
        return report


def _update_settings(edit: Edit, request: Request) -> Settings:
    before = edit.settings()
    keypoints = before.keypoints if request.keypoints is None else request.keypoints
    missing = before.keypoints_missing or not keypoints
    after = replace(before, keypoints=keypoints, keypoints_missing=missing, model=request.model or before.model)
    if after != before:
        edit.put_settings(after)
    return after


def _register(edit: Edit, targets: Targets, request: Request) -> Scope:
    """Remember the folders and the user's wishes for them. Returns those that turned out to have moved."""
    moved = []
    for path in sorted(set(targets.folders)):
        if request.paths and (move := find_move(edit, path)):
            apply_move(edit, move)
            moved.append(path)
        known = next((folder for folder in edit.folders() if folder.path == path), None)
        folder = known or Folder(path)
        exclude = folder.exclude if request.exclude is None else request.exclude
        if (folder := Folder(path, exclude, request.max_pixels or folder.max_pixels)) != known:
            edit.put_folder(folder)
    if request.paths:
        for path in (*(folder[:-1] for folder in targets.folders), *targets.files):
            edit.let_in(path)
    return Scope.of(moved)
