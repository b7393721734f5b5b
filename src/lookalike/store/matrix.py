"""The rows as a matrix to scan: a memory-mapped base, and the few newer rows from the catalogue."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lookalike.common.paths import Scope
from lookalike.store.derived import Draft, Edition, Shelf
from lookalike.store.records import Commit, Settings
from lookalike.store.view import Ids, View

Mask = NDArray[np.bool_]

_LONGEST_TAIL = 1024
_BATCH_BYTES = 2**23
_REMEMBERED_SCOPES = 8


@dataclass(frozen=True, eq=False)
class RowTable:
    """Every content's row at one commit. Positions count through both blocks, in order of content id."""

    commit: Commit
    edition: Edition | None
    blocks: tuple[NDArray[Any], NDArray[Any]]
    _ids: tuple[Ids, Ids]
    _masks: dict[Scope | None, Mask | None] = field(default_factory=dict)

    def __len__(self) -> int:
        return sum(map(len, self._ids))

    def content_ids(self, positions: NDArray[np.intp]) -> Ids:
        base, tail = self._ids
        found = np.empty(len(positions), np.int64)
        in_base = positions < len(base)
        found[in_base], found[~in_base] = base[positions[in_base]], tail[positions[~in_base] - len(base)]
        return found

    def positions(self, content_ids: Ids) -> NDArray[np.intp]:
        """Where each content lies, or -1."""
        found, start = np.full(len(content_ids), -1, np.intp), 0
        for ids in filter(len, self._ids):
            places = np.minimum(np.searchsorted(ids, content_ids), len(ids) - 1)
            here = ids[places] == content_ids
            found[here] = start + places[here]
            start += len(ids)
        return found

    def allowed(self, view: View, scope: Scope | None = None) -> Mask | None:
        """Which rows belong to a file in `scope`; None for all. `view` is the one that gave this table."""
        try:
            return self._masks[scope]
        except KeyError:
            pass
        is_narrow = scope is not None and view.has_files_outside(scope)
        marked = view.content_ids(scope) if scope and is_narrow else view.unused_content_ids()
        mask = None
        if is_narrow or len(marked):
            mask = np.full(len(self), not is_narrow)
            positions = self.positions(np.sort(marked))
            mask[positions[positions >= 0]] = is_narrow
        if len(self._masks) >= _REMEMBERED_SCOPES:
            self._masks.clear()
        self._masks[scope] = mask
        return mask


class RowMatrix:
    def __init__(self, shelf: Shelf, settings: Settings) -> None:
        self._shelf = shelf
        self._dtype, self._width = np.dtype(settings.row_dtype), settings.row_width
        self.row_bytes = self._dtype.itemsize * self._width
        self._latest: RowTable | None = None

    def table(self, view: View) -> RowTable:
        latest = self._latest
        if latest and latest.commit == view.commit and latest.edition is self._shelf.current():
            return latest
        self.catch_up(view)
        edition = self._shelf.current()
        ids = edition.parts["ids"].view(np.int64) if edition else np.empty(0, np.int64)
        rows = self.as_rows(edition.parts["rows"] if edition else b"")
        count = np.searchsorted(ids, _last_id(view), "right")  # The edition may be newer than the view.
        tail_ids, tail = [np.empty(0, np.int64)], bytearray()
        for batch_ids, batch in self._batches_after(view, edition):
            tail_ids.append(batch_ids)
            tail += batch
        blocks = rows[:count], self.as_rows(tail)
        blocks[1].flags.writeable = False  # So that both blocks use the same compiled kernel.
        self._latest = table = RowTable(view.commit, edition, blocks, (ids[:count], np.concatenate(tail_ids)))
        return table

    def as_rows(self, data: bytes | bytearray | NDArray[np.uint8]) -> NDArray[Any]:
        return np.frombuffer(data, self._dtype).reshape(-1, self._width)

    def catch_up(self, view: View) -> None:
        """Build the base if there is none, and extend it once the tail has grown long."""
        edition = self._shelf.current()
        last_id = edition.facts["last_id"] if edition else 0
        if not edition or _last_id(view) - last_id > min(_LONGEST_TAIL, last_id // 8):
            self._shelf.revise(view.commit, lambda draft: self._extend(draft, view))

    def close(self) -> None:
        self._latest = None

    def _extend(self, draft: Draft, view: View) -> None:
        if not draft.previous:
            draft.append("ids", np.empty(0))
            draft.append("rows", np.empty(0))
            draft.facts["last_id"] = 0
        for ids, rows in self._batches_after(view, draft.previous):
            draft.append("ids", ids)
            draft.append("rows", self.as_rows(rows))
            draft.facts["last_id"] = int(ids[-1])

    def _batches_after(self, view: View, edition: Edition | None) -> Iterator[tuple[Ids, bytes]]:
        batch = max(1, _BATCH_BYTES // self.row_bytes)
        return view.rows_after(edition.facts["last_id"] if edition else 0, batch)


def _last_id(view: View) -> int:
    return int(view.value("SELECT max(id) FROM contents") or 0)
