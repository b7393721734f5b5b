"""Where a query appears in one picture."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from lookalike.matching import DEFAULT_POINTS
from lookalike.matching.altered_copy import find_altered_copy
from lookalike.matching.extent import corners
from lookalike.matching.homography import Points, fit_homography
from lookalike.matching.keypoints import FRAME, Features
from lookalike.matching.ransac import Alignment, alignments
from lookalike.matching.subject import has_other_subject
from lookalike.matching.verification import Copy, find_copy
from lookalike.matching.wide_baseline import Matcher
from lookalike.media.picture import Region

_LEAST_OBJECT_EVIDENCE = 7.2  # Two different spires reached 7.
_CHANCE_GROWTH = 0.25
_LEAST_COPY_EVIDENCE = 2.5
_LEAST_ALTERED_EVIDENCE = 5.0
_LEAST_SHARED = 0.0, 0.3
_POINT_REACH = 6  # In sigmas: how far around a point its code looks.


@dataclass(frozen=True)
class Placement:
    kind: Literal["copy", "object"]
    score: float
    """Above 0.5 for a copy, and below for an object."""
    box: Region
    copy: Copy | None = field(default=None, compare=False)
    """If the copy was only cut, rotated and toned."""
    shown: Points | None = field(default=None, compare=False)
    """The outline of an object, in the picture's frame."""
    is_template: bool = False
    """The two share a frame, a screen or a background, around other content."""
    is_partly_changed: bool = False
    """Of a copy: a part of it may be covered."""


def localise(query: Features, view: Matcher, picture: Features, size: tuple[int, int]) -> Placement | None:
    """`view` has the points of `query`, or of a stretched form of it. `size` is that of the picture's original."""
    plain, mirrored = view.alignment(picture), view.alignment(picture, mirrored=True)
    best = max(filter(None, (plain, mirrored)), key=lambda alignment: alignment.evidence, default=None)
    evidence, is_stretched = best.evidence if best else 0, view.features is not query
    exact = not is_stretched and evidence >= min(_LEAST_COPY_EVIDENCE, len(query.codes) / 20)
    if not is_stretched and (
        copy := find_copy(query, picture, alignments(query, picture) if exact else [], _LEAST_SHARED)
    ):
        if has_other_subject(query, picture, copy.affine):
            return _shared_template(evidence, size, corners(query, copy.affine))
        return Placement(
            "copy",
            copy.score,
            box_around(size, corners(query, copy.affine)),
            copy,
            is_partly_changed=bool(copy.overlap.changed_share),
        )
    if not best or evidence < _LEAST_ALTERED_EVIDENCE:
        return None
    to_view = np.diag([*np.divide(view.features.frame, query.frame), 1])
    for homography in (fit_homography(view, picture, best), best.affine):
        if altered := find_altered_copy(query, picture, homography @ to_view):
            if has_other_subject(query, picture, altered.homography):
                return _shared_template(evidence, size, altered.shown)
            return Placement(
                "copy", altered.score, box_around(size, altered.shown), is_partly_changed=altered.is_partly_changed
            )
    if not plain or plain.evidence < max(_LEAST_OBJECT_EVIDENCE * chance_factor(picture), evidence / 2):
        return None
    return object_placement(object_score(plain.evidence), size, _object_corners(view.features, plain))


def _shared_template(evidence: float, size: tuple[int, int], shown: Points) -> Placement:
    return Placement("object", object_score(evidence), box_around(size, shown), is_template=True)


def chance_factor(picture: Features) -> float:
    """How much more evidence a picture needs for having more points than usual, since more then agree by chance."""
    return float(max(1, len(picture.codes) / DEFAULT_POINTS) ** _CHANCE_GROWTH)


def object_score(evidence: float) -> float:
    return round(0.49 * evidence / (evidence + 30), 4)


def object_placement(score: float, size: tuple[int, int], shown: Points) -> Placement:
    return Placement("object", score, box_around(size, shown), shown=shown)


def box_around(original: tuple[int, int], outline: Points) -> Region:
    size = np.array(original)
    outline = np.rint(outline * (size.max() / FRAME))
    low = np.clip(outline.min(axis=0), 0, size - 1)
    high = np.clip(outline.max(axis=0), low + 1, size)
    return int(low[0]), int(low[1]), int(high[0] - low[0]), int(high[1] - low[1])


def _object_corners(query: Features, alignment: Alignment) -> Points:
    """Around the points that agree; or around the whole query, if they are spread over much of it."""
    points = alignment.matches[:, 0]
    low = np.maximum((points[:, :2] - _POINT_REACH * points[:, 2:3]).min(axis=0), 0)
    high = np.minimum((points[:, :2] + _POINT_REACH * points[:, 2:3]).max(axis=0), query.frame)
    scale = (high - low) / query.frame
    part = np.array([[scale[0], 0, low[0]], [0, scale[1], low[1]], [0, 0, 1]])
    return corners(query, alignment.affine if scale.prod() > 0.5 else alignment.affine @ part)
