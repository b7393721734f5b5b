"""Searching by example."""

import operator
import os
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from lookalike.common.paths import path_order
from lookalike.errors import ArgumentError
from lookalike.media import Region, Source
from lookalike.methods.protocol import Method
from lookalike.methods.ranking import checked_weights, rank
from lookalike.results import Match
from lookalike.search.examples import Stored, example_rows, resolve_example
from lookalike.search.scope import Folders, resolve_scope
from lookalike.store.records import Entry, as_path
from lookalike.store.store import Store


class Hit(NamedTuple):
    entry: Entry
    score: float

    def as_match(self) -> Match:
        return Match(as_path(self.entry.path), self.score, is_offline(self.entry.path))


def is_offline(path: bytes) -> bool:
    return not os.path.exists(path)


def checked_top(top: int) -> int:
    if not hasattr(top, "__index__") or top < 1:
        raise ArgumentError(f"top must be a whole number of at least 1, not {top!r}")
    return operator.index(top)


def search(
    store: Store,
    method: Method[Any],
    like: Sequence[Source | Stored],
    *,
    top: int,
    region: Region | None = None,
    unlike: Sequence[Source | Stored] = (),
    within: Folders | None = None,
    weights: Sequence[float] | None = None,
    workers: int | None = None,
) -> list[Hit]:
    top, parts = checked_top(top), checked_weights(method, weights)
    if not like:
        raise ArgumentError("a search needs at least one picture")
    if region is not None and len(like) > 1:
        raise ArgumentError("a region needs a query of exactly one picture")
    with store.read() as view:
        scope = resolve_scope(view, within)
        examples = [resolve_example(view, source, method.decode_side, region) for source in like]
        opposites = [resolve_example(view, source, method.decode_side) for source in unlike]
        query = method.combine(example_rows(view, method, examples), example_rows(view, method, opposites), parts)
        own = examples[0] if len(examples) == 1 and not opposites and isinstance(examples[0], Stored) else Stored(0)
        table = store.rows.table(view)
        first = int(table.positions(np.array([own.content_id]))[0])
        positions, scores = rank(
            method,
            query,
            table.blocks,
            top,
            allowed=table.allowed(view, scope),
            first=first if first >= 0 else None,
            workers=workers,
        )
        hits = [
            Hit(entry, score)
            for content_id, score in zip(table.content_ids(positions).tolist(), scores.tolist(), strict=True)
            for entry in view.entries_of(content_id, scope)
        ]

    def order(hit: Hit) -> tuple[bool, bool, float, list[str]]:
        is_own = hit.entry.content_id == own.content_id
        return not is_own, not (is_own and hit.entry.path == own.own_path), -hit.score, path_order(hit.entry.path)

    return sorted(hits, key=order)[:top]
