"""Finding the video that a screenshot comes from, and what looks like a video."""

from collections import defaultdict
from collections.abc import Callable
from functools import cache
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np

from lookalike.common.lazy import lazy_property
from lookalike.media.decode import decode
from lookalike.media.picture import Picture, Pixels
from lookalike.media.video.timeline import Moment, moments_in, nearest, tiny_of
from lookalike.methods.protocol import Method, Weights
from lookalike.ranking.blocks import take_rows
from lookalike.ranking.rows import Rows
from lookalike.search.hits import Ranking, Scored
from lookalike.store.matrix import RowTable
from lookalike.store.records import StoredEntry
from lookalike.store.view import View

if TYPE_CHECKING:
    from lookalike.matching.keypoints import Features

_COMPARED = 64
_LEAST_EVIDENCE = 10
_SAME_MOMENT = 9.0
"""In levels. A screenshot differs by less from the moment before or after it."""
_COARSER = 3  # Without its moments, a frame that is merely near may be far from the screenshot in time.
_PROPOSED = 100


def stored_pixels(view: View, picture_id: int) -> Pixels | None:
    from lookalike.matching.keypoints import unpack

    record = view.descriptors.get(view.sets.keypoints, picture_id)
    return decode(unpack(record).jpeg).pixels if record else None


def with_frames_of(view: View, ranking: Ranking, other: Ranking) -> Ranking:
    """A video's frame gets the better of its two scores."""

    def merged(depth: int) -> Scored:
        scores = dict(ranking(depth))
        for picture_id, score in other(max(depth, _COMPARED))[:_COMPARED]:
            if view.pictures.video_of(picture_id):
                scores[picture_id] = max(score, scores.get(picture_id, 0))
        return sorted(scores.items(), key=lambda item: -item[1])

    return merged


class Screenshot:
    """A row passes over where a person or a car is, and that is all that tells two takes or two moments apart."""

    def __init__(self, view: View, pixels: Pixels) -> None:
        self._view, self._pixels, self._tiny = view, pixels, tiny_of(pixels)
        self._nearest = cache(self._nearest_moment)
        self._lack_of_overlap = cache(self._find_lack_of_overlap)

    def reordered(self, ranking: Ranking) -> Ranking:
        """The frames nearest to its very moment go before those of any other video. Photos keep their places."""

        def ranked(depth: int) -> Scored:
            scored, by_video = list(ranking(max(depth, _COMPARED))), defaultdict[int | None, list[int]](list)
            for place, (picture_id, _) in enumerate(scored[:_COMPARED]):
                by_video[self._view.pictures.video_of(picture_id)].append(place)
            by_video.pop(None, None)
            for places in by_video.values():
                best = min(self._worth_a_look([scored[place][0] for place in places]), key=self._distance)
                if self._distance(best) < _SAME_MOMENT:
                    scored[places[0]] = best, scored[places[0]][1]
                elif len(places) > 1:  # It may be a crop.
                    _sort_places(scored, places, self._lack_of_overlap)
            _sort_places(scored, sorted(chain(*by_video.values())), self._distance)
            return scored

        return ranked

    def time_in(self, frame: StoredEntry) -> float | None:
        """The second that it shows, if that lies between this frame and the next."""
        distance, time = self._nearest(frame.picture_id) if frame.is_video else (_SAME_MOMENT, None)
        return time if distance < _SAME_MOMENT and time is not None else frame.time

    def _worth_a_look(self, found: list[int]) -> list[int]:
        """All frames of a short video; of a long one, those that were found and their neighbours."""
        every = self._view.pictures.siblings(found[0])
        near = {each + step for each in found for step in (-1, 0, 1)}
        return every if len(every) <= _COMPARED else [each for each in every if each in near]

    def _distance(self, picture_id: int) -> float:
        return min(self._nearest(picture_id)[0], _SAME_MOMENT)

    def _nearest_moment(self, picture_id: int) -> tuple[float, float | None]:
        from lookalike.matching.keypoints import unpack

        if not (record := self._view.descriptors.get(self._view.sets.keypoints, picture_id)):
            return _SAME_MOMENT, None
        if moments := moments_in(jpeg := unpack(record).jpeg):
            return nearest(moments, self._tiny)
        return nearest([Moment(0, tiny_of(decode(jpeg).pixels))], self._tiny)[0] * _COARSER, None

    def _find_lack_of_overlap(self, picture_id: int) -> float:
        from lookalike.matching.keypoints import unpack
        from lookalike.matching.ransac import alignments

        record = self._view.descriptors.get(self._view.sets.keypoints, picture_id)
        return -max(
            [_LEAST_EVIDENCE, *(each.evidence for each in alignments(self._points, unpack(record)))] if record else [0]
        )

    @lazy_property
    def _points(self) -> "Features":
        from lookalike.matching.keypoints import extract, unpack

        return unpack(extract(Picture(self._pixels, *self._pixels.shape[1::-1])))


def _sort_places(scored: Scored, places: list[int], key: Callable[[int], float]) -> None:
    """The scores stay where they are."""
    for place, picture_id in zip(places, sorted((scored[place][0] for place in places), key=key), strict=True):
        scored[place] = picture_id, scored[place][1]


def like_frames(
    view: View,
    table: RowTable,
    method: Method[Any],
    frames: Rows,
    parts: Weights | None,
    ask: Callable[[Rows], Ranking],
) -> Ranking:
    """By Chamfer similarity: the mean, over the query's frames, of the best score among a file's pictures."""
    queries, rankings = [method.combine(row[None], parts) for row in frames], [ask(row[None]) for row in frames]

    def ranked(depth: int) -> Scored:
        found: Scored = []
        seen: set[int] = set()
        for picture_id in (each for ranking in rankings for each, _ in ranking(max(depth, _PROPOSED))):
            if picture_id not in seen:
                ids = np.array(view.pictures.siblings(picture_id))
                seen.update(ids.tolist())
                rows = take_rows(table.blocks, table.positions(ids))
                scores = np.array([method.score(query, rows) for query in queries])
                best, score = int(scores.max(axis=0).argmax()), float(scores.max(axis=1).mean())
                found += [(each, score) for each in np.roll(ids, -best).tolist()]
        return sorted(found, key=lambda item: -item[1])

    return ranked
