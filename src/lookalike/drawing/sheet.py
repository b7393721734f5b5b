"""A contact sheet: pictures in rows, under headings."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from PIL import Image, ImageDraw, ImageFont

from lookalike.common.threads import ordered_map
from lookalike.drawing.names import draw_name, draw_text
from lookalike.errors import PictureError
from lookalike.media.decode import decode
from lookalike.media.picture import Region
from lookalike.results import Entry, Flaw, GroupFile, Label, Match

PAPER, INK, FAINT_INK, WELL, ACCENT = "#ffffff", "#1c1f24", "#69707a", "#eef0f3", "#ff3d71"

_COLUMNS = 5
_PICTURE = (240, 180)
_GAP = 16
_CAPTION_HEIGHT = 42
_HEADING_HEIGHT = 30


@dataclass(frozen=True)
class Tile:
    """One picture of a `contact_sheet`."""

    path: Path | str
    """Text is an item's key."""
    label: str
    box: Region | None = None
    """Drawn on the picture; in pixels of the upright original."""
    thumbnail: bytes | None = None
    """It is drawn in place of the file."""
    width: int | None = None
    """Of the original."""
    page: int | None = None
    time: float | None = None

    @classmethod
    def of(
        cls,
        result: Entry | Match | GroupFile | Label | Flaw,
        label: str,
        box: Region | None = None,
        thumbnail: bytes | None = None,
    ) -> Self:
        label = "  ".join(filter(None, (label, result.place)))
        if thumbnail:  # It is of the first picture, so a box on another would mislead.
            return cls(
                result.path or result.key, label, None if result.page or result.time else box, thumbnail, result.width
            )
        return cls(result.path or result.key, label, box, page=result.page, time=result.time)


def contact_sheet(sections: Sequence[tuple[str, Sequence[Tile]]]) -> Image.Image:
    """Each section is a heading, and the tiles below it."""
    cell = (_PICTURE[0] + _GAP, _PICTURE[1] + _CAPTION_HEIGHT + _GAP)
    columns = min(_COLUMNS, max([2, *(len(tiles) for _, tiles in sections)]))
    heights = [_HEADING_HEIGHT + math.ceil(len(tiles) / columns) * cell[1] for _, tiles in sections]
    sheet = Image.new("RGB", (_GAP + columns * cell[0], _GAP + sum(heights)), PAPER)
    draw, top = ImageDraw.Draw(sheet), _GAP
    for (title, tiles), height in zip(sections, heights, strict=True):
        draw_text(draw, (_GAP, top), title, INK, 18, sheet.width - 2 * _GAP)
        for number, (tile, picture) in enumerate(zip(tiles, ordered_map(tile_picture, tiles), strict=True)):
            x, y = _GAP + number % columns * cell[0], top + _HEADING_HEIGHT + number // columns * cell[1]
            sheet.paste(picture, (x, y))
            draw.text((x, y + _PICTURE[1] + 5), tile.label, INK, ImageFont.load_default(15))
            draw_name(draw, (x, y + _PICTURE[1] + 25), tile.path, FAINT_INK, 13, _PICTURE[0])
        top += height
    return sheet


def tile_picture(tile: Tile) -> Image.Image:
    well = Image.new("RGB", _PICTURE, WELL)
    source, picture = tile.thumbnail or (tile.path if isinstance(tile.path, Path) else None), None
    with suppress(PictureError):
        picture = decode(source, _PICTURE[0], page=tile.page, time=tile.time) if source else None
    if not picture:
        centre, why = (_PICTURE[0] / 2, _PICTURE[1] / 2), "offline or unreadable" if source else "an item"
        ImageDraw.Draw(well).text(centre, why, FAINT_INK, ImageFont.load_default(15), "mm")
        return well
    scale = min(_PICTURE[0] / picture.width, _PICTURE[1] / picture.height)
    size = (max(1, round(picture.width * scale)), max(1, round(picture.height * scale)))
    image = Image.fromarray(picture.pixels).resize(size, Image.Resampling.LANCZOS)
    if tile.box:
        x, y, width, height = (value * size[0] / (tile.width or picture.width) for value in tile.box)
        left, top = min(max(x, 0), size[0] - 1), min(max(y, 0), size[1] - 1)
        corners = (left, top, min(x + width, size[0] - 1), min(y + height, size[1] - 1))
        ImageDraw.Draw(image).rectangle(corners, outline=ACCENT, width=3)
    well.paste(image, ((_PICTURE[0] - size[0]) // 2, (_PICTURE[1] - size[1]) // 2))
    return well
