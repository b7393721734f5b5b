"""§3.3: building the two vocabularies, by merging similar samples and keeping the words most used."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from lookalike.errors import VocabularyError
from lookalike.kernels.compiled import kernel
from lookalike.media.picture import Pixels
from lookalike.methods.paper.arrays import Floats, Labels
from lookalike.methods.paper.blocks import BLOCK, BLOCK_NUMBERS, macro_samples, split, working_pixels
from lookalike.methods.paper.labels import label
from lookalike.methods.paper.points import COLOUR_BINS, DIRECTIONS, POINT_NUMBERS, micro_samples
from lookalike.methods.protocol import TrainingPictures
from lookalike.methods.vocabulary import Vocabulary

KIND = "paper"
MACRO_WORDS = 64
MICRO_WORDS = 256
BLOCK_THRESHOLD = 15.0
"""T of Eq. 21."""
POINT_THRESHOLD = 0.15
"""T of Eqs. 13 and 14."""

_MOST_PICTURES = 2_000
_MOST_SAMPLES = 60_000
# More samples split the common colours among more merged words, which then crowd all others out of the most used.
_SAMPLES_A_WORD = 60


def build_vocabulary(pictures: TrainingPictures, seed: int) -> Vocabulary:
    """Fig. 7: `macro`, of shape (64, 48), and `micro`, of shape (256, 32), each with its most used word first."""
    count, (blocks, points) = draw_samples(pictures, _candidates, seed)
    blocks, points = blocks[: _SAMPLES_A_WORD * MACRO_WORDS], points[: _SAMPLES_A_WORD * MICRO_WORDS]
    macro, micro = merge_blocks(blocks), merge_points(points)
    if len(macro) < MACRO_WORDS or len(micro) < MICRO_WORDS:
        raise VocabularyError(
            f"too few training samples: the pictures gave {len(macro)} macro and {len(micro)} micro words, and "
            f"{MACRO_WORDS} and {MICRO_WORDS} are needed; train on more, and more varied, colour photos"
        )
    words = {"macro": most_used(macro, blocks, MACRO_WORDS), "micro": most_used(micro, points, MICRO_WORDS)}
    statistics = {
        "pictures": count,
        "macro_samples": len(blocks),
        "macro_merged_words": len(macro),
        "macro_words": MACRO_WORDS,
        "micro_samples": len(points),
        "micro_merged_words": len(micro),
        "micro_words": MICRO_WORDS,
    }
    return Vocabulary(KIND, words, statistics)


def draw_samples(
    pictures: TrainingPictures, candidates: Callable[[Pixels], Sequence[Floats]], seed: int
) -> tuple[int, list[Floats]]:
    """How many pictures were read, and a bounded, shuffled sample of each kind of candidate that they give."""
    quota = math.ceil(_MOST_SAMPLES / min(len(pictures), _MOST_PICTURES))

    def draw(pixels: Pixels, rng: np.random.Generator) -> list[Floats]:
        return [kind[rng.permutation(len(kind))[:quota]] for kind in candidates(pixels)]

    drawn = list(pictures.map(draw, _MOST_PICTURES))
    if not drawn:
        raise VocabularyError("none of the pictures to train on can be read")
    rng = np.random.default_rng(seed)
    return len(drawn), [rng.permutation(np.concatenate(kind)) for kind in zip(*drawn, strict=True)]


def merge_blocks(blocks: Floats) -> Floats:
    """Eqs. 20 and 21: the primitive macro vocabulary."""
    return _merged(blocks, True)


def merge_points(points: Floats) -> Floats:
    """Eqs. 13–17: the primitive micro vocabulary."""
    return _merged(points, False)


def most_used(words: Floats, samples: Floats, count: int) -> Floats:
    """Eqs. 18 and 19: the `count` words that label most samples, the most used first."""
    uses = np.bincount(label(samples, words), minlength=len(words))
    return words[np.argsort(-uses, kind="stable")[:count]]


def _candidates(pixels: Pixels) -> tuple[Floats, Floats]:
    pixels = working_pixels(pixels)
    is_macro = split(pixels)
    return macro_samples(pixels, is_macro), micro_samples(pixels, is_macro)[1]


def _merged(samples: Floats, are_blocks: bool) -> Floats:
    words = np.zeros_like(samples)
    return words[: _merge(samples, are_blocks, words, np.zeros(len(samples), np.intp))]


@kernel()
def _merge(samples: Floats, are_blocks: bool, words: Floats, members: Labels) -> int:
    """Each sample joins the nearest similar word or founds one; a word is its members' mean (Eqs. 16, 17)."""
    size = 0
    for number in range(len(samples)):
        nearest, least = size, np.inf
        for word in range(size):
            if are_blocks:
                distance = _block_distance(samples, number, words, word)
            else:
                distance = _point_distance(samples, number, words, word)
            if distance < least:
                nearest, least = word, distance
        size = max(size, nearest + 1)
        members[nearest] += 1
        for place in range(samples.shape[1]):
            words[nearest, place] += (samples[number, place] - words[nearest, place]) / members[nearest]
    return size


@kernel(inline="always")
def _block_distance(blocks: Floats, number: int, words: Floats, word: int) -> float:
    """Eq. 20, or infinity where Eq. 21 finds the two dissimilar."""
    total = 0.0
    for red in range(0, BLOCK_NUMBERS, 3):
        squares = 0.0
        for place in range(red, red + 3):
            squares += (blocks[number, place] - words[word, place]) ** 2
        total += math.sqrt(squares)
        if total >= BLOCK * BLOCK * BLOCK_THRESHOLD:
            return np.inf
    return total / (BLOCK * BLOCK)


@kernel(inline="always")
def _point_distance(points: Floats, number: int, words: Floats, word: int) -> float:
    """The squared distance of Eq. 18, or infinity where Eq. 15 finds the two dissimilar."""
    if abs(points[number, 0] - words[word, 0]) > POINT_THRESHOLD:  # Eq. 13
        return np.inf
    total = 0.0
    for place in range(DIRECTIONS, POINT_NUMBERS):
        total += abs(points[number, place] - words[word, place])
        if total > COLOUR_BINS * POINT_THRESHOLD:  # Eq. 14
            return np.inf
    squares = 0.0
    for place in range(POINT_NUMBERS):
        squares += (points[number, place] - words[word, place]) ** 2
    return squares
