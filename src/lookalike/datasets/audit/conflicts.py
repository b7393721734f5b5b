"""Whether two copies of a picture have the same labels."""

from collections.abc import Sequence

import numpy as np

from lookalike.datasets.copies import as_copy
from lookalike.datasets.formats.records import Box, Record
from lookalike.datasets.indexed import Indexed
from lookalike.matching.ransac import Affine, inverse

_ROUNDING, _MAPPING_ERROR = 0.01, 0.03
"""How far the edges of two boxes may lie apart, in shares of the picture's size."""
_CLEARLY_SHOWN = 0.9


def are_in_conflict(pictures: Indexed, copies: Sequence[Record]) -> bool:
    """A copy that nobody has labelled contradicts no other."""
    first, *rest = [record for record in copies if record.labels is not None] or [copies[0]]
    if not any(record.boxes for record in (first, *rest)):
        return any(record.labels != first.labels for record in rest)
    return not all(_have_same_boxes(pictures, first, record) for record in rest)


def _have_same_boxes(pictures: Indexed, first: Record, second: Record) -> bool:
    """The boxes of a mirrored or cropped copy are moved back before they are compared."""
    forth = _mapping(pictures, first, second)
    tolerance = _ROUNDING if np.allclose(forth, np.eye(3)) else _MAPPING_ERROR
    return all(
        _is_matched(box, theirs.boxes, mapping, tolerance)
        for ours, theirs, mapping in ((first, second, forth), (second, first, inverse(forth)))
        for box in ours.boxes
    )


def _mapping(pictures: Indexed, first: Record, second: Record) -> Affine:
    """From the first to the second, in shares of their sizes."""
    ours, theirs = pictures.features(first), pictures.features(second)
    to_frame, from_frame = np.diag([*ours.frame, 1]), np.linalg.inv(np.diag([*theirs.frame, 1]))
    if pictures.ids(first) != pictures.ids(second):
        if copy := as_copy(ours, theirs):
            return from_frame @ copy.affine @ to_frame
        if copy := as_copy(theirs, ours):
            return np.asarray(from_frame @ inverse(copy.affine) @ to_frame)
    return np.eye(3)


def _is_matched(box: Box, others: Sequence[Box], mapping: Affine, tolerance: float) -> bool:
    """One that the other picture shows only in part need not be labelled there."""
    corners = np.array([(x, y, 1) for x in (box.left, box.right) for y in (box.top, box.bottom)]) @ mapping[:2].T
    edges = np.array([corners.min(axis=0), corners.max(axis=0)])
    shown = edges.clip(0, 1)
    if np.prod(shown[1] - shown[0]) < _CLEARLY_SHOWN * np.prod(edges[1] - edges[0]):
        return True
    return any(
        each.label == box.label and np.abs(np.clip(each[1:], 0, 1) - shown.ravel()).max() <= tolerance
        for each in others
    )
