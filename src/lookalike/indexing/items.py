"""Items: pictures that a program hands over under a key, and whose originals are not kept.

They take SQLite's own short lock and never the writer's, so any number of programs can put beside a long `add`.
"""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from lookalike.common.threads import worker_count
from lookalike.errors import ArgumentError, PictureError
from lookalike.filters import Conditions, Filter, Value, checked_key, checked_mapping, checked_value, conditions_of
from lookalike.indexing.describing import Describer, Failed
from lookalike.indexing.fill.loop import Backlog, fill
from lookalike.indexing.fill.workers import Done, Workers
from lookalike.indexing.open_index import OpenIndex
from lookalike.indexing.settings import save_settings
from lookalike.media.handed import Handed, hand_over
from lookalike.media.picture import Source
from lookalike.media.stills import Still
from lookalike.results import AddReport, ProgressCallback
from lookalike.store.records import Content, DescriptorSet, parsed
from lookalike.store.store import Store
from lookalike.store.view import Edit, View

Attributes = Mapping[str, Value | None]
"""None stands for no such attribute."""
Item = tuple[str, Source] | tuple[str, Source, Attributes | None]

MOST_ATTRIBUTE_BYTES = 16_384
_MOST_WAITING_BYTES = 2**27


class _Described(NamedTuple):
    hash: bytes
    content: Content | None
    """None if the index had all of it."""


class _Given(NamedTuple):
    store: Store
    key: str
    attributes: str | None
    picture: Handed

    @property
    def size(self) -> int:
        return self.picture.size

    def read(self, describer: Describer) -> _Described:
        with self.store.read() as view:
            return self.read_unless_known(describer, view)

    def read_unless_known(self, describer: Describer, view: View) -> _Described:
        with self.picture.opened() as (digest, size, decode):
            if _has_all(view, describer.sets, digest):
                return _Described(digest, None)
            picture, metadata = decode()
        return _Described(digest, Content(digest, size, metadata, (describer.add(Still.of(picture)),)))


class _Refused(NamedTuple):
    key: Any
    reason: str
    size: int = 0

    def read(self, describer: Describer) -> _Described:
        raise PictureError(self.reason)


class _Items(Backlog):
    stage = "putting"
    in_order = True  # Of two with one key, the later stays.

    def __init__(self, index: OpenIndex, items: Iterable[Item]) -> None:
        index.store.prepare_to_edit()
        with index.store.read() as view:
            sets, is_as_wanted = _wanted(view), index.wants_keypoints in (None, bool(view.sets.keypoints.is_wanted))
        if not is_as_wanted:
            with index.store.edit() as edit:
                save_settings(edit, index, None)
                sets = _wanted(edit)
        super().__init__(index.store, sets, len(items) if isinstance(items, Sequence) else None)
        self._index, self._items = index, items
        self.counts, self.skipped = Counter[str](), list[tuple[Path | str, str]]()
        self.error: Exception | None = None
        """One in `items` waits here, so that all that came before it is still stored."""

    def rounds(self) -> Iterator[Iterable[_Given | _Refused]]:
        yield self._sources()

    def describe_now(self, view: View, given: _Given) -> _Described:
        described = given.read_unless_known(describer := Describer(self.sets, self._index.extractor), view)
        describer.finish()
        return described

    def commit(self, done: list[Done]) -> None:
        updated = self.counts["updated"]
        with self.store.edit(durable=True) as edit:
            self.sets = _wanted(edit)
            for source, outcome in done:
                self.write(edit, source, outcome)
        if self.counts["updated"] > updated:
            self.store.collect_if_free()
        else:
            self.store.catch_up()

    def write(self, edit: Edit, source: _Given, outcome: _Described | Failed) -> None:
        if isinstance(outcome, Failed):
            self.skipped.append((source.key, outcome.message))
            return
        if not self._is_current(edit, outcome):
            outcome = self.describe_now(edit, source)
        if outcome.content:
            edit.contents.put(outcome.content)
        before = edit.entries.item(key := source.key.encode())
        if before and (before.hash, before.attributes) == (outcome.hash, source.attributes):
            self.counts["unchanged"] += 1
        else:
            edit.entries.put_item(key, outcome.hash, source.attributes)
            self.counts["updated" if before else "added"] += 1

    def is_full(self, waiting: list[Done]) -> bool:
        return super().is_full(waiting) or sum(each.source.size for each in waiting) > _MOST_WAITING_BYTES

    def _is_current(self, view: View, item: _Described) -> bool:
        """Another program may have changed the sets, or collected the content, since it was described."""
        if not item.content:
            return _has_all(view, self.sets, item.hash)
        return item.content.pictures[0].descriptors.keys() == {each.id for each in self.sets}

    def _sources(self) -> Iterator[_Given | _Refused]:
        try:
            for item in self._items:
                if not (isinstance(item, tuple | list) and len(item) in (2, 3)):
                    raise ArgumentError(f"an item is (key, picture) or (key, picture, attributes), not {item!r:.40}")
                try:
                    yield _checked(self.store, *item)
                except (ArgumentError, PictureError) as error:
                    yield _Refused(item[0], str(error))
        except Exception as error:
            self.error = error


