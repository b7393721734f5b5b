"""`classify` in a large index, and `audit` beside indexing and cleanvision."""

import contextlib
import io
import runpy
import shutil
from pathlib import Path

from categories_quality import MAKE_COPIES
from cleanvision import Imagelab
from harness import WORKERS, index_afresh, peak_megabytes, photos, picture_set, race, report, scratch_folder, seconds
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


if __name__ == "__main__":
    for job in (auditing, sorting):
        with scratch_folder() as scratch:
            job(Path(scratch).resolve())
