"""Pictures of one folder that another holds too: as they are, edited, or cropped either way."""

from functools import cache, partial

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
    """One for each of their files that has a copy among ours. Stored keypoints are enough, so no file is read again."""
    with store.read() as view:
        train, test = (np.unique(view.pictures.in_scope(scope)) for scope in (ours, theirs))
    pairs = [(each, each) for each in np.intersect1d(train, test).tolist()]
    test = np.setdiff1d(test, train)
    batches = np.split(test, range(_AT_ONCE, len(test), _AT_ONCE))
    for number, found in enumerate(ordered_map(partial(_copies_of_all, store, train), batches), 1):
        pairs += found
        progress(Progress("looking for leaks", min(number * _AT_ONCE, len(test)), len(test)))
    leaks: dict[bytes, Leak] = {}
    with store.read() as view:
        first_file = cache(lambda picture_id: min(file.path for file in view.entries.of_picture(picture_id, ours)))
        for one, other in pairs:
            for file in view.entries.of_picture(other, theirs):
                leaks.setdefault(file.path, Leak(as_path(first_file(one)), as_path(file.path)))
    return sorted(leaks.values())


def _copies_of_all(store: Store, among: Ids, picture_ids: Ids) -> list[Pair]:
    with store.read() as view:
        return [(copy, each) for each in picture_ids.tolist() if (copy := _closest_copy(store, view, among, each))]


def _closest_copy(store: Store, view: View, among: Ids, picture_id: int) -> int | None:
    def features(of: int) -> keypoints.Features:
        return keypoints.unpack(view.descriptors.get(view.sets.keypoints, of) or b"")

    def is_copy(part: keypoints.Features, whole: keypoints.Features) -> bool:
        # The test that `locate` has for stretched and pasted copies would let second shots of a scene in.
        copy = find_copy(part, whole, alignments(part, whole), _LEAST_SHARED)
        return bool(copy and not has_other_subject(part, whole, copy.affine))

    asked, segments = features(picture_id), store.postings(view.sets.keypoints).segments(view)
    probes = inverted_file.probes(asked, asked.codes[:, None])
    ids, votes = inverted_file.vote(segments, probes, budget=_POSTINGS_BUDGET, least=_LEAST_VOTES)
    is_wanted = np.searchsorted(among, ids, "right") > np.searchsorted(among, ids)
    for other_id, count in zip(ids[is_wanted][:_PATIENCE].tolist(), votes[is_wanted].tolist(), strict=False):
        other = features(other_id)
        if is_copy(asked, other) or (count >= _WORTH_BOTH_WAYS and is_copy(other, asked)):
            return int(other_id)
    return None
