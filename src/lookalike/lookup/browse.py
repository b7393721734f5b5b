"""Looking up and listing what an index holds."""

import operator
import os
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from lookalike.common.paths import Folders, Scope, UserPath, as_path
from lookalike.errors import ArgumentError
from lookalike.files.reading import content_hash, is_encoded, open_source
from lookalike.filters import Filter
from lookalike.lookup.examples import find_file
from lookalike.lookup.facts import as_entry
from lookalike.lookup.selection import resolve_scope, select
from lookalike.media.picture import Source
from lookalike.results import Entry
from lookalike.store.marks import Marks
from lookalike.store.records import StoredEntry
from lookalike.store.store import Store
from lookalike.store.view import View

_FILTERED_AT_ONCE = 1000


def entries(
    store: Store, within: Folders | None, where: Filter | None, after: Entry | None, limit: int | None, items: bool
) -> list[Entry]:
    if limit is not None and not (hasattr(limit, "__index__") and 0 <= limit < 2**63):
        raise ArgumentError(f"limit must be an integer that is not negative, not {limit!r}")
    if not isinstance(after, Entry | None):
        raise ArgumentError(f"after must be an entry, not {type(after).__name__}")
    with store.read() as view:
        selection, most = select(view, within, where), None if limit is None else operator.index(limit)
        page = _FILTERED_AT_ONCE if selection.conditions else most
        found = filter(selection.passes, _listed(view, selection.scope, after, page, items))
        marks = Marks()
        return [as_entry(each, marks) for each in islice(found, most)]


def _listed(
    view: View, scope: Scope | None, after: Entry | None, page: int | None, items: bool
) -> Iterator[StoredEntry]:
    """The files, and then perhaps the items, read a page at a time."""
    path = os.fsencode(after.path) if after and after.path else b""
    key = after.key.encode() if after and not after.path else b""
    while not key:
        yield from (found := view.entries.files(scope, path, page))
        if len(found) != page:
            break
        path = found[-1].path
    while items and not scope and (found := view.entries.items(key, page)):
        yield from found
        key = found[-1].key


def item(store: Store, key: bytes) -> Entry | None:
    with store.read() as view:
        return as_entry(found) if (found := view.entries.item(key)) else None


def keys(store: Store) -> list[str]:
    with store.read() as view:
        return [key.decode() for key, _, _ in view.entries.item_keys()]


def entry(store: Store, which: int | Source | Entry) -> Entry | None:
    with store.read() as view:
        file = _successor(view, which) if isinstance(which, Entry) else _find(view, which)
        return as_entry(file, Marks(file.hash)) if file else None


def folders(store: Store, within: Folders | None) -> dict[Path, int]:
    with store.read() as view:
        return {as_path(path): count for path, count in view.files.per_directory(resolve_scope(view, within)).items()}


def thumbnail(store: Store, which: Entry | UserPath) -> bytes | None:
    from lookalike.matching.keypoints import unpack

    with store.read() as view:
        file = _find(view, which.id if isinstance(which, Entry) else which)
        record = view.descriptors.get(view.sets.keypoints, file.picture_id) if file else None
    return unpack(record).jpeg if record else None


def _successor(view: View, earlier: Entry) -> StoredEntry | None:
    """A renamed file has a later id, and the same content and time of change. An edited one has the same path."""
    if not earlier.path:
        return view.entries.item(earlier.key.encode())
    if same := view.entries.by_id(earlier.id):
        return same
    twins = view.entries.of_picture(view.pictures.first_of(bytes.fromhex(earlier.hash)) or 0)
    moved = (each for each in twins if each.entry_id > earlier.id and as_entry(each).modified == earlier.modified)
    return max(moved, key=lambda each: each.entry_id, default=None) or view.entries.at(os.fsencode(earlier.path))


def _find(view: View, which: int | Source) -> StoredEntry | None:
    if isinstance(which, int):
        return view.entries.by_id(which) if 0 < which < 2**63 else None
    if isinstance(which, str | os.PathLike):
        return find_file(view, which)
    if not is_encoded(which):
        raise ArgumentError(f"an entry is found by its id, path or bytes, not by {type(which).__name__}")
    with open_source(which) as (file, _):
        picture_id = view.pictures.first_of(content_hash(file))
    return next(iter(view.entries.of_picture(picture_id)), None) if picture_id else None
