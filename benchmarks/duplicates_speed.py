"""Finding duplicates beside czkawka, and what it costs to confirm them on the originals."""

import os
import random
from functools import partial
from itertools import chain, product
from pathlib import Path

import czkawka
import numpy as np
from copies_quality import SEED, SMALL_CROPS, make_copies
from hard_pairs import resized, saved
from harness import WORKERS, on_threads, photos, picture_set, race, report, scratch_folder
from PIL import Image, ImageOps

from lookalike import Index

EDITED_PHOTOS = 20


def full_decode(path):
    with Image.open(path) as image:
        return np.asarray(image if image.mode == "RGB" else image.convert("RGB"))


def measure_confirming(name, index):
    def first_run():
        (index.path / "findings.sqlite").unlink(missing_ok=True)
        index.duplicates()

    grouped = [path for group in index.duplicates() for path in group.paths]
    jobs = first_run, index.duplicates, partial(index.duplicates, confirm=False)
    first, second, unconfirmed, decoding = race(*jobs, partial(on_threads, full_decode, grouped))
    detail = f"{first - unconfirmed:.1f} s for {len(grouped)} files"
    report(f"confirming {name}, × decoding them", (first - unconfirmed) / decoding, at_most=2, detail=detail)
    report("  a second run, × one without confirming", second / unconfirmed, at_most=1.2, detail=f"{second:.2f} s")


def beside_czkawka(name, folder, target):
    """Both begin with nothing stored."""
    found = {}

    def ours(**options):
        with scratch_folder() as scratch, Index(Path(scratch, "index")) as index:
            index.add(folder, workers=WORKERS)
            found["ours"] = index.duplicates(**options)

    def theirs():
        finder = czkawka.ImageSimilarity()
        finder.set_directories([folder])
        finder.set_similarity(15)
        found["theirs"] = finder.find_similar()

    ours()
    unconfirmed, confirmed, peer = race(partial(ours, confirm=False), ours, theirs, rounds=5)
    spare = sum(file.spare for group in found["ours"] for file in group.files)
    detail = f"{confirmed:.2f} s, {len(found['ours'])} groups, {spare} spare; "
    detail += f"czkawka {peer:.2f} s, {len(found['theirs'])} groups"
    report(f"indexing and duplicates, {name}, × czkawka", confirmed / peer, at_most=target, detail=detail)
    report("  without confirming", unconfirmed / peer, detail=f"{unconfirmed:.2f} s")


def mosaics(count, size, tile):
    """Photos that are real down to their pixels. The sets have too few of their own at these sizes."""
    tiles = [path for name in ("corel1k", "holidays") for path in photos(picture_set(name))]
    rng, waiting = random.Random(0), []
    for _ in range(count):
        mosaic = Image.new("RGB", size)
        for corner in product(*map(range, (0, 0), size, tile)):
            waiting = waiting or rng.sample(tiles, len(tiles))
            mosaic.paste(ImageOps.fit(Image.open(waiting.pop()), tile), corner)
        yield saved(mosaic, quality=90)


def library(folder, originals):
    """A quarter of the photos have a smaller copy, and a tenth an identical one."""
    folder.mkdir()
    for number, data in enumerate(originals):
        (path := folder / f"{number}.jpg").write_bytes(data)
        if number % 4 == 0:
            smaller = resized(Image.open(path).convert("RGB"), random.Random(number))
            (folder / f"{number} small.jpg").write_bytes(saved(smaller, quality=85))
        if number % 10 == 5:
            (folder / f"{number} copy.jpg").write_bytes(data)
    return folder


def large_library(folder):
    return library(folder, mosaics(80, (4032, 3024), (336, 252)))


def small_library(folder):
    real = (path.read_bytes() for path in photos(picture_set("landmarks")))
    return library(folder, chain(real, mosaics(126, (1024, 768), (342, 256))))


def shrunk_copies(sources, folder):
    folder.mkdir()
    for number, source in enumerate(sources):
        image, rng = ImageOps.exif_transpose(Image.open(source)).convert("RGB"), random.Random(number)
        (folder / f"{number}.jpg").write_bytes(saved(resized(image, rng), quality=85))
    return folder


def main():
    os.environ["RAYON_NUM_THREADS"] = str(WORKERS)
    with scratch_folder() as temporary:
        scratch = Path(temporary).resolve()
        beside_czkawka("80 photos of 12 megapixels", large_library(scratch / "large"), 0.4)
        beside_czkawka("252 photos of 1,024 pixels", small_library(scratch / "small"), 1.0)
        for name in ("landmarks", "camera"):
            with Index(scratch / f"{name}.index") as index:
                index.add(picture_set(name), shrunk_copies(photos(picture_set(name)), scratch / name))
                measure_confirming(f"smaller copies of {name}", index)
        make_copies(scratch / "edits", SEED, EDITED_PHOTOS)
        with Index(scratch / "edits.index") as index:
            index.add(picture_set("landmarks"), scratch / "edits", exclude=SMALL_CROPS)
            measure_confirming("eleven edits of landmarks", index)


if __name__ == "__main__":
    main()
