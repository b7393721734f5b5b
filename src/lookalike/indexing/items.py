"""Items: pictures that a program hands over under a key, and whose originals are not kept.

They take SQLite's own short lock and never the writer's, so any number of programs can put beside a long `add`.
"""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from lookalike.common.threads import ordered_map, worker_count
from lookalike.errors import ArgumentError, PictureError
from lookalike.filters import Value, checked_key, checked_mapping, checked_value
from lookalike.indexing.commit import in_turns
from lookalike.indexing.open_index import OpenIndex
from lookalike.indexing.run import store_wishes
from lookalike.indexing.task import Read, describe_read
from lookalike.media.handed import Handed, hand_over
from lookalike.media.picture import Source
from lookalike.results import AddReport, Progress, ProgressCallback
from lookalike.store.edit import Edit
from lookalike.store.records import Content, DescriptorSet
from lookalike.store.store import Store
from lookalike.store.view import View

Item = tuple[str, Source] | tuple[str, Source, Mapping[str, Value] | None]

MOST_ATTRIBUTE_BYTES = 16_384
_BATCH, _BATCH_BYTES = 8, 2**22
_MOST_WAITING_BYTES = 2**27


class _Given(NamedTuple):
    key: bytes
    attributes: str | None
    picture: Handed


class _Described(NamedTuple):
    given: _Given
    hash: bytes
    content: Content | None
    """None if the index had all of it."""


class _Refused(NamedTuple):
    key: Any
    reason: str


_Found = tuple[_Given, bytes, Read | None]
"""With its hash, and its pixels unless the index has all of it."""


def put(index: OpenIndex, key: str, picture: Source, attributes: Mapping[str, Value] | None) -> None:
    given = _checked(key, picture, attributes)
    _prepare(index)
    with index.store.read() as view:
        described = _describe_one(index, view, given)
    _write_all(index, [described])


def put_many(index: OpenIndex, items: Iterable[Item], workers: int | None, progress: ProgressCallback) -> AddReport:
    if not isinstance(items, Iterable) or isinstance(items, str | bytes | Mapping):
        raise ArgumentError("put_many takes pairs of a key and a picture, such as those of a mapping's items()")
    workers, total = worker_count(workers), len(items) if isinstance(items, Sequence) else 0
    counts, skipped, failures = Counter[str](), list[tuple[Path | str, str]](), list[Exception]()
    _prepare(index)

    def write(outcomes: list[_Described | _Refused]) -> None:
        skipped.extend(each for each in outcomes if isinstance(each, _Refused))
        counts.update(_write_all(index, [each for each in outcomes if isinstance(each, _Described)]))

    in_turns(
        ordered_map(partial(_describe_batch, index), _batches(items, failures), workers),
        write,
        lambda done: progress(Progress("putting", done, total)),
        is_full=lambda waiting: (
            sum(each.given.picture.size for each in waiting if isinstance(each, _Described)) > _MOST_WAITING_BYTES
        ),
    )
    if failures:
        raise failures[0]
    return AddReport(counts["added"], counts["updated"], 0, counts["unchanged"], 0, [(*each,) for each in skipped])


def delete(store: Store, keys: Sequence[str]) -> int:
    names = list(map(checked_key, keys))
    store.prepare_to_edit()
    with store.edit(durable=True) as edit:
        removed = sum(map(edit.erase_item, names))
    store.collect_if_free()
    store.erase_deleted()
    return removed


def _checked(key: str, picture: Source, attributes: Mapping[str, Value] | None = None) -> _Given:
    name = checked_key(key)
    values = {name: checked_value(name, value) for name, value in checked_mapping(attributes).items()}
    text = json.dumps(values, ensure_ascii=False, separators=(",", ":"))
    if (size := len(text.encode())) > MOST_ATTRIBUTE_BYTES:
        raise ArgumentError(f"an item's attributes may have {MOST_ATTRIBUTE_BYTES:,} bytes as JSON, not {size:,}")
    return _Given(name, text if values else None, hand_over(picture))


