"""Searching by example."""

import operator
from collections.abc import Sequence

import numpy as np

from lookalike.common.paths import Folders
from lookalike.errors import ArgumentError
from lookalike.filters import Filter
from lookalike.media.picture import Region
from lookalike.methods.ranking import checked_weights, rank
from lookalike.results import Match
from lookalike.search.examples import Query, Stored, example_rows, resolve_example
from lookalike.search.facts import facts_of
from lookalike.search.scope import select
from lookalike.store.opening import OpenIndex
from lookalike.store.records import FilePicture
from lookalike.store.view import entry_order


def checked_top(top: int) -> int:
    if not hasattr(top, "__index__") or top < 1:
        raise ArgumentError(f"top must be a whole number of at least 1, not {top!r}")
    return operator.index(top)


def search(
    index: OpenIndex,
    like: Sequence[Query],
    *,
    top: int,
    region: Region | None = None,
    unlike: Sequence[Query] = (),
    within: Folders | None = None,
    where: Filter | None = None,
    weights: Sequence[float] | None = None,
    workers: int | None = None,
) -> list[Match]:
    top, store = checked_top(top), index.store
    if not like:
        raise ArgumentError("a search needs at least one picture")
    if region is not None and len(like) > 1:
        raise ArgumentError("a region needs a query of exactly one picture")
    with store.read() as view:
        method = index.method(view.search_set)
        parts, selection = checked_weights(method, weights), select(view, within, where)
        examples = [resolve_example(view, source, region) for source in like]
        opposites = [resolve_example(view, source) for source in unlike]
        liked, unliked = (example_rows(store, view, method, each) for each in (examples, opposites))
        query = method.combine(liked, parts)
        own = examples[0] if len(examples) == 1 and not opposites and isinstance(examples[0], Stored) else Stored(0)
        table = store.table(view)
        first = int(table.positions(np.array([own.picture_id]))[0])
        positions, scores = rank(
            method,
            query,
            table.blocks,
            top,
            signs=table.signs,
            unlike=[method.combine(row[None], parts) for row in unliked],
            allowed=selection.allowed(store, view, table),
            first=first if first >= 0 else None,
            workers=workers,
        )
        scored = zip(table.picture_ids(positions).tolist(), scores.tolist(), strict=True)
        hits = [(file, score) for picture_id, score in scored for file in selection.files_of(view, picture_id)]

        def order(hit: tuple[FilePicture, float]) -> tuple[bool, bool, float, object]:
            is_own = hit[0].picture_id == own.picture_id
            return not is_own, not (is_own and hit[0].path == own.own_path), -hit[1], entry_order(hit[0])

        return [Match(score=score, **facts_of(file)) for file, score in sorted(hits, key=order)[:top]]
