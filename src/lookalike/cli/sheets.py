"""`--sheet`: the query and its results as one picture."""

from collections.abc import Sequence
from pathlib import Path

import lookalike
from lookalike import Entry, Flaw, Label, Match
from lookalike.cli.terminal import warn

Box = tuple[int, int, int, int]

_MOST_RESULTS = 200


def draw_matches(
    sheet: str,
    index: "lookalike.Index",
    like: Sequence[str | Entry],
    matches: Sequence[Match],
    region: Box | None = None,
    unlike: Sequence[str] = (),
    text: str | None = None,
) -> None:
    queries = [tile_of(index, each, "like this", region) for each in like]
    queries += [tile_of(index, image, "unlike this") for image in unlike]
    results = [tile_of(index, match, f"{rank}.  {match.score:.3f}") for rank, match in enumerate(matches, 1)]
    draw_answer(sheet, queries, results, text)


def draw_answer(
    sheet: str, queries: Sequence["lookalike.Tile"], results: Sequence["lookalike.Tile"], text: str | None = None
) -> None:
    heading = "Results" if results else "No results"
    if len(results) > _MOST_RESULTS:
        heading = f"The first {_MOST_RESULTS} of {len(results):,} results"
    sections = [("Query" if text is None else f"Query: {text}", queries), (heading, results[:_MOST_RESULTS])]
    lookalike.save_drawing(sheet, lookalike.contact_sheet(sections))
    warn(f"drew {sheet}")


def tile_of(
    index: "lookalike.Index", shown: str | Entry | Match | Label | Flaw, label: str, box: Box | None = None
) -> "lookalike.Tile":
    """An item or an offline file is drawn from its stored thumbnail."""
    if isinstance(shown, str):
        return lookalike.Tile(Path(shown), label, box)
    stored = (shown.path or index.item(shown.key)) if shown.offline or not shown.path else None
    return lookalike.Tile.of(shown, label, box, index.thumbnail(stored) if stored else None)