class Prepared(NamedTuple):
    """An item that is described, and not yet stored."""

    hash: bytes
    commit: Callable[[], None]


def prepare(index: OpenIndex, key: str, picture: Source, attributes: Attributes | None) -> Prepared:
    """On the caller's thread, so that an error reaches them as it is."""
    given, backlog = _checked(index.store, key, picture, attributes), _Items(index, ())
    with index.store.read() as view:
        described = backlog.describe_now(view, given)
    return Prepared(described.hash, lambda: backlog.commit([Done(given, described)]))


def put_many(index: OpenIndex, items: Iterable[Item], workers: int | None, progress: ProgressCallback) -> AddReport:
    if not isinstance(items, Iterable) or isinstance(items, str | bytes | Mapping):
        raise ArgumentError("put_many takes pairs of a key and a picture, such as those of a mapping's items()")
    describers, backlog = Workers(index.extractor, worker_count(workers)), _Items(index, items)
    fill(backlog, describers, progress)
    if backlog.error:
        raise backlog.error
    counts = backlog.counts
    return AddReport(
        added=counts["added"],
        updated=counts["updated"],
        unchanged=counts["unchanged"],
        skipped=backlog.skipped,
        moved=0,
        removed=0,
        offline=0,
        offline_folders=[],
        in_cloud=0,
        passed_over={},
        partial=[],
    )


def set_attributes(store: Store, key: str, changes: Attributes) -> None:
    name = checked_key(key)
    store.prepare_to_edit()
    with store.edit(durable=True) as edit:
        if not (item := edit.entries.item(name)):
            raise ArgumentError(f"no item has the key {key!r:.40}")
        text = _as_json({**parsed(dict, item.attributes or "{}"), **checked_mapping(changes)})
        if text != item.attributes:
            edit.entries.put_item(name, item.hash, text)
    store.erase_deleted()


def delete(store: Store, keys: Sequence[str], where: Filter | None) -> int:
    names, conditions = list(map(checked_key, keys)), conditions_of(where)
    if where is not None and not conditions:
        raise ArgumentError("the filter is empty, and would delete every item; to do that, give their keys")
    store.prepare_to_edit()
    with store.edit(durable=True) as edit:
        if conditions:
            names = [name for name in names or _may_pass(edit, conditions) if _passes(edit, name, conditions)]
        removed = sum(map(edit.entries.erase_item, names))
    store.collect_if_free()
    store.erase_deleted()
    return removed


def _may_pass(view: View, conditions: Conditions) -> list[bytes]:
    return [key for key, _, text in view.entries.item_keys() if conditions.admit_attributes(parsed(dict, text or "{}"))]


def _passes(view: View, key: bytes, conditions: Conditions) -> bool:
    return bool((item := view.entries.item(key)) and item.passes(conditions))


def _checked(store: Store, key: str, picture: Source, attributes: Attributes | None = None) -> _Given:
    checked_key(key)
    return _Given(store, key, _as_json(attributes), hand_over(picture))


def _as_json(attributes: Attributes | None) -> str | None:
    values = {name: checked_value(name, each) for name, each in checked_mapping(attributes).items() if each is not None}
    text = json.dumps(values, ensure_ascii=False, separators=(",", ":"))
    if (size := len(text.encode())) > MOST_ATTRIBUTE_BYTES:
        raise ArgumentError(f"an item's attributes may have {MOST_ATTRIBUTE_BYTES:,} bytes as JSON, not {size:,}")
    return text if values else None


def _wanted(view: View) -> list[DescriptorSet]:
    return [each for each in view.sets.all() if each.is_wanted]


def _has_all(view: View, wanted: Sequence[DescriptorSet], digest: bytes) -> bool:
    picture_id = view.pictures.first_of(digest)
    return picture_id is not None and all(view.descriptors.get(each, picture_id) for each in wanted)
