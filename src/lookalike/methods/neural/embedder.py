"""Pictures to a model's vectors. The model is checked at once, and loaded only when the first picture comes."""

import threading
from collections.abc import Callable, Sequence
from importlib import import_module
from importlib.util import find_spec
from typing import Generic

from lookalike.common.text import one_line
from lookalike.errors import UnavailableError
from lookalike.media.picture import Pixels
from lookalike.methods.neural.architecture import Checkpoint, PictureNetwork, Shape
from lookalike.methods.protocol import Model
from lookalike.ranking.compact import Floats

_EXTRA = ("huggingface_hub", "safetensors", "torch")
_INSTALL = "run: pip install 'lookalike[neural]'"


class Embedder(Generic[Shape]):
    """Safe across threads. `load` may import PyTorch."""

    def __init__(
        self,
        model: Model,
        kind: type[Shape],
        load: Callable[[Checkpoint[Shape]], PictureNetwork],
        also_needs: Sequence[str] = (),
    ) -> None:
        if missing := [name for name in (*_EXTRA, *also_needs) if not find_spec(name)]:
            raise UnavailableError(f"the {kind.family.title} model needs {', '.join(missing)}; {_INSTALL}")
        from lookalike.methods.neural.checkpoint import open_checkpoint

        self.checkpoint, self._load_network = open_checkpoint(model, kind), load
        self._network: PictureNetwork | None = None
        self._loading = threading.Lock()

    def embed(self, batch: Sequence[Pixels]) -> Floats:
        with self._loading:
            self._network = self._network or self._load()
        return self._network.embed(batch)

    def checked_anew(self) -> Checkpoint[Shape]:
        """A server may wait for days between checking the weights and needing them."""
        from lookalike.methods.neural.checkpoint import open_checkpoint

        return open_checkpoint(self.checkpoint.model, type(self.checkpoint.architecture))

    def _load(self) -> PictureNetwork:
        try:
            import_module("torch")
        except (ImportError, OSError) as error:
            raise UnavailableError(f"PyTorch does not load ({one_line(error)}); {_INSTALL}") from error
        return self._load_network(self.checked_anew())
