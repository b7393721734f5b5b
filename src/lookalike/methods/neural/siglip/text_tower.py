"""From a text to SigLIP's vector for it."""

from typing import TYPE_CHECKING

import numpy as np

from lookalike.methods.neural.architecture import Checkpoint
from lookalike.methods.neural.embedder import load_network
from lookalike.methods.neural.siglip.architecture import TEXT, Siglip
from lookalike.methods.neural.siglip.tokens import Tokenizer
from lookalike.methods.neural.tensors import Tensors
from lookalike.ranking.compact import Floats

if TYPE_CHECKING:
    from lookalike.methods.neural.graph import Graph


class TextTower:
    """Threads can share it. The token embedding, which is most of a multilingual model, stays in its file."""

    def __init__(self, checkpoint: Checkpoint[Siglip]) -> None:
        self.tokens, self._tensors = Tokenizer(checkpoint).tokens, Tensors(checkpoint)
        self._scale, self._bias = np.exp(self._tensors["logit_scale"]), self._tensors["logit_bias"]
        self._network = load_network(checkpoint, "text", _build_graph, exact=True, is_for_queries=True)

    def logits(self, cosines: Floats) -> Floats:
        """The model's own log-odds that the text is a picture's caption."""
        return np.asarray(self._scale * cosines + self._bias)

    def embed(self, text: str) -> Floats:
        rows = self._tensors.rows(f"{TEXT}embeddings.token_embedding.weight", self.tokens(text))
        return self._network.run({"tokens": rows})


def _build_graph(graph: "Graph", checkpoint: Checkpoint[Siglip]) -> str:
    from lookalike.methods.neural.siglip.graph import build_text

    return build_text(graph, checkpoint)
