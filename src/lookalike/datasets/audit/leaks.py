"""Pictures that a model is tested on, and has seen before: as they are, edited, or cropped either way."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import islice

import numpy as np

from lookalike.datasets.copies import copies_of
from lookalike.datasets.formats.records import Record
from lookalike.datasets.indexed import Indexed
from lookalike.store.parallel_reads import map_with_view
from lookalike.store.view import View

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

    def find(view: View, record: Record) -> list[Record]:
        ids = (copy for each in pictures.ids(record) for copy in copies_of(pictures, view, each, among))
        return list(islice((other for each in ids for other in by_id[each]), None if every else 1))

    asked = tested if seen else []
    copies = map_with_view(pictures.store, "looking for leaks", find, asked, _AT_ONCE, pictures.progress)
    return [(copy, record) for record, found in zip(tested, copies, strict=False) for copy in found]
