"""Learning the words and the projections from pictures, with no labels."""

import math
from collections.abc import Sequence

import numpy as np

from lookalike.errors import VocabularyError
from lookalike.kernels.products import choices, multiply, nearest
from lookalike.kernels.tiles import TILE_ROWS, Shorts, as_shorts, tiled
from lookalike.media.picture import Pixels
from lookalike.methods.dense.borders import inside_borders
from lookalike.methods.dense.cells import measure
from lookalike.methods.dense.design import KIND, NEWEST, Design
from lookalike.methods.dense.part import AXIS_BITS, Codebook, Part
from lookalike.methods.dense.words import tally
from lookalike.methods.protocol import TrainingPictures
from lookalike.methods.vocabulary import Vocabulary
from lookalike.ranking.compact import Floats, unit

FEWEST_PICTURES = 20

_MOST_PICTURES = 2000
_SAMPLES = 100_000
_MOST_SAMPLES_A_PICTURE = 1000
_KMEANS_ROUNDS = 20
_VARIANCE_FLOOR = 0.05  # Of the mean variance: a word of flat areas would otherwise magnify noise.
_VIEWS = 10_000
_MOST_VIEWS_A_PICTURE = 20
_CROP_SIDES = (0.5, 0.8)
_RECOLOURED_SHARE = 0.4
_SPARE_AXES = 60
_POWER_ROUNDS = 3
_WHITENING = 0.7


def train_vocabulary(pictures: TrainingPictures, seed: int) -> Vocabulary:
    """Two passes over the pictures: one for the words, one for the projections."""
    rng = np.random.default_rng(seed)
    count, samples = _draw_samples(pictures)
    codebooks = [_codebook(design, drawn, rng) for design, drawn in zip(NEWEST.designs, samples, strict=True)]
    profiles = _draw_profiles(pictures, count, codebooks)
    parts = [_part(codebook, drawn, rng) for codebook, drawn in zip(codebooks, profiles, strict=True)]
    statistics = {"pictures": count, "samples": len(samples[0]), "views": len(profiles[0])}
    statistics |= {f"{design.name}_words": design.words for design in NEWEST.designs}
    arrays = {name: array for part in parts for name, array in part.arrays().items()}
    return Vocabulary(KIND, arrays, statistics, NEWEST.version)


def _draw_samples(pictures: TrainingPictures) -> tuple[int, list[Shorts]]:
    each = min(_SAMPLES // max(1, min(len(pictures), _MOST_PICTURES)), _MOST_SAMPLES_A_PICTURE)

    def draw(pixels: Pixels, rng: np.random.Generator) -> list[Shorts]:
        cells, drawn = measure(_recoloured(pixels[inside_borders(pixels)], rng), NEWEST.area), []
        for design in NEWEST.designs:
            samples = design.sample(cells)
            chances = samples.weights.astype(np.float64)
            drawn.append(samples.values[rng.choice(len(chances), each, replace=False, p=chances / chances.sum())])
        return drawn

    drawn = list(pictures.map(draw, _MOST_PICTURES))
    if len(drawn) < FEWEST_PICTURES:
        raise VocabularyError(f"too few pictures to train on: found {len(drawn)}, and {FEWEST_PICTURES} are needed")
    return len(drawn), [np.concatenate(samples) for samples in zip(*drawn, strict=True)]


def _codebook(design: Design, samples: Shorts, rng: np.random.Generator) -> Codebook:
    """k-means words, on the samples' main axes."""
    samples = np.unique(samples, axis=0)  # Blank backgrounds would otherwise take many words.
    if len(samples) < 10 * design.words:
        raise VocabularyError("the pictures are too plain or too much alike to train on; use more varied photos")
    reduced = samples = samples[len(samples) % TILE_ROWS :]
    axes, weights = None, np.ones(len(samples), np.float32)
    if design.reduces:
        axes = as_shorts(np.linalg.eigh(np.cov(samples.T))[1].T[::-1][: design.word_numbers], 2**AXIS_BITS)
        reduced = multiply(samples, tiled(axes), AXIS_BITS)
    words = rng.choice(reduced, design.words, replace=False).astype(np.float32)
    for _ in range(_KMEANS_ROUNDS):
        labels = nearest(reduced, *choices(as_shorts(words, 1)))
        totals, shifts, squares = tally(reduced, weights, labels, words)
        counts: Floats = np.maximum(totals, 1)[:, None]
        words += shifts[:, : design.word_numbers] / counts
    variances = squares[:, : design.word_numbers] / counts
    deviations = np.sqrt(variances + _VARIANCE_FLOOR * variances.mean())
    origins = np.zeros((design.words, design.sample_numbers), np.float32)
    looks = tally(samples, weights, labels, origins)[1][:, : design.sample_numbers] / counts
    order = np.argsort(-totals, kind="stable")
    return Codebook(design, axes, words[order], deviations[order], looks[order].astype(np.float32))


def _draw_profiles(pictures: TrainingPictures, count: int, codebooks: Sequence[Codebook]) -> list[Floats]:
    """The profiles of each picture and of random crops, which stand in for the pictures that we lack."""
    each = min(math.ceil(_VIEWS / count), _MOST_VIEWS_A_PICTURE)

    def draw(pixels: Pixels, rng: np.random.Generator) -> list[Floats]:
        pixels = pixels[inside_borders(pixels)]
        crops = [_recoloured(_crop(pixels, rng), rng) for _ in range(each - 1)]
        views = [measure(view, NEWEST.area) for view in (pixels, *crops)]
        return [np.stack([book.word(cells).profile.ravel() for cells in views]) for book in codebooks]

    return [np.concatenate(profiles) for profiles in zip(*pictures.map(draw, _MOST_PICTURES), strict=True)]


def _crop(pixels: Pixels, rng: np.random.Generator) -> Pixels:
    share = rng.uniform(*_CROP_SIDES)
    height, width = (math.ceil(share * side) for side in pixels.shape[:2])
    top, left = rng.integers(len(pixels) - height + 1), rng.integers(pixels.shape[1] - width + 1)
    return pixels[top : top + height, left : left + width]


def _recoloured(pixels: Pixels, rng: np.random.Generator) -> Pixels:
    """Now and then with its channels swapped: few photos are purple or pink, but a flower or a toy may be."""
    return np.ascontiguousarray(pixels[..., rng.permutation(3)]) if rng.random() < _RECOLOURED_SHARE else pixels


def _part(codebook: Codebook, profiles: Floats, rng: np.random.Generator) -> Part:
    """Principal components by the randomised method, partly whitened."""
    size = codebook.design.row_numbers
    mean = profiles.mean(axis=0, dtype=np.float64).astype(np.float32)
    profiles = unit(profiles - mean)
    basis = rng.standard_normal((profiles.shape[1], size + _SPARE_AXES), np.float32)
    for _ in range(_POWER_ROUNDS):
        basis = np.linalg.qr(profiles.T @ (profiles @ basis))[0].astype(np.float32)
    _, strengths, rotation = np.linalg.svd(profiles @ basis, full_matrices=False)
    strengths = np.maximum(strengths[:size], 0.01 * strengths[0])
    components = (rotation[:size] @ basis.T) * strengths[:, None] ** -_WHITENING
    # A random rotation changes no cosine, but evens out the numbers, so that 8 bits serve them all equally well.
    projection = np.linalg.qr(rng.standard_normal((size, size)))[0] @ components
    return Part(codebook, mean, np.rint(projection * (127 / np.abs(projection).max())).astype(np.int8))
