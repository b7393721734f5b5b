"""`dino`: the plain model, as a baseline."""

from collections.abc import Sequence

from lookalike.media.picture import Pixels
from lookalike.methods.cosine import CosineMethod
from lookalike.methods.neural.embedder import Embedder
from lookalike.methods.protocol import Model, Rows, Weights
from lookalike.methods.vocabulary import Vocabulary


class Dino(CosineMethod):
    """DINOv2's class token."""

    name = "dino"
    default_model = "facebook/dinov2-small"

    def __init__(self, vocabulary: Vocabulary | None = None, model: Model | None = None) -> None:
        assert model
        self._embedder = Embedder(model)
        super().__init__(vocabulary, self._embedder.model)
        self._lay_out(self._embedder.width)

    def _shares(self, weights: Weights | None) -> tuple[float, ...]:
        return (1.0,)

    def describe(self, batch: Sequence[Pixels]) -> Rows:
        return self.layout.pack(self._embedder.embed(batch))
