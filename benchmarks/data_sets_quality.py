"""Whether `split` keeps copies together, and how varied a `sample` is."""

import json
import random
import runpy
import shutil
from pathlib import Path

from categories_quality import MAKE_COPIES
from harness import photos, picture_set, report, scratch_folder

import lookalike

SAMPLE = 50


def splitting(scratch: Path, name: str) -> None:
    source = Path(shutil.copytree(picture_set(name), scratch / "source"))
    runpy.run_path(str(MAKE_COPIES))["make_copies"](source, planted := scratch / "planted", seed=7, count=30)
    truth = json.loads((planted := planted.rename(source / "planted")).joinpath("truth.json").read_text())
    found = lookalike.split(source, scratch / "out", ratios=(1, 1, 1), link=True)
    part_of = {path: part for part, paths in found.parts.items() for path in paths}
    apart = [copy for copy, facts in truth.items() if part_of[planted / copy] != part_of[Path(facts["source"])]]
    detail = f"of {len(truth)}: {apart}; the largest group has {found.largest_group}"
    report(f"planted copies in {name} that straddle a split", len(apart), at_most=0, detail=detail)
    report("  leaks that audit finds in the result", len(lookalike.audit(scratch / "out").leaks), at_most=0)


def sampling(scratch: Path, name: str) -> None:
    every = photos(picture_set(name))
    with lookalike.Index(scratch / "index", keypoints=False) as index:
        index.add(picture_set(name))
        ours = len({entry.path.parent for entry in index.sample(SAMPLE)})
    chance = [len({path.parent for path in random.Random(seed).sample(every, SAMPLE)}) for seed in range(5)]
    report(f"classes of {name} in a sample of {SAMPLE}", ours, at_least=max(chance) + 1, detail=f"by chance {chance}")


if __name__ == "__main__":
    for job, name in [(splitting, "corel1k"), (splitting, "holidays"), (sampling, "corel5k"), (sampling, "caltech")]:
        with scratch_folder() as scratch:
            job(Path(scratch).resolve(), name)
