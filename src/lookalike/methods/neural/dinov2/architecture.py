"""The shape of a DINOv2 model."""

import math
from dataclasses import dataclass
from typing import Any, Self

from lookalike.media.picture import Pixels
from lookalike.methods.neural.architecture import CONFIG, Architecture, Family
from lookalike.methods.neural.dinov2.patches import cut_patches, position_resizers
from lookalike.ranking.compact import Floats

_MODEL_TYPES = ("dinov2", "dinov2_with_registers")


@dataclass(frozen=True)
class Dinov2(Architecture):
    family = Family("DINOv2", "facebook/dinov2-small", "--model", "make a new index with --index")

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

    def inputs(self, pixels: Pixels) -> dict[str, Floats]:
        grid, patches = cut_patches(pixels, self.patch)
        down, across = position_resizers(self.grid, grid, antialias=self.registers > 0)
        return {"patches": patches, "down": down, "across": across}

    def plain_name(self, tensor: str) -> str:
        """A model that is saved with a classifier on top has a prefix."""
        first, _, rest = tensor.partition(".")
        return rest if first in _MODEL_TYPES else tensor
