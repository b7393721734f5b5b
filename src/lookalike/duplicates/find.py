"""Grouping the files that show the same picture: candidates, compare, group, advise."""

from collections.abc import Callable, Container, Iterator, Sequence
from numbers import Real

import numpy as np

from lookalike.common.paths import Folders, Scope
from lookalike.common.threads import worker_count
from lookalike.duplicates.advise import Advice, Adviser
from lookalike.duplicates.candidates.contents import Contents, Proposals
from lookalike.duplicates.candidates.file_states import FileStates
from lookalike.duplicates.candidates.linking import Links, Pair, link
from lookalike.duplicates.candidates.memory import memory_of
from lookalike.duplicates.candidates.stored_frames import StoredFrames
from lookalike.duplicates.carrying import Carrier
from lookalike.duplicates.compare.cache import Cache
from lookalike.duplicates.compare.comparer import compare
from lookalike.duplicates.compare.pictures import MOST_THREADS, PictureComparator
from lookalike.duplicates.compare.similar import resemblance
from lookalike.duplicates.compare.videos.comparator import OpenVideos, VideoComparator
from lookalike.duplicates.group.grouping import Grouper, Groups, Rules
from lookalike.duplicates.group.preferred import Preferred
from lookalike.duplicates.group.rules import CopyRules, SimilarRules
from lookalike.duplicates.group.trees import Trees
from lookalike.duplicates.request import Request
from lookalike.duplicates.verdict import Verdict
from lookalike.errors import ArgumentError
from lookalike.files.companions import Companions
from lookalike.filters import Filter, conditions_of
from lookalike.indexing.open_index import OpenIndex
from lookalike.lookup.selection import Selection, resolve_scope
from lookalike.matching.verification import BEST_COPY_SCORE
from lookalike.results import ProgressCallback
from lookalike.store.decisions import kept_apart
from lookalike.store.marks import Marks
from lookalike.store.tables.entries import entry_order
from lookalike.store.view import View

_TASKS = 64
"""Enough to share the work evenly. Each costs a transaction, which counts when the verdicts are cached."""


def duplicates(
    index: OpenIndex,
    *,
    within: Folders | None,
    against: Folders | None,
    prefer: Folders,
    progress: ProgressCallback,
    where: Filter | None = None,
    items: bool = True,
    among: Container[bytes] | None = None,
    min_score: float | None = None,
    similar: bool = False,
    confirm: bool = True,
    incremental: bool = False,
    companions: Companions | None = None,
    carrier: Carrier | None = None,
) -> list[Advice]:
    """With a `carrier`, a file is also spare if only its annotations are not held, and a sidecar can take them."""
    if min_score is not None and not (isinstance(min_score, Real) and 0 <= min_score <= 1):
        raise ArgumentError(f"min_score must be a number from 0 to 1, not {min_score!r}")
    with (store := index.store).read() as view:
        scope, reference = resolve_scope(view, within), resolve_scope(view, against)
        preferred = Preferred.of(view, prefer, marks := Marks())
        companions = companions or library_companions(view)
    both = Scope.of(scope.directories + reference.directories) if scope and reference else scope
    selection = Selection(both, conditions_of(where))
    memory_of(store, create=incremental)
    contents = Contents(store, selection, preferred, progress, items=items, among=among)
    cache, file_states = Cache(store.folder, store.writable), FileStates(contents, read=confirm, reread=not incremental)
    trees = Trees([file.path for file in files if not file.is_item] for files in contents.files)
    request = Request(
        contents, file_states, cache, trees, kept_apart(), preferred.files, marks, reference, min_score or 0
    )
    try:
        copies, alike = _groups(request, similar, index)
        with store.read() as view:
            adviser = Adviser(request, view, companions, carrier)
            found = (
                [adviser.copies(*each) for each in copies.items()],
                [adviser.similar(*each) for each in alike.items()],
            )
    finally:
        cache.save(None if any(selection) or among is not None else contents.numbers.keys())
    return [
        each
        for kind in found
        for each in sorted(filter(None, kind), key=lambda each: entry_order(each.members[0].file))
    ]


def library_companions(view: View) -> Companions:
    return Companions(Scope.of([folder.path for folder in view.folders.all()]))


def _groups(request: Request, similar: bool, index: OpenIndex) -> tuple[Groups, Groups]:
    """Of copies, where identical files make a group without members; and of similar pictures."""
    contents, reference = request.contents, request.reference or ()
    repeated = [number for number, files in enumerate(contents.files) if len(files) > 1]
    request.file_states.look_at(repeated)
    copies: Groups = {}
    alike: Groups = {}
    if similar or request.least_score <= BEST_COPY_SCORE:
        sought = (n for n, files in enumerate(contents.files) if any(file.path not in reference for file in files))
        proposals = contents.proposals(sought)
        copies = _picture_groups(request, proposals)
        if similar:
            sets = contents.linked(_among_firsts(proposals, copies), resemblance)
            alike = _split(request, "ranking", sets, lambda view, links: SimilarRules(request, view, links))
        if len(contents.videos) > 1:
            copies |= _video_groups(request, index)
    members = {member for group in copies.values() for member in group}
    return {number: {} for number in repeated if number not in members} | copies, alike


def _picture_groups(request: Request, proposals: Proposals) -> Groups:
    def rules(view: View, links: Links) -> Rules:
        return CopyRules(request, view, links, PictureComparator(request.file_states.path_read))

    return _split(request, "confirming", request.contents.linked(proposals, PictureComparator.estimate), rules)


def _video_groups(request: Request, index: OpenIndex) -> Groups:
    """The index cannot tell which videos belong together, so they are linked by their originals too."""
    contents, videos = request.contents, OpenVideos(request.file_states.unchanged_path)
    with contents.store.read() as view:
        frames = StoredFrames(contents, index.method(view.sets.search), view)

    def check(view: View, pair: Pair) -> Verdict:
        first, second = (contents.candidate(view, number) for number in pair)
        return compare(VideoComparator(view, frames, videos), request.cache, first, second)

    def check_all(round_number: int, pairs: Sequence[Pair]) -> Iterator[Verdict]:
        return contents.each(f"comparing videos, round {round_number}", check, pairs, 1)

    def rules(view: View, links: Links) -> Rules:
        return CopyRules(request, view, links, VideoComparator(view, frames, videos))

    return _split(request, "grouping videos", link(frames.proposals(), check_all), rules)


def _split(request: Request, stage: str, sets: list[Links], rules: Callable[[View, Links], Rules]) -> Groups:
    def split(view: View, links: Links) -> Groups:
        return Grouper(links, rules(view, links)).groups()

    request.file_states.look_at(number for links in sets for number in links)
    found = request.contents.each(stage, split, sets, max(2, len(sets) // _TASKS), min(worker_count(), MOST_THREADS))
    return {leader: members for groups in found for leader, members in groups.items()}


def _among_firsts(proposals: Proposals, copies: Groups) -> Proposals:
    """Each group of copies takes part once, through its first."""
    firsts = np.append(np.arange(len(proposals), dtype=np.int32), np.int32(-1))
    for leader, members in copies.items():
        firsts[list(members)] = leader
    numbers, mapped = np.arange(len(proposals)), firsts[proposals]
    mapped[(mapped == numbers[:, None]) | (firsts[:-1] != numbers)[:, None]] = -1
    return mapped
