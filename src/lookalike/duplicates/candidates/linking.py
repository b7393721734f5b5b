"""Gathering the pictures that may belong together. Links prove nothing, since a chain of them can lead anywhere."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from lookalike.common.union_find import UnionFind
from lookalike.duplicates.verdict import Verdict

Pair = tuple[int, int]
Links = dict[int, dict[int, Verdict]]

_PATIENCE = 4


def link(proposals: NDArray[np.int32], check: Callable[[int, Sequence[Pair]], Iterator[Verdict]]) -> list[Links]:
    """Each set of linked pictures.

    Row i of `proposals` has the pictures that i resembles, likeliest first, then -1. A pair that is already
    connected is not checked, and a picture is given up after a few failures, so the work grows linearly.
    """
    connected = UnionFind(len(proposals))
    failures = np.zeros(len(proposals), np.int64)
    refused: set[Pair] = set()
    doubtful: dict[Pair, Verdict] = {}
    links: Links = defaultdict(dict)

    def join(picture: int, other: int, verdict: Verdict) -> None:
        connected.join(picture, other)
        links[picture][other], links[other][picture] = verdict, verdict.reversed()

    for round_number, column in enumerate(proposals.T, 1):
        pairs: dict[Pair, Pair] = {}
        askers = np.flatnonzero((column >= 0) & (failures < _PATIENCE))
        for picture, other in zip(askers.tolist(), column[askers].tolist(), strict=True):
            if (other, picture) in refused:
                failures[picture] += 1
            elif (ours := connected.root(picture)) != (theirs := connected.root(other)):
                pairs.setdefault((min(ours, theirs), max(ours, theirs)), (picture, other))
        for (picture, other), verdict in zip(pairs.values(), check(round_number, list(pairs.values())), strict=True):
            if verdict and not verdict.needs_confirming:
                join(picture, other, verdict)
                continue
            refused.add((picture, other))
            failures[picture] += 1
            if verdict:
                doubtful[picture, other] = verdict
    for pair, verdict in doubtful.items():  # Last, so that they hide no pair from the checks above.
        join(*pair, verdict)
    sets: dict[int, Links] = defaultdict(dict)
    for picture in sorted(links):
        sets[connected.root(picture)][picture] = links[picture]
    return list(sets.values())
