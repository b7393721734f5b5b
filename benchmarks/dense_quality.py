"""How well `dense` retrieves, beside classical peers; and how it takes turned, framed and edited queries."""

from pathlib import Path

import numpy as np
from harness import photos, picture_set, report, scratch_folder
from peers import PEERS
from PIL import Image, ImageEnhance, ImageFilter, ImageOps
from quality import MEASURES, figures

from lookalike import Index

TARGETS = {"corel1k": 0.75, "corel5k": 0.22, "holidays": 0.80}
EDITS = {
    "on its side": lambda image: image.transpose(Image.Transpose.ROTATE_90),
    "mirrored": ImageOps.mirror,
    "white border": lambda image: ImageOps.expand(image, max(image.size) // 8, "white"),
    "black bars": lambda image: ImageOps.expand(image, (0, image.height // 4), "black"),
    "half the size": lambda image: image.reduce(2),
    "blurred": lambda image: image.filter(ImageFilter.GaussianBlur(1)),
    "30% brighter": lambda image: ImageEnhance.Brightness(image).enhance(1.3),
    "cut to 64% of the area": lambda image: ImageOps.crop(image, (image.width // 10, image.height // 10)),
    "grey": lambda image: image.convert("L"),
}


def retrieval(scratch: Path) -> None:
    for name, measure in MEASURES.items():
        report(f"{name} {measure}, dense", *figures(name, methods="dense"), at_least=TARGETS[name])
        folder = picture_set(name)
        paths = photos(folder)
        for peer, (describe, metric) in PEERS.items():
            names = [path.relative_to(folder).as_posix() for path in paths]
            np.savez(scratch / "peer.npz", paths=names, descriptors=[describe(path) for path in paths])
            figure = figures(name, methods="lba", descriptors=scratch / "peer.npz", metric=metric)[-1]
            report(f"{name} {measure}, {peer}", figure)


def edited_queries(scratch: Path) -> None:
    folder = picture_set("corel1k")
    originals = photos(folder)[::5]
    with Index(scratch / "index", keypoints=False) as index:
        index.add(folder)
        for name, edit in EDITS.items():
            answers = index.search_many((edit(Image.open(path)) for path in originals), top=1)
            found = [best.path == path for (best,), path in zip(answers, originals, strict=True)]
            report(f"corel1k, original found first: {name}", np.mean(found))


if __name__ == "__main__":
    with scratch_folder() as scratch:
        retrieval(Path(scratch))
        edited_queries(Path(scratch))
