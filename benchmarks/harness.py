"""What the benchmarks share: where the pictures are, how to time against a peer, and how to report."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from lookalike import Index

DATA = Path(os.environ.get("LOOKALIKE_DATA", Path(__file__).resolve().parents[2] / "shared" / "data"))
WORKERS = 2


def picture_set(name: str) -> Path:
    if not (DATA / name).is_dir():
        sys.exit(
            f"{DATA / name} is missing: set LOOKALIKE_DATA to the folder of picture sets (docs/reference/quality.md)"
        )
    return (DATA / name).resolve()


def photos(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.suffix.lower() in {".jpg", ".jpeg"})


def distinct_copies(sources: Sequence[Path], folder: Path, count: int, start: int = 0) -> list[Path]:
    """Copies, 1,000 to a subfolder, each with its own last bytes so that no content hash saves work."""
    copies = []
    for number in range(start, start + count):
        source = sources[number % len(sources)]
        copy = folder / f"{number // 1000:04}" / f"{number}{source.suffix}"
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, copy)
        with copy.open("ab") as file:
            file.write(number.to_bytes(8))
        copies.append(copy)
    return copies


def plain_decode(path: Path, side: int = 448) -> np.ndarray:
    """The peer "decoding alone": Pillow, at the same reduced JPEG size that Lookalike asks for."""
    with Image.open(path) as image:
        scale = side / max(image.size)
        image.draft("RGB", (max(1, int(image.width * scale)), max(1, int(image.height * scale))))
        return np.asarray(image if image.mode == "RGB" else image.convert("RGB"))


def on_threads(function: Callable[[Path], object], paths: Sequence[Path]) -> None:
    """Run `function` on every path, on `WORKERS` threads, keeping no result."""

    def run(share: Sequence[Path]) -> None:
        for path in share:
            function(path)

    with ThreadPoolExecutor(WORKERS) as pool:
        list(pool.map(run, [paths[start::WORKERS] for start in range(WORKERS)]))


def seconds(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def race(*jobs: Callable[[], object], rounds: int = 3) -> list[float]:
    """The median seconds of each job. They take turns, so that a busy spell hits them all."""
    times = [[seconds(job) for job in jobs] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*times, strict=True)]


def report(
    what: str, value: float, *, at_most: float | None = None, at_least: float | None = None, detail: str = ""
) -> None:
    """Print one figure beside its target, if it has one."""
    verdict = ""
    if at_most is not None:
        verdict = f"≤ {at_most:g} {'met' if value <= at_most else 'MISSED'}"
    if at_least is not None:
        verdict = f"≥ {at_least:g} {'met' if value >= at_least else 'MISSED'}"
    print(f"{what:<66} {value:>9.3f}  {verdict:<16} {detail}", flush=True)


def scratch_folder() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="lookalike-benchmark-")


def index_afresh(folder: Path, *, workers: int = WORKERS, executor: Executor | None = None, **settings: Any) -> None:
    """All that a user waits for: creating an index, adding `folder`, and closing it."""
    with scratch_folder() as scratch, Index(Path(scratch, "index"), **settings) as index:
        report = index.add(folder, workers=workers, executor=executor)
        assert report.added
        assert not report.skipped


def peak_megabytes(*arguments: object) -> float:
    """The peak resident memory of `python` run with these arguments. Needs Linux."""
    # A child starts with its parent's peak, so a small process goes in between.
    relay = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    output = subprocess.check_output([sys.executable, "-c", relay, sys.executable, *map(str, arguments)])
    return int(output) * 1024 / 1e6


def unpack_release(commit: str, folder: Path) -> Path:
    """The source of an earlier release, for PYTHONPATH."""
    archive = ["git", "archive", "-o", folder.with_suffix(".zip"), commit, "src"]
    subprocess.run(archive, cwd=Path(__file__).parents[1], check=True)
    shutil.unpack_archive(folder.with_suffix(".zip"), folder)
    return folder / "src"
