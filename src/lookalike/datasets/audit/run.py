"""`audit`: indexing a data set for the occasion, and putting each question to it."""

import os
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from lookalike.common.paths import Folders, Scope, UserPath, as_path, resolved
from lookalike.datasets.audit.leaks import find_leaks
from lookalike.datasets.audit.report import Evidence, check_report_folder, write_report
from lookalike.datasets.audit.results import AuditReport, WrongLabel
from lookalike.datasets.audit.unread import unread_files
from lookalike.datasets.classification.doubts import doubtful_labels, outliers
from lookalike.datasets.classification.embedding import embedding
from lookalike.datasets.classification.model import Neighbourhood
from lookalike.duplicates.find import duplicates
from lookalike.errors import ArgumentError
from lookalike.indexing.add import add
from lookalike.indexing.open_index import OpenIndex
from lookalike.lookup.listing import Listing
from lookalike.results import Progress, ProgressCallback, ignore_progress


def audit(
    folder: UserPath,
    *,
    against: Folders | None = None,
    method: str | None = None,
    report: UserPath | None = None,
    progress: ProgressCallback | None = None,
) -> AuditReport:
    """Find duplicates, likely wrong labels, outliers and unreadable files in a folder of class folders, or of none.

    With `against`, one or several folders such as a test set, also the pictures that those hold too.
    `report` names a folder for a page and CSV files.
    """
    progress, root = progress or ignore_progress, _folder(folder)
    others = list(map(_folder, [against] if isinstance(against, str | os.PathLike) else against or ()))
    for other in others:
        if other.is_relative_to(root) or root.is_relative_to(other):
            raise ArgumentError(f"{root} and {other} must be two folders, neither inside the other")
    report_folder, roots = None if report is None else check_report_folder(report), [root, *others]
    with TemporaryDirectory(prefix="lookalike-", ignore_cleanup_errors=True) as scratch:
        index = OpenIndex(Path(scratch, "index"), method, None, None, True, False, progress)
        with closing(index.store) as store:
            added = add(index, roots, progress)
            scopes = [Scope.of([os.fsencode(each)]) for each in roots]
            with store.read() as view:
                if empty := [each for each, scope in zip(roots, scopes, strict=True) if not view.files.exist(scope)]:
                    raise ArgumentError(f"there are no readable pictures in {empty[0]}")
            listed = duplicates(index, within=root, against=None, prefer=(), progress=progress)
            leaks = find_leaks(store, scopes[0], Scope.of(map(os.fsencode, others)), progress) if others else []
            with store.read() as view:
                unread = dict(unread_files(view, roots)) | {Path(path): reason for path, reason in added.skipped}
            progress(Progress("comparing labels", 0, 0))
            evidence = _evidence(Listing.read(index, root, None), root, others)
    paths, groups = evidence.paths, [each.group for each in listed]
    found = AuditReport(
        folder=root,
        pictures=len(paths),
        duplicates=groups,
        conflicts=[group for group in groups if len(set(map(evidence.class_of, group.paths)) - {None}) > 1],
        leaks=leaks,
        wrong_labels=_wrong_labels(evidence),
        outliers=[paths[place] for place in outliers(evidence.around.vectors)],
        skipped=sorted(unread.items()),
        passed_over=added.passed_over,
    )
    return replace(found, page=write_report(report_folder, found, evidence)) if report_folder else found


def _folder(folder: UserPath) -> Path:
    if not os.path.isdir(path := as_path(resolved(folder))):
        raise ArgumentError(f"{path} is not a folder")
    return path


def _evidence(listing: Listing, root: Path, against: list[Path]) -> Evidence:
    vectors = embedding(listing.method, listing.rows(slice(None)), listing.method.default_weights)
    return Evidence(root, against, list(map(Path, listing.keys)), Neighbourhood(vectors))


def _wrong_labels(evidence: Evidence) -> list[WrongLabel]:
    if len(classes := evidence.classes) < 2 or not evidence.around.graph:
        return []
    numbers = {name: number for number, name in enumerate(classes)}
    labelled = {place: numbers[name] for place, name in enumerate(evidence.labels) if name is not None}
    doubts = doubtful_labels(evidence.around, np.array(list(labelled)), np.array(list(labelled.values())))
    return [
        WrongLabel(evidence.paths[place], classes[labelled[place]], classes[suggested], score)
        for place, suggested, score in doubts
    ]
