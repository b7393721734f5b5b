"""Finding a picture's copies, crops and edits by their stored keypoints, with no file read again."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from lookalike.datasets.indexed import Indexed, features_of
from lookalike.matching import inverted_file
from lookalike.matching.keypoints import Features
from lookalike.matching.ransac import alignments
from lookalike.matching.subject import has_other_subject
from lookalike.matching.verification import Copy, find_copy
from lookalike.store.view import View

_POSTINGS_BUDGET = 1_000_000
_LEAST_VOTES = 1.5
_WORTH_BOTH_WAYS = 3
"""Votes. A crop is found in its whole more surely than the whole around the crop."""
_LEAST_SHARED = 0.0, 0.3
"""Of the larger picture, and of the smaller."""
_PATIENCE = 2


def as_copy(part: Features, whole: Features) -> Copy | None:
    # The test that `locate` has for stretched and pasted copies would let second shots of a scene in.
    copy = find_copy(part, whole, alignments(part, whole), _LEAST_SHARED)
    return copy if copy and not has_other_subject(part, whole, copy.affine) else None


def proposed(pictures: Indexed, view: View, asked: Features, among: NDArray[np.bool_]) -> Iterator[tuple[int, float]]:
    """The pictures that share points with it, each with its votes, the likeliest first. `among` goes by id."""
    segments = pictures.store.postings(view.sets.keypoints).segments(view)
    probes = inverted_file.probes(asked, asked.codes[:, None])
    ids, votes = inverted_file.vote(segments, probes, budget=_POSTINGS_BUDGET, least=_LEAST_VOTES)
    return zip(ids[among[ids]].tolist(), votes[among[ids]].tolist(), strict=True)


def copies_of(pictures: Indexed, view: View, picture_id: int, among: NDArray[np.bool_]) -> Iterator[int]:
    """The closest first."""
    if among[picture_id]:
        yield picture_id
    asked, failures = features_of(view, picture_id), 0
    for other_id, votes in proposed(pictures, view, asked, among):
        if other_id == picture_id:
            continue
        other = features_of(view, other_id)
        if as_copy(asked, other) or (votes >= _WORTH_BOTH_WAYS and as_copy(other, asked)):
            yield other_id
        elif (failures := failures + 1) == _PATIENCE:
            return
