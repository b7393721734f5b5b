"""The indexed pictures that are worth a geometric check, likeliest first."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from lookalike.lookup.selection import Selection
from lookalike.matching import hamming_embedding, inverted_file
from lookalike.matching.hamming_embedding import Codes
from lookalike.matching.keypoints import Features
from lookalike.methods.protocol import Method
from lookalike.ranking.rank import rank
from lookalike.ranking.rows import Rows
from lookalike.store.store import Store
from lookalike.store.view import View

Found = TypeVar("Found")

_DOUBTS = 3
_POSTINGS_BUDGET = 12_000_000
_LEAST_VOTES = 1.5
_MOST_CHECKS = 1000


class Candidates:
    def __init__(self, store: Store, view: View, selection: Selection) -> None:
        self._store, self._view = store, view
        self._table = store.table(view)
        self._allowed = selection.allowed(store, view, self._table)

    def by_points(self, features: Features, effort: float = 1) -> list[int]:
        """`effort` is the share of the usual postings that may be read."""
        probes = inverted_file.probes(features, _guesses(features))
        segments = self._store.postings(self._view.sets.keypoints).segments(self._view)
        ids, _ = inverted_file.vote(segments, probes, budget=int(effort * _POSTINGS_BUDGET), least=_LEAST_VOTES)
        positions = self._table.positions(ids)
        return list(ids[(positions >= 0) & (True if self._allowed is None else self._allowed[positions])].tolist())

    def by_row(self, method: Method[Any], row: Rows, count: int) -> list[int]:
        query = method.combine(row, method.default_weights)
        positions = rank(method, query, self._table.blocks, count, signs=self._table.signs, allowed=self._allowed)[0]
        return list(self._table.picture_ids(positions).tolist())

    def record(self, picture_id: int) -> bytes | None:
        return self._view.descriptors.get(self._view.sets.keypoints, picture_id)

    def size(self, picture_id: int) -> tuple[int, int]:
        """Without a video's bars."""
        return self._view.pictures.area(picture_id)[2:]

    def checked(
        self, picture_ids: Iterable[int], check: Callable[[int, bytes], Found | None], patience: int
    ) -> Iterator[tuple[int, Found]]:
        """Until `patience` have failed. Files that differ only in their metadata share one check."""
        outcomes: dict[bytes, Found | None] = {}
        for picture_id in picture_ids:
            if record := self.record(picture_id):
                if record not in outcomes:
                    outcomes[record] = check(picture_id, record)
                    patience -= outcomes[record] is None
                if (found := outcomes[record]) is not None:
                    yield picture_id, found
                if not patience or len(outcomes) == _MOST_CHECKS:
                    return


def _guesses(features: Features) -> Codes:
    if features.values is None:
        return features.codes[:, None]
    return hamming_embedding.likely_codes(features.values, _DOUBTS)
