"""Pictures that a model is tested on, and has seen before: as they are, edited, or cropped either way."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import islice

import numpy as np

from lookalike.common.threads import map_batches
from lookalike.datasets.copies import copies_of
from lookalike.datasets.formats.records import Record
from lookalike.datasets.indexed import Indexed

_AT_ONCE = 16


def find_leaks(
    pictures: Indexed, seen: Sequence[Record], tested: Sequence[Record], *, every: bool = False
) -> list[tuple[Record, Record]]:
    """For each of `tested` that has copies among `seen`, the closest or `every` one of those, and then itself."""
    by_id, among = defaultdict(list), np.zeros(len(pictures.stand_ins), bool)
    for record in seen:
        for picture_id in pictures.ids(record):
            by_id[picture_id].append(record)
    among[list(by_id)] = True

    def find(some: Sequence[Record]) -> list[list[Record]]:
        found = []
        with pictures.store.read() as view:
            for record in some:
                ids = (copy for each in pictures.ids(record) for copy in copies_of(pictures, view, each, among))
                found.append(list(islice((other for each in ids for other in by_id[each]), None if every else 1)))
        return found

    copies = map_batches("looking for leaks", find, tested if seen else [], _AT_ONCE, pictures.progress)
    return [(copy, record) for record, found in zip(tested, copies, strict=False) for copy in found]
