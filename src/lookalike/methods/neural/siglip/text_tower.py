"""SigLIP's forward pass for words. It is NumPy's, since importing PyTorch takes longer than all the rest of a query."""

import json
import logging
import string
from typing import Any

import numpy as np
from safetensors import safe_open
from tokenizers import Tokenizer

from lookalike.errors import ArgumentError, UnavailableError
from lookalike.methods.neural.architecture import WEIGHTS, Checkpoint
from lookalike.methods.neural.checkpoint import damaged
from lookalike.methods.neural.siglip.architecture import TEXT, TOKENIZER, TOKENIZER_CONFIG, Siglip
from lookalike.ranking.compact import Floats

log = logging.getLogger(__name__)

_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)
_MOST_CHARACTERS_A_TOKEN = 100


class TextTower:
    """Read-only once built, so threads can share it."""

    def __init__(self, checkpoint: Checkpoint[Siglip]) -> None:
        self._shape, self._tower = checkpoint.architecture, checkpoint.architecture.text
        self._tokenizer, self._padding = _read_tokenizer(checkpoint)
        names = [name for name in self._shape.tensor_shapes() if name.startswith((TEXT, "logit_"))]
        with safe_open(checkpoint.files[WEIGHTS], "numpy") as file:
            if other := {file.get_slice(name).get_dtype() for name in names} - {"F16", "F32"}:
                raise UnavailableError(f"the weights of {checkpoint.model.name} are {other.pop()}; give them as F32")
            self._tensors = {name.removeprefix(TEXT): np.asarray(file.get_tensor(name), np.float32) for name in names}

    def logits(self, cosines: Floats) -> Floats:
        """The model's own log-odds that the words are a picture's caption."""
        return np.exp(self._tensors["logit_scale"]) * cosines + self._tensors["logit_bias"]

    def tokens(self, text: str) -> list[int]:
        """As in training: in lower case, without punctuation, and padded to the full length."""
        plain = " ".join(text.encode(errors="ignore").decode().lower().translate(_NO_PUNCTUATION).split())
        if not plain:
            raise ArgumentError("the text has no words, only punctuation")
        length = self._shape.length
        tokens = list(self._tokenizer.encode(plain[: _MOST_CHARACTERS_A_TOKEN * length]).ids)
        if len(tokens) > length:
            ending = list(self._tokenizer.encode("").ids)
            tokens[length - len(ending) :] = ending
            kept = self._tokenizer.decode(tokens)
            log.warning("the text is longer than the model takes, so it is cut after %r", kept[-30:])
        return tokens + [self._padding] * (length - len(tokens))

    def embed(self, text: str) -> Floats:
        tokens = self._tensors["embeddings.token_embedding.weight"][self.tokens(text)]
        tokens += self._tensors["embeddings.position_embedding.weight"]
        for layer in range(self._tower.layers):
            block = f"encoder.layers.{layer}."
            wanted = 1 if layer == self._tower.layers - 1 else len(tokens)  # The last token stands for the text.
            attended = self._attended(self._normed(tokens, f"{block}layer_norm1"), f"{block}self_attn.", wanted)
            tokens = tokens[-wanted:] + attended
            hidden = self._linear(self._normed(tokens, f"{block}layer_norm2"), f"{block}mlp.fc1")
            tokens += self._linear(_gelu(hidden), f"{block}mlp.fc2")
        return self._linear(self._normed(tokens, "final_layer_norm"), "head")

    def _attended(self, tokens: Floats, name: str, wanted: int) -> Floats:
        query, key, value = (
            self._linear(each, f"{name}{part}_proj").reshape(len(each), self._tower.heads, -1).swapaxes(0, 1)
            for part, each in zip("qkv", (tokens[-wanted:], tokens, tokens), strict=True)
        )
        logits = query @ key.mT * query.shape[2] ** -0.5
        shares = np.exp(logits - logits.max(axis=2, keepdims=True))
        attended = shares @ value / shares.sum(axis=2, keepdims=True)
        return self._linear(attended.swapaxes(0, 1).reshape(wanted, -1), f"{name}out_proj")

    def _linear(self, values: Floats, name: str) -> Floats:
        return values @ self._tensors[f"{name}.weight"].T + self._tensors[f"{name}.bias"]

    def _normed(self, tokens: Floats, name: str) -> Floats:
        centred = tokens - tokens.mean(axis=1, keepdims=True)
        centred /= np.sqrt(np.square(centred).mean(axis=1, keepdims=True) + self._tower.epsilon)
        return np.asarray(centred * self._tensors[f"{name}.weight"] + self._tensors[f"{name}.bias"])


def _gelu(x: Floats) -> Floats:
    return np.asarray(0.5 * x * (1 + np.tanh(x * (0.7978846 + 0.03567741 * x * x))), np.float32)


def _read_tokenizer(checkpoint: Checkpoint[Siglip]) -> tuple[Any, int]:
    """One that neither pads nor cuts, since tokenizers 0.x and 1.x differ in how that is set; and the padding's id."""
    try:
        settings = json.loads((file := checkpoint.files[TOKENIZER]).read_bytes())
        tokenizer: Any = Tokenizer.from_str(json.dumps(settings | {"padding": None, "truncation": None}))
        if hasattr(tokenizer, "compile"):  # From 1.0 on.
            tokenizer = tokenizer.compile()
        padding = json.loads((file := checkpoint.files[TOKENIZER_CONFIG]).read_bytes())["pad_token"]
        return tokenizer, int(tokenizer.token_to_id(padding))
    except Exception as error:  # tokenizers 0.x raises the base class.
        raise damaged(file) from error
