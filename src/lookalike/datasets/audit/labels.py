"""Judging a data set's labels by the look of its pictures."""

from collections.abc import Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path

import numpy as np

from lookalike.datasets.audit.results import WrongLabel
from lookalike.datasets.classification.doubts import doubtful_labels, outliers
from lookalike.datasets.classification.embedding import listed_vectors
from lookalike.datasets.classification.model import Neighbourhood
from lookalike.datasets.formats.records import Record
from lookalike.datasets.indexed import Indexed
from lookalike.lookup.listing import Listing


class Looks:
    def __init__(self, pictures: Indexed, records: Sequence[Record]) -> None:
        listing, by_key = Listing.read(pictures.index, None, None), {str(each.path): each for each in records}
        places = [place for place, key in enumerate(listing.keys) if key in by_key]
        self._records = [by_key[listing.keys[place]] for place in places]
        self._around = Neighbourhood(listed_vectors(listing, places))
        self.classes = sorted({label for record in records for label in record.labels or ()})

    def wrong_labels(self) -> list[WrongLabel] | None:
        """None if the pictures are not sorted into classes."""
        labels = {place: record.label for place, record in enumerate(self._records) if record.label}
        if len(classes := sorted(set(labels.values()))) < 2:
            return None
        if not self._around.graph:
            return []
        numbers = {name: number for number, name in enumerate(classes)}
        doubts = doubtful_labels(
            self._around, np.array(list(labels)), np.array([numbers[each] for each in labels.values()])
        )
        return [WrongLabel(self._records[at].path, labels[at], classes[better], score) for at, better, score in doubts]

    def outliers(self) -> list[Path]:
        return [self._records[place].path for place in outliers(self._around.vectors)]

    def nearest(self, path: Path, count: int, label: str | None = None) -> list[Path]:
        place, vectors = self._places[path], self._around.centred
        order = np.argsort(-(vectors @ vectors[place]), kind="stable").tolist()
        others = (self._records[at] for at in order if at != place)
        return [each.path for each in islice((each for each in others if label in (None, each.label)), count)]

    @cached_property
    def _places(self) -> dict[Path, int]:
        return {record.path: place for place, record in enumerate(self._records)}
