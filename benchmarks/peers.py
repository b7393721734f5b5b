"""Classical descriptors to compare with."""

from pathlib import Path

import cv2
import imagehash
import numpy as np
from harness import plain_decode
from PIL import Image


def colour_histogram(path: Path) -> np.ndarray:
    """16 hues, 4 saturations and 4 values."""
    hsv = cv2.cvtColor(plain_decode(path), cv2.COLOR_RGB2HSV)
    counts = cv2.calcHist([hsv], [0, 1, 2], None, [16, 4, 4], [0, 180, 0, 256, 0, 256]).ravel()
    return counts / counts.sum()


def perceptual_hash(path: Path) -> np.ndarray:
    return imagehash.phash(Image.fromarray(plain_decode(path))).hash.ravel().astype(np.float32)


PEERS = {"HSV histogram": (colour_histogram, "manhattan"), "ImageHash pHash": (perceptual_hash, "hamming")}
"""Each with the metric that it is compared by."""
