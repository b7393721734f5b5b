"""Gathering the pictures that may belong together. Links prove nothing, since a chain of them can lead anywhere."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from lookalike.duplicates.comparison import Comparison

Pair = tuple[int, int]
Links = dict[int, dict[int, Comparison]]

_PATIENCE = 4


def link(
    proposals: NDArray[np.int32], check: Callable[[int, Sequence[Pair]], Iterator[Comparison | None]]
) -> list[Links]:
    """Each set of linked pictures.

    Row i of `proposals` has the pictures that i resembles, likeliest first, then -1. A pair that is already
    connected is not checked, and a picture is given up after a few failures, so the work grows linearly.
    """
    parents = list(range(len(proposals)))
    failures = np.zeros(len(proposals), np.int64)
    refused: set[Pair] = set()
    doubtful: dict[Pair, Comparison] = {}
    links: Links = defaultdict(dict)

    def root(picture: int) -> int:
        while parents[picture] != picture:
            parents[picture] = picture = parents[parents[picture]]
        return picture

    def join(picture: int, other: int, compared: Comparison) -> None:
        parents[root(picture)] = root(other)
        links[picture][other], links[other][picture] = compared, compared.reversed()

    for turn, column in enumerate(proposals.T, 1):
        pairs: dict[Pair, Pair] = {}
        askers = np.flatnonzero((column >= 0) & (failures < _PATIENCE))
        for picture, other in zip(askers.tolist(), column[askers].tolist(), strict=True):
            if (other, picture) in refused:
                failures[picture] += 1
            elif (ours := root(picture)) != (theirs := root(other)):
                pairs.setdefault((min(ours, theirs), max(ours, theirs)), (picture, other))
        for (picture, other), compared in zip(pairs.values(), check(turn, list(pairs.values())), strict=True):
            if compared and not compared.is_doubtful:
                join(picture, other, compared)
                continue
            refused.add((picture, other))
            failures[picture] += 1
            if compared:
                doubtful[picture, other] = compared
    for pair, compared in doubtful.items():  # Last, so that they hide no pair from the checks above.
        join(*pair, compared)
    sets: dict[int, Links] = defaultdict(dict)
    for picture in sorted(links):
        sets[root(picture)][picture] = links[picture]
    return list(sets.values())
