"""Storing an item unless the index has a copy of it, as one step for any number of processes."""

from lookalike.errors import PictureError
from lookalike.files.reading import rereadable
from lookalike.indexing.items import Attributes, prepare
from lookalike.indexing.open_index import OpenIndex
from lookalike.lookup.facts import facts_of
from lookalike.media.picture import Source
from lookalike.results import Location
from lookalike.search.locate import locate


def put_unless_copy(index: OpenIndex, key: str, picture: Source, attributes: Attributes | None) -> Location | None:
    """The slow part comes before the lock. Under it, the search is repeated only if the index has changed since."""
    store, picture = index.store, rereadable(picture)
    item = prepare(index, key, picture, attributes)

    def find_copy() -> Location | None:
        return _same_bytes(index, key, item.hash) or _located(index, key, picture)

    revision = store.revision()
    if copy := find_copy():
        return copy
    with store.admitting():
        if store.revision() != revision and (copy := find_copy()):
            return copy
        item.commit()
    return None


def _same_bytes(index: OpenIndex, key: str, digest: bytes) -> Location | None:
    with index.store.read() as view:
        entries = view.entries.of_picture(view.pictures.first_of(digest) or 0)
        if not (other := next((each for each in entries if each.key != key.encode()), None)):
            return None
        return Location(score=1.0, box=(0, 0, other.width, other.height), kind="copy", **facts_of(other))


def _located(index: OpenIndex, key: str, picture: Source) -> Location | None:
    try:
        found = locate(index, picture, top=2)  # Copies come first, and one may be the item that is replaced.
    except PictureError:  # It was decoded before, so it is blank, and only its bytes can have a copy.
        return None
    return next((each for each in found if each.kind == "copy" and (each.path or each.key != key)), None)
