"""The small picture stored beside the keypoints, and the measures that it is too small to keep."""

import math

import cv2
import numpy as np
import simplejpeg
from numpy.typing import NDArray

from lookalike.kernels.compiled import kernel
from lookalike.media.picture import Pixels

LAGS = 5
_PHOTO_SIDE = 160
_GRAPHIC_SIDE = 288  # Screenshots and documents differ in fine print, and their blank parts cost nothing.
_PHOTO_QUALITY, _GRAPHIC_QUALITY = 70, 90
_BYTES_OF_USUAL_CODES = 350  # About what Huffman codes that fit the picture save.


def resized(pixels: NDArray[np.uint8], long_side: float) -> NDArray[np.uint8]:
    """Scale to `long_side` without aliasing. Exact halvings are several times quicker than one averaging step."""
    height, width = pixels.shape[:2]
    scale = long_side / max(height, width)
    width, height = max(1, round(width * scale)), max(1, round(height * scale))
    for halvings in range(max(0, math.ceil(-math.log2(scale) - 0.4)), -1, -1):
        step = width << halvings, height << halvings
        if step != pixels.shape[1::-1]:
            pixels = np.asarray(cv2.resize(pixels, step, interpolation=cv2.INTER_LINEAR), np.uint8)
    return pixels


def reduce(pixels: Pixels, *, graphic: bool) -> Pixels:
    return resized(pixels, min(max(pixels.shape), _GRAPHIC_SIDE if graphic else _PHOTO_SIDE))


def encode(small: Pixels, most_bytes: int, *, graphic: bool) -> bytes:
    """A JPEG of about the best quality that fits."""
    quality = _GRAPHIC_QUALITY if graphic else _PHOTO_QUALITY
    size = len(data := b"" if graphic else _with_usual_codes(small, quality)) - _BYTES_OF_USUAL_CODES
    while quality > 1 and not 0 < len(data) <= most_bytes:
        if size > most_bytes:
            quality = max(1, int(0.94 * quality * (most_bytes / size) ** (1.4 if quality <= _PHOTO_QUALITY else 0.6)))
        size = len(data := to_jpeg(small, quality))
    return data


def _with_usual_codes(pixels: Pixels, quality: int) -> bytes:
    """The same picture as `to_jpeg` gives, a little larger and in a third of the time."""
    return bytes(simplejpeg.encode_jpeg(np.ascontiguousarray(pixels), quality, colorsubsampling="420", fastdct=False))


def to_jpeg(pixels: Pixels, quality: int) -> bytes:
    options = [cv2.IMWRITE_JPEG_QUALITY, quality, cv2.IMWRITE_JPEG_OPTIMIZE, 1]
    return cv2.imencode(".jpg", cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR), options)[1].tobytes()


def decode(data: bytes) -> Pixels:
    """Luma and the two chroma channels, Cr and Cb."""
    pixels = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR)
    assert pixels is not None
    return np.asarray(cv2.cvtColor(pixels, cv2.COLOR_BGR2YCrCb), np.uint8)


@kernel()
def flatness(grey: NDArray[np.uint8]) -> float:
    """The share of pixels that equal their neighbour two to the right and two down."""
    equal = count = 0
    for y in range(0, len(grey) - 2, 4):
        row, later = grey[y], grey[y + 2][2:]
        for x in range(len(later)):
            equal += row[x] == later[x]
        count += len(later)
    return equal / count if count else 1.0


@kernel()
def roughness(grey: NDArray[np.uint8]) -> NDArray[np.float32]:
    """The mean absolute second difference, across plus down, between pixels 1, 2, 4, 8 and 16 apart."""
    height, width = grey.shape
    means = np.zeros(LAGS, np.float32)
    for number in range(LAGS):
        lag, total, count = 1 << number, 0, 0
        for y in range(lag, height - lag, 3):
            left, middle, right = grey[y], grey[y, lag:], grey[y, 2 * lag :]
            above, below = grey[y - lag, lag:], grey[y + lag, lag:]
            row_total = np.int32(0)
            for x in range(width - 2 * lag):
                twice = 2 * np.int32(middle[x])
                across = np.int32(np.int32(left[x]) + np.int32(right[x]) - twice)
                down = np.int32(np.int32(above[x]) + np.int32(below[x]) - twice)
                row_total = np.int32(row_total + abs(across) + abs(down))
            total += int(row_total)
            count += max(0, width - 2 * lag)
        means[number] = total / max(1, count)
    return means


def likeness(first: NDArray[np.float32], second: NDArray[np.float32]) -> float:
    """The correlation of two pictures."""
    ours, theirs = first.ravel() - first.mean(), second.ravel() - second.mean()
    return float(2 * ours @ theirs + len(ours)) / float(2 * np.sqrt((ours @ ours) * (theirs @ theirs)) + len(ours))
