"""Queries by text in a large library. Needs the extra `neural`."""

import os
import subprocess
import sys
from pathlib import Path

import synthetic
from harness import picture_set, race, report, scratch_folder, seconds

from lookalike import Index


def queries(scratch: Path) -> None:
    def command(*more: str) -> None:
        arguments = "-m", "lookalike", "search", "--text", "dog on a beach", "--index", scratch / "index", *more
        subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)

    with Index(scratch / "index", keypoints=False) as index:
        index.add(picture_set("corel5k"))
        report("a first search with the default budget, seconds", seconds(command))
        synthetic.grow(index.path, 100_000, scratch / "away")
        synthetic.grow_text(index.path)
        assert index.search_text("a dog").seen == 100_000
        embed = index._open.text_extractor(None).model.embed_text
        ours, peer = race(lambda: index.search_text("dog on a beach"), lambda: embed("dog on a beach"), rounds=31)
    report("a query among 100,000 / encoding its text", ours / peer, at_most=1.3, detail=f"{ours * 1000:.0f} ms")
    report("the same as a whole process, seconds", *race(command, rounds=5))


if __name__ == "__main__":
    os.environ["LOOKALIKE_DEVICE"] = "cpu"
    with scratch_folder() as scratch:
        queries(Path(scratch))
