"""Where a query appears in one picture."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from lookalike.matching.extent import corners
from lookalike.matching.keypoints import FRAME, Features
from lookalike.matching.ransac import Alignment, alignments
from lookalike.matching.verification import find_copy
from lookalike.media.picture import Region

_LEAST_OBJECT_EVIDENCE = 9.0
_LEAST_SHARED = 0.0, 0.3
_POINT_REACH = 6  # In sigmas: how far around a point its code looks.


@dataclass(frozen=True)
class Placement:
    kind: Literal["copy", "object"]
    score: float
    """Above 0.5 for a copy, and below for an object."""
    box: Region


def localise(query: Features, picture: Features, size: tuple[int, int]) -> Placement | None:
    """`size` is that of the picture's original."""
    found = alignments(query, picture)
    if copy := find_copy(query, picture, found, _LEAST_SHARED):
        return Placement("copy", copy.score, _box(size, corners(query, copy.affine)))
    for alignment in found:
        if not alignment.mirrored and alignment.evidence >= _LEAST_OBJECT_EVIDENCE:
            score = round(0.49 * alignment.evidence / (alignment.evidence + 30), 4)
            return Placement("object", score, _box(size, _object_corners(query, alignment)))
    return None


def _object_corners(query: Features, alignment: Alignment) -> NDArray[np.float64]:
    """Around the points that agree; or around the whole query, if they are spread over much of it."""
    points = alignment.matches[:, 0]
    low = np.maximum((points[:, :2] - _POINT_REACH * points[:, 2:3]).min(axis=0), 0)
    high = np.minimum((points[:, :2] + _POINT_REACH * points[:, 2:3]).max(axis=0), query.frame)
    scale = (high - low) / query.frame
    part = np.array([[scale[0], 0, low[0]], [0, scale[1], low[1]], [0, 0, 1]])
    return corners(query, alignment.affine if scale.prod() > 0.5 else alignment.affine @ part)


def _box(original: tuple[int, int], outline: NDArray[np.float64]) -> Region:
    size = np.array(original)
    outline = np.rint(outline * (size.max() / FRAME))
    low = np.clip(outline.min(axis=0), 0, size - 1)
    high = np.clip(outline.max(axis=0), low + 1, size)
    return int(low[0]), int(low[1]), int(high[0] - low[0]), int(high[1] - low[1])
