"""The first level of a picture's pyramids, as `cv2.pyrDown` would make it from floats, but with no full-size copy."""

import numpy as np
from numpy.typing import NDArray

from lookalike.kernels.compiled import kernel
from lookalike.kernels.vectors import LANES, Vector, deinterleave, interleave, load, load_triples, store
from lookalike.matching.pyramid import Floats
from lookalike.media.picture import Pixels

RED, GREEN, BLUE = 0.299, 0.587, 0.114
_WEIGHT = 256  # The filter's weights add up to this.


@kernel(fastmath={"contract"})
def halved_luma(grey: NDArray[np.uint8]) -> Floats:
    height, width = grey.shape
    rows, columns = (height + 1) // 2, (width + 1) // 2
    luma, line = np.empty(rows * columns + LANES, np.float32), np.zeros(width + 4 * LANES, np.float32)
    for y in range(rows):
        _filter_down(grey, 2 * y, line)
        _mirror_ends(line, width)
        for x in range(0, columns, LANES):
            store(luma, y * columns + x, _filter_across(line, x) * (1 / _WEIGHT))
    return luma[: rows * columns].reshape(rows, columns)


@kernel(fastmath={"contract"})
def halved_chroma(pixels: Pixels) -> Floats:
    """Cr and Cb, about zero."""
    height, width = pixels.shape[:2]
    rows, columns, flat = (height + 1) // 2, (width + 1) // 2, pixels.reshape(height, 3 * width)
    chroma, line = np.empty(2 * (rows * columns + LANES), np.float32), np.zeros(3 * width + 4 * LANES, np.float32)
    reds, blues = np.zeros(width + 4 * LANES, np.float32), np.zeros(width + 4 * LANES, np.float32)
    for y in range(rows):
        _filter_down(flat, 2 * y, line)
        for x in range(0, width, LANES):
            red, green, blue = load_triples(line, LANES + 3 * x)
            grey = RED * red + GREEN * green + BLUE * blue
            store(reds, LANES + x, (red - grey) * (1 / 1.402 / _WEIGHT))
            store(blues, LANES + x, (blue - grey) * (1 / 1.772 / _WEIGHT))
        _mirror_ends(reds, width)
        _mirror_ends(blues, width)
        for x in range(0, columns, LANES):
            first, second = interleave(_filter_across(reds, x), _filter_across(blues, x))
            store(chroma, 2 * (y * columns + x), first)
            store(chroma, 2 * (y * columns + x) + LANES, second)
    return chroma[: 2 * rows * columns].reshape(rows, columns, 2)


@kernel()
def _filter_down(rows: NDArray[np.uint8], y: int, line: Floats) -> None:
    """Into `line`, from its second vector on."""
    height, out = len(rows), line[LANES:]
    a, b, c = rows[_reflected(y - 2, height)], rows[_reflected(y - 1, height)], rows[y]
    d, e = rows[_reflected(y + 1, height)], rows[_reflected(y + 2, height)]
    whole = len(c) // LANES * LANES
    for x in range(0, whole, LANES):
        store(out, x, load(a, x) + load(e, x) + ((load(b, x) + load(d, x) + load(c, x)) << 2) + (load(c, x) << 1))
    for x in range(whole, len(c)):
        out[x] = a[x] + e[x] + 4 * (b[x] + d[x]) + 6 * c[x]


@kernel()
def _mirror_ends(line: Floats, width: int) -> None:
    for x in (-2, -1, width, width + 1):
        line[LANES + x] = line[LANES + _reflected(x, width)]


@kernel(inline="always")
def _filter_across(line: Floats, x: int) -> Vector:
    at = LANES + 2 * x
    a, b = deinterleave(load(line, at - 2), load(line, at - 2 + LANES))
    c, d = deinterleave(load(line, at), load(line, at + LANES))
    return a + deinterleave(load(line, at + 2), load(line, at + 2 + LANES))[0] + 4 * (b + d) + 6 * c


@kernel()
def _reflected(place: int, size: int) -> int:
    return max(0, min(abs(place), 2 * size - 2 - abs(place)))
