"""Indexing beside decoding alone and classical descriptors; how soon camera files can be searched; how it scales."""

import hashlib
import json
import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import pillow_heif
from harness import (
    WORKERS,
    distinct_copies,
    index_afresh,
    on_threads,
    photos,
    picture_set,
    plain_decode,
    race,
    report,
    scratch_folder,
    seconds,
)
from peers import PEERS

from lookalike import Index

CAMERA_FILES, HEIC_FILES = 150, 60


def beside_decoding(name: str, folder: Path, targets: tuple[float, float]) -> None:
    paths = photos(folder)
    jobs = {
        "dense": partial(index_afresh, folder, keypoints=False),
        "dense and keypoints": partial(index_afresh, folder),
    }
    jobs |= {peer: partial(on_threads, describe, paths) for peer, (describe, _) in PEERS.items()}
    index_afresh(folder)
    decoding, *times = race(partial(on_threads, plain_decode, paths), *jobs.values(), rounds=5)
    report(f"{name}, decoding alone: pictures a second", len(paths) / decoding)
    for job, taken in zip(jobs, times, strict=True):
        at_most, detail = dict(zip(jobs, targets, strict=False)).get(job), f"{len(paths) / taken:,.0f}/s"
        report(f"{name}, {job} / decoding alone", taken / decoding, at_most=at_most, detail=detail)


def searchable_and_done(folder: Path, count: int) -> tuple[float, float]:
    """The seconds until another reader finds every file, and until the run ends."""
    searchable = []

    def look(_: object) -> None:
        if not searchable and len(reader) == count:
            searchable.append(time.perf_counter() - start)

    with scratch_folder() as scratch:
        start = time.perf_counter()
        with Index(Path(scratch, "index")) as index, Index(index.path, readonly=True) as reader:
            index.add(folder, workers=WORKERS, progress=look)
            look(None)
        return searchable[0], time.perf_counter() - start


def until_searchable(name: str, folder: Path, paths: list[Path], decode, target: float) -> None:
    rounds = [(seconds(partial(on_threads, decode, paths)), *searchable_and_done(folder, len(paths))) for _ in range(3)]
    decoding, searchable, done = map(statistics.median, zip(*rounds, strict=True))
    detail = f"{searchable:.2f} s against {decoding:.1f}, for {len(paths)} files; the run takes {done / decoding:.2f}×"
    report(f"until every {name} can be searched / decoding alone", searchable / decoding, at_most=target, detail=detail)


def gain_of_two_workers(folder: Path) -> None:
    data = bytes(2**20)

    def lock_free(workers: int) -> None:
        with ThreadPoolExecutor(workers) as pool:
            list(pool.map(lambda _: hashlib.sha512(data).digest(), range(600)))

    jobs = [partial(index_afresh, folder, workers=count) for count in (1, 2)]
    one, two, free_one, free_two = race(*jobs, partial(lock_free, 1), partial(lock_free, 2), rounds=5)
    detail = f"{one / two:.2f}× against {free_one / free_two:.2f}×"
    report("two workers' gain / that of lock-free work", one / two * free_two / free_one, at_least=0.92, detail=detail)


def serial_share(folder: Path) -> None:
    """Of the running threads' samples with one worker: all of the writer's, and the worker's that hold the lock."""
    program = f"from harness import *; [index_afresh(Path({str(folder)!r}), workers=1) for _ in range(3)]"

    def samples(*options: str) -> tuple[int, int]:
        with scratch_folder() as scratch:
            spy = [
                str(Path(sys.executable).with_name("py-spy")),
                "record",
                "--nonblocking",
                "-r",
                "400",
                "-f",
                "speedscope",
                "-o",
                f"{scratch}/out",
            ]
            subprocess.run(
                [*spy, *options, "--", sys.executable, "-c", program], cwd=Path(__file__).parent, capture_output=True
            )
            found = json.loads(Path(scratch, "out").read_text())
        names = [frame["name"] for frame in found["shared"]["frames"]]
        stacks = [{names[frame] for frame in each} for profile in found["profiles"] for each in profile["samples"]]
        stacks = [each for each in stacks if not each & {"_find_and_load", "_compile_for_args"}]  # Once in a process.
        return sum("index_afresh" in each for each in stacks), sum("_worker" in each for each in stacks)

    (writer, worker), (writer_locked, worker_locked) = samples(), samples("--gil")
    total, locked = writer + worker, writer_locked + worker_locked
    detail = f"the lock {locked / total:.1%}, the writer {writer / total:.1%}"
    report(
        "indexing time that holds the lock or is serial", (writer + worker_locked) / total, at_most=0.05, detail=detail
    )
    # The writer works beside the others, so only the greater of the two limits the gain.
    for cores in (8, 16):
        report(
            f"  projected gain on {cores} cores, by Amdahl's law",
            1 / ((share := max(locked, writer) / total) + (1 - share) / cores),
        )


if __name__ == "__main__":
    beside_decoding("corel1k", picture_set("corel1k"), (2.5, 4.5))
    gain_of_two_workers(picture_set("corel1k"))
    serial_share(picture_set("corel1k"))
    with scratch_folder() as scratch:
        camera, phone = Path(scratch, "camera"), Path(scratch, "phone")
        jpegs = distinct_copies(photos(picture_set("camera")), camera, CAMERA_FILES)
        beside_decoding("camera", camera, (1.3, 1.3))
        until_searchable("camera JPEG", camera, jpegs, plain_decode, 0.3)
        heics = distinct_copies(sorted(picture_set("formats/phone").glob("*.heic")), phone, HEIC_FILES)
        until_searchable("HEIC file", phone, heics, pillow_heif.read_heif, 0.15)
