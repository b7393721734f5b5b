"""Finding the picture inside a plain frame or letterbox."""

import numpy as np
from numpy.typing import NDArray

from lookalike.kernels.compiled import kernel
from lookalike.media.picture import Pixels

Colour = NDArray[np.int64]

_TOLERANCE = 14  # Levels by which compression may move a border's colour.
_STRAY_SHARE = 0.03  # A line is plain while no more of its pixels than this differ.
_EDGE_SHARE = 0.4  # A border ends all at once; a plain background gives way to its subject gradually.
_EDGE_DEPTH = 4  # Lines within which a blurred or compressed edge is complete.
_SMALLEST_SHARE = 0.25  # Of each side. Anything smaller is a subject on a background.
_NESTED_BORDERS = 2


def inside_borders(pixels: Pixels) -> tuple[slice, slice]:
    """The rows and columns that are left when bands of one colour on opposite sides are taken off."""
    top, left, (bottom, right) = 0, 0, pixels.shape[:2]
    for _ in range(_NESTED_BORDERS):
        above, below, before, after = _borders(pixels[top:bottom, left:right])
        if not (above or before):
            break
        top, bottom, left, right = top + above, bottom - below, left + before, right - after
    return slice(top, bottom), slice(left, right)


def _borders(rows: Pixels) -> tuple[int, int, int, int]:
    columns, colour = rows.transpose(1, 0, 2), rows[0, 0].astype(np.int64)
    above, before = _plain_lines(rows, colour), _plain_lines(columns, colour)
    if not (above or before):
        return 0, 0, 0, 0
    below, after = _plain_lines(rows[::-1], colour), _plain_lines(columns[::-1], colour)
    height, width = len(rows) - above - below, len(columns) - before - after
    if height < _SMALLEST_SHARE * len(rows) or width < _SMALLEST_SHARE * len(columns):
        return 0, 0, 0, 0
    inside = rows[above : above + height, before : before + width]
    flat_ends, flat_sides = (_count_edges(lines, colour) for lines in (inside, inside.transpose(1, 0, 2)))
    # A frame may melt into a sky of its own colour, so three edges out of four are enough.
    if min(above, below, before, after) > 0 and flat_ends + flat_sides >= 3:
        return above, below, before, after
    if min(above, below) > 0 and flat_ends == 2:
        return above, below, 0, 0
    if min(before, after) > 0 and flat_sides == 2:
        return 0, 0, before, after
    return 0, 0, 0, 0


def _plain_lines(lines: Pixels, colour: Colour) -> int:
    lines = lines[:, ::-1]  # Not contiguous, and read-only, so that the kernel is compiled only once.
    lines.flags.writeable = False
    return _count_plain(lines, colour)


def _count_edges(lines: Pixels, colour: Colour) -> int:
    depth = min(_EDGE_DEPTH, len(lines) - 1)
    differing = np.abs(lines[[depth, -1 - depth]] - colour).max(axis=2) > _TOLERANCE
    return int(np.count_nonzero(differing.mean(axis=1) >= _EDGE_SHARE))


@kernel(nogil=False)
def _count_plain(lines: Pixels, colour: Colour) -> int:
    for line in range(lines.shape[0]):
        differing = 0
        for place in range(lines.shape[1]):
            differs = False
            for channel in range(3):
                differs |= abs(np.int64(lines[line, place, channel]) - colour[channel]) > _TOLERANCE
            differing += differs
            if differs and differing / lines.shape[1] > _STRAY_SHARE:
                return line
    return int(lines.shape[0])
