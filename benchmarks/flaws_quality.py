"""`flaws` beside cleanvision, on planted flaws and on sound photos; and what its measures add to indexing."""

import contextlib
import io
import statistics
from functools import partial
from pathlib import Path

import numpy as np
from cleanvision import Imagelab
from harness import WORKERS, index_afresh, photos, picture_set, report, scratch_folder, seconds
from PIL import Image
from planted_flaws import DECOYS, FLAWS

from lookalike import Index, decode
from lookalike.indexing.extractors import FlawExtractor
from lookalike.media.stills import Still

SETS = "holidays", "landmarks", "detection"
PEERS_KINDS = "blurry", "dark", "light", "low_information"
EVERY = 5


def flagged(folder):
    """Ours with their kinds, and cleanvision's."""
    with scratch_folder() as scratch, Index(Path(scratch, "index"), keypoints=False) as index:
        index.add(folder)
        ours = {flaw.path: flaw.kind for flaw in index.flaws()}
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        (lab := Imagelab(filepaths=list(map(str, photos(folder))))).find_issues(
            {kind: {} for kind in PEERS_KINDS}, WORKERS
        )
    return ours, set(map(Path, lab.issues.index[lab.issues[[f"is_{kind}_issue" for kind in PEERS_KINDS]].any(axis=1)]))


def planted(scratch):
    rng, sources = np.random.default_rng(0), [path for name in SETS for path in photos(picture_set(name))][::EVERY]
    for change in (*FLAWS, *DECOYS):
        (folder := scratch / change.__name__).mkdir()
        for number, source in enumerate(sources):
            change(Image.open(source).convert("RGB"), rng).save(
                folder / f"{number}.jpg", quality=int(rng.integers(75, 95))
            )
        ours, theirs = flagged(folder)
        share, peer = len(ours) / len(sources), len(theirs) / len(sources)
        if change in FLAWS:
            named = sum(kind == FLAWS[change] for kind in ours.values()) / len(sources)
            detail = f"of {len(sources)}; {named:.3f} as {FLAWS[change]}; cleanvision {peer:.3f}"
            report(f"planted {change.__name__}: found", share, at_least=max(0.9, peer), detail=detail)
        else:
            report(f"no flaw, {change.__name__}: flagged", share, detail=f"cleanvision {peer:.3f}")


def sound():
    for name in SETS:
        count, (ours, theirs) = len(photos(picture_set(name))), flagged(picture_set(name))
        detail = f"{len(ours)} of {count}; cleanvision {len(theirs)}"
        report(
            f"sound photos of {name}: flagged", len(ours) / count, at_most=min(0.03, len(theirs) / count), detail=detail
        )


def cost(name):
    """One worker's time. A picture is measured straight after it was decoded, as in indexing."""
    paths, extract = photos(picture_set(name)), FlawExtractor().extract

    def measuring():
        return sum(seconds(partial(extract, [Still.of(decode(path))])) for path in paths)

    shares = [measuring() / seconds(partial(index_afresh, picture_set(name), workers=1)) for _ in range(3)]
    report(f"the measures' share of indexing {name}", statistics.median(shares), at_most=0.05)


if __name__ == "__main__":
    sound()
    with scratch_folder() as scratch:
        planted(Path(scratch).resolve())
    for name in ("corel1k", "landmarks", "camera"):
        cost(name)
