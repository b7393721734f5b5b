"""Many searches at once, one on each core."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import starmap

from lookalike.common.paths import Folders
from lookalike.common.threads import ordered_map
from lookalike.drawing.result_list import ResultList
from lookalike.errors import ArgumentError, PictureError
from lookalike.files.reading import is_encoded
from lookalike.filters import Filter
from lookalike.indexing.open_index import OpenIndex
from lookalike.lookup.examples import Query, as_queries
from lookalike.lookup.selection import checked_top, select
from lookalike.methods.protocol import checked_weights
from lookalike.results import Match
from lookalike.search.by_example import search

log = logging.getLogger(__name__)


def search_many(
    index: OpenIndex,
    queries: Iterable[Query | Sequence[Query]],
    *,
    top: int,
    within: Folders | None,
    where: Filter | None,
    weights: Sequence[float] | None,
    on_error: str,
) -> list[list[Match]]:
    if not isinstance(queries, Iterable) or is_encoded(queries) or getattr(queries, "ndim", 4) < 4:
        raise ArgumentError("search_many takes a list of queries; use search for one")
    if on_error not in ("raise", "skip"):
        raise ArgumentError(f"on_error is 'raise' or 'skip', not {on_error!r}")
    with index.store.read() as view:  # These are no one query's fault, and so are never skipped.
        checked_top(top)
        checked_weights(index.method(view.sets.search), weights)
        select(view, within, where)

    @contextmanager
    def skippable(number: int) -> Iterator[None]:
        try:
            yield
        except (ArgumentError, PictureError) as error:
            if on_error == "raise":
                raise
            log.warning("the query at position %d is skipped: %s", number, error)

    def read(number: int, query: Query | Sequence[Query]) -> tuple[int, list[Query]] | None:
        """On the caller's thread, before they can close an open file."""
        with skippable(number):
            return number, as_queries(query)
        return None

    def answer(numbered: tuple[int, list[Query]] | None) -> list[Match]:
        found: list[Match] = ResultList()
        if numbered:
            with skippable(numbered[0]):
                found += search(index, numbered[1], top=top, within=within, where=where, weights=weights, workers=1)
        return found

    return list(ordered_map(answer, starmap(read, enumerate(queries))))
