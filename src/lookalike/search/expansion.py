"""Query expansion: a verified view of an object finds views that the query itself is too unlike.

After Chum, Philbin, Sivic, Isard and Zisserman, "Total Recall" (2007). Only the points that lie on the object ask.
"""

from collections.abc import Mapping
from functools import partial

import cv2
import numpy as np

from lookalike.matching import keypoints
from lookalike.matching.homography import Points, mapped
from lookalike.matching.localisation import Placement, chance_factor, object_placement, object_score
from lookalike.matching.wide_baseline import Matcher
from lookalike.search.candidates import Candidates

_LEAST_EVIDENCE = 5.5  # Less than the query needs: stored codes match less often, also by chance.
_MOST_ASKERS = 24
_PATIENCE = 8
_EFFORT = 0.05
_FADING = 0.8  # Of the score, at each step away from the query.


def expanded(candidates: Candidates, found: Mapping[int, Placement]) -> dict[int, Placement]:
    """Further objects. The surest ask first, and what they find may ask in its turn."""
    every, asked = dict(found), set[bytes]()
    waiting = {picture_id for picture_id, seen in found.items() if seen.shown is not None}
    while waiting and len(asked) < _MOST_ASKERS:
        waiting.remove(asker := max(waiting, key=lambda each: (every[each].score, candidates.record(each))))
        seen, record = every[asker], candidates.record(asker)
        if not record or record in asked or seen.shown is None:
            continue
        asked.add(record)
        part = _within(keypoints.unpack(record), seen.shown)
        others = (each for each in candidates.by_points(part, _EFFORT) if each not in every)
        check = partial(_follow, candidates, Matcher(part), seen.shown, seen.score)
        more = dict(candidates.checked(others, check, _PATIENCE))
        every |= more
        waiting |= more.keys()
    return {picture_id: seen for picture_id, seen in every.items() if picture_id not in found}


def _within(features: keypoints.Features, polygon: Points) -> keypoints.Features:
    contour = polygon.astype(np.float32)
    return features.only(
        [cv2.pointPolygonTest(contour, point, False) >= 0 for point in features.points[:, :2].tolist()]
    )


def _follow(
    candidates: Candidates, asker: Matcher, shown: Points, score: float, picture_id: int, record: bytes
) -> Placement | None:
    alignment = asker.alignment(other := keypoints.unpack(record))
    if not alignment or alignment.evidence < _LEAST_EVIDENCE * chance_factor(other) * chance_factor(asker.features):
        return None
    score = round(_FADING * min(score, object_score(alignment.evidence)), 4)
    return object_placement(score, candidates.size(picture_id), mapped(shown, alignment.affine))
