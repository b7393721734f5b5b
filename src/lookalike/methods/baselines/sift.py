"""The baseline `sift`: a bag of conventional SIFT descriptors."""

from collections.abc import Sequence

import cv2
import numpy as np
from PIL import Image

from lookalike.errors import VocabularyError
from lookalike.media.picture import Pixels, shrink
from lookalike.methods.paper.arrays import Floats
from lookalike.methods.paper.blocks import WORKING_SIDE
from lookalike.methods.paper.examples import PairwiseMethod
from lookalike.methods.paper.labels import histogram, label
from lookalike.methods.paper.similarity import similarities
from lookalike.methods.paper.vocabulary import draw_samples
from lookalike.methods.protocol import Model, TrainingPictures, Weights
from lookalike.methods.vocabulary import Vocabulary
from lookalike.ranking.rows import Rows, Scores

WORDS = 256
_DESCRIPTOR_NUMBERS = 128
_KMEANS_ROUNDS = 20


class Sift(PairwiseMethod):
    """A row is the shares of 256 k-means words; rows compare by Eq. 22."""

    name = "sift"
    vocabulary_kind = name
    row_width = WORDS

    def __init__(self, vocabulary: Vocabulary, model: Model | None = None) -> None:
        super().__init__(vocabulary, model)
        self._words = vocabulary.array("words", (WORDS, _DESCRIPTOR_NUMBERS))

    def describe(self, batch: Sequence[Pixels]) -> Rows:
        return np.stack([histogram(label(_descriptors(pixels), self._words), WORDS) for pixels in batch])

    def compare(self, example: Floats, rows: Rows, weights: Weights | None) -> Scores:
        return similarities(example, rows)

    @classmethod
    def train(cls, pictures: TrainingPictures, seed: int) -> Vocabulary:
        count, (samples,) = draw_samples(pictures, lambda pixels: [_descriptors(pixels)], seed)
        if len(samples) < WORDS:
            raise VocabularyError(
                f"too few training samples: the pictures gave {len(samples)} SIFT points, and {WORDS} are needed; "
                "train on more photos"
            )
        # The samples come shuffled, so starting from the first of them is a seeded start without OpenCV's generator.
        start = label(samples, samples[:WORDS]).astype(np.int32)
        stop = (cv2.TERM_CRITERIA_MAX_ITER, _KMEANS_ROUNDS, 0.0)
        words = cv2.kmeans(samples, WORDS, start, stop, 1, cv2.KMEANS_USE_INITIAL_LABELS)[2]
        return Vocabulary(cls.name, {"words": words}, {"pictures": count, "samples": len(samples), "words": WORDS})

    def draw_words(self) -> Image.Image:
        from lookalike.methods.paper.sheet import draw_sift_words

        return draw_sift_words(self._words)


def _descriptors(pixels: Pixels) -> Floats:
    grey = cv2.cvtColor(shrink(pixels, WORKING_SIDE), cv2.COLOR_RGB2GRAY)
    points, descriptors = cv2.SIFT.create().detectAndCompute(grey, None)
    return np.asarray(descriptors, np.float32) if points else np.empty((0, _DESCRIPTOR_NUMBERS), np.float32)
