"""`overlap` beside `duplicates`, and how `merge` grows."""

import os
import random
import shutil
import time
from functools import partial
from pathlib import Path

from hard_pairs import resized, saved
from harness import peak_megabytes, photos, picture_set, race, report, scratch_folder
from PIL import Image

from lookalike import Index


def backup_of(sources, folder):
    """Renamed and reorganised. Every fourth photo is shrunk, and each folder has a document."""
    for number, source in enumerate(sources):
        (path := folder / f"{number // 20}" / f"{number}.jpg").parent.mkdir(parents=True, exist_ok=True)
        smaller = number % 4 == 0 and resized(Image.open(source).convert("RGB"), random.Random(number))
        path.write_bytes(saved(smaller, quality=85) if smaller else source.read_bytes())
        path.with_name("notes.pdf").write_text(f"notes {number // 40}")


def overlap_beside_duplicates(scratch):
    library = scratch / "library"
    for name in ("corel1k", "landmarks"):
        shutil.copytree(picture_set(name), library / name)
    backup_of(photos(library), old := scratch / "old")
    with Index(scratch / "index") as index:
        index.add(library, old)

        def afresh(job):
            (index.path / "findings.sqlite").unlink(missing_ok=True)
            job()

        for name, options in {"all folders": {}, "against the library": {"within": old, "against": library}}.items():
            jobs = [partial(each, **options) for each in (index.overlap, index.duplicates)]
            for job in jobs:
                job()
            for state, timed in {"again": jobs, "first": [partial(afresh, job) for job in jobs]}.items():
                ours, peer = race(*timed)
                report(f"overlap / duplicates, {name}, {state}", ours / peer, at_most=1.3, detail=f"{ours:.2f} s")


def merge_of(count, folder):
    """A quarter are photos, a quarter identical copies, a tenth smaller ones, and the rest documents."""
    for number, source in enumerate(photos(picture_set("corel5k"))[:: 20_000 // count]):
        places = [folder / drive / f"{number // 50}" for drive in ("old", "older", "library")]
        for place in places:
            place.mkdir(parents=True, exist_ok=True)
        for place in places[: 2 + (number % 5 == 0)]:
            shutil.copyfile(source, place / f"{number}.jpg")
        for place in places[: 1 + (number % 5 < 3)]:
            (place / f"notes {number}.pdf").write_text(f"notes {number}")
        if number % 5 < 2:
            Image.open(source).reduce(2).save(places[1] / f"{number} small.jpg", quality=85)
    start, command = time.perf_counter(), ["-m", "lookalike", "merge", folder / "old", folder / "older", "--apply"]
    peak = peak_megabytes(*command, "--into", folder / "library", "--index", folder / "index")
    return time.perf_counter() - start, peak


if __name__ == "__main__":
    with scratch_folder() as temporary:
        os.environ["LOOKALIKE_HOME"] = str(Path(temporary, "home"))
        overlap_beside_duplicates(scratch := Path(temporary).resolve())
        small, large = (merge_of(count, scratch / str(count)) for count in (2000, 20_000))
    for what, unit, few, many, target in zip(("time", "memory"), ("s", "MB"), small, large, (12, 1.5), strict=True):
        report(
            f"merge of 20,000 files / 2,000, {what}", many / few, at_most=target, detail=f"{many:.0f} {unit}; {few:.0f}"
        )
