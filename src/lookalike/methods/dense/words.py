"""Summing up how a picture uses each word."""

import math

import numpy as np
from numpy.typing import NDArray

from lookalike.kernels.compiled import kernel
from lookalike.kernels.tiles import Shorts
from lookalike.kernels.vectors import LANE_NUMBERS, LANES, floats, load, store, sum_of, where
from lookalike.ranking.compact import Floats

Labels = NDArray[np.uint8]

# The parts of a profile's squared length that go to the words' shares, shifts and spreads.
SHARES, SHIFTS, SPREADS = 0.15, 0.5, 0.35
EVENNESS = 0.75
"""0 lets each word count by its use, and 1 makes all count alike."""


@kernel(fastmath={"contract"})
def tally(samples: Shorts, weights: Floats, labels: Labels, words: Floats) -> tuple[Floats, Floats, Floats]:
    """For each word, the weighted sums over its samples of 1, of their offsets from it, and of those squared.

    Their rows are padded to whole vectors, with any values.
    """
    count, numbers = words.shape
    width = (numbers + LANES - 1) // LANES * LANES
    centres, totals = np.zeros((count, width), np.float32), np.zeros(count, np.float32)
    shifts, squares = np.zeros((count, width), np.float32), np.zeros((count, width), np.float32)
    for word in range(count):
        for number in range(numbers):
            centres[word, number] = words[word, number]
    in_vectors = min(len(weights), max(0, (samples.size - width) // numbers + 1))  # The rest would read past the end.
    for place in range(in_vectors):
        label, weight = labels[place], weights[place]
        totals[label] += weight
        for number in range(0, width, LANES):
            at = np.int64(label) * width + number
            offset = load(samples, place * numbers + number) - load(centres, at)
            store(shifts, at, load(shifts, at) + weight * offset)
            store(squares, at, load(squares, at) + weight * offset * offset)
    for place in range(in_vectors, len(weights)):
        label, weight = labels[place], weights[place]
        totals[label] += weight
        for number in range(numbers):
            difference = np.float32(samples[place, number]) - words[label, number]
            shifts[label, number] += weight * difference
            squares[label, number] += weight * difference * difference
    return totals, shifts, squares


@kernel(fastmath=True)
def profile(
    totals: Floats,
    shifts: Floats,
    squares: Floats,
    deviations: Floats,
    lengths: tuple[float, float, float],
    evenness: float,
) -> Floats:
    """A unit vector, with one row for each word: its share, how its samples are shifted, and how they spread.

    These are the statistics of a Fisher vector, from the sums of `tally`, which it uses up. Their signed roots keep a
    large even area from drowning the rest. Each word's are divided by their length to the power `evenness`.
    """
    count, numbers = deviations.shape
    width, row = shifts.shape[1], 1 + 2 * numbers
    result, factors = np.empty((count, row), np.float32), np.empty(count, np.float32)
    divisors, used = np.ones((count, width), np.float32), 1e-30
    for word in range(count):
        used += totals[word]
        for number in range(numbers):
            divisors[word, number] = deviations[word, number]
    for word in range(count):
        result[word, 0] = np.sqrt(totals[word] * lengths[0] / used)
    for kind in (1, 2):
        sums, total = shifts if kind == 1 else squares, 1e-30
        for word in range(count):
            sizes = floats(0)
            for at in range(word * width, (word + 1) * width, LANES):
                divisor = load(divisors, at)
                values = load(sums, at) / divisor if kind == 1 else load(sums, at) / (divisor * divisor) - totals[word]
                sizes += where(load(LANE_NUMBERS, 0) < word * width + numbers - at, abs(values), 0)
                store(sums, at, where(values < 0, -1.0, floats(1)) * math.sqrt(abs(values)))
            size = sum_of(sizes) + np.float32(1e-12)
            factors[word] = size ** np.float32(-evenness)
            total += size * factors[word] if size > 1e-11 else 0
        for word in range(count):
            factor, first = np.float32(np.sqrt(factors[word] * lengths[kind] / total)), 1 + (kind - 1) * numbers
            for number in range(numbers):
                result[word, np.uint64(first + number)] = factor * sums[word, number]
    return result
