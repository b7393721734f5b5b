"""Doing the slow work on all cores, so that `Holdings` answers quickly: listing, hashing, decoding and comparing."""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress

from lookalike.common.paths import Scope
from lookalike.common.threads import map_with_progress, worker_count
from lookalike.duplicates.candidates.contents import Contents
from lookalike.duplicates.compare.cache import Cache
from lookalike.duplicates.compare.pictures import MOST_THREADS
from lookalike.duplicates.libraries.holdings import Allowed, Holdings
from lookalike.duplicates.libraries.relatives import Relatives
from lookalike.duplicates.libraries.scratch_index import scratch_index
from lookalike.duplicates.libraries.survey import Survey
from lookalike.files.formats import is_picture_name, lacks_extension
from lookalike.files.walk import may_be_picture
from lookalike.lookup.selection import Selection
from lookalike.results import ProgressCallback
from lookalike.store.store import Store


@contextmanager
def holdings_of(
    store: Store, asked: Sequence[bytes], reference: Sequence[bytes], progress: ProgressCallback, *, mutual: bool
) -> Iterator[Holdings]:
    """Of resolved directories. If `mutual`, the asked files may hold each other too."""
    contents = Contents(store, Selection(Scope.of([*asked, *reference]), None), None, progress)
    survey = Survey(asked, reference, [file for files in contents.files for file in files], progress)
    holdings, cache = Holdings(survey), Cache(store.folder, store.writable)
    unsettled = _not_held(holdings, survey.asked, Allowed(), "reading", progress) if reference else survey.asked
    with ExitStack() as stack:
        stack.callback(cache.save)
        indexes = [contents]
        if pictures := _to_describe(survey, unsettled, contents):
            scratch, report = stack.enter_context(scratch_index(pictures, progress))
            indexes.append(scratch)
            hashes = {os.path.realpath(file.path): file.hash for files in scratch.files for file in files}
            survey.presumed |= {path: hashes[real] for path in pictures if (real := os.path.realpath(path)) in hashes}
            holdings.undecodable = {os.fsencode(path): reason for path, reason in report.skipped}
            holdings.regroup()
        holdings.relatives = relatives = Relatives(indexes, cache, holdings.path_read)
        holding = {content for path, content in survey.presumed.items() if mutual or not survey.is_asked(path)}
        relatives.seek({survey.presumed[path] for path in unsettled if path in survey.presumed}, holding, progress)
        # The copies of one parent come together, so that it is decoded once.
        order = sorted(unsettled, key=lambda path: relatives.parents(survey.presumed.get(path, b""))[:1])
        _not_held(holdings, order, Allowed(survey.sizes if mutual else ()), "comparing", progress)
        yield holdings


def _not_held(
    holdings: Holdings, paths: Sequence[bytes], allowed: Allowed, stage: str, progress: ProgressCallback
) -> list[bytes]:
    workers = min(worker_count(), MOST_THREADS)
    found = map_with_progress(stage, lambda path: holdings.find(path, allowed), paths, 8, progress, workers)
    return [path for path, holding in zip(paths, found, strict=True) if not holding.holder]


def _to_describe(survey: Survey, unsettled: Sequence[bytes], known: Contents) -> list[bytes]:
    """One file for each picture that matters, and that the index lacks."""
    if not any(map(_is_picture, unsettled)):
        return []
    paths = [*unsettled, *(path for path in survey.sizes if not survey.is_asked(path))]
    new = (path for path in paths if survey.presumed.get(path, b"") not in known.numbers and _is_picture(path))
    return list({survey.presumed.get(path, path): path for path in new}.values())


def _is_picture(path: bytes) -> bool:
    with suppress(OSError):
        return is_picture_name(path) or (lacks_extension(os.path.basename(path)) and may_be_picture(path))
    return False
