"""One half of the method, macro or micro: from its samples to its short vector."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from lookalike.compiled import kernel
from lookalike.errors import VocabularyError
from lookalike.methods.compact import Codes, Floats
from lookalike.methods.dense.samples import MACRO_NUMBERS, MICRO_NUMBERS, Samples, macro_samples, micro_samples
from lookalike.methods.dense.words import Labels, nearest_words, profile
from lookalike.methods.vocabulary import Vocabulary

KIND = "dense"


@dataclass(frozen=True)
class Design:
    """The sizes of a part, which no training changes."""

    name: str
    sample: Callable[[Sequence[Floats]], Samples]
    sample_numbers: int
    word_numbers: int
    words: int
    row_numbers: int

    @property
    def profile_numbers(self) -> int:
        return self.words * (1 + 2 * self.word_numbers)


MACRO = Design("macro", macro_samples, MACRO_NUMBERS, word_numbers=MACRO_NUMBERS, words=128, row_numbers=252)
MICRO = Design("micro", micro_samples, MICRO_NUMBERS, word_numbers=32, words=64, row_numbers=252)
DESIGNS = (MACRO, MICRO)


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
    axes: Floats
    """The orthonormal axes that samples are reduced to: (sample numbers, word numbers)."""
    words: Floats
    variances: Floats
    """Of each word's training samples, along each axis."""

    def word(self, levels: Sequence[Floats]) -> Wording:
        samples = self.design.sample(levels)
        reduced = samples.values @ self.axes
        labels = nearest_words(reduced, self.words)
        return Wording(samples, labels, profile(reduced, samples.weights, labels, self.words, self.variances))

    def as_samples(self) -> Floats:
        """What a sample of each word looks like."""
        return self.words @ self.axes.T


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
        name, word_shape = design.name, (design.words, design.word_numbers)
        variances = vocabulary.array(f"{name}_variances", word_shape)
        if variances.min() <= 0:
            raise VocabularyError(f"the {KIND} vocabulary is damaged: {name}_variances must be positive")
        axes = vocabulary.array(f"{name}_axes", (design.sample_numbers, design.word_numbers))
        return cls(
            Codebook(design, axes, vocabulary.array(f"{name}_words", word_shape), variances),
            vocabulary.array(f"{name}_mean", (design.profile_numbers,)),
            vocabulary.array(f"{name}_projection", (design.row_numbers, design.profile_numbers), np.int8),
        )

    def arrays(self) -> dict[str, Floats | Codes]:
        """What `read` expects in a vocabulary."""
        book = self.codebook
        arrays: dict[str, Floats | Codes] = {"axes": book.axes, "words": book.words, "variances": book.variances}
        arrays |= {"mean": self.mean, "projection": self.projection}
        return {f"{book.design.name}_{name}": array for name, array in arrays.items()}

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
