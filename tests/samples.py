"""Pictures for tests: generated ones, and the public sets where they are present."""

import os
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter

DATA = Path(os.environ.get("LOOKALIKE_DATA", Path(__file__).parents[2] / "shared" / "data"))
METHODS_WITHOUT_MODEL = ("dense", "paper", "sift", "sift-color", "dcd", "lba")


def picture_set(name):
    if not (DATA / name).is_dir():
        pytest.skip(f"the picture set {name} is absent; set LOOKALIKE_DATA")
    return (DATA / name).resolve()


def scene(seed, size=(192, 128)):
    """A seeded picture with smooth areas, edges and corners, in colours of its own."""
    rng = np.random.default_rng(seed)
    palette = rng.integers(0, 256, (6, 3))
    image = Image.fromarray(palette[rng.integers(0, 3, (3, 4))].astype(np.uint8)).resize(size, Image.Resampling.BICUBIC)
    draw = ImageDraw.Draw(image)
    for _ in range(70):
        corners = (rng.random(2) + rng.normal(0, 0.05, (4, 2))) * size
        colour = np.clip(palette[rng.integers(6)] + rng.integers(-50, 50), 0, 255)
        draw.polygon(corners.ravel().tolist(), tuple(colour.tolist()))
    return image.filter(ImageFilter.GaussianBlur(0.6))


def save_scene(path, seed, size=(192, 128), **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    scene(seed, size).save(path, **options)
    return path


def save_scenes(folder, count, start=0, suffix=".jpg"):
    return [save_scene(folder / f"{seed:03}{suffix}", seed) for seed in range(start, start + count)]
