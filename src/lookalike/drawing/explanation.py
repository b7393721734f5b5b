"""An explanation as one sheet: the scores, both pictures, and each pair of panels."""

import os
from collections.abc import Sequence
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont, ImageOps

from lookalike.drawing.names import draw_name
from lookalike.drawing.panels import MACRO_COLOUR, MICRO_COLOUR, Panels
from lookalike.drawing.sheet import FAINT_INK, INK, PAPER, WELL
from lookalike.media.picture import Source
from lookalike.methods.protocol import Weights

CAPTIONS = {
    "redrawn": ("Macro content", "The smooth areas, redrawn from their visual words."),
    "split": ("Micro content", "What is left when the smooth areas are painted white."),
    "areas": ("Areas that add most", "The lit areas give half of the macro score."),
    "points": ("Points that add most", "A larger circle adds more to the micro score."),
}
"""For each of `Panels` but the picture itself: macro on the left, micro on the right."""

_LINE = "#d9dde3"
_MARGIN = 28
_HALF = 560
_PAIR_GAP = 10
_SMALL = (_HALF - _PAIR_GAP) // 2
_COLUMNS = (_MARGIN, 2 * _MARGIN + _HALF)
_HEADER_HEIGHT = 76
_NAME_HEIGHT = 62
_METER_HEIGHT = 62
_CAPTION_HEIGHT = 50

_font = ImageFont.load_default


def draw_explanation(
    panels: Sequence[Panels],
    sources: Sequence[Source],
    method: str,
    scores: tuple[float, float, float],
    weights: Weights,
) -> Image.Image:
    """`scores` is the whole score, then its macro and micro parts."""
    score, macro, micro = scores
    tallest = max(0.2, *(side.picture.height / side.picture.width for side in panels))
    large, small = (_HALF, round(_HALF * min(tallest, 0.7))), (_SMALL, round(_SMALL * min(tallest, 1)))
    meters_top = _MARGIN + _HEADER_HEIGHT + large[1] + _NAME_HEIGHT
    row_height = _CAPTION_HEIGHT + small[1] + _MARGIN
    sheet = Image.new("RGB", (3 * _MARGIN + 2 * _HALF, meters_top + _METER_HEIGHT + 2 * row_height), PAPER)
    draw = ImageDraw.Draw(sheet)
    draw.text((_MARGIN, _MARGIN - 4), f"Similarity {score:.3f}", INK, _font(32))
    sum_of_parts = f"{weights[0]:.0%} of macro {macro:.3f}, plus {weights[1]:.0%} of micro {micro:.3f}"
    draw.text((_MARGIN, _MARGIN + 38), f"{sum_of_parts}. Method: {method}.", FAINT_INK, _font(16))
    for left, side, source in zip(_COLUMNS, panels, sources, strict=True):
        sheet.paste(_in_well(side.picture, large), (left, _MARGIN + _HEADER_HEIGHT))
        if isinstance(source, str | os.PathLike):
            draw_name(draw, (left, meters_top - _NAME_HEIGHT + 7), Path(source), FAINT_INK, 14, _HALF)
    draw.line((_MARGIN, meters_top - 20, sheet.width - _MARGIN, meters_top - 20), _LINE)
    _meter(draw, (_COLUMNS[0], meters_top), "Macro: colour and smooth areas", macro, MACRO_COLOUR)
    _meter(draw, (_COLUMNS[1], meters_top), "Micro: edges and fine detail", micro, MICRO_COLOUR)
    for number, (kind, (title, note)) in enumerate(CAPTIONS.items()):
        left, top = _COLUMNS[number % 2], meters_top + _METER_HEIGHT + number // 2 * row_height
        draw.text((left, top), title, INK, _font(17))
        draw.text((left, top + 23), note, FAINT_INK, _font(14))
        for offset, side in zip((0, _SMALL + _PAIR_GAP), panels, strict=True):
            sheet.paste(_in_well(getattr(side, kind), small), (left + offset, top + _CAPTION_HEIGHT))
    return sheet


def _meter(draw: ImageDraw.ImageDraw, corner: tuple[int, int], title: str, score: float, colour: str) -> None:
    left, top = corner
    draw.text((left, top), title, INK, _font(20))
    draw.text((left + _HALF, top), f"{score:.3f}", INK, _font(20), "ra")
    draw.rounded_rectangle((left, top + 31, left + _HALF - 1, top + 39), 4, WELL)
    draw.rounded_rectangle((left, top + 31, left + round((_HALF - 1) * score), top + 39), 4, colour)


def _in_well(panel: Image.Image, size: tuple[int, int]) -> Image.Image:
    scale = min(size[0] / panel.width, size[1] / panel.height)
    inner = (size[0] - 2, size[1] - 2)
    panel = panel.resize(
        (max(1, round(panel.width * scale)), max(1, round(panel.height * scale))), Image.Resampling.LANCZOS
    )
    well = Image.new("RGB", inner, WELL)
    well.paste(panel, ((inner[0] - panel.width) // 2, (inner[1] - panel.height) // 2))
    return ImageOps.expand(well, 1, _LINE)  # A panel may be white at its edge.
