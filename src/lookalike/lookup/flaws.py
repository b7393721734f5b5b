"""Listing the pictures that seem spoilt."""

import logging
import os
from collections.abc import Iterable, Iterator
from typing import get_args

from lookalike.common.paths import Folders, Scope, as_path
from lookalike.common.text import counted
from lookalike.errors import ArgumentError
from lookalike.files.errors import means_damage
from lookalike.files.formats import is_picture_name, is_raw_name
from lookalike.files.stamps import current_stamp
from lookalike.filters import Filter
from lookalike.indexing.extractors import FlawExtractor
from lookalike.indexing.fill.gaps import Gaps
from lookalike.indexing.fill.loop import fill
from lookalike.indexing.fill.workers import Workers
from lookalike.indexing.open_index import OpenIndex
from lookalike.lookup.facts import facts_of
from lookalike.lookup.selection import Selection, select
from lookalike.methods.flaws.measures import Measures
from lookalike.methods.flaws.rules import flaw_of
from lookalike.results import Flaw, FlawKind, ProgressCallback
from lookalike.store.records import FLAWS_ROLE, DescriptorSet
from lookalike.store.view import View

log = logging.getLogger(__name__)

_REASONS: dict[FlawKind, str] = {
    "blurry": "it is blurry all over",
    "dark": "it is too dark all over",
    "bright": "it is overexposed",
    "blank": "it is blank",
    "damaged": "it is damaged: its data has errors, or a part is missing",
}
_BATCH = 10_000


def checked_kinds(kinds: Iterable[str] | None) -> set[str]:
    chosen = {kinds} if isinstance(kinds, str) else set(kinds or ())
    if unknown := chosen - _REASONS.keys():
        raise ArgumentError(f"{unknown.pop()!r:.40} is no flaw; choose from {', '.join(get_args(FlawKind))}")
    return chosen


def find_flaws(
    index: OpenIndex, within: Folders | None, where: Filter | None, progress: ProgressCallback
) -> list[Flaw]:
    with index.store.read() as view:
        selection = select(view, within, where)
    of = _measured(index, selection.scope, progress)
    with index.store.read() as view:
        found = [*_of_pictures(view, of, selection), *_of_unreadable_files(view, selection)]
        if unknown := sum(bool(selection.files_of(view, each)) for each in view.descriptors.lacking(of).tolist()):
            log.warning(
                "not checked for flaws, since they are offline or have changed: %s", counted(unknown, "picture")
            )
    return sorted(found, key=lambda flaw: (-flaw.score, flaw.key))


def _measured(index: OpenIndex, scope: Scope | None, progress: ProgressCallback) -> DescriptorSet:
    """An index from an earlier release gets its measures here."""
    with (store := index.store).read() as view:
        of = view.sets.find(FLAWS_ROLE)
    if not of:
        store.prepare_to_edit()
        with store.edit() as edit:
            of = edit.sets.find(FLAWS_ROLE) or edit.sets.add(FlawExtractor.new_set())
    workers = Workers(index.extractor, None)
    index.extractor(of)  # It refuses measures from a newer release.
    if store.writable:
        fill(Gaps(store, of, "looking for flaws", scope), workers, progress)
    return of


def _of_pictures(view: View, of: DescriptorSet, selection: Selection) -> Iterator[Flaw]:
    """One dark frame or blank page does not spoil a whole file."""
    for batch in view.descriptors.after(of, 0, _BATCH):
        for picture_id, data in batch:
            flaw: tuple[FlawKind, float] | None = ("damaged", 1.0) if data[0] else None
            if flaw := flaw or (flaw_of(Measures.unpack(data[1:])) if data[1:] else None):
                for file in selection.files_of(view, picture_id):
                    if file.content_kind == "still":
                        yield Flaw(kind=flaw[0], score=round(flaw[1], 4), reason=_REASONS[flaw[0]], **facts_of(file))


def _of_unreadable_files(view: View, selection: Selection) -> Iterator[Flaw]:
    """They have no facts that could pass a filter. A RAW file may only be from too new a camera."""
    for path, failure in () if selection.conditions else view.files.failures(selection.scope).items():
        is_picture = is_picture_name(path) and not is_raw_name(path)
        if is_picture and means_damage(failure.reason or "") and current_stamp(path) == failure.stamp:
            reason = f"it cannot be read: {failure.reason}"
            yield Flaw(as_path(path), "damaged", 1.0, reason, key=os.fsdecode(path), bytes=failure.stamp[0])
