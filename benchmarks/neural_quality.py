"""`hybrid`, beside `dino` with and without the same re-ranking. Needs the extra `neural`."""

from collections.abc import Callable, Sequence
from unittest.mock import patch

import numpy as np
from blake3 import blake3
from harness import report
from quality import MEASURES, figures

from lookalike.methods.neural.dino import Dino
from lookalike.methods.neural.embedder import Embedder
from lookalike.methods.neural.hybrid import Hybrid

TARGETS = {"corel1k": 0.96, "corel5k": 0.43, "holidays": 0.92}


def remembering(embed: Callable[[Embedder, Sequence[np.ndarray]], np.ndarray]) -> Callable[..., np.ndarray]:
    """So that the model sees each picture once, and not once for each method."""
    known: dict[bytes, np.ndarray] = {}

    def remembered(embedder: Embedder, batch: Sequence[np.ndarray]) -> np.ndarray:
        key = blake3(b"".join(pixels.tobytes() for pixels in batch)).digest()
        if key not in known:
            known[key] = embed(embedder, batch)
        return known[key]

    return remembered


if __name__ == "__main__":
    with patch.object(Embedder, "embed", remembering(Embedder.embed)):
        for name, measure in MEASURES.items():
            report(f"{name} {measure}, dino", *figures(name, methods="dino"))
            with patch.object(Dino, "shortlist", Hybrid.shortlist):
                report(f"{name} {measure}, dino re-ranked", *figures(name, methods="dino"))
            report(f"{name} {measure}, hybrid", *figures(name, methods="hybrid"), at_least=TARGETS[name])
