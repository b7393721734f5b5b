"""From words, and perhaps pictures, to matches."""

import operator
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from lookalike.common.paths import Folders
from lookalike.errors import ArgumentError, PictureError
from lookalike.filters import Filter
from lookalike.indexing.open_index import OpenIndex
from lookalike.indexing.text import describe
from lookalike.lookup.examples import Query, decoded, resolve_example
from lookalike.lookup.facts import facts_of
from lookalike.lookup.selection import checked_top, select
from lookalike.lookup.text_budget import describe_promising
from lookalike.lookup.text_rows import Seen
from lookalike.media.picture import Picture, Region
from lookalike.methods.neural.text import TextMethod
from lookalike.methods.protocol import checked_rows
from lookalike.ranking.compact import Floats
from lookalike.ranking.rows import Ids, Rows
from lookalike.results import Match, ProgressCallback
from lookalike.search.hits import Scored, hits_of
from lookalike.search.text_matches import TextMatches
from lookalike.store.records import TEXT_ROLE
from lookalike.store.store import Store
from lookalike.store.view import View, entry_order

DEFAULT_BUDGET = 400
_FEEDBACK_PICTURES = 30


def search_text(
    index: OpenIndex,
    text: str,
    *,
    like: Sequence[Query],
    unlike: Sequence[Query],
    region: Region | None,
    top: int,
    within: Folders | None,
    where: Filter | None,
    budget: int | None,
    progress: ProgressCallback,
) -> TextMatches:
    top, budget, store = checked_top(top), _checked_budget(budget), index.store
    if not isinstance(text, str) or not text.strip():
        raise ArgumentError(f"give some words to search for, not {text!r:.40}")
    if region is not None and len(like) != 1:
        raise ArgumentError("a region needs a query of exactly one picture")
    with store.read() as view:
        selection, cheap = select(view, within, where), index.method(view.search_set)
        method = index.text_method(view.find_set(TEXT_ROLE))
        words, seen = method.embed_text(text), Seen(store, view, selection, method)
        liked, unliked = _rows(store, view, method, like, region), _rows(store, view, method, unlike)
    query = method.ask(words, liked)
    cosines = seen.cosines(query)
    is_kept = not budget or describe_promising(store, cheap, method, query, seen, cosines, budget, progress)
    if len(unliked) and len(best := _best(cosines, _FEEDBACK_PICTURES)):
        cosines = seen.cosines(method.steer_away(query, unliked, seen.rows(best)))

    def ranking(depth: int) -> Scored:
        best = _best(cosines, depth)
        return sorted(
            zip(best.tolist(), method.as_scores(cosines[best]).tolist(), strict=True), key=lambda each: -each[1]
        )

    with store.read() as view:
        hits = hits_of(view, selection, ranking, top)
        hits.sort(key=lambda hit: (-hit[1], entry_order(hit[0])))
        matches = TextMatches(Match(score=score, **facts_of(file)) for file, score in hits[:top])
    matches.seen, matches.pictures = int(np.count_nonzero(~np.isnan(cosines))), len(seen.pictures)
    matches.kept = is_kept
    return matches


def _checked_budget(budget: int | None) -> int:
    if budget is None:
        return DEFAULT_BUDGET
    if not hasattr(budget, "__index__") or budget < 0:
        raise ArgumentError(f"budget must be a whole number that is not negative, not {budget!r}")
    return min(operator.index(budget), 2**40)


def _best(cosines: Floats, count: int) -> Ids:
    """With all that tie with the last, in any order."""
    known = cosines[~np.isnan(cosines)]
    return np.flatnonzero(cosines >= (np.partition(known, -count)[-count] if len(known) > count else -np.inf))


def _rows(store: Store, view: View, method: TextMethod, queries: Sequence[Query], region: Region | None = None) -> Rows:
    rows = [_row(store, view, method, query, region) for query in queries]
    return np.array(rows, method.row_dtype).reshape(-1, method.row_width)


def _row(store: Store, view: View, method: TextMethod, query: Query, region: Region | None) -> Rows:
    """An example is described whatever the budget."""
    example, stored = resolve_example(view, query, region), view.find_set(TEXT_ROLE)
    if isinstance(example, Picture):
        return checked_rows(method, [example.pixels]).ravel()
    if stored and (row := store.matrix(stored).row(view, example.picture_id)) is not None:
        return row
    with suppress(PictureError):
        return checked_rows(method, [decoded(query).pixels]).ravel()
    for found in next(describe(store, method, np.array([example.picture_id]), 1)):
        return found.row
    raise PictureError("an example is offline or an item, and the index has no thumbnail of it")
