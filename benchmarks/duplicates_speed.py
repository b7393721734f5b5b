"""What it costs to confirm duplicates on the originals."""

import random
from functools import partial
from pathlib import Path

import numpy as np
from copies_quality import SEED, SMALL_CROPS, make_copies
from hard_pairs import resized, saved
from harness import on_threads, photos, picture_set, race, report, scratch_folder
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


def shrunk_copies(sources, folder):
    folder.mkdir()
    for number, source in enumerate(sources):
        image, rng = ImageOps.exif_transpose(Image.open(source)).convert("RGB"), random.Random(number)
        (folder / f"{number}.jpg").write_bytes(saved(resized(image, rng), quality=85))
    return folder


def main():
    with scratch_folder() as temporary:
        scratch = Path(temporary).resolve()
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
