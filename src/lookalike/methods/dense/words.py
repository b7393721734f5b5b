"""Summing up how a picture uses each word."""

import numpy as np
from numpy.typing import NDArray

from lookalike.kernels.compiled import kernel
from lookalike.kernels.tiles import Shorts
from lookalike.ranking.compact import Floats

Labels = NDArray[np.uint8]

# The parts of a profile's squared length that go to the words' shares, shifts and spreads.
SHARES, SHIFTS, SPREADS = 0.15, 0.5, 0.35
EVENNESS = 0.75
"""0 lets each word count by its use, and 1 makes all count alike."""


@kernel(fastmath=True)
def tally(samples: Shorts, weights: Floats, labels: Labels, words: Floats) -> tuple[Floats, Floats, Floats]:
    """For each word, the weighted sums over its samples of 1, of their offsets from it, and of those squared."""
    totals = np.empty(len(words), np.float32)
    shifts, squares = np.empty(words.shape, np.float32), np.empty(words.shape, np.float32)
    for each in range(len(words)):  # Quicker to compile than `np.zeros`.
        totals[each] = 0
        for number in range(words.shape[1]):
            shifts[each, number] = squares[each, number] = 0
    for place in range(len(weights)):
        word, weight = labels[place], weights[place]
        totals[word] += weight
        for number in range(samples.shape[1]):
            offset = np.float32(samples[place, number]) - words[word, number]
            shifts[word, number] += weight * offset
            squares[word, number] += weight * offset * offset
    return totals, shifts, squares


@kernel(fastmath=True)
def profile(samples: Shorts, weights: Floats, labels: Labels, words: Floats, deviations: Floats) -> Floats:
    """A unit vector, with one row for each word: its share, how its samples are shifted, and how they spread.

    These are the statistics of a Fisher vector. Their square roots keep a large even area from drowning the rest.
    """
    totals, shifts, squares = tally(samples, weights, labels, words)
    count, numbers = words.shape
    for word in range(count):
        for number in range(numbers):
            deviation = deviations[word, number]
            shifts[word, number] /= deviation
            squares[word, number] = squares[word, number] / (deviation * deviation) - totals[word]
    result = np.empty((count, 1 + 2 * numbers), np.float32)
    # A literal number is a type of its own, for which Numba would compile again.
    _put_roots(totals.reshape(count, 1), 0.0, SHARES, result, np.int64(0))
    _put_roots(shifts, EVENNESS, SHIFTS, result, np.int64(1))
    _put_roots(squares, EVENNESS, SPREADS, result, np.int64(1 + numbers))
    return result


@kernel(fastmath=True)
def _put_roots(values: Floats, evenness: float, squared_length: float, result: Floats, start: np.int64) -> None:
    """Signed roots, with each word's divided by their length to the power `evenness`."""
    factors, total = np.empty(len(values), np.float32), 1e-30
    for word in range(len(values)):
        size = np.float32(1e-12)
        for number in range(values.shape[1]):
            size += abs(values[word, number])
        factors[word] = size**-evenness
        total += size * factors[word] if size > 1e-11 else 0
    for word in range(len(values)):
        factor, row = np.float32(factors[word] * squared_length / total), result[word, start:]
        for number in range(values.shape[1]):
            row[number] = np.copysign(np.sqrt(factor * abs(values[word, number])), values[word, number])
