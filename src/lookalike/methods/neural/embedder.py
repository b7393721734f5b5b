"""Pictures to the model's vectors. The model is checked at once, and loaded only when the first picture comes."""

import threading
from collections.abc import Sequence
from importlib.util import find_spec
from typing import TYPE_CHECKING

from lookalike.errors import UnavailableError
from lookalike.media.picture import Pixels
from lookalike.methods.compact import Floats
from lookalike.methods.protocol import Model

if TYPE_CHECKING:
    from lookalike.methods.neural.network import Network

_EXTRA = ("huggingface_hub", "safetensors", "torch")
_INSTALL = "run: pip install 'lookalike[neural]'"


class Embedder:
    """Safe across threads."""

    def __init__(self, model: Model) -> None:
        if not all(map(find_spec, _EXTRA)):
            raise UnavailableError(f"the methods dino and hybrid need PyTorch and the Hugging Face client; {_INSTALL}")
        from lookalike.methods.neural.checkpoint import open_checkpoint

        checkpoint = open_checkpoint(model)
        self._network: Network | None = None
        self._loading = threading.Lock()
        self.model = checkpoint.model
        self.width = checkpoint.architecture.width

    def embed(self, batch: Sequence[Pixels]) -> Floats:
        """The class tokens, of shape (pictures, `width`)."""
        with self._loading:
            self._network = self._network or self._load()
        return self._network.embed(batch)

    def _load(self) -> "Network":
        try:
            from lookalike.methods.neural.devices import choose_device, choose_precision
            from lookalike.methods.neural.network import Network
        except (ImportError, OSError) as error:
            raise UnavailableError(f"PyTorch does not load ({' '.join(str(error).split())}); {_INSTALL}") from error
        from lookalike.methods.neural.checkpoint import open_checkpoint

        device = choose_device()
        # Opened anew, since a server may wait for days between checking the weights and needing them.
        return Network(open_checkpoint(self.model), device, choose_precision(device))
