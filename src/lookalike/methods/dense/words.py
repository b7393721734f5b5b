"""Labelling samples with words, and summing up how a picture uses each word."""

import numpy as np
from numpy.typing import NDArray

from lookalike.compiled import kernel
from lookalike.methods.compact import Floats

Labels = NDArray[np.intp]

# The parts of a profile's squared length that go to the words' shares, shifts and spreads.
_SHARES, _SHIFTS, _SPREADS = 0.15, 0.5, 0.35


def nearest_words(samples: Floats, words: Floats) -> Labels:
    closeness = samples @ words.T
    closeness -= np.float32(0.5) * np.einsum("ij,ij->i", words, words)
    return np.asarray(closeness.argmax(axis=1))


@kernel(fastmath=True)
def tally(samples: Floats, weights: Floats, labels: Labels, words: Floats) -> tuple[Floats, Floats, Floats]:
    """For each word, the weighted sums over its samples of 1, of their offsets from it, and of those squared."""
    totals = np.zeros(len(words), np.float32)
    shifts, squares = np.zeros(words.shape, np.float32), np.zeros(words.shape, np.float32)
    for place in range(len(samples)):
        word, weight = np.uint64(labels[place]), weights[place]
        totals[word] += weight
        for number in range(samples.shape[1]):
            offset = samples[place, number] - words[word, number]
            shifts[word, number] += weight * offset
            squares[word, number] += weight * offset * offset
    return totals, shifts, squares


def profile(samples: Floats, weights: Floats, labels: Labels, words: Floats, variances: Floats) -> Floats:
    """A unit vector, with one row for each word: its share, how its samples are shifted, and how they spread.

    These are the statistics of a Fisher vector. Their square roots keep a large even area from drowning the rest.
    """
    totals, shifts, squares = tally(samples, weights, labels, words)
    shares = totals[:, None]
    blocks = ((shares, _SHARES), (shifts, _SHIFTS), (squares / variances - shares, _SPREADS))
    return np.hstack([_rooted(block, part) for block, part in blocks])


def _rooted(values: Floats, squared_length: float) -> Floats:
    sizes = np.abs(values)
    return np.copysign(np.sqrt(sizes * np.float32(squared_length / max(float(sizes.sum()), 1e-12))), values)
