"""The shape of a SigLIP model: two towers of the same blocks."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from PIL import Image

from lookalike.media.picture import Pixels
from lookalike.methods.neural.architecture import CONFIG, WEIGHTS, Architecture, Family
from lookalike.methods.neural.hadamard import MIXED
from lookalike.ranking.compact import Floats

TOKENIZER, TOKENIZER_CONFIG = "tokenizer.json", "tokenizer_config.json"
TEXT, PICTURES = "text_model.", "vision_model."
"""How the names of each tower's tensors start."""

_DEFAULTS = {  # A configuration holds only what differs from Transformers' own.
    "hidden_size": 768,
    "intermediate_size": 3072,
    "num_hidden_layers": 12,
    "num_attention_heads": 12,
    "hidden_act": "gelu_pytorch_tanh",
    "layer_norm_eps": 1e-6,
    "vocab_size": 32000,
    "max_position_embeddings": 64,
    "image_size": 224,
    "patch_size": 16,
}


@dataclass(frozen=True)
class Tower:
    width: int
    hidden: int
    """The width inside a block's feed-forward part."""
    layers: int
    heads: int
    epsilon: float

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        if config["hidden_act"] != _DEFAULTS["hidden_act"]:
            raise ValueError(f"its activation is {config['hidden_act']!r}")
        names = "hidden_size", "intermediate_size", "num_hidden_layers", "num_attention_heads"
        width, hidden, layers, heads = (int(config[name]) for name in names)
        if min(width, hidden, layers, heads) < 1 or width % heads or width % MIXED:
            raise ValueError(f"the sizes in its {CONFIG} do not fit together")
        return cls(width, hidden, layers, heads, float(config["layer_norm_eps"]))

    def feed_forward(self) -> dict[str, list[int]]:
        return {"mlp.fc1": [self.hidden, self.width], "mlp.fc2": [self.width, self.hidden]}

    def blocks(self) -> dict[str, list[int]]:
        """The shapes of their weights, each of which has a bias."""
        block = {f"self_attn.{name}_proj": [self.width, self.width] for name in ("q", "k", "v", "out")}
        block |= {"layer_norm1": [self.width], "layer_norm2": [self.width], **self.feed_forward()}
        return {f"encoder.layers.{at}.{name}": shape for at in range(self.layers) for name, shape in block.items()}


@dataclass(frozen=True)
class Siglip(Architecture):
    family = Family(
        "SigLIP",
        "google/siglip2-base-patch16-224",
        "--text-model",
        "describe the pictures anew with `lookalike index --text --text-model NAME`",
        (CONFIG, WEIGHTS, TOKENIZER, TOKENIZER_CONFIG),
    )

    text: Tower
    pictures: Tower
    layers: int
    """Of both towers."""
    vocabulary: int
    length: int
    """Every text is padded or cut to so many tokens."""
    side: int
    patch: int

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        if config["model_type"] != "siglip":
            raise ValueError(f"its type is {config['model_type']!r}")
        text, vision = _DEFAULTS | config["text_config"], _DEFAULTS | config["vision_config"]
        towers = Tower.from_config(text), Tower.from_config(vision)
        sizes = text["vocab_size"], text["max_position_embeddings"], vision["image_size"], vision["patch_size"]
        if min(sizes) < 1:
            raise ValueError(f"the sizes in its {CONFIG} do not fit together")
        return cls(*towers, sum(tower.layers for tower in towers), *map(int, sizes))

    @property
    def grid(self) -> int:
        return self.side // self.patch

    def inputs(self, pixels: Pixels) -> dict[str, Floats]:
        """The whole picture is squeezed into a square, as in the model's training."""
        side, grid, patch = self.side, self.grid, self.patch
        square = np.asarray(Image.fromarray(pixels).resize((side, side), Image.Resampling.BICUBIC))
        patches = square[: grid * patch, : grid * patch].reshape(grid, patch, grid, -1).swapaxes(1, 2)
        return {"patches": np.asarray(patches.reshape(grid * grid, -1) / np.float32(127.5) - 1, np.float32)}

    def tensor_shapes(self) -> dict[str, list[int]]:
        width, words = self.pictures.width, self.text.width
        text = {**self.text.blocks(), "final_layer_norm": [words], "head": [width, words]}
        head = {**self.pictures.feed_forward(), "layernorm": [width], "attention.out_proj": [width, width]}
        pictures = {**self.pictures.blocks(), **{f"head.{name}": shape for name, shape in head.items()}}
        pictures |= {"embeddings.patch_embedding": [width, 3, self.patch, self.patch], "post_layernorm": [width]}
        shapes = {
            "logit_scale": [1],
            "logit_bias": [1],
            f"{TEXT}embeddings.token_embedding.weight": [self.vocabulary, words],
            f"{TEXT}embeddings.position_embedding.weight": [self.length, words],
            f"{PICTURES}embeddings.position_embedding.weight": [self.grid**2, width],
            f"{PICTURES}head.probe": [1, 1, width],
            f"{PICTURES}head.attention.in_proj_weight": [3 * width, width],
            f"{PICTURES}head.attention.in_proj_bias": [3 * width],
        }
        for prefix, parts in ((TEXT, text), (PICTURES, pictures)):
            for name, shape in parts.items():
                shapes |= {f"{prefix}{name}.weight": shape, f"{prefix}{name}.bias": shape[:1]}
        return shapes
