"""`merge`, and `new`, which lists what the same plan finds lacking."""

import logging
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from lookalike.common.paths import Folders, Scope, UserPath, as_directory, as_path, resolved
from lookalike.common.text import counted, os_reason
from lookalike.duplicates.carrying import Carrier
from lookalike.duplicates.libraries.holdings import Allowed, Holdings
from lookalike.duplicates.libraries.preparing import holdings_of
from lookalike.errors import ArgumentError, PictureError, StoreError
from lookalike.files.moving import create, writable_folder
from lookalike.files.sidecar_names import new_xmp_name
from lookalike.indexing.add import add
from lookalike.indexing.open_index import OpenIndex
from lookalike.results import Copy, Held, Left, MergeReport, NewFiles, ProgressCallback
from lookalike.tidying.merging.copying import check_space, copy_families
from lookalike.tidying.merging.layout import check_layout
from lookalike.tidying.merging.plan import plan_merge
from lookalike.tidying.overlap import directories_of
from lookalike.tidying.record import one_at_a_time

log = logging.getLogger(__name__)


def merge(
    index: OpenIndex,
    folders: Sequence[UserPath],
    into: UserPath,
    layout: str | None,
    apply: bool,
    progress: ProgressCallback,
) -> MergeReport:
    library = as_directory(writable_folder(into) if apply else resolved(into))
    if os.path.lexists(library[:-1]) and not os.path.isdir(library):
        raise ArgumentError(f"{as_path(library)} is not a folder")
    sources = _sources(folders, [library], library)
    if layout is not None:
        check_layout(layout)
    if not apply:
        with _compared(index, sources, [library], progress) as holdings:
            return _run(holdings, library, layout, Carrier(holdings.companions), None)
    with one_at_a_time(), _compared(index, sources, [library], progress) as holdings:
        report = _run(holdings, library, layout, Carrier(holdings.companions), progress)
    if report.copies or report.sidecars:
        _refresh(index, [library], progress)
    return report


def new(
    index: OpenIndex, folder: UserPath, against: Folders, copy_to: UserPath | None, progress: ProgressCallback
) -> NewFiles:
    with index.store.read() as view:
        if not (reference := directories_of(view, against or ())):
            raise ArgumentError("name the library to compare against")
    target = None if copy_to is None else as_directory(writable_folder(copy_to))
    with _compared(index, _sources([folder], reference, target), reference, progress) as holdings:
        report = _run(holdings, target or reference[0], None, None, progress if target else None)
        unread = {as_path(path): reason for path, reason in _unread(holdings).items()}
        found = ((path, holdings.find(path, Allowed())) for path in holdings.survey.asked)
        reasons = {as_path(path): holding.reason for path, holding in found if not holding.holder}
        copied = {each.target: each.source for each in report.copies}
    reasons |= {each.source: each.reason for each in report.copies}
    for path, by in report.held:
        if by in copied and path in reasons:
            reasons[path] = f"{copied[by]}, which is new, has the same bytes or is a better copy; one copy is enough"
    if failed := [each for each in report.skipped if each.path not in unread]:
        raise PictureError(
            f"{counted(len(failed), 'file')} could not be copied; the first is {failed[0].path}: {failed[0].reason}"
        )
    return NewFiles(reasons | unread, sorted(unread))


def _sources(folders: Sequence[UserPath], reference: Sequence[bytes], target: bytes | None) -> list[bytes]:
    if not (sources := [as_directory(resolved(folder)) for folder in folders]):
        raise ArgumentError("name the folders to merge")
    for source in sources:
        if not os.path.isdir(source):
            raise ArgumentError(f"{as_path(source)} is not a folder")
        if source in Scope.of(reference):
            raise ArgumentError(f"{as_path(source)} is part of the library; `duplicates` compares folders within one")
        if target and target.startswith(source):
            raise ArgumentError(f"the folder to copy to must lie outside {as_path(source)}")
    return sources


@contextmanager
def _compared(
    index: OpenIndex, sources: Sequence[bytes], reference: Sequence[bytes], progress: ProgressCallback
) -> Iterator[Holdings]:
    _refresh(index, reference, progress)
    with holdings_of(index.store, sources, reference, progress, mutual=True) as holdings:
        if missing := sum(not holdings.survey.is_asked(file.path) for file in holdings.survey.missing):
            log.warning(
                "not counted as copies, since they are out of reach: %s in the library", counted(missing, "file")
            )
        yield holdings


def _refresh(index: OpenIndex, directories: Sequence[bytes], progress: ProgressCallback) -> None:
    try:
        if present := [as_path(each) for each in directories if os.path.isdir(each)]:
            add(index, present, progress)
    except StoreError as error:
        log.warning("the index is not brought up to date: %s", error)


def _run(
    holdings: Holdings, into: bytes, layout: str | None, carrier: Carrier | None, applying: ProgressCallback | None
) -> MergeReport:
    """Plan, and with a callback carry the plan out."""
    survey, (reasons, held, families, planned) = holdings.survey, plan_merge(holdings, into, layout, carrier)
    placed = sorted(each for family in families for each in family)
    targets = {each.source: each.target for each in placed}
    failed = _unread(holdings)
    if applying:
        sizes = [survey.sizes.get(each.source, 1) for each in placed if not each.is_there]
        check_space(into, [*sizes, *map(len, planned.values())])
        failed |= copy_families(families, survey, applying)
    sidecars, lost = [], {path: f"it needs {as_path(path)}, which was not copied" for path in failed}
    for holder in sorted(planned.keys() - failed.keys()):
        sidecar = new_xmp_name(kept := targets.get(holder, holder))
        try:
            if applying:
                create(sidecar, planned[holder])
            sidecars.append(as_path(sidecar))
        except OSError as error:
            lost[holder] = f"the sidecar of {as_path(kept)} was not written: {os_reason(error)}"
    failed |= {path: lost[holder] for path, holder in held.items() if holder in lost}
    held = {path: targets.get(holder, holder) for path, holder in held.items()}
    held |= {each.source: each.target for each in placed if each.is_there}
    copies = [each for each in placed if not each.is_there and each.source not in failed]
    return MergeReport(
        [Copy(as_path(each.source), as_path(each.target), reasons[each.source]) for each in copies],
        sidecars,
        [Held(as_path(path), as_path(by)) for path, by in sorted(held.items()) if path not in failed],
        [Left(as_path(path), reason) for path, reason in sorted(failed.items())],
        bool(applying),
        sum(survey.sizes.get(each.source, 0) for each in copies),
    )


def _unread(holdings: Holdings) -> dict[bytes, str]:
    survey = holdings.survey
    return {path: reason for path, reason in survey.unread.items() if survey.is_asked(as_directory(path))}
