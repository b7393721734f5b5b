"""Results as thumbnails, in HTML that a notebook can save."""

from collections.abc import Sequence
from html import escape

import numpy as np

from lookalike.common.text import counted, printable
from lookalike.common.threads import ordered_map
from lookalike.drawing.jpeg import as_data_url
from lookalike.drawing.sheet import Tile, short_name, tile_picture
from lookalike.results import DuplicateGroup, Location, Match

_MOST_MATCHES = 60
_MOST_GROUPS = 12
_MOST_IN_GROUP = 6
_ROW_STYLE = "display:flex;flex-wrap:wrap;gap:10px;margin:10px 0"
_CAPTION_STYLE = "font-size:12px;line-height:1.5;overflow:hidden;text-overflow:ellipsis;white-space:nowrap"


def as_html(results: Sequence[object]) -> str | None:
    """None, which has the notebook print plain text, if there are no results or other things among them."""
    matches = [result for result in results if isinstance(result, Match)]
    groups = [result for result in results if isinstance(result, DuplicateGroup)]
    if matches and len(matches) == len(results):
        return _row([_match_tile(rank, match) for rank, match in enumerate(matches, 1)], _MOST_MATCHES, "result")
    if groups and len(groups) == len(results):
        return "".join(map(_group, groups[:_MOST_GROUPS])) + _rest(len(groups) - _MOST_GROUPS, "group")
    return None


def _match_tile(rank: int, match: Match) -> Tile:
    if isinstance(match, Location):
        return Tile(match.path, f"{rank}. {match.score:.3f} {match.kind}", match.box)
    return Tile(match.path, f"{rank}. {match.score:.3f}")


def _group(group: DuplicateGroup) -> str:
    labels = ["best copy", *(f"{score:.3f} {group.kind}" for score in group.scores[1:])]
    return _row(list(map(Tile, group.paths, labels)), _MOST_IN_GROUP, "file")


def _row(tiles: Sequence[Tile], most: int, noun: str) -> str:
    figures = "".join(ordered_map(_figure, tiles[:most]))
    return f'<div style="{_ROW_STYLE}">{figures}</div>{_rest(len(tiles) - most, noun)}'


def _rest(count: int, noun: str) -> str:
    return f"<p>… and {counted(count, f'more {noun}')}</p>" if count > 0 else ""


def _figure(tile: Tile) -> str:
    picture, name, path = tile_picture(tile), escape(short_name(tile.path)), escape(printable(tile.path))
    # The class keeps MathJax from reading a name with dollar signs as a formula.
    return (
        f'<figure class="tex2jax_ignore mathjax_ignore" style="margin:0;width:160px" title="{path}">'
        f'<img src="{as_data_url(np.asarray(picture), picture.width)}" width="160" alt="{name}">'
        f'<figcaption style="{_CAPTION_STYLE}"><b>{tile.label}</b><br>{name}</figcaption></figure>'
    )
