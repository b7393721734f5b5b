"""The contents of an index that a request is about, and the sets of them that may belong together."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from itertools import chain
from operator import attrgetter
from typing import TypeVar

import numpy as np
from blake3 import blake3
from numpy.typing import NDArray

from lookalike.duplicates.candidates.candidate import Candidate
from lookalike.duplicates.candidates.linking import Links, Pair, link
from lookalike.duplicates.candidates.memory import memory_of
from lookalike.duplicates.verdict import Verdict
from lookalike.lookup.selection import Selection
from lookalike.matching import inverted_file, keypoints
from lookalike.ranking.rows import Ids
from lookalike.results import Progress, ProgressCallback
from lookalike.store.parallel_reads import map_with_view
from lookalike.store.records import StoredEntry
from lookalike.store.store import Store
from lookalike.store.view import View

Item = TypeVar("Item")
Result = TypeVar("Result")
Proposals = NDArray[np.int32]
"""For each content, those that it resembles, likeliest first, then -1."""

_PLACE = attrgetter("path", "key")
_PROBED_POINTS = 160
_POSTINGS_BUDGET = 320_000
_LEAST_VOTES = 5.0
_BEST_PROPOSALS, _PROPOSALS = 12, 16


class Contents:
    """They are numbered by path, so no result depends on an id."""

    def __init__(
        self,
        store: Store,
        selection: Selection,
        prefer: Container[bytes] | None,
        progress: ProgressCallback,
        *,
        items: bool = False,
        among: Container[bytes] | None = None,
    ) -> None:
        self.store, self.prefer, self._progress = store, prefer, progress
        progress(Progress("reading", 0, 0))
        by_picture: dict[int, list[StoredEntry]] = defaultdict(list)
        with store.read() as view:
            listed = view.entries.files(selection.scope) + (
                view.entries.items() if items and not selection.scope else []
            )
            for file in filter(selection.passes, listed):
                if not file.is_provisional and (among is None or file.path in among):  # A preview may be stale.
                    by_picture[file.picture_id].append(file)
            self.files = sorted(by_picture.values(), key=lambda files: min(map(_PLACE, files)))
            self._segments = store.postings(view.sets.keypoints).segments(view)
            self.memory = memory_of(store)
            self._state = self.memory.follow(view, self._segments) if self.memory else (0, 0)
            headers = dict(view.descriptors.starts(view.sets.keypoints, keypoints.HEADER_BYTES))
            self._looks = [_look(view, files[0], headers) for files in self.files]
        self.numbers = {files[0].hash: number for number, files in enumerate(self.files)}
        """By their hashes."""
        self.videos = [number for number, files in enumerate(self.files) if files[0].is_video]
        """These are never proposed for a picture."""
        # Contents with the same pixels are twins, and the first stands in for the rest.
        self._firsts: dict[bytes, int] = {}
        self._stand_ins = [self._firsts.setdefault(look, number) for number, look in enumerate(self._looks)]
        self._twins: dict[int, list[int]] = defaultdict(list)
        for number, stand_in in enumerate(self._stand_ins):
            if number != stand_in:
                self._twins[stand_in].append(number)
        last_id = max((*(int(part.ids.max()) for part in self._segments), *by_picture), default=0)
        self._by_picture = np.full(last_id + 2, -1, np.int32)  # The last stands for any later picture.
        self._by_picture[[self.files[number][0].picture_id for number in self._firsts.values()]] = list(
            self._firsts.values()
        )
        self._by_picture[[self.files[number][0].picture_id for number in self.videos]] = -1

    def __len__(self) -> int:
        return len(self.files)

    def candidate(self, view: View, number: int) -> Candidate:
        files = self.files[number]
        record = view.descriptors.get(view.sets.keypoints, files[0].picture_id) or b""  # A writer may have removed it.
        is_preferred = bool(self.prefer and any(file.path in self.prefer for file in files))
        return Candidate.of(record, self._looks[number], files, is_preferred)

    def proposals(self, sought: Iterable[int]) -> Proposals:
        stand_ins = self._stand_ins
        proposals = np.full((len(self), _PROPOSALS), -1, np.int32)
        proposals[:, 0] = [-1 if stand_in == number else stand_in for number, stand_in in enumerate(stand_ins)]
        askers = sorted({stand_ins[number] for number in sought} - {*self.videos})
        known = {number: self._remembered(number) for number in askers}
        unknown = [number for number in askers if known[number] is None]
        asked = zip(unknown, self.each("matching", self._ask, unknown, 128), strict=True)
        for number, ids in chain(known.items(), asked):
            if ids is not None and len(ids) and (len(ids) > 1 or ids[0] != self.files[number][0].picture_id):
                others = self._chosen(number, ids)
                proposals[number, : len(others)] = others
        return proposals

    def _resembling(self, features: keypoints.Features) -> Ids:
        """The pictures of the whole index, likeliest first."""
        probes = inverted_file.probes(features, features.codes[:_PROBED_POINTS, None])
        return inverted_file.vote(self._segments, probes, budget=_POSTINGS_BUDGET, least=_LEAST_VOTES)[0]

    def _numbers(self, picture_ids: Ids) -> NDArray[np.int32]:
        """Of twins, only the one that stands in."""
        others: NDArray[np.int32] = self._by_picture.take(picture_ids, mode="clip")
        return others[others >= 0]

    def alike(self, candidate: Candidate, most: int) -> list[int]:
        """Those that a content from any index may be a copy of, likeliest first."""
        stand_ins = [self._firsts[candidate.look]] if candidate.look in self._firsts else []
        stand_ins += self._numbers(self._resembling(candidate.features))[:most].tolist() if candidate.record else []
        return [*dict.fromkeys(twin for each in stand_ins for twin in (each, *self._twins.get(each, ())[:most]))]

    def linked(self, proposals: Proposals, compare: Callable[[Candidate, Candidate], Verdict]) -> list[Links]:
        def check(view: View, pair: Pair) -> Verdict:
            key = self.memory and (compare, *map(self._identity, pair))
            if (verdict := self.memory.estimate(key) if self.memory else None) is None:
                verdict = compare(self.candidate(view, pair[0]), self.candidate(view, pair[1]))
                if self.memory:
                    self.memory.note_estimate(key, verdict)
            return verdict

        return link(proposals, lambda turn, pairs: self.each(f"checking, round {turn}", check, pairs, 32))

    def each(
        self,
        stage: str,
        job: Callable[[View, Item], Result],
        items: Sequence[Item],
        batch: int,
        workers: int | None = None,
    ) -> Iterator[Result]:
        return map_with_view(self.store, stage, job, items, batch, self._progress, workers)

    def _identity(self, number: int) -> tuple[object, ...]:
        """All that an estimate depends on. A file gets a new entry when it is renamed."""
        return self._looks[number], *(file.entry_id for file in self.files[number])

    def _remembered(self, number: int) -> Ids | None:
        return self.memory.resembling(self.files[number][0].picture_id) if self.memory else None

    def _ask(self, view: View, number: int) -> Ids:
        if not (record := view.descriptors.get(view.sets.keypoints, picture_id := self.files[number][0].picture_id)):
            return np.empty(0, np.int64)
        found = self._resembling(keypoints.unpack(record))
        if self.memory:
            self.memory.note_resembling(picture_id, found, self._state)
        return found

    def _chosen(self, number: int, resembling: Ids) -> NDArray[np.int32]:
        others = self._numbers(resembling)
        others = others[others != number]
        # A few from further down join crowds of near copies, which would otherwise see only their own.
        stride = max(1, (len(others) - _BEST_PROPOSALS) // (_PROPOSALS - _BEST_PROPOSALS))
        return np.append(others[:_BEST_PROPOSALS], others[_BEST_PROPOSALS + stride - 1 :: stride])[:_PROPOSALS]


def _look(view: View, file: StoredEntry, headers: dict[int, bytes]) -> bytes:
    return file.hash if file.is_video else headers.get(file.picture_id) or _look_by_row(view, file)


def _look_by_row(view: View, file: StoredEntry) -> bytes:
    """All that can be said without keypoints: pictures of one size with equal rows may have the same pixels.

    Rows that are merely close say nothing, since a second shot is often closer than a reduced copy. Nor do zeros.
    """
    row = view.descriptors.get(view.sets.search, file.picture_id) or b""
    return blake3(b"%d %d %s" % (file.width, file.height, row)).digest() if any(row) else file.hash
