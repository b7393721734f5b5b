"""How soon a folder of phone HEIC files can be searched, beside decoding them."""

import statistics
import time
from pathlib import Path

import pillow_heif
from harness import WORKERS, distinct_copies, on_threads, picture_set, report, scratch_folder, seconds

from lookalike import Index

FILES = 60


def decode(path: Path) -> None:
    pillow_heif.read_heif(path)


def searchable_and_done(folder: Path) -> tuple[float, float]:
    """The seconds until another reader finds every file, and until the run ends."""
    searchable = []

    def look(_: object) -> None:
        if not searchable and len(reader) == FILES:
            searchable.append(time.perf_counter() - start)

    with scratch_folder() as scratch:
        start = time.perf_counter()
        with Index(Path(scratch, "index")) as index, Index(index.path, readonly=True) as reader:
            index.add(folder, workers=WORKERS, progress=look)
        return searchable[0], time.perf_counter() - start


if __name__ == "__main__":
    with scratch_folder() as scratch:
        paths = distinct_copies(sorted(picture_set("formats/phone").glob("*.heic")), Path(scratch), FILES)
        rounds = [(seconds(lambda: on_threads(decode, paths)), *searchable_and_done(Path(scratch))) for _ in range(3)]
    decoding, searchable, done = map(statistics.median, zip(*rounds, strict=True))
    detail = f"{searchable:.2f} s against {decoding:.1f}, for {FILES} files"
    report("until every HEIC file is searchable / decoding them", searchable / decoding, at_most=0.15, detail=detail)
    report("until the run ends / decoding them", done / decoding)
