"""Whether the advice of `duplicates` can be followed blind, on the pairs of `hard_pairs.py`, `pairs_holding_more.py`
and `pairs_of_descent.py`.

    python benchmarks/duplicates_quality.py [SEED [PAIRS_OF_EACH_KIND [SET...]]]

The limits were tuned on `landmarks`, `caltech` and `camera`, with seeds up to 9. The default is other photos, on
which seed 10 showed two more faults, and another seed.
"""

import logging
import os
import random
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from hard_pairs import DIFFERENT, EDITED, PLAIN, PLAIN_WITH_EXIF, scaled
from harness import WORKERS, photos, picture_set, report, scratch_folder
from pairs_holding_more import HOLDING_MORE, Attached
from pairs_of_descent import DESCENT
from PIL import Image, ImageOps

from lookalike import Index

SEED, PAIRS, SETS = 11, 252, ("objects", "corel1k", "holidays")


class Outcome(NamedTuple):
    is_grouped: bool
    original_leads: bool
    original_is_spare: bool
    other_is_spare: bool


def outcomes(name, make, sources, seed):
    """Each pair comes from another photo. Names tell nothing, and the one to keep is the newer."""
    with scratch_folder() as scratch, Index(Path(scratch, "index")) as index:
        folder = Path(scratch).resolve() / "pairs"
        folder.mkdir()

        def write(number):
            rng = random.Random(f"{seed} {name} {number}")
            photo = ImageOps.exif_transpose(Image.open(sources[number])).convert("RGB")
            # Shrinking a little wipes out the grid of the photo's own JPEG, as if it came from a sensor.
            contents = make(scaled(photo, rng.uniform(0.8, 0.95)), rng)
            paths = [folder / f"{number:03}{letter}.jpg" for letter in rng.sample("ab", 2)]
            for path, data in zip(paths, contents, strict=True):
                path.write_bytes(data)
            if isinstance(contents[1], Attached):
                paths[1] = contents[1].attach(paths[1])
            os.utime(paths[1], (0, 0))
            return paths

        with ThreadPoolExecutor(WORKERS) as pool:
            pairs = list(pool.map(write, range(len(sources))))
        index.add(folder)
        found = {file.path: (group, file) for group in index.duplicates() for file in group.files}
    spare = {path for path, (_, file) in found.items() if file.spare}
    for original, other in pairs:
        paths = found[original][0].paths if original in found else [None]
        yield Outcome(other in paths, paths[0] == original, original in spare, other in spare)


def main(seed=SEED, count=PAIRS, *sets):
    sets, count = sets or SETS, int(count)
    results = {}
    for name, make in (DIFFERENT | EDITED | HOLDING_MORE | DESCENT | PLAIN | PLAIN_WITH_EXIF).items():
        rng = random.Random(f"{seed} {name}")
        sources = [path for each in sets for path in rng.sample(photos(picture_set(each)), count // len(sets))]
        results[name] = list(outcomes(name, make, sources, seed))
        counts = (
            f"{field} {sum(column)}"
            for field, column in zip(Outcome._fields, zip(*results[name], strict=True), strict=True)
        )
        print(f"  {name:<30} of {len(sources)}: {', '.join(counts)}", flush=True)

    def of(*kinds):
        return [outcome for kind in kinds for name in kind for outcome in results[name]]

    hard, descent = of(DIFFERENT, EDITED, HOLDING_MORE), of(DESCENT)
    losses = sum(each.original_is_spare + each.other_is_spare for each in hard)
    losses += sum(each.original_is_spare for each in descent)
    detail = f"among {len(hard + descent):,} hard pairs"
    report("spare files whose loss loses something", losses, at_most=0, detail=detail)
    for name, copies in (("without", of(PLAIN)), ("with", of(PLAIN_WITH_EXIF))):
        spare, detail = mean(each.other_is_spare for each in copies), f"of {len(copies):,}"
        report(f"plain copies {name} the EXIF that are called spare", spare, at_least=0.97, detail=detail)
        report("  their originals that are called spare", sum(each.original_is_spare for each in copies), at_most=0)
    report(
        "different pictures that are grouped",
        mean(each.is_grouped for each in of(DIFFERENT)),
        at_most=0.02,
        detail=f"of {len(of(DIFFERENT))}",
    )
    grouped = [each for each in of(EDITED, HOLDING_MORE, DESCENT, PLAIN, PLAIN_WITH_EXIF) if each.is_grouped]
    leads = mean(each.original_leads for each in grouped)
    report("pairs led by the original", leads, at_least=0.97, detail=f"of {len(grouped):,}")


if __name__ == "__main__":
    logging.disable(logging.WARNING)  # Each damaged file would be named.
    main(*sys.argv[1:])
