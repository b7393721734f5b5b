"""Searching by example."""

import operator
from collections.abc import Sequence
from functools import cache

import numpy as np

from lookalike.common.paths import Folders
from lookalike.errors import ArgumentError
from lookalike.filters import Filter
from lookalike.media.bars import without_bars
from lookalike.media.picture import Picture, Region
from lookalike.methods.protocol import Rows, checked_rows
from lookalike.methods.ranking import checked_weights, rank
from lookalike.results import Match
from lookalike.search import videos
from lookalike.search.examples import Query, Stored, as_frames, example_rows, resolve_example
from lookalike.search.facts import facts_of
from lookalike.search.hits import Hit, Ranking, Scored, hits_of
from lookalike.search.scope import select
from lookalike.store.opening import OpenIndex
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
        only = examples[0] if len(examples) == 1 and not opposites else None
        own, table = only if isinstance(only, Stored) else Stored(0), store.table(view)
        first = int(table.positions(np.array([own.picture_id]))[0])
        others, allowed = [method.combine(row[None], parts) for row in unliked], selection.allowed(store, view, table)

        def ask(rows: Rows) -> Ranking:
            @cache
            def ranking(depth: int) -> Scored:
                positions, scores = rank(
                    method,
                    method.combine(rows, parts),
                    table.blocks,
                    depth,
                    signs=table.signs,
                    unlike=others,
                    allowed=allowed,
                    first=first if first >= 0 else None,
                    workers=workers,
                )
                return list(zip(table.picture_ids(positions).tolist(), scores.tolist(), strict=True))

            return ranking

        if only and (frames := as_frames(view, only)):
            rows = example_rows(store, view, method, frames)
            hits = hits_of(view, selection, videos.like_frames(view, table, method, rows, parts, ask), top)
        else:
            ranking, pixels = ask(liked), without_bars(only.pixels) if isinstance(only, Picture) else None
            if isinstance(only, Picture) and pixels is not None and pixels is not only.pixels:
                ranking = videos.with_frames_of(view, ranking, ask(checked_rows(method, [pixels])))
            hits = hits_of(view, selection, ranking, top)
            if only and any(file.time is not None for file, _ in hits):
                pixels = videos.stored_pixels(view, own.picture_id) if pixels is None else pixels
                hits = (
                    hits if pixels is None else hits_of(view, selection, videos.by_pixels(view, ranking, pixels), top)
                )
        own_ids = set(view.siblings(own.picture_id)) if own.picture_id else ()

        def order(hit: Hit) -> tuple[bool, bool, float, object]:
            is_own = hit[0].picture_id in own_ids
            return not is_own, not (is_own and hit[0].path == own.own_path), -hit[1], entry_order(hit[0])

        return [Match(score=score, **facts_of(file)) for file, score in sorted(hits, key=order)[:top]]
