"""Codes of a whole picture: signs of random projections of a miniature. Those that look alike from afar share most."""

import math
from functools import cache

import cv2
import numpy as np
from blake3 import blake3

from lookalike.kernels.compiled import kernel
from lookalike.kernels.scratch import aligned
from lookalike.matching import thumbnail
from lookalike.matching.hamming_embedding import BITS, Codes, projected, to_codes
from lookalike.matching.pyramid import Floats
from lookalike.media.picture import Pixels

LAYOUTS = 8
_SIDE, _OFFSET = 8, 32


def layout_codes(pixels: Pixels) -> Codes:
    miniature = cv2.resize(thumbnail.resized(pixels, 4 * _SIDE), (_SIDE, _SIDE), interpolation=cv2.INTER_AREA)
    return _codes(np.asarray(miniature, np.uint8).reshape(-1, 3), _projection())


@kernel()
def _codes(colours: Pixels, projection: Floats) -> Codes:
    values = np.empty((1, colours.size + 3), np.float32)
    for channel in range(3):
        mean = 0.0
        for place in range(len(colours)):
            mean += colours[place, channel] / len(colours)
        for place in range(len(colours)):
            values[0, 3 * place + channel] = colours[place, channel] - mean
        values[0, colours.size + channel] = (mean - 128) / 2  # It counts for little, but a plain picture has no more.
    return to_codes(projected(values, projection))


@cache
def _projection() -> Floats:
    # Drawn from a hash, since NumPy does not promise the same random numbers in every version.
    shape = (3 * _SIDE**2 + 4, LAYOUTS * BITS)
    projection = np.frombuffer(blake3(b"layout").digest(math.prod(shape)), np.int8).reshape(shape) + np.float32(0.5)
    projection[-1] *= _OFFSET
    return aligned(projection)
