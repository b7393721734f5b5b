"""Finding the picture inside a plain frame or letterbox."""

import numpy as np

from lookalike.kernels.compiled import as_int, kernel
from lookalike.media.picture import Pixels

_TOLERANCE = 14  # Levels by which compression may move a border's colour.
_STRAY_SHARE = 0.03  # A line is plain while no more of its pixels than this differ.
_EDGE_SHARE = 0.4  # A border ends all at once; a plain background gives way to its subject gradually.
_EDGE_DEPTH = 4  # Lines within which a blurred or compressed edge is complete.
_SMALLEST_SHARE = 0.25  # Of each side. Anything smaller is a subject on a background.
_NESTED_BORDERS = 2


def inside_borders(pixels: Pixels) -> tuple[slice, slice]:
    """The rows and columns that are left when bands of one colour on opposite sides are taken off."""
    pixels = np.ascontiguousarray(pixels).view()
    pixels.flags.writeable = False  # So that the kernel is compiled only once.
    top, bottom, left, right = _inside(pixels)
    return slice(top, bottom), slice(left, right)


@kernel()
def _inside(pixels: Pixels) -> tuple[int, int, int, int]:
    flat, down = pixels.reshape(-1), 3 * pixels.shape[1]
    top, bottom, left, right = 0, pixels.shape[0], 0, pixels.shape[1]
    for _ in range(_NESTED_BORDERS):
        corner, height, width, across = top * down + 3 * left, bottom - top, right - left, as_int(3)
        above = _plain_lines(flat, corner, corner, height, down, width, across)
        before = _plain_lines(flat, corner, corner, width, across, height, down)
        if not (above or before):
            break
        below = _plain_lines(flat, corner, corner + (height - 1) * down, height, -down, width, across)
        after = _plain_lines(flat, corner, corner + (width - 1) * across, width, -across, height, down)
        rows, columns, first = height - above - below, width - before - after, corner + above * down + before * across
        if rows < _SMALLEST_SHARE * height or columns < _SMALLEST_SHARE * width:
            break
        ends = _count_edges(flat, corner, first, rows, down, columns, across)
        sides = _count_edges(flat, corner, first, columns, across, rows, down)
        # A frame may melt into a sky of its own colour, so three edges out of four are enough.
        if above and below and before and after and ends + sides >= 3:
            top, bottom, left, right = top + above, bottom - below, left + before, right - after
        elif above and below and ends == 2:
            top, bottom = top + above, bottom - below
        elif before and after and sides == 2:
            left, right = left + before, right - after
        else:
            break
    return top, bottom, left, right


@kernel()
def _plain_lines(flat: Pixels, colour: int, first: int, lines: int, to_next: int, length: int, along: int) -> int:
    """How many, from the `first`, have the colour that lies at `colour`. All places and steps count bytes."""
    for line in range(lines):
        if _differing_share(flat, colour, first + line * to_next, length, along, _STRAY_SHARE) > _STRAY_SHARE:
            return line
    return lines


@kernel()
def _count_edges(flat: Pixels, colour: int, first: int, lines: int, to_next: int, length: int, along: int) -> int:
    """At how many of their two ends the lines stand out against the colour."""
    depth, edges = _EDGE_DEPTH if lines > _EDGE_DEPTH else lines - 1, 0
    for line in (depth, lines - 1 - depth):
        edges += _differing_share(flat, colour, first + line * to_next, length, along, _EDGE_SHARE) >= _EDGE_SHARE
    return edges


@kernel()
def _differing_share(flat: Pixels, colour: int, first: int, length: int, along: int, enough: float) -> float:
    """Of one line's pixels. It stops counting once that is more than `enough`."""
    differing = 0
    for place in range(length):
        differs = False
        for channel in range(3):
            differs |= abs(as_int(flat[first + place * along + channel]) - as_int(flat[colour + channel])) > _TOLERANCE
        differing += differs
        if differs and differing / length > enough:
            break
    return differing / length
