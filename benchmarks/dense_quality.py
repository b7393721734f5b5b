"""How well `dense` retrieves, beside classical peers; and how it takes turned, framed and edited queries."""

from pathlib import Path

import numpy as np
from harness import photos, picture_set, report, scratch_folder
from peers import PEERS
from PIL import Image, ImageEnhance, ImageFilter, ImageOps
from quality import MEASURES, figures

from lookalike import Index

TARGETS = {"corel1k": 0.85, "corel5k": 0.29, "holidays": 0.92}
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


def less_like_this(scratch: Path, name: str) -> None:
    """The first wrong result of the top 20 is marked."""
    paths, gains = photos(picture_set(name)), []

    def right(query: Path, **options: object) -> list[tuple[bool, Path]]:
        return [(hit.path.parent == query.parent, hit.path) for hit in index.search(query, top=20, **options)]

    with Index(scratch / name, keypoints=False) as index:
        index.add(picture_set(name))
        for query in paths[:: round(len(paths) / 1000)]:
            before = right(query)
            if wrong := next((path for is_right, path in before if not is_right), None):
                gains.append(sum(hit[0] for hit in right(query, unlike=wrong)) - sum(hit[0] for hit in before))
    detail = f"of {len(gains)}; {np.mean(gains):+.2f} right results on average"
    report(f"{name}, less like this: top 20s that get worse", np.mean(np.less(gains, 0)), at_most=0.1, detail=detail)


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
        for name in ("corel1k", "corel5k"):
            less_like_this(Path(scratch), name)
