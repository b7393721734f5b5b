"""Any number of different pictures. Each is a mosaic of 24 random parts of the photos in one class of corel5k."""

import random
from collections.abc import Sequence
from pathlib import Path

from harness import on_threads, photos, picture_set
from PIL import Image

CLASSES, _TILE = 50, 32


def save_mosaics(paths: Sequence[Path]) -> None:
    """A path's folder is named for the number of its class."""
    folders = sorted(filter(Path.is_dir, picture_set("corel5k").iterdir()))
    classes = [[Image.open(path).convert("RGB") for path in photos(folder)] for folder in folders]

    def save(path: Path) -> None:
        rng, mosaic = random.Random(path.name), Image.new("RGB", (6 * _TILE, 4 * _TILE))
        for place in range(24):
            source, side = rng.choice(classes[int(path.parent.name)]), rng.randint(20, 60)
            left, top = (rng.randint(0, each - side) for each in source.size)
            tile = source.resize((_TILE, _TILE), box=(left, top, left + side, top + side))
            mosaic.paste(tile, (place % 6 * _TILE, place // 6 * _TILE))
        path.parent.mkdir(parents=True, exist_ok=True)
        mosaic.save(path, quality=85)

    on_threads(save, paths)
