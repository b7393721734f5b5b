"""Which videos may be copies of each other, by their stored frames."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from lookalike.duplicates.candidates.contents import Contents, Proposals
from lookalike.matching import inverted_file, keypoints
from lookalike.matching.ransac import Affine, alignments
from lookalike.matching.thumbnail import likeness
from lookalike.media.video.reader import UPRIGHT, Orientation
from lookalike.media.video.sampling import miniature, spread
from lookalike.methods.protocol import Method
from lookalike.ranking.rank import rank
from lookalike.ranking.rows import Ids
from lookalike.store.view import View

_ASKING_FRAMES, _ANSWERS, _PROPOSALS = 8, 40, 12
_POSTINGS_BUDGET, _LEAST_VOTES = 320_000, 3.0
_LEAST_EVIDENCE, _LEAST_LIKENESS = 10, 0.7
_OFFSETS = 3
_SAME_OFFSET = 4  # Seconds.


class Hints(NamedTuple):
    """For comparing two videos. Times are in seconds."""

    changes: Sequence[float]
    """When something happens in the shorter video."""
    offsets: Sequence[float]
    """Where it may start in the longer one."""
    orientations: Sequence[Orientation]
    """What may rotate it to match the longer one, likeliest first."""


class _Frame(NamedTuple):
    video: int
    time: float


class StoredFrames:
    """The stored frames of the videos among some contents."""

    def __init__(self, contents: Contents, method: Method[Any], view: View) -> None:
        self._contents, self._method = contents, method
        self._ids = {number: view.pictures.siblings(contents.files[number][0].picture_id) for number in contents.videos}
        times = view.pictures.frame_times()
        self._frames = {each: _Frame(number, times[each]) for number, ids in self._ids.items() for each in ids}
        self._table = contents.store.table(view)
        self._segments = contents.store.postings(view.sets.keypoints).segments(view)
        self._all: Ids = np.array(list(self._frames), np.int64)

    def proposals(self) -> Proposals:
        proposals, videos = np.full((len(self._contents), _PROPOSALS), -1, np.int32), self._contents.videos
        for number, others in zip(
            videos, self._contents.each("matching videos", self._propose, videos, 8), strict=True
        ):
            proposals[number, : len(others)] = others
        return proposals

    def hints(self, view: View, *hashes: bytes) -> Hints | None:
        """None if the two show no view in common, which saves decoding them."""
        longer, shorter = (self._contents.numbers[each] for each in hashes)
        offsets, orientations = list[float](), Counter[Orientation]()
        others = np.array(self._ids[longer])
        for asker in spread(self._ids[shorter], _ASKING_FRAMES):
            for answer in self._nearest(view, asker, others, 2):
                if orientation := _common_view(view, asker, answer):
                    orientations[orientation] += 1
                    offsets.append(self._frames[answer].time - self._frames[asker].time)
        chosen: list[float] = []
        for offset in sorted(offsets, key=lambda one: -sum(abs(one - other) < _SAME_OFFSET for other in offsets)):
            chosen += [offset] if all(abs(offset - other) > _SAME_OFFSET for other in chosen) else []
        changes = [self._frames[each].time for each in self._ids[shorter][1:]]
        likeliest = [each for each, _ in orientations.most_common(2)]
        return Hints(changes, chosen[:_OFFSETS], likeliest) if chosen else None

    def _propose(self, view: View, number: int) -> list[int]:
        """By reciprocal rank fusion."""
        votes: Counter[int] = Counter()
        others = self._all[~np.isin(self._all, self._ids[number])]
        for asker in spread(self._ids[number], _ASKING_FRAMES):
            for ranked in self._rankings(view, asker, others, _ANSWERS):
                for place, video in enumerate(dict.fromkeys(self._frames[each].video for each in ranked), 1):
                    votes[video] += 1000 // place
        return [video for video, _ in votes.most_common(_PROPOSALS)]

    def _nearest(self, view: View, asker: int, among: Ids, count: int) -> set[int]:
        return {each for ranked in self._rankings(view, asker, among, count) for each in ranked}

    def _rankings(self, view: View, asker: int, among: Ids, count: int) -> Iterator[list[int]]:
        """By rows, which survive a blur, and by keypoints, which survive a change of colour."""
        method, table = self._method, self._table
        allowed, positions = np.zeros(len(table), bool), table.positions(among)
        allowed[positions[positions >= 0]] = True
        if (row := self._contents.store.matrix(view.sets.search).row(view, asker)) is not None:
            query = method.combine(row[None], method.default_weights)
            yield table.picture_ids(
                rank(method, query, table.blocks, count, allowed=allowed, workers=1)[0][:count]
            ).tolist()
        if record := view.descriptors.get(view.sets.keypoints, asker):
            features = keypoints.unpack(record)
            probes = inverted_file.probes(features, features.codes[:, None])
            ids, _ = inverted_file.vote(self._segments, probes, budget=_POSTINGS_BUDGET, least=_LEAST_VOTES)
            yield ids[np.isin(ids, among)][:count].tolist()


def _common_view(view: View, first: int, second: int) -> Orientation | None:
    """What rotates the first to match the second, if they show one view. Without keypoints, they may."""
    records = [record for each in (first, second) if (record := view.descriptors.get(view.sets.keypoints, each))]
    if len(records) < 2:
        return UPRIGHT
    ours, theirs = map(keypoints.unpack, records)
    best = max(alignments(ours, theirs), key=lambda each: each.evidence, default=None)
    if best and best.evidence >= _LEAST_EVIDENCE:
        return _orientation(best.affine)
    is_alike = likeness(miniature(ours.thumbnail)[..., 0], miniature(theirs.thumbnail)[..., 0]) > _LEAST_LIKENESS
    return UPRIGHT if is_alike else None


def _orientation(affine: Affine) -> Orientation:
    (a, c), (b, d) = affine[:2, :2].tolist()
    return Orientation.of(a, b, c, d)