def _batches(items: Iterable[Item], failures: list[Exception]) -> Iterator[list[_Given | _Refused]]:
    """An error in `items` goes to `failures`, so that all that came before it is still stored."""
    batch: list[_Given | _Refused] = []
    try:
        for item in items:
            if not (isinstance(item, tuple | list) and len(item) in (2, 3)):
                raise ArgumentError(f"an item is (key, picture) or (key, picture, attributes), not {item!r:.40}")
            try:
                batch.append(_checked(*item))
            except (ArgumentError, PictureError) as error:
                batch.append(_Refused(item[0], str(error)))
            size = sum(each.picture.size for each in batch if isinstance(each, _Given))
            if len(batch) == _BATCH or size >= _BATCH_BYTES:
                yield batch
                batch = []
    except Exception as error:
        failures.append(error)
    yield batch


def _prepare(index: OpenIndex) -> None:
    index.store.prepare_to_edit()
    with index.store.read() as view:
        is_as_wished = index.wants_keypoints in (None, bool(view.keypoints_set.is_wanted))
    if not is_as_wished:
        with index.store.edit() as edit:
            store_wishes(edit, index, None)


def _describe_batch(index: OpenIndex, batch: Sequence[_Given | _Refused]) -> list[_Described | _Refused]:
    found, refused = list[_Found](), list[_Refused]()
    with index.store.read() as view:
        wanted = _wanted(view)
        for given in batch:
            if isinstance(given, _Refused):
                refused.append(given)
                continue
            try:
                found.append(_read(view, wanted, given))
            except (ArgumentError, PictureError) as error:
                refused.append(_Refused(given.key.decode(), str(error)))
    return [*_describe(index, wanted, found), *refused]


def _describe_one(index: OpenIndex, view: View, given: _Given) -> _Described:
    wanted = _wanted(view)
    return _describe(index, wanted, [_read(view, wanted, given)])[0]


def _read(view: View, wanted: Sequence[DescriptorSet], given: _Given) -> _Found:
    with given.picture.opened() as (digest, size, decode):
        return given, digest, None if _has_all(view, wanted, digest) else Read(digest, size, *decode())


def _describe(index: OpenIndex, wanted: Sequence[DescriptorSet], found: Sequence[_Found]) -> list[_Described]:
    contents = iter(describe_read([read for _, _, read in found if read], wanted, index.method))
    return [_Described(given, digest, next(contents) if read else None) for given, digest, read in found]


def _wanted(view: View) -> list[DescriptorSet]:
    return [each for each in view.sets() if each.is_wanted]


def _has_all(view: View, wanted: Sequence[DescriptorSet], digest: bytes) -> bool:
    picture_id = view.first_picture_id(digest)
    return picture_id is not None and all(view.descriptor(each, picture_id) for each in wanted)


def _write_all(index: OpenIndex, items: Sequence[_Described]) -> list[str]:
    """How each is counted."""
    with index.store.edit(durable=True) as edit:
        wanted = _wanted(edit)
        counted = [_write(index, edit, wanted, each) for each in items]
    if "updated" in counted:
        index.store.collect_if_free()
    else:
        index.store.catch_up()
    return counted


def _write(index: OpenIndex, edit: Edit, wanted: Sequence[DescriptorSet], item: _Described) -> str:
    set_ids = {each.id for each in wanted}
    is_current = (
        item.content.pictures[0].descriptors.keys() == set_ids if item.content else _has_all(edit, wanted, item.hash)
    )
    if not is_current:  # Another program has changed the sets, or collected the content, since this was described.
        item = _describe_one(index, edit, item.given)
    if item.content:
        edit.put_content(item.content)
    key, attributes, _ = item.given
    before = edit.item(key)
    if before and (before.hash, before.attributes) == (item.hash, attributes):
        return "unchanged"
    edit.put_item(key, item.hash, attributes)
    return "updated" if before else "added"
