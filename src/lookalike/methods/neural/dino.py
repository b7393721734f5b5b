"""`dino`: the plain model, as a baseline."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from lookalike.media.picture import Pixels
from lookalike.methods.cosine import CosineMethod
from lookalike.methods.neural.architecture import Checkpoint
from lookalike.methods.neural.dinov2.architecture import Dinov2
from lookalike.methods.neural.embedder import Embedder
from lookalike.methods.protocol import Model, Weights
from lookalike.methods.vocabulary import Vocabulary
from lookalike.ranking.rows import Rows

if TYPE_CHECKING:
    from lookalike.methods.neural.graph import Graph


class Dino(CosineMethod):
    """DINOv2's class token."""

    name = "dino"
    default_model = Dinov2.family.example

    def __init__(self, vocabulary: Vocabulary | None = None, model: Model | None = None) -> None:
        assert model
        self._embedder = Embedder(model, Dinov2, build_graph)
        super().__init__(vocabulary, self._embedder.checkpoint.model)
        self._lay_out(self._embedder.checkpoint.architecture.width)

    def _shares(self, weights: Weights | None) -> tuple[float, ...]:
        return (1.0,)

    def describe(self, batch: Sequence[Pixels]) -> Rows:
        return self.layout.pack(self._embedder.embed(batch))


def build_graph(graph: "Graph", checkpoint: Checkpoint[Dinov2]) -> str:
    from lookalike.methods.neural.dinov2.graph import build

    return build(graph, checkpoint)
