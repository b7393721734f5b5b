"""A sheet of tiles, one for each word of a vocabulary."""

import math
from collections.abc import Iterable, Sequence

from PIL import Image, ImageDraw, ImageFont

TILE = 56
OVERSAMPLING = 3  # Pillow does not smooth the edges of lines and polygons.
CANVAS = TILE * OVERSAMPLING

_GAP = 4
_COLUMNS = 16
_MARGIN = 20
_HEADING = 56


def word_sheet(*sections: tuple[str, str, Sequence[Image.Image]]) -> Image.Image:
    """Each section is a title, a note and its tiles."""
    step = TILE + _GAP
    heights = [_HEADING + step * math.ceil(len(tiles) / _COLUMNS) + _MARGIN for _, _, tiles in sections]
    sheet = Image.new("RGB", (2 * _MARGIN + _COLUMNS * step - _GAP, _MARGIN + sum(heights)), "#eceef1")
    draw, top = ImageDraw.Draw(sheet), _MARGIN
    for (title, note, tiles), height in zip(sections, heights, strict=True):
        draw.text((_MARGIN, top), title, "#14171c", ImageFont.load_default(22))
        draw.text((_MARGIN, top + 29), note, "#4b5360", ImageFont.load_default(15))
        for number, tile in enumerate(tiles):
            row, column = divmod(number, _COLUMNS)
            sheet.paste(tile, (_MARGIN + column * step, top + _HEADING + row * step))
        top += height
    return sheet


def rose_tile(colour: Sequence[int], roses: Iterable[tuple[float, float, Sequence[float]]]) -> Image.Image:
    """Roses on a colour. Each is its centre, and its petals' lengths clockwise from the right, as shares of a side."""
    red, green, blue = map(int, colour)
    tile = Image.new("RGB", (CANVAS, CANVAS), (red, green, blue))
    draw, ink = ImageDraw.Draw(tile), "black" if 0.3 * red + 0.6 * green + 0.1 * blue > 128 else "white"
    for x, y, lengths in roses:
        angle = 360 / len(lengths)
        for direction, length in enumerate(lengths):
            box = [CANVAS * side for side in (x - length, y - length, x + length, y + length)]
            draw.pieslice(box, (direction - 0.42) * angle, (direction + 0.42) * angle, ink)
    return tile.reduce(OVERSAMPLING)
