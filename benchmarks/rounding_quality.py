"""How near the 8-bit models' vectors are to Transformers' 32-bit ones. It takes every STEP-th photo of `corel1k`.

python benchmarks/rounding_quality.py [STEP]
"""

import sys
from functools import partial

import numpy as np
import torch
from harness import photos, picture_set, report
from PIL import Image
from transformers import AutoModel, SiglipVisionModel

from lookalike import decode
from lookalike.common.threads import ordered_map
from lookalike.methods.neural.dino import Dino
from lookalike.methods.neural.dinov2.patches import patch_grid
from lookalike.methods.neural.hadamard import rotated
from lookalike.methods.neural.text import TextModel
from lookalike.methods.protocol import Model
from lookalike.ranking.compact import unit


def reference(model, pixels, size, mean, spread):
    resized = (np.asarray(Image.fromarray(pixels).resize(size, Image.Resampling.BICUBIC)) / 255 - mean) / spread
    with torch.inference_mode():
        return model(torch.tensor(resized, dtype=torch.float32).permute(2, 0, 1)[None]).pooler_output.numpy()


def compare(name, ours, theirs, paths):
    def cosine(path):
        pixels = decode(path).pixels
        return float(ours.as_floats(ours.describe([pixels]))[0] @ unit(theirs(pixels))[0])

    cosines = np.array(list(ordered_map(cosine, paths)))
    detail = f"{cosines.min():.4f}; mean {cosines.mean():.4f}; {np.sum(cosines < 0.995)} of {len(paths)} below"
    report(f"{name}: least cosine of a stored row", cosines.min(), at_least=0.995, detail=detail)


def dino(pixels, model):
    size = tuple(14 * side for side in patch_grid(*pixels.shape[:2])[::-1])
    return reference(model, pixels, size, (0.485, 0.456, 0.406), (0.229, 0.224, 0.225))


def siglip(pixels, model):
    return rotated(reference(model, pixels, (224, 224), 0.5, 0.5))


if __name__ == "__main__":
    torch.set_num_threads(1)
    paths, name = photos(picture_set("corel1k"))[:: int(sys.argv[1]) if sys.argv[1:] else 1], Dino.default_model
    compare(name, Dino(None, Model(name)), partial(dino, model=AutoModel.from_pretrained(name)), paths)
    for name in ("google/siglip-base-patch16-224", "google/siglip2-base-patch16-224"):
        compare(name, TextModel(Model(name)), partial(siglip, model=SiglipVisionModel.from_pretrained(name)), paths)
