"""The pictures that must stay together: copies, crops, edits, and the shots of one burst."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from lookalike.common.union_find import UnionFind
from lookalike.datasets.copies import as_copy, proposed
from lookalike.datasets.formats.records import Record
from lookalike.datasets.indexed import Indexed, features_of
from lookalike.duplicates.candidates.candidate import Candidate
from lookalike.duplicates.candidates.linking import Pair, link
from lookalike.duplicates.compare.similar import resemblance
from lookalike.duplicates.verdict import Verdict
from lookalike.store.parallel_reads import map_with_view
from lookalike.store.view import View

_PROPOSALS = 16


def families(pictures: Indexed, records: Sequence[Record]) -> list[list[Record]]:
    """A chain of copies is one family, however little its ends have in common."""
    copies = ([pictures.ids(record)[0] for record in own] for _, own in pictures.duplicates(records))
    related = UnionFind(len(pictures.stand_ins))
    for first, *rest in [*map(pictures.ids, records), *copies, *_linked(pictures)]:
        for other in rest:
            related.join(other, first)
    found = defaultdict(list)
    for record in records:
        found[related.root(pictures.ids(record)[0])].append(record)
    return list(found.values())


def _linked(pictures: Indexed) -> Iterator[list[int]]:
    """By the test that `audit` has for leaks, or by the one that `duplicates` has for similar shots."""
    among = pictures.stand_ins == np.arange(len(pictures.stand_ins))
    askers, proposals = np.flatnonzero(among)[1:].tolist(), np.full((len(among), _PROPOSALS), -1, np.int32)

    def propose(view: View, asker: int) -> list[int]:
        others = (each for each, _ in proposed(pictures, view, features_of(view, asker), among) if each != asker)
        return list(islice(others, _PROPOSALS))

    def check(view: View, pair: Pair) -> Verdict:
        return _verdict(*(_candidate(view, each) for each in pair))

    store, progress = pictures.store, pictures.progress
    for asker, found in zip(askers, map_with_view(store, "matching", propose, askers, 64, progress), strict=True):
        proposals[asker, : len(found)] = found
    sets = link(
        proposals, lambda turn, pairs: map_with_view(store, f"checking, round {turn}", check, pairs, 32, progress)
    )
    return map(list, sets)


def _candidate(view: View, picture_id: int) -> Candidate:
    return Candidate.of(
        view.descriptors.get(view.sets.keypoints, picture_id) or b"", b"", view.entries.of_picture(picture_id)
    )


def _verdict(first: Candidate, second: Candidate) -> Verdict:
    is_copy = as_copy(first.features, second.features) or as_copy(second.features, first.features)
    return Verdict(1.0) if is_copy else resemblance(first, second)
