"""The sizes of each version of the method, which no training changes."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from lookalike.methods.dense.cells import Cells
from lookalike.methods.dense.samples import (
    MACRO_NUMBERS,
    MICRO_NUMBERS,
    UPRIGHT_NUMBERS,
    Samples,
    macro_samples,
    micro_samples,
)

KIND = "dense"


@dataclass(frozen=True)
class Design:
    """Of one part."""

    name: str
    sampler: Callable[[Cells, int], Samples]
    sample_numbers: int
    word_numbers: int
    words: int
    row_numbers: int

    def sample(self, cells: Cells) -> Samples:
        return self.sampler(cells, self.sample_numbers)

    @property
    def reduces(self) -> bool:
        return self.word_numbers < self.sample_numbers

    @property
    def profile_numbers(self) -> int:
        return self.words * (1 + 2 * self.word_numbers)


@dataclass(frozen=True)
class Recipe:
    """Of one version."""

    version: int
    area: int
    """Pictures are resized to about this many pixels."""
    designs: tuple[Design, Design]


_MACRO = Design("macro", macro_samples, MACRO_NUMBERS, word_numbers=MACRO_NUMBERS, words=128, row_numbers=252)
_MICRO = Design("micro", micro_samples, MICRO_NUMBERS, word_numbers=32, words=64, row_numbers=252)
_WITH_UPRIGHT = MACRO_NUMBERS + UPRIGHT_NUMBERS

FIRST = Recipe(1, 40_000, (_MACRO, _MICRO))
NEWEST = Recipe(2, 32_768, (replace(_MACRO, sample_numbers=_WITH_UPRIGHT, word_numbers=_WITH_UPRIGHT), _MICRO))
