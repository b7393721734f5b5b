"""One half of the method, macro or micro: from its samples to its short vector."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import DTypeLike, NDArray

from lookalike.errors import VocabularyError
from lookalike.kernels.compiled import kernel
from lookalike.kernels.products import Choices, multiply
from lookalike.kernels.tiles import Shorts, as_shorts, tiled
from lookalike.methods.dense.design import KIND, Design
from lookalike.methods.dense.samples import Samples
from lookalike.methods.dense.words import Labels, profile
from lookalike.methods.vocabulary import Vocabulary
from lookalike.ranking.compact import Codes, Floats

AXIS_BITS = 14


@dataclass(frozen=True)
class Wording:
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

    def word(self, levels: Sequence[Floats]) -> Wording:
        samples = self.design.sample(levels)
        reduced = samples.values if self.axes is None else multiply(samples.values, self._tiled_axes, AXIS_BITS)
        labels = self._choices.nearest(reduced)[: len(samples.weights)]
        return Wording(samples, labels, profile(reduced, samples.weights, labels, self.words, self.deviations))

    @cached_property
    def _tiled_axes(self) -> Shorts:
        assert self.axes is not None
        return tiled(self.axes)

    @cached_property
    def _choices(self) -> Choices:
        return Choices(as_shorts(self.words, 1))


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

    def shorten(self, wording: Wording) -> Floats:
        return _project(self.projection, wording.profile.ravel() - self.mean)


@kernel(fastmath=True)
def _project(projection: Codes, vector: Floats) -> Floats:
    projected = np.empty(len(projection), np.float32)
    for row in range(len(projection)):
        total = np.float32(0)
        for number in range(len(vector)):
            total += np.float32(projection[row, number]) * vector[number]
        projected[row] = total
    return projected
