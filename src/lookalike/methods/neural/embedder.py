"""Pictures to a model's vectors. The model is checked at once, and loaded only when the first picture comes."""

import threading
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from typing import TYPE_CHECKING, Generic

import numpy as np
from blake3 import blake3

from lookalike.common.text import one_line
from lookalike.errors import UnavailableError
from lookalike.media.picture import Pixels
from lookalike.methods.neural.architecture import Checkpoint, Shape
from lookalike.methods.protocol import Model
from lookalike.ranking.compact import Floats

if TYPE_CHECKING:
    from lookalike.methods.neural.graph import Graph
    from lookalike.methods.neural.network import Network

Build = Callable[["Graph", Checkpoint[Shape]], str]
"""Adds a model to a graph, and gives its output. It is called only if the graph is not in the cache."""

_EXTRA = ("huggingface_hub", "ml_dtypes", "onnx", "onnxruntime", "safetensors", "tokenizers")
_INSTALL = "run: pip install 'lookalike[neural]'"


class Embedder(Generic[Shape]):
    """Safe across threads. An `exact` one multiplies in floats."""

    def __init__(self, model: Model, kind: type[Shape], build: Build[Shape], *, exact: bool = False) -> None:
        if missing := [name for name in _EXTRA if not find_spec(name)]:
            raise UnavailableError(f"the {kind.family.title} model needs {', '.join(missing)}; {_INSTALL}")
        from lookalike.methods.neural.checkpoint import open_checkpoint

        self.checkpoint, self._build, self._exact = open_checkpoint(model, kind), build, exact
        self._network: Network | None = None
        self._loading = threading.Lock()

    def embed(self, batch: Sequence[Pixels]) -> Floats:
        shape = self.checkpoint.architecture
        with self._loading:
            self._network = self._network or load_network(
                self.checked_anew(), "pictures", self._build, exact=self._exact
            )
        return np.array([self._network.run(shape.inputs(pixels)) for pixels in batch])

    def checked_anew(self) -> Checkpoint[Shape]:
        """A server may wait for days between checking the weights and needing them."""
        from lookalike.methods.neural.checkpoint import open_checkpoint

        return open_checkpoint(self.checkpoint.model, type(self.checkpoint.architecture))


def load_network(checkpoint: Checkpoint[Shape], part: str, build: Build[Shape], **options: bool) -> "Network":
    try:
        from lookalike.methods.neural.network import Network
    except (ImportError, OSError) as error:
        raise UnavailableError(f"ONNX Runtime does not load ({one_line(error)}); {_INSTALL}") from error
    configuration = blake3(repr(checkpoint.architecture).encode()).hexdigest(4)
    return Network(
        f"{checkpoint.model.digest}-{configuration}-{part}", lambda graph: build(graph, checkpoint), **options
    )
