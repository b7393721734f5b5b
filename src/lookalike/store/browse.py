"""The catalogue as the web page shows it: a screenful at a time, however much it holds."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from lookalike.common.paths import Scope, split
from lookalike.store.records import as_path
from lookalike.store.view import PLACED_FILES, View, in_scope

_CARD = (
    "files.id, path, name, files.size, modified, content_id, hash, width, height, json_extract(origin, '$.captured')"
)
_WITH_CONTENTS = "CROSS JOIN contents ON contents.id = content_id"


class Card(NamedTuple):
    """An indexed file, with what a viewer wants to know of its picture."""

    id: int
    path: bytes
    size: int
    modified: int
    """In microseconds."""
    content_id: int
    hash: bytes
    width: int
    height: int
    captured: str | None

    @property
    def file(self) -> Path:
        return as_path(self.path)


def cards_by_id(view: View, file_ids: Iterable[int]) -> dict[int, Card]:
    tables = f"files CROSS JOIN directories ON directories.id = directory_id {_WITH_CONTENTS}"
    found = _cards(view, tables, "files.id IN (SELECT value FROM json_each(?))", json.dumps(list(file_ids)))
    return {card.id: card for card in found}


def card_at(view: View, path: bytes) -> Card | None:
    return next(iter(_placed_cards(view, "path = ? AND name = ?", *split(path))), None)


def cards_after(view: View, scope: Scope | None, after: bytes, limit: int) -> list[Card]:
    """The next files past the path `after`, by directory and then by name. Both queries walk an index in order."""
    directory, name = split(after) if after else (b"", b"")
    condition, bounds = in_scope(scope)
    cards = _placed_cards(
        view, f"path = ? AND name > ? AND {condition} ORDER BY name LIMIT ?", directory, name, *bounds, limit
    )
    rest = limit - len(cards)
    return cards + _placed_cards(
        view, f"{condition} AND path > ? ORDER BY path, name LIMIT ?", *bounds, directory, rest
    )


def files_per_directory(view: View, scope: Scope | None) -> dict[bytes, int]:
    condition, bounds = in_scope(scope)
    count = "SELECT count(*) FROM files WHERE directory_id = directories.id"
    return dict(view.sql(f"SELECT path, ({count}) FROM directories WHERE {condition}", *bounds))


def _placed_cards(view: View, condition: str, *parameters: object) -> list[Card]:
    return _cards(view, f"{PLACED_FILES} {_WITH_CONTENTS}", condition, *parameters)


def _cards(view: View, tables: str, condition: str, *parameters: object) -> list[Card]:
    found = view.sql(f"SELECT {_CARD} FROM {tables} WHERE {condition}", *parameters)
    return [Card(row[0], row[1] + row[2], *row[3:]) for row in found]
