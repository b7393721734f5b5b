"""Pictures of one folder that another holds too: as they are, edited, or cropped either way."""

from collections.abc import Iterator
from functools import partial
from itertools import product

import numpy as np

from lookalike.common.paths import Scope, as_path
from lookalike.common.threads import ordered_map
from lookalike.datasets.audit.results import Leak
from lookalike.matching import inverted_file, keypoints
from lookalike.matching.ransac import alignments
from lookalike.matching.subject import has_other_subject
from lookalike.matching.verification import find_copy
from lookalike.ranking.rows import Ids
from lookalike.results import Progress, ProgressCallback
from lookalike.store.store import Store
from lookalike.store.view import View

Pair = tuple[int, int]

_POSTINGS_BUDGET = 1_000_000
_LEAST_VOTES = 1.5
_WORTH_BOTH_WAYS = 3
"""Votes. A crop is found in its whole more surely than the whole around the crop."""
_LEAST_SHARED = 0.0, 0.3
"""Of the larger picture, and of the smaller."""
_PATIENCE = 2
_AT_ONCE = 16


def find_leaks(store: Store, ours: Scope, theirs: Scope, progress: ProgressCallback) -> list[Leak]:
    """Stored keypoints are enough for copies, so no file is read again."""
    with store.read() as view:
        train, test = (np.unique(view.pictures.in_scope(scope)) for scope in (ours, theirs))
    pairs = [(each, each) for each in np.intersect1d(train, test).tolist()]
    batches = np.split(test, range(_AT_ONCE, len(test), _AT_ONCE))
    for number, found in enumerate(ordered_map(partial(_copies_of_all, store, train), batches), 1):
        pairs += found
        progress(Progress("looking for leaks", min(number * _AT_ONCE, len(test)), len(test)))
    with store.read() as view:
        files = (
            product(view.entries.of_picture(one, ours), view.entries.of_picture(other, theirs)) for one, other in pairs
        )
        return sorted({Leak(as_path(one.path), as_path(other.path)) for each in files for one, other in each})


def _copies_of_all(store: Store, among: Ids, picture_ids: Ids) -> list[Pair]:
    with store.read() as view:
        return [(copy, each) for each in picture_ids.tolist() for copy in _copies(store, view, among, each)]


def _copies(store: Store, view: View, among: Ids, picture_id: int) -> Iterator[int]:
    def features(of: int) -> keypoints.Features:
        return keypoints.unpack(view.descriptors.get(view.sets.keypoints, of) or b"")

    def is_copy(part: keypoints.Features, whole: keypoints.Features) -> bool:
        # The test that `locate` has for stretched and pasted copies would let second shots of a scene in.
        copy = find_copy(part, whole, alignments(part, whole), _LEAST_SHARED)
        return bool(copy and not has_other_subject(part, whole, copy.affine))

    asked, patience = features(picture_id), _PATIENCE
    probes, segments = (
        inverted_file.probes(asked, asked.codes[:, None]),
        store.postings(view.sets.keypoints).segments(view),
    )
    ids, votes = inverted_file.vote(segments, probes, budget=_POSTINGS_BUDGET, least=_LEAST_VOTES)
    is_wanted = (np.searchsorted(among, ids, "right") > np.searchsorted(among, ids)) & (ids != picture_id)
    for other_id, count in zip(ids[is_wanted].tolist(), votes[is_wanted].tolist(), strict=True):
        other = features(other_id)
        if is_copy(asked, other) or (count >= _WORTH_BOTH_WAYS and is_copy(other, asked)):
            yield other_id
        elif not (patience := patience - 1):
            return
