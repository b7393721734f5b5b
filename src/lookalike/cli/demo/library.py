"""A small library to try Lookalike on: free photos, and seeded crops and edits of them."""

import io
import random
from collections.abc import Callable
from importlib import resources
from pathlib import Path

from PIL import Image, ImageEnhance, ImageFilter, ImageOps

QUERY = "coffee/original.jpg"


def _crop(image: Image.Image, rng: random.Random, least: float, most: float) -> Image.Image:
    width, height = (round(side * rng.uniform(least, most)) for side in image.size)
    left, top = rng.randint(0, image.width - width), rng.randint(0, image.height - height)
    return image.crop((left, top, left + width, top + height))


def _tilt(image: Image.Image, rng: random.Random) -> Image.Image:
    tilted = image.rotate(rng.choice([-1, 1]) * rng.uniform(4, 8), Image.Resampling.BICUBIC)
    return ImageOps.crop(tilted, max(image.size) // 12)


EDITS: dict[str, Callable[[Image.Image, random.Random], Image.Image]] = {
    "crop": lambda image, rng: _crop(image, rng, 0.7, 0.9),
    "detail": lambda image, rng: _crop(image, rng, 0.4, 0.55),
    "mirrored": lambda image, rng: ImageOps.mirror(_crop(image, rng, 0.85, 1)),
    "tilted": _tilt,
    "darker": lambda image, rng: ImageEnhance.Brightness(image).enhance(rng.uniform(0.55, 0.75)),
    "faded": lambda image, rng: ImageEnhance.Contrast(image).enhance(rng.uniform(0.5, 0.7)),
    "blurred": lambda image, rng: image.filter(ImageFilter.GaussianBlur(rng.uniform(1, 2))),
    "framed": lambda image, rng: ImageOps.expand(image, rng.randint(16, 40), rng.choice(["white", "black"])),
}


def write_library(folder: Path) -> tuple[int, int]:
    """Put each photo and its edits into a subfolder. Returns the numbers of photos and of edits."""
    photos = [file for file in (resources.files(__package__) / "photos").iterdir() if file.name.endswith(".jpg")]
    for photo in photos:
        subfolder, original = folder / Path(photo.name).stem, photo.read_bytes()
        _write_if_new(subfolder / "original.jpg", original)
        rng = random.Random(photo.name)
        for name, edit in EDITS.items():
            buffer = io.BytesIO()
            edit(Image.open(io.BytesIO(original)), rng).save(buffer, "JPEG", quality=80)
            _write_if_new(subfolder / f"{name}.jpg", buffer.getvalue())
    return len(photos), len(photos) * len(EDITS)


def _write_if_new(path: Path, data: bytes) -> None:
    if not (path.is_file() and path.read_bytes() == data):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
