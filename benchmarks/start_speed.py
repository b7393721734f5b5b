"""Whole processes: a search, beside one that only loads the same libraries; and a first run, beside the second."""

import os
import statistics
import subprocess
import sys
from pathlib import Path

from harness import photos, picture_set, race, report, scratch_folder, seconds

from lookalike import Index

PEER = "import cv2, numba, PIL.Image\n\n@numba.njit(cache=True)\ndef twice(x):\n    return 2 * x\n\ntwice(1)\n"


def run(*arguments: object, **variables: str) -> None:
    subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True, env=os.environ | variables)


def demo_twice() -> list[float]:
    """Beginning with no compiled kernel, no demo pictures and no index."""
    with scratch_folder() as home:
        demo = ("-m", "lookalike", "demo", "--sheet", Path(home, "demo.png"))
        return [seconds(lambda: run(*demo, LOOKALIKE_HOME=home, NUMBA_CACHE_DIR=home)) for _ in range(2)]


def first_run() -> None:
    first, second = map(statistics.median, zip(*(demo_twice() for _ in range(3)), strict=True))
    report("the demo's first run / its second", first / second, at_most=3, detail=f"{first:.1f} s against {second:.1f}")


def compare(method: str, scratch: Path) -> None:
    with Index(scratch / method, method=method) as index:
        index.add(picture_set("corel1k"))
    search = ("-m", "lookalike", "search", photos(picture_set("holidays"))[0], "--index", scratch / method)
    ours, peer = race(lambda: run(*search), lambda: run(scratch / "peer.py"), rounds=11)
    report(f"search among 1,000 with {method} / bare start", ours / peer, at_most=1.5, detail=f"{ours:.2f} s")


if __name__ == "__main__":
    with scratch_folder() as scratch:
        Path(scratch, "peer.py").write_text(PEER)
        for method in ("dense", "paper"):
            compare(method, Path(scratch))
    first_run()
