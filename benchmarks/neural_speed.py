"""The models on ONNX Runtime, as whole processes, beside the last release that ran them on PyTorch."""

import os
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

from harness import (
    WORKERS,
    distinct_copies,
    peak_megabytes,
    photos,
    picture_set,
    race,
    report,
    scratch_folder,
    unpack_release,
)

RELEASE = "38cdec6"
PICTURES = 160


def command(source: Path | None, *arguments: object) -> None:
    environment = os.environ | {"LOOKALIKE_DEVICE": "cpu"} | ({"PYTHONPATH": str(source)} if source else {})
    subprocess.run(
        [sys.executable, "-m", "lookalike", *map(str, arguments)], env=environment, check=True, capture_output=True
    )


def index(source: Path | None, path: Path, folder: Path, *options: str) -> None:
    shutil.rmtree(path, ignore_errors=True)
    command(source, "index", folder, "--index", path, "--workers", WORKERS, *options)


def compare(what: str, ours, theirs, target: float, rounds: int = 3) -> None:
    now, before = race(ours, theirs, rounds=rounds)
    report(f"{what} / {RELEASE}", now / before, at_most=target, detail=f"{now:.2f} s against {before:.2f}")


def main(scratch: Path) -> None:
    sides = (None, scratch / "ours"), (unpack_release(RELEASE, scratch / "release"), scratch / "theirs")
    folder, query = scratch / "photos", photos(picture_set("holidays"))[0]
    distinct_copies(photos(picture_set("corel1k"))[::6], folder, PICTURES)
    for name, options, question, target in [
        ("--method hybrid", ("--method", "hybrid"), (query,), 0.5),
        ("--text", ("--text",), ("--text", "dog on a beach"), 1),
    ]:
        searches = [partial(command, source, "search", *question, "--index", path) for source, path in sides]
        for (source, path), search in zip(sides, searches, strict=True):  # This compiles, downloads and builds.
            index(source, path, picture_set("camera"), *options)
            search()
        compare(f"index {name} of {PICTURES} photos", *(partial(index, *side, folder, *options) for side in sides), 1)
        compare(f"search {name}", *searches, target, rounds=5)
    os.environ["LOOKALIKE_HOME"] = str(scratch / "home")
    peak = peak_megabytes(
        "-m", "lookalike", "index", folder, "--text", "--index", scratch / "peak", "--workers", WORKERS
    )
    report("peak memory of index --text, which also builds the graph, MB", peak, at_most=1000)


if __name__ == "__main__":
    with scratch_folder() as scratch:
        main(Path(scratch))
