"""`classify` in a large index, and `audit` beside indexing and cleanvision."""

import contextlib
import io
import runpy
import shutil
from pathlib import Path

import numpy as np
from categories_quality import MAKE_COPIES
from cleanvision import Imagelab
from harness import (
    WORKERS,
    index_afresh,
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
from synthetic import grow

import lookalike
from lookalike import Index

PICTURES = 100_000


def sorting(scratch: Path) -> None:
    """Indexing is timed on `corel5k`, whose small photos are the quickest, and scaled."""
    folder = picture_set("corel5k")
    for each in filter(Path.is_dir, folder.iterdir()):
        (scratch / "examples" / each.name).mkdir(parents=True)
        for path in photos(each)[:5]:
            shutil.copy(path, scratch / "examples" / each.name)
    with Index(scratch / "index") as index:
        index.classify(scratch / "examples")
        indexing = seconds(lambda: index.add(folder, workers=WORKERS)) * PICTURES / len(index)
        grow(index.path, PICTURES, scratch / "offline")
        (ours,) = race(lambda: index.classify(scratch / "examples"))
    detail = f"{ours:.1f} s against {indexing:.0f}"
    report("classify of 100,000 into 50 classes / indexing them", ours / indexing, at_most=0.1, detail=detail)
    peak = peak_megabytes("-m", "lookalike", "classify", scratch / "examples", "--index", scratch / "index", "--csv")
    report("its memory, MB", peak, at_most=2000)


def auditing(scratch: Path) -> None:
    train, test = scratch / "train", scratch / "test"
    for number, path in enumerate(photos(picture_set("corel1k"))):
        (folder := (train if number % 5 else test) / path.parent.name).mkdir(parents=True, exist_ok=True)
        shutil.copy(path, folder)
    runpy.run_path(str(MAKE_COPIES))["make_copies"](train, test / "planted", seed=7, count=4)
    found = {}

    def cleanvision() -> None:
        with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
            (lab := Imagelab(str(scratch))).find_issues(n_jobs=WORKERS, verbose=False)
        sets = [*lab.info["exact_duplicates"]["sets"], *lab.info["near_duplicates"]["sets"]]
        found["cleanvision"] = {
            path for each in sets if any("train" in Path(one).parts for one in each) for path in each
        }

    def audit() -> None:
        found["audit"] = {leak.copy for leak in lookalike.audit(train, against=test).leaks}

    ours, indexing, theirs = race(audit, lambda: index_afresh(scratch), cleanvision, rounds=5)
    report("audit of corel1k, with a test set / indexing both", ours / indexing, at_most=1.6, detail=f"{ours:.1f} s")
    report("the same / cleanvision", ours / theirs, detail=f"{theirs:.1f} s")
    for tool, paths in found.items():
        report(f"of 52 planted leaks, {tool} finds", sum("planted" in Path(path).parts for path in paths))


def time_lapse(scratch: Path) -> None:
    """One view with its own noise and light in each frame. Half of the frames are the test set."""
    view, rng, leaks = plain_decode(photos(picture_set("landmarks"))[0]), np.random.default_rng(0), {}
    for count in (30, 300):
        for number in range(count):
            (folder := scratch / str(count) / ("test" if number % 2 else "train")).mkdir(parents=True, exist_ok=True)
            frame = view * rng.uniform(0.9, 1) + rng.normal(0, 2, view.shape)
            Image.fromarray(frame.clip(0, 255).astype(np.uint8)).save(folder / f"{number}.jpg", quality=90)

    def audit(count: int) -> None:
        leaks[count] = lookalike.audit(scratch / str(count) / "train", against=scratch / str(count) / "test").leaks

    few, many = race(lambda: audit(30), lambda: audit(300))
    detail = f"{many:.1f} s; {len(leaks[300])} leaks for 150 test pictures"
    report("audit of 300 frames of a time-lapse / of 30", many / few, at_most=12, detail=detail)


if __name__ == "__main__":
    for job in (auditing, time_lapse, sorting):
        with scratch_folder() as scratch:
            job(Path(scratch).resolve())
