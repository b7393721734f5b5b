"""The paper's method and its baselines against their floors, and `evaluate` against an outside scorer and at size."""

import runpy
from pathlib import Path

from harness import DATA, peak_megabytes, photos, picture_set, report, scratch_folder
from PIL import Image

import lookalike

FLOORS = {"sift": 0.28, "sift-color": 0.33, "dcd": 0.33, "lba": 0.33, "paper": 0.42, "dense": 0.75}
SCORER = DATA.parent / "tools" / "score_search.py"


def agreement() -> None:
    folder = picture_set("corel1k")
    for scores in lookalike.evaluate(folder, methods=list(FLOORS)).scores:
        report(f"corel1k arr, {scores.method}", scores.arr, at_least=FLOORS[scores.method])
        if SCORER.is_file():
            outside = runpy.run_path(str(SCORER))["score_search"](folder, scores.method)
            gap = max(abs(getattr(scores, measure) - figure) for measure, figure in outside.items())
            report("  largest gap to the measures taken from Index.search", gap, at_most=0.002)


def memory(scratch: Path) -> None:
    """Memory depends on the number of pictures and not on their size, so these are small crops."""
    for path in photos(picture_set("corel5k")):
        with Image.open(path) as image:
            for number in range(10):
                crop = scratch / f"{path.parent.name}-{number}" / path.name
                crop.parent.mkdir(exist_ok=True)
                image.crop((6 * number, 6 * number, 6 * number + 64, 6 * number + 64)).save(crop)
    peak = peak_megabytes("-m", "lookalike", "evaluate", scratch, "--method", "paper")
    report(f"memory of evaluating {len(photos(scratch)):,} pictures, MB", peak, at_most=2000)


if __name__ == "__main__":
    with scratch_folder() as scratch:
        agreement()
        memory(Path(scratch))
