"""A DINOv2 model on disk, checked without loading PyTorch."""

import json
import math
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

from blake3 import blake3
from safetensors import SafetensorError, safe_open

from lookalike.errors import StoreError, UnavailableError
from lookalike.methods.neural.files import CONFIG, WEIGHTS, full_name, model_file
from lookalike.methods.protocol import Model

_MODEL_TYPES = ("dinov2", "dinov2_with_registers")


@dataclass(frozen=True)
class Architecture:
    width: int
    layers: int
    heads: int
    hidden: int
    """The width inside a block's feed-forward part."""
    gated: bool
    """Whether that part is SwiGLU, as in the giant model."""
    registers: int
    patch: int
    grid: int
    """Positions were learnt for `grid` × `grid` patches."""
    epsilon: float

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        if config["model_type"] not in _MODEL_TYPES:
            raise ValueError(f"its type is {config['model_type']!r}")
        if config["hidden_act"] != "gelu":
            raise ValueError(f"its activation is {config['hidden_act']!r}")
        width, heads, patch = (int(config[key]) for key in ("hidden_size", "num_attention_heads", "patch_size"))
        if min(width, heads, patch) < 1 or width % heads or width % 4:
            raise ValueError(f"the sizes in its {CONFIG} do not fit together")
        hidden, gated = int(width * config["mlp_ratio"]), bool(config["use_swiglu_ffn"])
        return cls(
            width=width,
            layers=int(config["num_hidden_layers"]),
            heads=heads,
            hidden=8 * math.ceil(hidden * 2 // 3 / 8) if gated else hidden,
            gated=gated,
            registers=int(config.get("num_register_tokens", 0)),
            patch=patch,
            grid=int(config["image_size"]) // patch,
            epsilon=float(config["layer_norm_eps"]),
        )

    @property
    def feed_forward_names(self) -> tuple[str, str]:
        return ("mlp.weights_in", "mlp.weights_out") if self.gated else ("mlp.fc1", "mlp.fc2")

    def tensor_shapes(self) -> dict[str, list[int]]:
        """Every tensor that the network reads."""
        width, (widen, narrow) = self.width, self.feed_forward_names
        attention = ("attention.query", "attention.key", "attention.value", "output.dense")
        in_block = {f"attention.{name}": [width, width] for name in attention}
        in_block |= {"norm1": [width], "norm2": [width], narrow: [width, self.hidden]}
        in_block[widen] = [self.hidden * (2 if self.gated else 1), width]
        parts = {"layernorm": [width], "embeddings.patch_embeddings.projection": [width, 3, self.patch, self.patch]}
        shapes = {"embeddings.cls_token": [1, 1, width], "embeddings.position_embeddings": [1, 1 + self.grid**2, width]}
        if self.registers:
            shapes["embeddings.register_tokens"] = [1, self.registers, width]
        for layer in range(self.layers):
            parts |= {f"encoder.layer.{layer}.{name}": shape for name, shape in in_block.items()}
            shapes |= {f"encoder.layer.{layer}.layer_scale{step}.lambda1": [width] for step in (1, 2)}
        for name, shape in parts.items():
            shapes |= {f"{name}.weight": shape, f"{name}.bias": shape[:1]}
        return shapes


@dataclass(frozen=True)
class Checkpoint:
    model: Model
    """With its full name and its digest."""
    weights: Path
    architecture: Architecture


def open_checkpoint(model: Model) -> Checkpoint:
    """Find or download `model`, and make sure that it will load and that it has the digest asked for."""
    name = full_name(model.name)
    try:
        # The configuration comes first, so that the weights of another family are never downloaded.
        architecture = Architecture.from_config(json.loads(model_file(name, CONFIG).read_bytes()))
        weights = model_file(name, WEIGHTS)
        _check_tensors(weights, architecture)
        status = weights.stat()
        digest = _digest(weights, (status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    except OSError as error:
        raise UnavailableError(f"cannot read the model {name}: {error}") from error
    except (json.JSONDecodeError, SafetensorError) as error:
        file = WEIGHTS if isinstance(error, SafetensorError) else CONFIG
        raise UnavailableError(f"{model_file(name, file)} is damaged; delete it and fetch the model again") from error
    except (KeyError, TypeError, ValueError) as error:
        cause = f"its {CONFIG} has no {error}" if isinstance(error, KeyError) else error
        raise UnavailableError(f"{name} is not a DINOv2 model such as facebook/dinov2-small: {cause}") from error
    if model.digest not in (None, digest):
        raise StoreError(
            f"the weights of {name} are not those that the index was made with; "
            "give the first model with --model, or make a new index with --index"
        )
    return Checkpoint(Model(name, digest), weights, architecture)


def plain_name(tensor: str) -> str:
    """A tensor's name without the prefix that it gets where the model is saved with a classifier on top."""
    first, _, rest = tensor.partition(".")
    return rest if first in _MODEL_TYPES else tensor


def _check_tensors(weights: Path, architecture: Architecture) -> None:
    with safe_open(weights, "numpy") as file:
        found = {plain_name(name): file.get_slice(name).get_shape() for name in file.keys()}  # noqa: SIM118
    if not 0 < architecture.layers < len(found):
        raise ValueError(f"its {WEIGHTS} does not hold {architecture.layers} layers")
    for name, shape in architecture.tensor_shapes().items():
        if found.get(name) != shape:
            raise ValueError(f"its {WEIGHTS} has no {name} of shape {shape}")


@lru_cache(maxsize=8)
def _digest(weights: Path, stamp: tuple[int, ...]) -> str:
    """`stamp` only keys the cache, so that a file that has changed is read again."""
    return blake3(max_threads=blake3.AUTO).update_mmap(weights).hexdigest(16)
