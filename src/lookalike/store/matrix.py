"""A set's rows as a matrix to scan: a memory-mapped base, and the few newer rows from the catalogue."""

import threading
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from cachetools import LRUCache, cached
from numpy.typing import NDArray

from lookalike.common.paths import Scope
from lookalike.ranking.first_pass import signs_of
from lookalike.ranking.rows import Ids, Rows, Signs
from lookalike.store.derived import DerivedFiles, Draft, Snapshot
from lookalike.store.records import Commit, DamagedValueError, DescriptorSet
from lookalike.store.view import View

Mask = NDArray[np.bool_]

_LONGEST_TAIL = 1024
_BATCH_BYTES = 2**23
_REMEMBERED_MASKS = 16


class RowTable:
    """The rows at one commit. Positions count through both blocks, in the order of describing."""

    def __init__(self, blocks: Sequence[Rows], signs: Sequence[Signs], picture_ids: tuple[Ids, Ids]) -> None:
        self.blocks, self.signs, self.ids = blocks, signs, picture_ids
        self._masks: LRUCache[Hashable, Mask | None] = LRUCache(_REMEMBERED_MASKS)
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return sum(map(len, self.ids))

    def picture_ids(self, positions: NDArray[np.intp]) -> Ids:
        base, tail = self.ids
        found = np.empty(len(positions), np.int64)
        in_base = positions < len(base)
        found[in_base], found[~in_base] = base[positions[in_base]], tail[positions[~in_base] - len(base)]
        return found

    def positions(self, picture_ids: Ids) -> NDArray[np.intp]:
        """Where each picture lies, or -1."""
        found, start = np.full(len(picture_ids), -1, np.intp), 0
        for ids, order in zip(self.ids, self._orders, strict=True):
            if len(ids):
                places = np.minimum(np.searchsorted(ids, picture_ids, sorter=order), len(ids) - 1)
                places = places if order is None else order[places]
                here = ids[places] == picture_ids
                found[here] = start + places[here]
            start += len(ids)
        return found

    def allowed(self, view: View, scope: Scope | None) -> Mask | None:
        """Which rows belong to a file in `scope`; None for all. `view` is the one that gave this table."""
        return self.remembered(scope, lambda: self._mask(view, scope))

    def remembered(self, key: Hashable, make: Callable[[], Mask | None]) -> Mask | None:
        # `cachedmethod` would make a cycle, and the files would stay mapped, so undeletable on Windows, after closing.
        return cached(self._masks, key=lambda: key, lock=self._lock)(make)()

    def _mask(self, view: View, scope: Scope | None) -> Mask | None:
        is_narrow = scope is not None and view.entries.any_outside(scope)
        marked = view.pictures.in_scope(scope) if scope and is_narrow else view.pictures.unused()
        if not is_narrow and not len(marked):
            return None
        mask = np.full(len(self), not is_narrow)
        positions = self.positions(np.sort(marked))
        mask[positions[positions >= 0]] = is_narrow
        return mask

    @cached_property
    def _orders(self) -> list[NDArray[np.intp] | None]:
        """Only a set that was filled after its pictures came is out of their order."""
        return [None if (ids[1:] > ids[:-1]).all() else np.argsort(ids) for ids in self.ids]


class RowMatrix:
    def __init__(self, of: DescriptorSet, files: DerivedFiles) -> None:
        self._set, self.files = of, files
        self._dtype, self._width = np.dtype(of.settings.row_dtype), of.settings.row_width or 0
        self.row_bytes = self._dtype.itemsize * self._width
        self._latest: tuple[Commit, Snapshot | None, RowTable] | None = None

    def table(self, view: View) -> RowTable:
        latest, snapshot = self._latest, self.files.checked()
        if latest and latest[0] == view.commit and latest[1] is snapshot:
            return latest[2]
        self.catch_up(view)
        snapshot = self.files.checked()
        ids, rows, last_id = self._base(view, snapshot)
        tail_ids, tail = [np.empty(0, np.int64)], bytearray()
        for batch_ids, batch in self._batches_after(view, last_id):
            tail_ids.append(batch_ids)
            tail += batch
        blocks = rows, self._as_rows(tail)
        blocks[1].flags.writeable = False  # So that both blocks use the same compiled kernel.
        signs = []
        if self._set.settings.uses_signs:
            newer = signs_of(blocks[1])
            stored = np.frombuffer(snapshot.arrays["signs"] if snapshot else b"", np.uint8)
            signs = [stored.reshape(-1, newer.shape[1])[: len(rows)], newer]
        table = RowTable(blocks, signs, (ids, np.concatenate(tail_ids)))
        self._latest = view.commit, snapshot, table
        return table

    def row(self, view: View, picture_id: int) -> NDArray[Any] | None:
        data = view.descriptors.get(self._set, picture_id)
        return None if data is None else self._as_rows(data)[0]

    def catch_up(self, view: View) -> None:
        """Build the base if there is none, and extend it once the tail has grown long."""
        snapshot = self.files.latest()
        last_id = snapshot.facts["last_id"] if snapshot else 0
        if not snapshot or view.descriptors.last(self._set)[0] - last_id > min(_LONGEST_TAIL, last_id // 8):
            del snapshot
            self._latest = None
            self.files.revise(view.commit, lambda draft: self._extend(draft, view))

    def close(self) -> None:
        self._latest = None
        self.files.close()

    def _base(self, view: View, snapshot: Snapshot | None) -> tuple[Ids, NDArray[Any], int]:
        """The pictures and rows of `snapshot` that the view may use, and the id of the last descriptor among them."""
        if snapshot:
            ids, rows = snapshot.arrays["ids"].view(np.int64), self._as_rows(snapshot.arrays["rows"])
            last_id, last_picture = view.descriptors.last(self._set)
            if snapshot.commit.number <= view.commit.number or snapshot.facts["last_id"] <= last_id:
                return ids, rows, snapshot.facts["last_id"]
            for place in np.flatnonzero(ids == last_picture):  # The snapshot has rows that came after the view.
                return ids[: place + 1], rows[: place + 1], last_id
        return np.empty(0, np.int64), self._as_rows(b""), 0

    def _as_rows(self, data: bytes | bytearray | NDArray[np.uint8]) -> NDArray[Any]:
        return np.frombuffer(data, self._dtype).reshape(-1, self._width)

    def _extend(self, draft: Draft, view: View) -> None:
        uses_signs = self._set.settings.uses_signs
        for part in ("ids", "rows", "signs") if uses_signs else ("ids", "rows"):
            draft.append(part, np.empty(0))
        last_id = draft.facts.get("last_id", 0)
        for ids, rows in self._batches_after(view, last_id):
            draft.append("ids", ids)
            draft.append("rows", self._as_rows(rows))
            if uses_signs:
                draft.append("signs", signs_of(self._as_rows(rows)))
        draft.facts["last_id"] = max(last_id, view.descriptors.last(self._set)[0])

    def _batches_after(self, view: View, last_id: int) -> Iterator[tuple[Ids, bytes]]:
        for found in view.descriptors.after(self._set, last_id, max(1, _BATCH_BYTES // self.row_bytes)):
            ids, rows = zip(*found, strict=True)
            if len(data := b"".join(rows)) != len(ids) * self.row_bytes:
                raise DamagedValueError("some rows have the wrong size")
            yield np.array(ids, np.int64), data
