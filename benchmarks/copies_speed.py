"""What keypoints cost at indexing, and how `locate` and `duplicates` grow with the index.

    python benchmarks/copies_speed.py [PICTURES]

The large index is made of 200,000 real files unless PICTURES says otherwise: mosaics of turned and zoomed parts of
`corel5k`, so that they have natural keypoints, with an edited copy of every tenth. `locate` is timed at half of them.
"""

import json
import shutil
import sys
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from harness import (
    WORKERS,
    distinct_copies,
    index_afresh,
    on_threads,
    peak_megabytes,
    photos,
    picture_set,
    plain_decode,
    race,
    report,
    scratch_folder,
    seconds,
)
from PIL import Image

from lookalike import Index

PICTURES = 200_000
SMALL_INDEX = 1000
COPY_EVERY = 10
QUERIES = 30
CROWD = 10_000
TILE = (128, 128)
ROWS, COLUMNS = 2, 3
FIND_GROUPS = """
import json, pathlib, sys, lookalike
groups = lookalike.Index(sys.argv[1]).duplicates()
pathlib.Path(sys.argv[2]).write_text(json.dumps([[path.stem for path in group.paths] for group in groups]))
"""


def measure_indexing(scratch):
    camera = distinct_copies(photos(picture_set("camera")), scratch / "camera", 200)
    index_afresh(picture_set("camera"))  # Loads the compiled kernels.
    for name, folder, paths, limit in (
        ("camera", scratch / "camera", camera, 2.2),
        ("corel1k", picture_set("corel1k"), photos(picture_set("corel1k")), None),
    ):
        ours, peer = race(partial(index_afresh, folder), partial(on_threads, plain_decode, paths))
        detail = f"{len(paths) / ours:,.0f} pictures/s"
        report(f"indexing {name} with keypoints, × decoding alone", ours / peer, at_most=limit, detail=detail)
    shutil.rmtree(scratch / "camera")


def mosaic(sources, seed):
    rng = np.random.default_rng(seed)
    tiles = []
    for source in rng.integers(len(sources), size=ROWS * COLUMNS):
        centre = rng.uniform(0.3, 0.7, 2) * sources[source].shape[1::-1]
        warp = cv2.getRotationMatrix2D(centre.tolist(), rng.uniform(0, 360), rng.uniform(1, 1.6))
        warp[:, 2] += np.divide(TILE, 2) - centre
        tiles.append(cv2.warpAffine(sources[source], warp, TILE, borderMode=cv2.BORDER_REFLECT))
    return np.vstack([np.hstack(tiles[row::ROWS]) for row in range(ROWS)])


def is_copy(number):
    return number % COPY_EVERY == COPY_EVERY - 1


def write_mosaic(sources, folder, number):
    """Every tenth file is a smaller or a cropped copy of the one before it."""
    pixels = mosaic(sources, number - is_copy(number))
    if is_copy(number):
        pixels = pixels[20:-20, 30:-30] if number // COPY_EVERY % 2 else cv2.resize(pixels, None, fx=0.6, fy=0.6)
    (folder / f"{number // 1000:04}").mkdir(parents=True, exist_ok=True)
    cv2.imwrite(str(folder / f"{number // 1000:04}" / f"{number}.jpg"), pixels, [cv2.IMWRITE_JPEG_QUALITY, 85])


def add_mosaics(index, sources, folder, numbers):
    """The seconds that indexing them takes."""
    on_threads(partial(write_mosaic, sources, folder), numbers)
    return seconds(lambda: index.add(folder, workers=WORKERS))


def crops():
    """A quarter of some landmarks, each with its source."""
    for path in photos(picture_set("landmarks"))[:: 126 // QUERIES][:QUERIES]:
        with Image.open(path) as image:
            yield image.crop((image.width // 4, image.height // 4, image.width * 3 // 4, image.height * 3 // 4)), path


def measure_locate(small, large):
    queries, found = list(crops()), {}

    def ask(index):
        found[index] = sum([hit.path for hit in index.locate(crop, top=1)] == [path] for crop, path in queries)

    times = race(partial(ask, large), partial(ask, small))
    milliseconds = " and ".join(f"{1000 * time / QUERIES:.0f}" for time in times)
    detail = f"{milliseconds} ms; found {found[large]} and {found[small]} of {QUERIES}"
    report(f"locate among {len(large):,}, × among {len(small):,}", times[0] / times[1], at_most=5, detail=detail)


def measure_duplicates(index_path, files, planted, indexing_seconds):
    """In a process of its own, whose start counts too."""
    output, peaks = index_path.with_suffix(".json"), []
    time = seconds(lambda: peaks.append(peak_megabytes("-c", FIND_GROUPS, index_path, output)))
    groups = [[int(stem) for stem in group] for group in json.loads(output.read_text())]
    right = sum(len(group) == 2 and max(group) == min(group) + 1 and is_copy(max(group)) for group in groups)
    detail = f"{time:.0f} s and {indexing_seconds:.0f} s"
    report(f"duplicates on {files:,}, × indexing them", time / indexing_seconds, at_most=1, detail=detail)
    report("  GB of memory, mapped files included", peaks[0] / 1000, at_most=4)
    report(
        "  share of the planted copies found",
        right / planted,
        detail=f"{len(groups) - right} other groups",
    )


def measure_crowd(scratch):
    """Copies that differ in their last bytes, so that the content hash does not settle them."""
    times = []
    with Index(scratch / "crowd.index") as index:
        for start in (0, CROWD // 2):
            distinct_copies(photos(picture_set("corel5k"))[:1], scratch / "crowd", CROWD // 2, start)
            index.add(scratch / "crowd", workers=WORKERS)
            times += race(index.duplicates)
        (group,) = index.duplicates()
    detail = f"{times[1]:.1f} s; one group of {len(group.paths):,}; quadratic would be 4"
    report(f"duplicates on {CROWD:,} copies of one file, × half as many", times[1] / times[0], at_most=3, detail=detail)


def main():
    total = int(sys.argv[1]) if sys.argv[1:] else PICTURES
    sources = [cv2.imread(str(path)) for path in photos(picture_set("corel5k"))]
    with scratch_folder() as temporary:
        scratch = Path(temporary).resolve()
        measure_indexing(scratch)
        with Index(scratch / "small.index") as small, Index(scratch / "large.index") as large:
            small.add(picture_set("landmarks"))
            add_mosaics(small, sources, scratch / "small", range(SMALL_INDEX - len(small)))
            small.duplicates()  # Loads the compiled kernels.
            indexing = seconds(lambda: large.add(picture_set("landmarks"), workers=WORKERS))
            mosaics = total - len(large)
            indexing += add_mosaics(large, sources, scratch / "first", range(mosaics - total // 2))
            measure_locate(small, large)
            indexing += add_mosaics(large, sources, scratch / "second", range(mosaics - total // 2, mosaics))
        measure_duplicates(scratch / "large.index", total, mosaics // COPY_EVERY, indexing)
        measure_crowd(scratch)


if __name__ == "__main__":
    main()
