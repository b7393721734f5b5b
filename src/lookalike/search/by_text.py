"""From text, and perhaps pictures, to matches."""

import operator
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from lookalike.common.paths import Folders
from lookalike.errors import ArgumentError, PictureError
from lookalike.filters import Filter
from lookalike.indexing.describing import Describer, Failed, describe
from lookalike.indexing.extractors import TextExtractor
from lookalike.indexing.fill.text import StoredPicture
from lookalike.indexing.open_index import OpenIndex
from lookalike.lookup.examples import Query, decoded, resolve_example
from lookalike.lookup.facts import facts_of
from lookalike.lookup.selection import checked_top, select
from lookalike.lookup.text_budget import TextBudget
from lookalike.lookup.text_rows import DescribedRows
from lookalike.media.picture import Picture, Region
from lookalike.methods.downloads import reporting_downloads
from lookalike.methods.neural.text import TextModel
from lookalike.ranking.compact import Floats
from lookalike.ranking.rows import Ids, Rows
from lookalike.results import Match, ProgressCallback
from lookalike.search.hits import Scored, hits_of
from lookalike.search.text_matches import TextMatches
from lookalike.store.records import TEXT_ROLE
from lookalike.store.store import Store
from lookalike.store.tables.entries import entry_order
from lookalike.store.view import View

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
    with store.read() as view, reporting_downloads(progress):
        selection, cheap = select(view, within, where), index.method(view.sets.search)
        model = index.text_extractor(view.sets.find(TEXT_ROLE)).model
        vector, seen = model.embed_text(text), DescribedRows(store, view, selection, model)
        liked, unliked = _rows(store, view, model, like, region), _rows(store, view, model, unlike)
    query = model.ask(vector, liked)
    cosines = seen.cosines(query)
    is_kept = not budget or TextBudget(store, cheap, seen, query, cosines, budget).spend(progress)
    if len(unliked) and len(best := _best(cosines, _FEEDBACK_PICTURES)):
        cosines = seen.cosines(model.steer_away(query, unliked, seen.rows(best)))

    def ranking(depth: int) -> Scored:
        best = _best(cosines, depth)
        return sorted(
            zip(best.tolist(), model.as_scores(cosines[best]).tolist(), strict=True), key=lambda each: -each[1]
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
        raise ArgumentError(f"budget must be an integer that is not negative, not {budget!r}")
    return min(operator.index(budget), 2**40)


def _best(cosines: Floats, count: int) -> Ids:
    """With all that tie with the last, in any order."""
    known = cosines[~np.isnan(cosines)]
    return np.flatnonzero(cosines >= (np.partition(known, -count)[-count] if len(known) > count else -np.inf))


def _rows(store: Store, view: View, model: TextModel, queries: Sequence[Query], region: Region | None = None) -> Rows:
    rows = [_row(store, view, model, query, region) for query in queries]
    return np.array(rows, np.int8).reshape(-1, model.layout.row_width)


def _row(store: Store, view: View, model: TextModel, query: Query, region: Region | None) -> Rows:
    """An example is described whatever the budget."""
    example, stored = resolve_example(view, query, region), view.sets.find(TEXT_ROLE)
    if isinstance(example, Picture):
        return model.describe([example.pixels]).ravel()
    if stored and (row := store.matrix(stored).row(view, example.picture_id)) is not None:
        return row
    with suppress(PictureError):
        return model.describe([decoded(query).pixels]).ravel()
    extractor = TextExtractor(model)
    (found,) = describe(
        [StoredPicture(store, example.picture_id)], Describer([extractor.new_set(TEXT_ROLE)], lambda _: extractor)
    )
    if isinstance(found, Failed):
        raise PictureError("an example is offline or an item, and the index has no thumbnail of it")
    return np.frombuffer(found.data, np.int8)
