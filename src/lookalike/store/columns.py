"""The facts that filters test, as arrays in memory. Each is read when it is first needed, and then only extended."""

import threading
from collections.abc import Callable, Hashable, Iterable, Iterator
from datetime import datetime, timedelta
from functools import lru_cache
from itertools import chain, islice
from operator import itemgetter
from typing import Any

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray

from lookalike.filters import Conditions, comparable
from lookalike.media.metadata.facts import Metadata, capture_time
from lookalike.ranking.rows import Ids
from lookalike.store.matrix import Mask
from lookalike.store.records import Commit, parsed
from lookalike.store.tables.entries import IS_ITEM
from lookalike.store.view import View

_KEPT_ATTRIBUTES = 16
_ROWS_AT_ONCE = 2**16
_NEW_PICTURES = "pictures CROSS JOIN contents ON contents.id = content_id WHERE pictures.id > ? AND pictures.id <= ?"
_NEW_ITEMS = f"entries WHERE {IS_ITEM} AND id > ? AND id <= ?"


class _Column:
    """A number for each id, and 0 for none. What an id stands for never changes."""

    def __init__(self, dtype: type[np.integer[Any]]) -> None:
        self.values: NDArray[np.integer[Any]] = np.zeros(1, dtype)
        self.codes: dict[Any, int] = {}
        """In a column of names, the number of each."""

    def extend(self, last_id: int, read: Callable[[int, int], Iterable[tuple[int, int]]]) -> None:
        if last_id >= len(self.values):
            rows, values = iter(read(len(self.values) - 1, last_id)), np.zeros(last_id + 1, self.values.dtype)
            values[: len(self.values)] = self.values
            while len(found := np.fromiter(chain.from_iterable(islice(rows, _ROWS_AT_ONCE)), np.int64)):
                values[found[::2]] = found[1::2]
            self.values = values

    def code(self, name: Hashable) -> int:
        return self.codes.setdefault(name, len(self.codes) + 1)

    def among(self, codes: list[int], last_id: int) -> Mask:
        values = self.values[: last_id + 1]
        return np.asarray(values == codes[0] if len(codes) == 1 else np.isin(values, codes))


