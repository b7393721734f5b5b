"""What `dense` loses without each ingredient. Those that change a row are trained anew on caltech."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

from harness import picture_set, scratch_folder
from quality import MEASURES, figures

import lookalike
from lookalike.methods.dense import canvas, samples, training, words
from lookalike.methods.dense.method import Dense


@contextmanager
def without_centre_weight() -> Iterator[None]:
    samples._place_weights.cache_clear()
    with patch.object(samples, "_CENTRE_PULL", 0):
        yield
    samples._place_weights.cache_clear()


def show(title: str, **options: object) -> None:
    print(f"{title:<40}", *(f"{figures(name, methods='dense', **options)[0]:9.3f}" for name in MEASURES), flush=True)


if __name__ == "__main__":
    print(" " * 40, *(f"{name:>9}" for name in MEASURES))
    show("all")
    show("macro alone", weights=[(1, 0)])
    show("micro alone", weights=[(0, 1)])
    with patch.object(Dense, "shortlist", 0):
        show("no re-ranking")
    for title, change in {
        "word counts alone": patch.multiple(words, SHIFTS=0.0, SPREADS=0.0),
        "no spreads": patch.multiple(words, SPREADS=0.0),
        "words count by their use": patch.multiple(words, EVENNESS=0.0),
        "one size": patch.object(canvas, "LEVELS", 1),
        "no weight on the centre": without_centre_weight(),
        "no whitening": patch.object(training, "_WHITENING", 0),
    }.items():
        with change, scratch_folder() as scratch:
            show(title, vocabulary=lookalike.train(picture_set("caltech"), Path(scratch, "words.npz")).path)
