"""Iterative stratification (Sechidis, Tsoumakas and Vlahavas, 2011), for groups that may not be divided."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

_BALANCE = 0.5
"""How many pictures of a class may be moved to even out the parts' sizes. Tiny classes would all go to the largest."""


def stratify(groups: Sequence[Sequence[frozenset[str]]], shares: Sequence[float], seed: int) -> list[int]:
    """A part for each group, given the labels of each of its pictures.

    The rarest labels are dealt first, each group to the part that most lacks its rarest label.
    """
    counts = [Counter(label for labels in group for label in labels or [""]) for group in groups]
    totals, portions = Counter[str](), np.divide(shares, sum(shares))
    for each in counts:
        totals.update(each)
    rarest = [min(each, key=lambda label: (totals[label], label)) for each in counts]
    order = np.random.default_rng(seed).permutation(len(groups)).tolist()
    order.sort(key=lambda at: (totals[rarest[at]], rarest[at], -len(groups[at])))
    lacking = {label: total * portions for label, total in totals.items()}
    behind, parts = np.zeros(len(shares)), [0] * len(groups)
    for at in order:
        needs = lacking[rarest[at]] + _BALANCE * behind.clip(-1, 1)
        parts[at] = part = int(np.where(portions > 0, needs, -np.inf).argmax())
        for label, count in counts[at].items():
            lacking[label][part] -= count
        behind += len(groups[at]) * portions
        behind[part] -= len(groups[at])
    return parts