class Columns:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._start_afresh(0)

    def passing(self, view: View, conditions: Conditions) -> Mask:
        """By picture id. It may also be true of a picture that no entry has."""
        with self._lock:
            if (stale := view.value("SELECT count(*) FROM contents WHERE is_stale")) != self._stale:
                self._start_afresh(stale)
            last = _last_id(view, "pictures")
            mask = np.ones(last + 1, bool)
            for each in self._picture_tests(view, conditions, last):
                mask &= each[: last + 1]
            if conditions.attributes:
                mask &= self._with_attributes(view, conditions, last)
            return mask

    def _start_afresh(self, stale: int) -> None:
        """Only the metadata of a stale content is ever changed."""
        self._stale = stale
        self._taken, self._cameras, self._sides = _Column(np.int64), _Column(np.int32), _Column(np.int32)
        self._attributes: LRUCache[str, _Column] = LRUCache(_KEPT_ATTRIBUTES)
        self._item_pictures = _Column(np.intp)
        self._items_at: Commit | None = None
        self._redated_at: Commit | None = None
        self._is_entry = np.zeros(1, bool)

    def _picture_tests(self, view: View, conditions: Conditions, last: int) -> Iterator[Mask]:
        def metadata(field: str, *ids: int) -> Iterator[tuple[int, str]]:
            value = f"CASE WHEN json_valid(metadata) THEN json_extract(metadata, '$.{field}') END"
            return filter(itemgetter(1), view.sql(f"SELECT pictures.id, {value} FROM {_NEW_PICTURES}", *ids))

        if conditions.taken:
            self._taken.extend(
                last,
                lambda *ids: ((id, _moment(capture_time(text))) for id, text in metadata("captured", *ids)),
            )
            first, end = map(_moment, conditions.taken)
            passes, (ids, moments) = (self._taken.values >= first) & (self._taken.values <= end), self._redated(view)
            passes[ids] = False
            passes[ids[(moments >= first) & (moments <= end)]] = True
            yield passes
        if conditions.camera:
            cameras = self._cameras
            cameras.extend(last, lambda *ids: ((id, cameras.code(name)) for id, name in metadata("camera", *ids)))
            yield cameras.among([code for name, code in cameras.codes.items() if conditions.admit_camera(name)], last)
        if conditions.min_side:
            sides = "SELECT id, min(width, height) FROM pictures WHERE id > ? AND id <= ?"
            self._sides.extend(last, lambda *ids: view.sql(sides, *ids))
            yield self._sides.values >= conditions.min_side

    def _redated(self, view: View) -> NDArray[np.int64]:
        """Pictures, and the date that each of their files has. Through sidecars these may differ, and change."""
        if view.commit != self._redated_at:
            files = view.entries.sharing_content_with_sidecars()
            rows = [(each.picture_id, _moment(each.taken(parsed(Metadata, each.metadata)))) for each in files]
            self._redated_at, self._dates = view.commit, np.array(rows, np.int64).reshape(-1, 2).T
        return self._dates

    def _with_attributes(self, view: View, conditions: Conditions, last_picture: int) -> Mask:
        last = _last_id(view, "entries")
        picture = "(SELECT min(id) FROM pictures WHERE content_id = entries.content_id)"
        self._item_pictures.extend(last, lambda *ids: view.sql(f"SELECT id, {picture} FROM {_NEW_ITEMS}", *ids))
        passes = self._entries_at(view, last).copy()
        for name, choices in conditions.attributes:
            column = self._attribute(view, name, last)
            tried = column.codes if choices.ranges else choices.values & column.codes.keys()
            passes &= column.among([column.codes[each] for each in tried if choices.admit(each[1])], last)
        mask = np.zeros(last_picture + 1, bool)
        mask[self._item_pictures.values[: last + 1][passes]] = True
        return mask

    def _attribute(self, view: View, name: str, last: int) -> _Column:
        column = self._attributes.setdefault(name, _Column(np.int32))

        @lru_cache(4096)
        def code(text: str) -> int:
            attributes = parsed(dict, text)
            return column.code(comparable(attributes[name])) if name in attributes else 0

        texts = f"SELECT id, attributes FROM {_NEW_ITEMS} AND attributes IS NOT NULL"
        column.extend(last, lambda *ids: ((id, code(text)) for id, text in view.sql(texts, *ids)))
        return column

    def _entries_at(self, view: View, last: int) -> Mask:
        """Which ids are entries. A count tells whether any has gone since the last time."""
        if view.commit != self._items_at:
            is_later = self._items_at is not None and self._items_at.number < view.commit.number
            known = self._is_entry if is_later else np.zeros(1, bool)
            self._is_entry = np.pad(known, (0, last + 1 - len(known)))
            self._is_entry[_entry_ids(view, len(known), last + 1)] = True
            self._drop_the_gone(view, 0, last + 1, int(np.count_nonzero(self._is_entry)) - view.entries.count())
            self._items_at = view.commit
        return self._is_entry

    def _drop_the_gone(self, view: View, start: int, end: int, gone: int) -> None:
        """By halving, since counting is several times as quick as listing."""
        if gone and end - start <= gone * _ROWS_AT_ONCE // 16:
            self._is_entry[start:end] = False
            self._is_entry[_entry_ids(view, start, end)] = True
        elif gone:
            middle = (start + end) // 2
            count = view.value("SELECT count(*) FROM entries WHERE id >= ? AND id < ?", start, middle)
            early = int(np.count_nonzero(self._is_entry[start:middle])) - count
            self._drop_the_gone(view, start, middle, early)
            self._drop_the_gone(view, middle, end, gone - early)


def _entry_ids(view: View, start: int, end: int) -> Ids:
    return view.ids("SELECT id FROM entries WHERE id >= ? AND id < ?", start, end)


def _last_id(view: View, table: str) -> int:
    """The highest that it has ever had."""
    return int(view.value("SELECT max(seq) FROM sqlite_sequence WHERE name = ?", table) or 0)


def _moment(when: datetime | None) -> int:
    return 0 if when is None else 1 + (when - datetime.min) // timedelta.resolution
