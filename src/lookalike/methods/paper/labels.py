"""From samples to a histogram of their nearest words."""

import numpy as np

from lookalike.kernels.compiled import kernel
from lookalike.methods.paper.arrays import Floats, Labels


def label(samples: Floats, words: Floats) -> Labels:
    """Eqs. 11 and 18: each sample's nearest word by Euclidean distance, the first of equals.

    Samples and words are float32 rows of one width, a multiple of 8.
    """
    labels = np.empty(len(samples), np.intp)
    _label(samples, words.T.copy(), np.empty(len(words), np.float32), labels)
    return labels


def histogram(labels: Labels, size: int) -> Floats:
    """Eqs. 12 and 19: the share of the samples that each of `size` words labels; all zero if there are none."""
    return (np.bincount(labels, minlength=size) / max(len(labels), 1)).astype(np.float32)


@kernel()
def _label(samples: Floats, columns: Floats, distances: Floats, labels: Labels) -> None:
    # Vector lanes run over the words, so each sum keeps its order and every processor gives the same labels.
    width, size = columns.shape
    for number in range(len(samples)):
        sample = samples[number]
        for word in range(size):
            distances[word] = 0
        for start in range(0, width, 8):
            part, values = columns[start : start + 8], sample[start : start + 8]
            for word in range(size):
                total = distances[word]
                for place in range(8):
                    difference = values[place] - part[place, word]
                    total += difference * difference
                distances[word] = total
        nearest, least = 0, distances[0]
        for word in range(1, size):
            if distances[word] < least:
                nearest, least = word, distances[word]
        labels[number] = nearest
