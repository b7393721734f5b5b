"""What the model has made of the pictures that a question is about."""

import numpy as np

from lookalike.indexing.fill.text import TextRow
from lookalike.lookup.selection import Selection
from lookalike.methods.neural.text import TextModel, TextQuery
from lookalike.ranking.compact import Floats
from lookalike.ranking.rows import Ids, Rows
from lookalike.store.records import TEXT_ROLE, TEXT_THUMBNAIL_ROLE
from lookalike.store.store import Store
from lookalike.store.view import View


class DescribedRows:
    """The stored rows at one commit, and those made since. A later row of a picture outdates an earlier one."""

    def __init__(self, store: Store, view: View, selection: Selection, model: TextModel) -> None:
        self.model, self.table = model, store.table(view)
        ids, allowed = np.concatenate(self.table.ids), selection.allowed(store, view, self.table)
        self.pictures = ids if allowed is None else ids[allowed]
        self._blocks: list[tuple[Ids, Rows, str]] = []
        for role in (TEXT_THUMBNAIL_ROLE, TEXT_ROLE):
            if stored := view.sets.find(role):
                table = store.matrix(stored).table(view)
                self._blocks += [(*block, role) for block in zip(table.ids, table.blocks, strict=True)]
        self._size = 1 + max(int(each.max(initial=0)) for each in (ids, *(block[0] for block in self._blocks)))
        self._is_asked = np.zeros(self._size, bool)
        self._is_asked[self.pictures] = True

    def add(self, picture_id: int, found: TextRow, query: TextQuery, cosines: Floats) -> None:
        """`cosines` gets its cosine."""
        row = np.frombuffer(found.data, np.int8)[None]
        self._blocks.append((np.array([picture_id]), row, found.role))
        cosines[picture_id] = self.model.cosines(query, row)[0]

    def cosines(self, query: TextQuery) -> Floats:
        """By picture id; NaN for a picture that is unseen, or not asked about."""
        cosines = np.full(self._size, np.nan, np.float32)
        for ids, rows, _ in self._blocks:
            cosines[ids] = self.model.cosines(query, rows)
        cosines[~self._is_asked] = np.nan
        return cosines

    def rows(self, picture_ids: Ids) -> Rows:
        """Of those that have one, in any order."""
        found = {
            int(ids[place]): rows[place]
            for ids, rows, _ in self._blocks
            for place in np.flatnonzero(np.isin(ids, picture_ids))
        }
        return np.array(list(found.values()), np.int8).reshape(-1, self.model.layout.row_width)

    def only_as_thumbnails(self) -> Ids:
        is_thumbnail = np.zeros(self._size, bool)
        for ids, _, role in self._blocks:
            is_thumbnail[ids] = role == TEXT_THUMBNAIL_ROLE
        return np.flatnonzero(is_thumbnail & self._is_asked)
