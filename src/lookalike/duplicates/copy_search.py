"""Running the search for copies over an index, on all cores."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from functools import partial
from typing import TypeVar

import numpy as np
from blake3 import blake3
from numpy.typing import NDArray

from lookalike.common.threads import ordered_map
from lookalike.duplicates.best_copy import preference_by_file
from lookalike.duplicates.candidate import Candidate, Shot
from lookalike.duplicates.comparison import Comparison, compare
from lookalike.duplicates.grouping import Grouper, Groups
from lookalike.duplicates.linking import Links, Pair, link
from lookalike.matching import inverted_file, keypoints
from lookalike.matching.verification import BEST_COPY_SCORE
from lookalike.media.metadata import Metadata
from lookalike.results import Progress, ProgressCallback
from lookalike.store.records import FilePicture, parsed
from lookalike.store.store import Store
from lookalike.store.view import View

Item = TypeVar("Item")
Result = TypeVar("Result")

_PROBED_POINTS = 160
_POSTINGS_BUDGET = 320_000
_LEAST_VOTES = 5.0
_BEST_PROPOSALS, _PROPOSALS = 12, 16


class CopySearch:
    """Among the contents of `files` that have keypoints. They are numbered by path, so no result depends on an id."""

    def __init__(self, store: Store, files: Mapping[int, Sequence[FilePicture]], progress: ProgressCallback) -> None:
        self._store, self._files, self._progress = store, files, progress
        progress(Progress("reading", 0, 0))
        with store.read() as view:
            self._segments = store.postings.segments(view)
            starts = view.descriptor_starts(store.keypoints_set, keypoints.HEADER_BYTES)
            headers = {key: header for key, header in starts if key in files}
        self._ids = _by_path(files, headers)
        # Contents with the same pixels are twins, and the first stands in for the rest.
        firsts: dict[bytes, int] = {}
        self._stand_ins = [firsts.setdefault(headers[key], number) for number, key in enumerate(self._ids)]
        self._numbers = np.full(max((int(part.ids.max()) for part in self._segments), default=0) + 1, -1, np.int32)
        self._numbers[[self._ids[number] for number in firsts.values()]] = list(firsts.values())

    def groups(self, leaders: Set[int], sought: Set[int], least_score: float) -> Groups:
        """The groups of the content ids that are `sought`, each led by one of `leaders`."""
        ids, stand_ins = self._ids, self._stand_ins
        proposals = np.full((len(ids), _PROPOSALS), -1, np.int32)
        proposals[:, 0] = [-1 if stand_in == number else stand_in for number, stand_in in enumerate(stand_ins)]
        askers = sorted({stand_ins[number] for number, picture_id in enumerate(ids) if picture_id in sought})
        for number, others in zip(askers, self._each("matching", self._propose, askers, 128), strict=True):
            proposals[number, : len(others)] = others
        sets = link(proposals, lambda turn, pairs: self._each(f"checking, round {turn}", self._check, pairs, 32))

        def split(view: View, links: Links) -> Groups:
            return Grouper(links, partial(self._load, view), lambda n: ids[n] in leaders, least_score).groups()

        return {
            ids[leader]: {ids[member]: score for member, score in members.items()}
            for groups in self._each("grouping", split, sets, 4)
            for leader, members in groups.items()
        }

    def _propose(self, view: View, number: int) -> NDArray[np.int32]:
        if not (record := view.descriptor(self._store.keypoints_set, self._ids[number])):
            return np.empty(0, np.int32)
        features = keypoints.unpack(record)
        probes = inverted_file.probes(features, features.codes[:_PROBED_POINTS, None])
        ids, _ = inverted_file.vote(self._segments, probes, budget=_POSTINGS_BUDGET, least=_LEAST_VOTES)
        others: NDArray[np.int32] = self._numbers[ids]
        others = others[(others >= 0) & (others != number)]
        # A few from further down join crowds of near copies, which would otherwise see only their own.
        stride = max(1, (len(others) - _BEST_PROPOSALS) // (_PROPOSALS - _BEST_PROPOSALS))
        return np.append(others[:_BEST_PROPOSALS], others[_BEST_PROPOSALS + stride - 1 :: stride])[:_PROPOSALS]

    def _check(self, view: View, pair: Pair) -> Comparison | None:
        return compare(self._load(view, pair[0]), self._load(view, pair[1]))

    def _load(self, view: View, number: int) -> Candidate:
        picture_id = self._ids[number]
        if not (record := view.descriptor(self._store.keypoints_set, picture_id)):  # A writer has removed it meanwhile.
            return Candidate(b"", Metadata(), 0, 0, ())
        return _candidate(record, self._files[picture_id])

    def _each(
        self, stage: str, job: Callable[[View, Item], Result], items: Sequence[Item], batch: int
    ) -> Iterator[Result]:
        def run(start: int) -> list[Result]:
            with self._store.read() as view:
                return [job(view, item) for item in items[start : start + batch]]

        done = 0
        for results in ordered_map(run, range(0, len(items), batch)):
            done += len(results)
            self._progress(Progress(stage, done, len(items)))
            yield from results


def groups_by_row(store: Store, files: Mapping[int, Sequence[FilePicture]], leaders: Set[int]) -> Groups:
    """All that can be said without keypoints: pictures of one size with equal rows have the same pixels.

    Rows that are merely close say nothing, since a second shot is often closer than a reduced copy.
    """
    alike: dict[tuple[int, int, bytes], dict[int, Candidate]] = defaultdict(dict)
    with store.read() as view:
        for picture_id in _by_path(files, files.keys() & view.undescribed(store.keypoints_set).tolist()):
            file, row = files[picture_id][0], view.descriptor(store.search_set, picture_id) or b""
            alike[file.width, file.height, blake3(row).digest()][picture_id] = _candidate(b"", files[picture_id])
    groups: Groups = {}
    for candidates in alike.values():
        if len(candidates) > 1 and (eligible := [key for key in candidates if key in leaders]):
            leader = eligible[0]
            for key in eligible:
                leader = key if preference_by_file(candidates[key], candidates[leader]) > 0 else leader
            shot = Shot()
            members = [key for key in (leader, *candidates) if shot.admits(candidates[key].shot) and key != leader]
            groups[leader] = dict.fromkeys(members, BEST_COPY_SCORE)
    return groups


def _by_path(files: Mapping[int, Sequence[FilePicture]], picture_ids: Iterable[int]) -> list[int]:
    return sorted(picture_ids, key=lambda picture_id: min(entry.path for entry in files[picture_id]))


def _candidate(record: bytes, entries: Sequence[FilePicture]) -> Candidate:
    names = tuple({os.path.basename(entry.path) for entry in entries})
    return Candidate(
        record, parsed(Metadata, entries[0].metadata), entries[0].size, min(entry.stamp[1] for entry in entries), names
    )
