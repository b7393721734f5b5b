"""Cutting a picture into 4×4 blocks, and telling the smooth (macro) from the busy (micro)."""

import numpy as np

from lookalike.kernels.compiled import kernel
from lookalike.media.picture import Pixels, shrink
from lookalike.methods.paper.arrays import Floats, Mask, read_only

WORKING_SIDE = 384
BLOCK = 4
BLOCK_NUMBERS = BLOCK * BLOCK * 3
MACRO_THRESHOLD = 15
"""T of Eq. 2."""

# Batcher's network for 16 values: putting these pairs in order, one after another, sorts any input.
_SORTING_NETWORK = np.array(
    [
        (first, first + gap)
        for run in (1, 2, 4, 8)
        for gap in (8, 4, 2, 1)
        if gap <= run
        for start in range(gap % run, 16 - gap, 2 * gap)
        for first in range(start, start + gap)
        if first // (2 * run) == (first + gap) // (2 * run)
    ]
)


def working_pixels(pixels: Pixels) -> Pixels:
    """The picture at the size of a Corel photo, less the edge pixels that fill no block. It may come out empty."""
    pixels = shrink(pixels, WORKING_SIDE)
    height, width = pixels.shape[:2]
    return read_only(np.ascontiguousarray(pixels[: height - height % BLOCK, : width - width % BLOCK]))


def split(pixels: Pixels) -> Mask:
    """Eqs. 1 and 2: which blocks of `working_pixels` are macro. Shape (height / 4, width / 4)."""
    is_macro = np.empty((pixels.shape[0] // BLOCK, pixels.shape[1] // BLOCK), np.bool_)
    _split(pixels, np.empty((BLOCK * BLOCK, 3 * is_macro.shape[1]), np.uint8), is_macro)
    return is_macro


def as_blocks(pixels: Pixels) -> Pixels:
    """A view of `working_pixels` with shape (block row, block column, 4, 4, 3)."""
    height, width = pixels.shape[:2]
    return pixels.reshape(height // BLOCK, BLOCK, width // BLOCK, BLOCK, 3).swapaxes(1, 2)


def macro_samples(pixels: Pixels, is_macro: Mask) -> Floats:
    """The B(n) of Eq. 11: the macro blocks in reading order, each as the RGB of its 16 pixels. Shape (blocks, 48)."""
    return as_blocks(pixels)[is_macro].reshape(-1, BLOCK_NUMBERS).astype(np.float32)


@kernel()
def _split(pixels: Pixels, values: Pixels, is_macro: Mask) -> None:
    # Each column of `values` is one channel of one block, so the network sorts a whole strip with vector instructions.
    rows, columns = is_macro.shape
    for row in range(rows):
        for place in range(BLOCK * BLOCK):
            line, into = pixels[BLOCK * row + place // BLOCK], values[place]
            for column in range(columns):
                for channel in range(3):
                    into[3 * column + channel] = line[BLOCK * column + place % BLOCK, channel]
        for step in range(len(_SORTING_NETWORK)):
            lower, upper = values[_SORTING_NETWORK[step, 0]], values[_SORTING_NETWORK[step, 1]]
            for lane in range(3 * columns):
                lower[lane], upper[lane] = min(lower[lane], upper[lane]), max(lower[lane], upper[lane])
        for column in range(columns):
            largest = 0
            for lane in range(3 * column, 3 * column + 3):
                # Sums in place of means keep Eq. 1 in integers: this is (2V)².
                low = np.int32(values[0, lane]) + np.int32(values[1, lane])
                mid = np.int32(values[7, lane]) + np.int32(values[8, lane])
                high = np.int32(values[14, lane]) + np.int32(values[15, lane])
                largest = max(largest, int((mid - low) * (mid - low) + (high - mid) * (high - mid)))
            is_macro[row, column] = largest <= 4 * MACRO_THRESHOLD * MACRO_THRESHOLD
