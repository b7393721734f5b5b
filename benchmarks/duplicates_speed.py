"""Finding duplicates beside czkawka, and what it costs to confirm them on the originals."""

import os
import random
from functools import partial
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


def beside_czkawka(name, *folders):
    """Both begin with nothing stored. Each source has one smaller copy, so each should make one group."""
    found = {}

    def ours(**options):
        with scratch_folder() as scratch, Index(Path(scratch, "index")) as index:
            index.add(*folders, workers=WORKERS)
            found["ours"] = len(index.duplicates(**options))

    def theirs():
        finder = czkawka.ImageSimilarity()
        finder.set_directories(list(folders))
        finder.set_similarity(15)
        found["theirs"] = len(finder.find_similar())

    unconfirmed, confirmed, peer = race(partial(ours, confirm=False), ours, theirs)
    detail = f"{confirmed:.1f} s, {found['ours']} groups; czkawka {peer:.1f} s, {found['theirs']} groups"
    report(f"indexing and duplicates, {name}, × czkawka", confirmed / peer, detail=detail)
    report("  without confirming", unconfirmed / peer, detail=f"{unconfirmed:.1f} s")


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
        for name in ("landmarks", "camera"):
            with Index(scratch / f"{name}.index") as index:
                index.add(picture_set(name), shrunk_copies(photos(picture_set(name)), scratch / name))
                measure_confirming(f"smaller copies of {name}", index)
            beside_czkawka(name, picture_set(name), scratch / name)
        make_copies(scratch / "edits", SEED, EDITED_PHOTOS)
        with Index(scratch / "edits.index") as index:
            index.add(picture_set("landmarks"), scratch / "edits", exclude=SMALL_CROPS)
            measure_confirming("eleven edits of landmarks", index)


if __name__ == "__main__":
    main()
