"""Searching by example."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np

from lookalike.common.paths import Folders
from lookalike.errors import ArgumentError
from lookalike.filters import Filter
from lookalike.indexing.open_index import OpenIndex
from lookalike.lookup.examples import Example, Query, Stored, as_frames, example_rows, resolve_example
from lookalike.lookup.facts import facts_of
from lookalike.lookup.selection import Selection, checked_top, select
from lookalike.media.picture import Picture, Region
from lookalike.media.video.bars import without_bars
from lookalike.methods.protocol import Method, checked_rows, checked_weights
from lookalike.ranking.rank import rank
from lookalike.ranking.rows import Rows
from lookalike.results import Match
from lookalike.search import videos
from lookalike.search.hits import Hit, Ranking, Scored, hits_of
from lookalike.store.tables.entries import entry_order
from lookalike.store.view import View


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
        method = index.method(view.sets.search)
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
        elif only:
            hits = _hits_of_picture(view, selection, method, only, ask(liked), ask, top)
        else:
            hits = hits_of(view, selection, ask(liked), top)
        own_ids = set(view.pictures.siblings(own.picture_id)) if own.picture_id else ()

        def order(hit: Hit) -> tuple[bool, bool, float, object]:
            is_own = hit[0].picture_id in own_ids
            return not is_own, not (is_own and hit[0].entry_id == own.entry_id), -hit[1], entry_order(hit[0])

        return [Match(score=score, **facts_of(file)) for file, score in sorted(hits, key=order)[:top]]


def _hits_of_picture(
    view: View,
    selection: Selection,
    method: Method[Any],
    picture: Example,
    ranking: Ranking,
    ask: Callable[[Rows], Ranking],
    top: int,
) -> list[Hit]:
    """It may be a screenshot, so videos' frames are also sought without its bars, and told apart by its pixels."""
    if isinstance(picture, Picture) and (trimmed := without_bars(picture.pixels)) is not picture.pixels:
        ranking = videos.with_frames_of(view, ranking, ask(checked_rows(method, [trimmed])))
    hits = hits_of(view, selection, ranking, top)
    if not any(file.is_video for file, _ in hits):
        return hits
    pixels = trimmed if isinstance(picture, Picture) else videos.stored_pixels(view, picture.picture_id)
    if pixels is None:
        return hits
    shot = videos.Screenshot(view, pixels)
    hits = hits_of(view, selection, shot.reordered(ranking), top)
    return [(file._replace(time=shot.time_in(file)), score) for file, score in hits]
