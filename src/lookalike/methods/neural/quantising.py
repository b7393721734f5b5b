"""The kernels around 8-bit products.

A few channels of a transformer are far larger than the rest, and would use up all 8 bits. So vectors are first
turned by a Hadamard matrix, which spreads those over many channels and changes no dot product (Ashkboos et al.,
"QuaRot", 2024).
"""

import numpy as np
from numpy.typing import NDArray

from lookalike.kernels.compiled import kernel
from lookalike.ranking.compact import Floats

MIXED = 16
"""So many channels, evenly spaced, are mixed with each other. It must divide a vector's length."""
ZERO = 128
"""The code of zero, since the processor multiplies unsigned bytes by signed ones."""

_LARGEST = 127
_TANH_IS_ONE = np.float32(4.97)  # Where Lambert's fraction, cut after 13, reaches 1.


def turned(vectors: Floats) -> Floats:
    """Each row, times the orthogonal Hadamard matrix."""
    result = np.array(vectors, np.float32, order="C")
    _turn_rows(result)
    return result


def quantised(vectors: Floats) -> tuple[NDArray[np.uint8], Floats]:
    """The `turned` rows as codes, and for each row the step: a number is (its code − `ZERO`) × the step."""
    codes, steps = np.empty(vectors.shape, np.uint8), np.empty(len(vectors), np.float32)
    _quantise(vectors, codes, steps)
    return codes, steps


@kernel(fastmath=True)
def restore(sums: Floats, steps: Floats, bias: Floats, with_gelu: bool) -> None:
    """In place: each row times its step, plus `bias`, and then perhaps through GELU in its tanh form."""
    for row in range(len(sums)):
        values, step = sums[row], steps[row]
        for place in range(len(values)):
            values[place] = values[place] * step + bias[place]
        for place in range(len(values) if with_gelu else 0):
            x = values[place]
            z = min(max(x * (np.float32(0.7978846) + np.float32(0.03567741) * x * x), -_TANH_IS_ONE), _TANH_IS_ONE)
            s = z * z
            above = z * (np.float32(135135) + s * (np.float32(17325) + s * (np.float32(378) + s)))
            below = np.float32(135135) + s * (np.float32(62370) + s * (np.float32(3150) + s * np.float32(28)))
            values[place] = np.float32(0.5) * x * (np.float32(1) + above / below)


@kernel(fastmath=True)
def _quantise(vectors: Floats, codes: NDArray[np.uint8], steps: Floats) -> None:
    spare, values = np.empty(vectors.shape[1], np.float32), np.empty(vectors.shape[1], np.float32)
    bits = values.view(np.int32)
    for row in range(len(vectors)):
        _turn(vectors[row], spare, values)
        largest = np.int32(1)
        for place in range(len(bits)):  # integers order as their floats do, and their maximum is vectorised.
            largest = max(largest, np.int32(bits[place] & 0x7FFFFFFF))
        steps[row] = max(np.int32(largest).view(np.float32), np.float32(1e-20)) / np.float32(_LARGEST)
        factor, own = np.float32(1) / steps[row], codes[row]
        for place in range(len(values)):
            own[place] = np.int32(values[place] * factor + np.float32(ZERO + 0.5))


@kernel(fastmath=True)
def _turn_rows(vectors: Floats) -> None:
    spare = np.empty(vectors.shape[1], np.float32)
    for row in range(len(vectors)):
        _turn(vectors[row], spare, vectors[row])


@kernel(fastmath=True)
def _turn(values: Floats, spare: Floats, result: Floats) -> None:
    """The fast Walsh-Hadamard transform, in two steps of four."""
    quarter = len(values) // 4
    _butterflies(values, spare)
    for start in range(0, len(values), quarter):
        _butterflies(spare[start : start + quarter], result[start : start + quarter])


@kernel(fastmath=True)
def _butterflies(values: Floats, result: Floats) -> None:
    size, half = np.uint64(len(values) // 4), np.float32(0.5)
    for first in range(size):
        second = first + size
        third = second + size
        fourth = third + size
        sum_1, difference_1 = values[first] + values[second], values[first] - values[second]
        sum_2, difference_2 = values[third] + values[fourth], values[third] - values[fourth]
        result[first], result[second] = half * (sum_1 + sum_2), half * (difference_1 + difference_2)
        result[third], result[fourth] = half * (sum_1 - sum_2), half * (difference_1 - difference_2)
