"""Results as thumbnails, in HTML that a notebook can save."""

from collections.abc import Sequence

import numpy as np

from lookalike.common.text import counted, printable
from lookalike.common.threads import ordered_map
from lookalike.drawing.data_urls import as_data_url
from lookalike.drawing.names import short_name
from lookalike.drawing.sheet import Tile, tile_picture
from lookalike.drawing.templates import render
from lookalike.results import DuplicateGroup, Location, Match

Row = tuple[list[dict[str, str]], str]
"""Some figures, and what is left out after them."""

_MOST_MATCHES = 60
_MOST_GROUPS = 12
_MOST_IN_GROUP = 6


def as_html(results: Sequence[object]) -> str | None:
    """None, which has the notebook print plain text, if there are no results or other things among them."""
    matches = [result for result in results if isinstance(result, Match)]
    groups = [result for result in results if isinstance(result, DuplicateGroup)]
    if matches and len(matches) == len(results):
        row = _row([_match_tile(rank, match) for rank, match in enumerate(matches, 1)], _MOST_MATCHES, "result")
        return render(__package__, "notebook.html", rows=[row], rest="")
    if groups and len(groups) == len(results):
        rest = _rest(len(groups) - _MOST_GROUPS, "group")
        return render(__package__, "notebook.html", rows=map(_group, groups[:_MOST_GROUPS]), rest=rest)
    return None


def _match_tile(rank: int, match: Match) -> Tile:
    if isinstance(match, Location):
        return Tile.of(match, f"{rank}. {match.score:.3f} {match.kind}", match.box)
    return Tile.of(match, f"{rank}. {match.score:.3f}")


def _group(group: DuplicateGroup) -> Row:
    kinds = [f"{file.relation}, spare" if file.spare else file.relation for file in group.files]
    labels = [f"{score:.3f} {kind}" for score, kind in zip(group.scores, kinds, strict=True)]
    labels[0] = "sharpest" if group.kind == "similar" else "best copy"
    return _row(list(map(Tile.of, group.files, labels)), _MOST_IN_GROUP, "file")


def _row(tiles: Sequence[Tile], most: int, noun: str) -> Row:
    return list(ordered_map(_figure, tiles[:most])), _rest(len(tiles) - most, noun)


def _rest(count: int, noun: str) -> str:
    return counted(count, f"more {noun}") if count > 0 else ""


def _figure(tile: Tile) -> dict[str, str]:
    picture = tile_picture(tile)
    source = as_data_url(np.asarray(picture), picture.width)
    return {"source": source, "label": tile.label, "name": short_name(tile.path), "path": printable(tile.path)}
