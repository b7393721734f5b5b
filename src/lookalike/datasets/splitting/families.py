"""The pictures that must stay together: copies, crops, edits, and the shots of one burst."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import numpy as np

from lookalike.common.threads import map_batches
from lookalike.datasets.copies import as_copy, features_of, proposed
from lookalike.datasets.formats.records import Record
from lookalike.datasets.indexed import Indexed
from lookalike.duplicates.candidates.candidate import Candidate
from lookalike.duplicates.candidates.linking import Pair, link
from lookalike.duplicates.compare.similar import resemblance
from lookalike.duplicates.verdict import Verdict
from lookalike.store.view import View

_PROPOSALS = 16


def families(pictures: Indexed, records: Sequence[Record]) -> list[list[Record]]:
    """A chain of copies is one family, however little its ends have in common."""
    by_path = {record.path: record for record in records}
    copies = (
        [pictures.ids(by_path[path])[0] for path in group.paths if path] for group in pictures.duplicates(records)
    )
    roots = _roots(len(pictures.stand_ins), [*map(pictures.ids, records), *copies, *_linked(pictures)])
    found = defaultdict(list)
    for record in records:
        found[roots[pictures.ids(record)[0]]].append(record)
    return list(found.values())


def _linked(pictures: Indexed) -> Iterator[list[int]]:
    """By the test that `audit` has for leaks, or by the one that `duplicates` has for similar shots."""
    among = pictures.stand_ins == np.arange(len(pictures.stand_ins))
    askers, proposals = np.flatnonzero(among)[1:].tolist(), np.full((len(among), _PROPOSALS), -1, np.int32)

    def propose(some: Sequence[int]) -> list[None]:
        with pictures.store.read() as view:
            for asker in some:
                others = (
                    each for each, _ in proposed(pictures, view, features_of(view, asker), among) if each != asker
                )
                found = list(islice(others, _PROPOSALS))
                proposals[asker, : len(found)] = found
        return [None] * len(some)

    def check(some: Sequence[Pair]) -> list[Verdict]:
        with pictures.store.read() as view:
            return [_verdict(*(_candidate(view, each) for each in pair)) for pair in some]

    list(map_batches("matching", propose, askers, 64, pictures.progress))
    sets = link(
        proposals, lambda turn, pairs: map_batches(f"checking, round {turn}", check, pairs, 32, pictures.progress)
    )
    return map(list, sets)


def _candidate(view: View, picture_id: int) -> Candidate:
    return Candidate.of(
        view.descriptors.get(view.sets.keypoints, picture_id) or b"", b"", view.entries.of_picture(picture_id)
    )


def _verdict(first: Candidate, second: Candidate) -> Verdict:
    is_copy = as_copy(first.features, second.features) or as_copy(second.features, first.features)
    return Verdict(1.0) if is_copy else resemblance(first, second)


def _roots(count: int, sets: Iterable[Sequence[int]]) -> list[int]:
    """Union-find: numbers that share a set, or a chain of sets, get the same root."""
    parents = list(range(count))

    def root(number: int) -> int:
        while parents[number] != number:
            parents[number] = number = parents[parents[number]]
        return number

    for first, *rest in sets:
        for other in rest:
            parents[root(other)] = root(first)
    return list(map(root, range(count)))
