"""A helper process of a first run. It calls the named groups of kernels once, which leaves them in the cache."""

import sys

import numpy as np

_RANDOM = np.random.default_rng(0)


def keypoints() -> None:
    from lookalike.matching.keypoints import extract
    from lookalike.media.picture import Picture
    from lookalike.methods.flaws.measures import measure

    extract(picture := Picture(_RANDOM.integers(0, 256, (64, 64, 3), np.uint8), 64, 64))
    measure(picture.pixels)


def ranking() -> None:
    from lookalike.methods.dense.method import Dense
    from lookalike.methods.vocabulary import built_in_vocabulary
    from lookalike.ranking.rank import rank

    method = Dense(built_in_vocabulary(Dense.name, Dense.vocabulary_version))
    rows = method.layout.pack(*(_RANDOM.random((64, size), np.float32) for size in method.layout.sizes))
    rank(method, method.combine(rows[:1], method.default_weights), [rows], 1)


if __name__ == "__main__":
    for name in sys.argv[1:]:
        {"keypoints": keypoints, "ranking": ranking}[name]()
