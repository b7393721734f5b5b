"""`audit`: indexing a data set for the occasion, and putting each question to it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from lookalike.common.paths import Folders, UserPath
from lookalike.datasets.audit.cleaning import write_clean
from lookalike.datasets.audit.conflicts import are_in_conflict
from lookalike.datasets.audit.labels import Looks
from lookalike.datasets.audit.leaks import find_leaks
from lookalike.datasets.audit.report import Evidence, check_report_folder, write_report
from lookalike.datasets.audit.results import AuditReport, Leak
from lookalike.datasets.audit.stages import Stages, before, stages_of
from lookalike.datasets.formats.opening import open_data_set
from lookalike.datasets.formats.records import DataSet, Record
from lookalike.datasets.formats.split_names import stage_of
from lookalike.datasets.formats.writing import check_new_folder
from lookalike.datasets.indexed import Duplicates, Indexed, indexed
from lookalike.errors import ArgumentError
from lookalike.lookup.flaws import find_flaws
from lookalike.lookup.selection import as_several
from lookalike.results import DuplicateGroup, Progress, ProgressCallback, ignore_progress


def audit(
    source: Folders,
    *,
    against: Folders | None = None,
    clean: UserPath | None = None,
    link: bool = False,
    method: str | None = None,
    report: UserPath | None = None,
    progress: ProgressCallback | None = None,
) -> AuditReport:
    """Find leaks, duplicates, conflicting or wrong labels, flaws, outliers and unreadable files in a data set.

    `source` is a folder of classes or of splits, a YOLO `data.yaml`, a COCO JSON, a CSV of paths and labels, or tar
    or zip files. `against` adds one or several test sets, in any of these formats.
    `clean` names a new folder for the source without its duplicates, unreadable files and the training side of each
    leak; with `link`, it gets symbolic links in place of copies. `report` names a folder for a page and CSV files.
    """
    progress = progress or ignore_progress
    with ExitStack() as held:
        ours = held.enter_context(open_data_set(source))
        others = [held.enter_context(open_data_set(each)) for each in (as_several(against) if against else ())]
        _check_apart(ours, others)
        out = None if clean is None else check_new_folder(clean, [ours, *others])
        report_folder = None if report is None else check_report_folder(report)
        pictures = held.enter_context(indexed([ours, *others], method, progress))
        stages = stages_of(pictures, ours, others)
        found, evidence = _examine(pictures, stages, ours, others)
        if out:
            doubts = {each.path: each.score for each in found.wrong_labels}
            found = replace(found, clean=out, left_out=write_clean(out, ours, pictures, stages, doubts, link))
        return replace(found, page=write_report(report_folder, found, evidence)) if report_folder else found


def _check_apart(ours: DataSet, others: Sequence[DataSet]) -> None:
    for one, other in ((one, other) for one in ours.disk.walked for each in others for other in each.disk.walked):
        if other.is_relative_to(one) or one.is_relative_to(other):
            raise ArgumentError(f"{one} and {other} must be two folders, neither inside the other")


def _examine(pictures: Indexed, stages: Stages, ours: DataSet, others: list[DataSet]) -> tuple[AuditReport, Evidence]:
    every, own = [ours, *others], pictures.readable(ours)
    pictures.progress(Progress("comparing labels", 0, 0))
    # First, so that its arrays are gone before the keypoints are mapped into memory.
    wrong_labels, outliers = (looks := Looks(pictures, own)).wrong_labels(), looks.outliers()
    duplicates = [each for records in stages.values() for each in pictures.duplicates(records)]
    leaks = [each for stage, records in stages.items() for each in find_leaks(pictures, before(stages, stage), records)]
    conflicts = _conflicts(pictures, duplicates) + _conflicts_in_leaks(pictures, leaks, stages)
    found = AuditReport(
        folder=ours.root,
        pictures=len(own),
        duplicates=[group for group, _ in duplicates],
        conflicts=conflicts,
        leaks=sorted({Leak(copy.path, tested.path) for copy, tested in leaks}),
        wrong_labels=wrong_labels or [],
        outliers=outliers,
        skipped=sorted({left for each in every for left in pictures.skipped(each)}),
        passed_over=dict(sorted(sum((each.passed_over for each in every), Counter[str]()).items())),
        flaws=find_flaws(pictures.index, None, None, pictures.progress),
        missing_pictures=sorted(left for each in every for left in each.missing),
        unlabelled=sorted(set(_unlabelled(pictures, every))),
        splits=dict(
            Counter(record.split for record in sorted(own, key=lambda each: stage_of(each.split)) if record.split)
        ),
        has_test_set=len(stages) > 1,
    )
    records = {record.path: record for each in reversed(every) for record in each.records}
    roots = [each.root for each in every]
    return found, Evidence(roots, records, looks, has_classes=wrong_labels is not None)


def _conflicts(pictures: Indexed, duplicates: Duplicates) -> list[DuplicateGroup]:
    return [group for group, records in duplicates if are_in_conflict(pictures, records)]


def _conflicts_in_leaks(pictures: Indexed, leaks: list[tuple[Record, Record]], stages: Stages) -> list[DuplicateGroup]:
    """A small crop may rightly have another class, so the two must be what `duplicates` calls one picture."""
    records = [record for pair in leaks if are_in_conflict(pictures, pair) for record in pair]
    if not records:
        return []
    stage_at = {record.path: stage for stage, own in stages.items() for record in own}
    groups = _conflicts(pictures, pictures.duplicates(records))
    return [group for group in groups if len({stage_at[path] for path in group.paths if path}) > 1]


def _unlabelled(pictures: Indexed, data_sets: Sequence[DataSet]) -> Iterator[Path]:
    listed = {record.path for each in data_sets for record in each.records}
    for each in data_sets:
        with_labels = {record.split for record in each.records if record.labels is not None}
        yield from (path for path in each.unlisted if path not in listed)
        for record in pictures.readable(each):
            if record.labels is None and record.split in with_labels and not record.fault:
                yield record.path
