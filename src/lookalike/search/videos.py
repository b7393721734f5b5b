"""Finding the video that a screenshot comes from, and what looks like a video."""

from collections import defaultdict
from collections.abc import Callable
from functools import cache
from itertools import chain
from typing import Any

import numpy as np

from lookalike.media.decode import decode
from lookalike.media.picture import Picture, Pixels
from lookalike.media.sampling import miniature
from lookalike.methods.blocks import take_rows
from lookalike.methods.protocol import Method, Rows, Weights
from lookalike.search.hits import Ranking, Scored
from lookalike.store.matrix import RowTable
from lookalike.store.view import View

_COMPARED = 64
_SIDE = 32
_LEAST_EVIDENCE = 10
_SAME_VIEW = 12
"""In levels, midway between the mean and the root mean square. Two frames of one scene differ by less."""
_PROPOSED = 100


def stored_pixels(view: View, picture_id: int) -> Pixels | None:
    from lookalike.matching.keypoints import unpack

    record = view.descriptor(view.keypoints_set, picture_id)
    return decode(unpack(record).jpeg).pixels if record else None


def with_frames_of(view: View, ranking: Ranking, other: Ranking) -> Ranking:
    """A video's frame gets the better of its two scores."""

    def merged(depth: int) -> Scored:
        scores = dict(ranking(depth))
        for picture_id, score in other(max(depth, _COMPARED))[:_COMPARED]:
            if view.video_of(picture_id):
                scores[picture_id] = max(score, scores.get(picture_id, 0))
        return sorted(scores.items(), key=lambda item: -item[1])

    return merged


def by_pixels(view: View, ranking: Ranking, query: Pixels) -> Ranking:
    """Within a video, the frames that overlap the query go first; and those of its very view before any other video's.

    A row is meant to pass over where a person stands, and that is all that tells two takes or two moments apart.
    Photos keep their places.
    """
    from lookalike.matching import keypoints
    from lookalike.matching.ransac import alignments

    asked = miniature(query, _SIDE)
    points = cache(lambda: keypoints.unpack(keypoints.extract(Picture(query, *query.shape[1::-1]))))

    @cache
    def distance(picture_id: int) -> float:
        if (pixels := stored_pixels(view, picture_id)) is None:
            return _SAME_VIEW
        differences = miniature(pixels, _SIDE) - asked
        return min(float(np.abs(differences).mean() + np.sqrt(np.square(differences).mean())) / 2, _SAME_VIEW)

    @cache
    def lack_of_overlap(picture_id: int) -> float:
        record = view.descriptor(view.keypoints_set, picture_id)
        evidence = (each.evidence for each in (alignments(points(), keypoints.unpack(record)) if record else ()))
        return -max([_LEAST_EVIDENCE, *evidence])

    def reordered(depth: int) -> Scored:
        scored, by_video = list(ranking(max(depth, _COMPARED))), defaultdict[int | None, list[int]](list)
        for place, (picture_id, _) in enumerate(scored[:_COMPARED]):
            by_video[view.video_of(picture_id)].append(place)
        by_video.pop(None, None)
        for places in by_video.values():
            if len(places) > 1 and all(distance(scored[place][0]) == _SAME_VIEW for place in places):
                _sort_places(scored, places, lack_of_overlap)
        _sort_places(scored, sorted(chain(*by_video.values())), distance)
        return scored

    return reordered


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
                ids = np.array(view.siblings(picture_id))
                seen.update(ids.tolist())
                rows = take_rows(table.blocks, table.positions(ids))
                scores = np.array([method.score(query, rows) for query in queries])
                best, score = int(scores.max(axis=0).argmax()), float(scores.max(axis=1).mean())
                found += [(each, score) for each in np.roll(ids, -best).tolist()]
        return sorted(found, key=lambda item: -item[1])

    return ranked
