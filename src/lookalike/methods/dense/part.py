"""One half of the method, macro or micro: from its samples to its short vector."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import DTypeLike, NDArray

from lookalike.errors import VocabularyError
from lookalike.kernels.compiled import as_int, kernel
from lookalike.kernels.products import choices, multiply, nearest
from lookalike.kernels.scratch import scratch
from lookalike.kernels.tiles import Shorts, Sums, as_shorts, tiled
from lookalike.kernels.vectors import LANES, floats, load, sum_of
from lookalike.methods.dense import words
from lookalike.methods.dense.cells import Cells
from lookalike.methods.dense.design import KIND, Design
from lookalike.methods.dense.samples import Samples
from lookalike.methods.dense.words import Labels, profile, tally
from lookalike.methods.vocabulary import Vocabulary
from lookalike.ranking.compact import Codes, Floats

AXIS_BITS = 14


class Wording(NamedTuple):
    """A picture in one part's words."""

    samples: Samples
    labels: Labels
    profile: Floats


@dataclass(frozen=True)
class Codebook:
    """A part's words."""

    design: Design
    axes: Shorts | None
    """The orthonormal axes that long samples are reduced to, times 2 ** `AXIS_BITS`: (word numbers, sample numbers)."""
    words: Floats
    deviations: Floats
    """Of each word's training samples, along each axis."""
    looks: Floats
    """The mean of each word's training samples before reducing, for drawing it."""

    def word(self, cells: Cells) -> Wording:
        samples = self.design.sample(cells)
        labels, found = _word(
            samples.values, samples.weights, *self._arrays, (words.SHARES, words.SHIFTS, words.SPREADS), words.EVENNESS
        )
        return Wording(samples, labels, found)

    @cached_property
    def _arrays(self) -> tuple[Shorts, Shorts, Sums, Floats, Floats]:
        axes = np.empty((0, 0, 0), np.int16) if self.axes is None else tiled(self.axes)
        return axes, *choices(as_shorts(self.words, 1)), np.array(self.words), np.array(self.deviations)


@kernel()
def _word(
    samples: Shorts,
    weights: Floats,
    axes: Shorts,
    vectors: Shorts,
    biases: Sums,
    centres: Floats,
    deviations: Floats,
    lengths: tuple[float, float, float],
    evenness: float,
) -> tuple[Labels, Floats]:
    reduced = multiply(samples, axes, as_int(AXIS_BITS)) if len(axes) else samples
    labels = nearest(reduced, vectors, biases)[: len(weights)]
    totals, shifts, squares = tally(reduced, weights, labels, centres)
    return labels, profile(totals, shifts, squares, deviations, lengths, evenness)


@dataclass(frozen=True)
class Part:
    """A codebook, and the projection that shortens its profiles."""

    codebook: Codebook
    mean: Floats
    """The profile of the average training picture."""
    projection: Codes
    """(row numbers, profile numbers). Its scale does not matter, since only directions are compared."""

    @classmethod
    def read(cls, design: Design, vocabulary: Vocabulary) -> Self:
        def array(name: str, *shape: int, dtype: DTypeLike = np.float32) -> NDArray[Any]:
            return vocabulary.array(f"{design.name}_{name}", shape, dtype)

        words, deviations = (array(name, design.words, design.word_numbers) for name in ("words", "deviations"))
        if deviations.min() <= 0:
            raise VocabularyError(f"the {KIND} vocabulary is damaged: {design.name}_deviations must be positive")
        axes = array("axes", design.word_numbers, design.sample_numbers, dtype=np.int16) if design.reduces else None
        return cls(
            Codebook(design, axes, words, deviations, array("looks", design.words, design.sample_numbers)),
            array("mean", design.profile_numbers),
            array("projection", design.row_numbers, design.profile_numbers, dtype=np.int8),
        )

    def arrays(self) -> dict[str, NDArray[Any]]:
        """What `read` expects in a vocabulary."""
        book = self.codebook
        arrays: dict[str, Any] = {"axes": book.axes, "words": book.words, "deviations": book.deviations}
        arrays |= {"looks": book.looks, "mean": self.mean, "projection": self.projection}
        return {f"{book.design.name}_{name}": array for name, array in arrays.items() if array is not None}

    def shorten(self, profiles: Sequence[Floats]) -> Floats:
        """One row for each."""
        centred = scratch("profiles", len(profiles) * len(self.mean)).reshape(len(profiles), len(self.mean))
        for row, each in zip(centred, profiles, strict=True):
            np.subtract(each.ravel(), self.mean, out=row)
        return _project(self.projection, centred)


@kernel(fastmath={"contract"})
def _project(projection: Codes, vectors: Floats) -> Floats:
    """Two rows by four vectors at a time, since reading the projection costs more than multiplying."""
    count, numbers = vectors.shape
    projected = np.empty((count, len(projection)), np.float32)
    for first in range(0, count, 4):
        second, third, fourth = min(first + 1, count - 1), min(first + 2, count - 1), min(first + 3, count - 1)
        for row in range(0, len(projection), 2):
            a = b = c = d = e = f = g = h = floats(0)
            for at in range(0, numbers, LANES):
                upper, lower = (
                    floats(load(projection, row * numbers + at)),
                    floats(load(projection, (row + 1) * numbers + at)),
                )
                vector = load(vectors, first * numbers + at)
                a, e = a + upper * vector, e + lower * vector
                vector = load(vectors, second * numbers + at)
                b, f = b + upper * vector, f + lower * vector
                vector = load(vectors, third * numbers + at)
                c, g = c + upper * vector, g + lower * vector
                vector = load(vectors, fourth * numbers + at)
                d, h = d + upper * vector, h + lower * vector
            for place, upper, lower in ((first, a, e), (second, b, f), (third, c, g), (fourth, d, h)):
                projected[place, row], projected[place, row + 1] = sum_of(upper), sum_of(lower)
    return projected
