"""The vector operations against NumPy, and the kernels that use them against the ends of their arrays."""

import math
import os
import subprocess
import sys

import numba
import numpy as np
import pytest

from lookalike.kernels import vectors as v

RANDOM = np.random.default_rng(0)
FLOATS = RANDOM.normal(0, 50, 48).astype(np.float32)
BYTES = RANDOM.integers(0, 48, 48, np.uint8) % 47

EVERY_SHAPE = """
import numpy as np
from lookalike import decode
from lookalike.matching import keypoints
from lookalike.methods.flaws.measures import measure
from lookalike.methods.registry import load_method
from lookalike.ranking.diffusion import Diffusion, rescore

random, method = np.random.default_rng(0), load_method("dense")
for shape in [(1, 1), (9, 300), (10, 10), (31, 33), (17, 895), (895, 12), (200, 257), (512, 512), (500, 47)]:
    picture = decode(random.integers(0, 256, (*shape, 3), np.uint8))
    keypoints.extract(picture), keypoints.extract_query(picture), method.describe([picture.pixels])
    measure(picture.pixels)
for count, numbers in [(31, 3), (47, 64), (130, 300)]:
    rows = random.normal(size=(count + 1, numbers)).astype(np.float32)
    rescore(rows[0], rows[1:], np.full(count, 0.5, np.float32), Diffusion())
"""


@numba.njit
def every_operation(floats, places):
    out, a, b, indexes = np.zeros((11, v.LANES), np.float32), v.load(floats, 1), v.load(floats, 20), v.load(places, 0)
    left, right = v.gather_pairs(floats, indexes)
    results = (
        (2 * a - b) / 4 + -a,
        v.where((a < b) | (a >= 30), max(a, 0), min(b, a)),
        math.sqrt(abs(a)),
        v.floats(v.integers(a) << 3 >> 1 & 60),
        v.gather(floats, indexes),
        right - left,
        v.deinterleave(a, b)[1],
        v.interleave(a, b)[1],
        v.floats(v.load_triples(places, 0)[2]),
        v.floats(v.bits_of(a > 0)),
        v.floats(v.sum_of(a) + v.greatest_of(indexes)),
    )
    for row in range(len(results)):
        v.store(out, row * v.LANES, results[row])
    return out


def test_each_operation_is_numpys():
    a, b, places = FLOATS[1:17], FLOATS[20:36], BYTES[:16]
    expected = [
        (2 * a - b) / 4 - a,
        np.where((a < b) | (a >= 30), np.maximum(a, 0), np.minimum(a, b)),
        np.sqrt(np.abs(a)),
        a.astype(int) << 3 >> 1 & 60,
        FLOATS[places],
        np.diff(FLOATS)[places],
        np.r_[a, b][1::2],
        np.c_[a, b].ravel()[16:],
        BYTES[2::3],
        [(a > 0) @ 2 ** np.arange(16)] * 16,
        [a.sum() + places.max()] * 16,
    ]
    np.testing.assert_allclose(every_operation(FLOATS, BYTES), expected, atol=1e-3)


def test_a_square_is_transposed_in_place():
    square = np.arange(256, dtype=np.int32).reshape(16, 16)
    numba.njit(lambda each: v.transpose(each))(square)
    np.testing.assert_array_equal(square, np.arange(256).reshape(16, 16).T)


@pytest.mark.slow
def test_no_kernel_reaches_past_its_arrays(tmp_path):
    environment = os.environ | {"NUMBA_BOUNDSCHECK": "1", "NUMBA_OPT": "0", "NUMBA_CACHE_DIR": str(tmp_path)}
    run = subprocess.run([sys.executable, "-c", EVERY_SHAPE], env=environment, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
