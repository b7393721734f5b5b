"""Finding the picture inside a plain frame or letterbox."""

import numpy as np

from lookalike.common.compiled import kernel
from lookalike.media.picture import Pixels

_TOLERANCE = 14  # Levels by which compression may move a border's colour.
_STRAY_SHARE = 0.03  # A line is plain while no more of its pixels than this differ.
_EDGE_SHARE = 0.4  # A border ends all at once; a plain background gives way to its subject gradually.
_EDGE_DEPTH = 4  # Lines within which a blurred or compressed edge is complete.
_SMALLEST_SHARE = 0.25  # Of each side. Anything smaller is a subject on a background.
_NESTED_BORDERS = 2


def inside_borders(pixels: Pixels) -> tuple[slice, slice]:
    """The rows and columns that are left when bands of one colour on opposite sides are taken off."""
    top, left, (bottom, right) = 0, 0, pixels.shape[:2]
    pixels = pixels.view()
    pixels.flags.writeable = False  # Else the kernel is compiled twice.
    for _ in range(_NESTED_BORDERS):
        above, below, before, after = _borders(pixels, top, bottom, left, right)
        top, bottom, left, right = top + above, bottom - below, left + before, right - after
    return slice(top, bottom), slice(left, right)


@kernel()
def _borders(pixels: Pixels, top: int, bottom: int, left: int, right: int) -> tuple[int, int, int, int]:
    rows = pixels[top:bottom, left:right]
    columns = rows.transpose(1, 0, 2)
    colour = rows[0, 0]
    above, below = _plain_lines(rows, colour), _plain_lines(rows[::-1], colour)
    before, after = _plain_lines(columns, colour), _plain_lines(columns[::-1], colour)
    height, width = len(rows) - above - below, len(columns) - before - after
    if height < _SMALLEST_SHARE * len(rows) or width < _SMALLEST_SHARE * len(columns):
        return 0, 0, 0, 0
    inside = rows[above : above + height, before : before + width]
    flat_ends = _has_edge(inside, colour) + _has_edge(inside[::-1], colour)
    inside = inside.transpose(1, 0, 2)
    flat_sides = _has_edge(inside, colour) + _has_edge(inside[::-1], colour)
    # A frame may melt into a sky of its own colour, so three edges out of four are enough.
    if min(above, below, before, after) > 0 and flat_ends + flat_sides >= 3:
        return above, below, before, after
    if min(above, below) > 0 and flat_ends == 2:
        return above, below, 0, 0
    if min(before, after) > 0 and flat_sides == 2:
        return 0, 0, before, after
    return 0, 0, 0, 0


@kernel()
def _plain_lines(lines: Pixels, colour: Pixels) -> int:
    count = 0
    while count < len(lines) and _differing_share(lines[count], colour) <= _STRAY_SHARE:
        count += 1
    return count


@kernel()
def _has_edge(lines: Pixels, colour: Pixels) -> int:
    return int(_differing_share(lines[min(_EDGE_DEPTH, len(lines) - 1)], colour) >= _EDGE_SHARE)


@kernel()
def _differing_share(line: Pixels, colour: Pixels) -> float:
    differing = 0
    for place in range(len(line)):
        furthest = 0
        for channel in range(3):
            furthest = max(furthest, abs(int(np.int64(line[place, channel]) - np.int64(colour[channel]))))
        differing += furthest > _TOLERANCE
    return differing / len(line)
