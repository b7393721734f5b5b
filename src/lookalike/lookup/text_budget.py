"""Spending a text search's budget on the most promising pictures, and keeping what it buys."""

import logging
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from lookalike.common.threads import worker_count
from lookalike.errors import StoreError
from lookalike.indexing.extractors import (
    TextExtractor,
)
from lookalike.indexing.fill.gaps import within_reach
from lookalike.indexing.fill.loop import fill
from lookalike.indexing.fill.text import TEXT_STAGE, StoredPicture, TextRow, TextRows, may_be_unchanged
from lookalike.indexing.fill.workers import Done, Workers
from lookalike.lookup.text_rows import DescribedRows
from lookalike.methods.neural.text import TextQuery
from lookalike.methods.protocol import Method
from lookalike.ranking.blocks import take_rows
from lookalike.ranking.compact import Floats
from lookalike.ranking.gp_ucb import Guide
from lookalike.ranking.rows import Ids
from lookalike.results import ProgressCallback
from lookalike.store.store import Store

log = logging.getLogger(__name__)

_SMALLEST_ROUND = 4
"""Smaller rounds learn no sooner, and leave cores waiting."""
_RETURNED_SHARE = 0.25
"""At least so much of a budget may go on the best pictures that are back after being seen as thumbnails."""


class TextBudget(TextRows):
    """`seen` and `cosines` are brought up to date after each round, and guide the next."""

    stage = TEXT_STAGE

    def __init__(
        self, store: Store, cheap: Method[Any], seen: DescribedRows, query: TextQuery, cosines: Floats, budget: int
    ) -> None:
        self._cheap, self._seen, self._query, self._cosines = cheap, seen, query, cosines
        self._unseen = unseen = _describable(store, seen.pictures[np.isnan(cosines[seen.pictures])])
        returned = _returned(store, seen, cosines, max(int(np.ceil(_RETURNED_SHARE * budget)), budget - len(unseen)))
        self._guided = min(budget - len(returned), len(unseen))
        super().__init__(store, TextExtractor(seen.model), returned)
        self.total, self._is_kept = len(returned) + self._guided, True

    def spend(self, progress: ProgressCallback) -> bool:
        """True unless something could not be kept."""
        fill(self, Workers(lambda _: self._extractor), progress)
        return self._is_kept

    def rounds(self) -> Iterator[Iterable[StoredPicture]]:
        yield from super().rounds()
        if (left := self._guided) == len(self._unseen):
            yield self.sources(self._unseen)
            return
        guide, size = Guide(self._cheap_rows, self._unseen, left), max(worker_count(), _SMALLEST_ROUND)
        while left:
            yield self.sources(chosen := guide.choose(self._cosines, min(size, left)))
            left -= len(chosen)

    def commit(self, done: list[Done]) -> None:
        """It never holds the writer's lock, so a search keeps no `add` waiting."""
        for source, row in done:
            if isinstance(row, TextRow):
                self._seen.add(source.picture_id, row, self._query, self._cosines)
        try:
            if self.store.is_free():
                super().commit(done)
                return
        except StoreError as error:
            log.info("what the model has described is not kept: %s", error)
        self._is_kept = False

    def _cheap_rows(self, picture_ids: Ids) -> Floats:
        table = self._seen.table
        return self._cheap.as_floats(take_rows(table.blocks, table.positions(picture_ids)))


def _describable(store: Store, picture_ids: Ids) -> Ids:
    """Those with a thumbnail, or perhaps a file."""
    if not len(picture_ids):
        return picture_ids
    with store.read() as view:
        has_thumbnail = view.descriptors.exist(view.sets.keypoints, picture_ids)
        return np.union1d(picture_ids[has_thumbnail], within_reach(view, picture_ids[~has_thumbnail]))


def _returned(store: Store, seen: DescribedRows, cosines: Floats, most: int) -> Ids:
    """The best first."""
    back: list[int] = []
    if len(picture_ids := seen.only_as_thumbnails()):
        with store.read() as view:
            picture_ids = within_reach(view, picture_ids)
            for picture_id in picture_ids[np.argsort(-cosines[picture_ids])].tolist():
                if len(back) == most:
                    break
                back += [picture_id] if any(map(may_be_unchanged, view.entries.of_picture(picture_id))) else []
    return np.array(back, np.int64)
