"""Every selected file and item, each with its row."""

import os
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from lookalike.common.paths import Folders, path_order
from lookalike.filters import Filter
from lookalike.indexing.open_index import OpenIndex
from lookalike.lookup.selection import select
from lookalike.methods.protocol import Method
from lookalike.ranking.blocks import take_rows
from lookalike.ranking.rows import Positions, Rows
from lookalike.store.matrix import RowTable
from lookalike.store.records import parsed


@dataclass(frozen=True)
class Listing:
    """The files, sorted by path, and then the items, sorted by key."""

    keys: list[str]
    files: int
    method: Method[Any]
    table: RowTable
    positions: Positions

    @classmethod
    def read(cls, index: OpenIndex, within: Folders | None, where: Filter | None) -> Self:
        keys, ids = list[str](), list[int]()
        with index.store.read() as view:
            selection, method = select(view, within, where), index.method(view.sets.search)
            table = index.store.table(view)
            for path, picture_id in sorted(view.entries.paths(selection.scope), key=lambda row: path_order(row[0])):
                keys.append(os.fsdecode(path))
                ids.append(picture_id)
            files, conditions = len(keys), selection.conditions
            for key, picture_id, attributes in () if selection.scope else view.entries.item_keys():
                if not conditions or conditions.admit_attributes(parsed(dict, attributes or "{}")):
                    keys.append(key.decode())
                    ids.append(picture_id)
            positions, allowed = table.positions(np.array(ids, np.int64)), selection.allowed(index.store, view, table)
        is_kept = positions >= 0  # Another process may have collected a content since.
        if allowed is not None:
            is_kept[is_kept] = allowed[positions[is_kept]]
        is_kept[:files] &= not (conditions and conditions.attributes)
        keys = [key for key, kept in zip(keys, is_kept, strict=True) if kept]
        return cls(keys, int(is_kept[:files].sum()), method, table, positions[is_kept])

    def rows(self, part: slice) -> Rows:
        return take_rows(self.table.blocks, self.positions[part])
