"""Large and changing libraries: growth, refreshing, small additions, and a cluster."""

import itertools
import os
import shutil
from concurrent.futures import Executor, Future
from dataclasses import replace
from pathlib import Path

from distributed import Client, LocalCluster
from harness import (
    WORKERS,
    distinct_copies,
    index_afresh,
    peak_megabytes,
    photos,
    picture_set,
    race,
    report,
    scratch_folder,
    seconds,
)
from synthetic import grow, write_format_1

from lookalike import Index
from lookalike.files.reading import hash_file
from lookalike.indexing.describing import Describer, describe
from lookalike.indexing.fill.remote import Task
from lookalike.indexing.sources import FileSource
from lookalike.ranking.rank import rank
from lookalike.store.schema import FORMAT_VERSION


def index_as_process(folder: Path, *options: str) -> tuple[float, float]:
    """Its seconds and its peak memory."""
    command, peak = ("-m", "lookalike", "index", folder, "--workers", WORKERS, *options), []
    return seconds(lambda: peak.append(peak_megabytes(*command, "--index", f"{folder}.index"))), peak[0]


def bare_walk(folder: str | Path) -> None:
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.is_dir():
                bare_walk(entry.path)
            else:
                entry.stat()


def growth(scratch: Path) -> None:
    runs = {}
    for count in (10, 1000, 10_000, 100_000):
        distinct_copies(photos(picture_set("corel5k")), scratch / str(count), count)
        runs[count] = index_as_process(scratch / str(count))
        report(f"indexing {count:,} files: peak memory, MB", runs[count][1], detail=f"{runs[count][0]:.1f} s")
    report("peak memory, 10,000 files / 1,000", runs[10_000][1] / runs[1000][1], at_most=1.2)
    report("peak memory, 100,000 files / 10,000", runs[100_000][1] / runs[10_000][1], at_most=1.25)
    report("peak memory at 100,000 files, MB", runs[100_000][1], at_most=1000)
    small, large = ((runs[count][0] - runs[10][0]) / count for count in (10_000, 100_000))
    report("time per file, start-up aside: 100,000 / 10,000", large / small, at_most=1.2)
    with Index(scratch / "100000.index") as index:
        ours, peer = race(index.add, lambda: bare_walk(scratch / "100000"), rounds=5)
    report("refreshing 100,000 unchanged files / scandir and stat", ours / peer, at_most=1.6, detail=f"{ours:.2f} s")
    migration(scratch / "100000.index", runs[100_000][0])
    with Index(scratch / "100000.index") as index:
        before = index.info(check=False).bytes_on_disk
        report("bytes a picture", before / len(index))
        index.forget(*sorted((scratch / "100000").iterdir())[10:])
        report("size after forgetting nine tenths / before", index.info().bytes_on_disk / before, at_most=0.25)


def migration(index_path: Path, indexing_seconds: float) -> None:
    older = index_path.with_name("format-1.index")
    write_format_1(index_path, older)
    time = seconds(lambda: Index(older).close())
    with Index(older) as index:
        assert (index.info().format_version, index.info().sound) == (FORMAT_VERSION, True)
    report("migrating from format 1 / indexing", time / indexing_seconds, at_most=0.05, detail=f"{time:.1f} s")
    shutil.rmtree(older)


def small_additions(scratch: Path) -> None:
    sources, starts = photos(picture_set("corel1k")), itertools.count(0, 1000)
    for total in (1000, 1_000_000):
        with Index(scratch / f"grown-{total}") as index:
            index.add(picture_set("corel1k"))
        grow(scratch / f"grown-{total}", total, scratch / "offline")
    batches = iter([distinct_copies(sources[::90], scratch / "new", 10, next(starts)) for _ in range(14)])

    def add_and_search(total: int) -> None:
        files = next(batches)
        with Index(scratch / f"grown-{total}") as index:
            assert index.add(files[0].parent, workers=WORKERS).added == len(files)
            index.search(files[0])

    with Index(scratch / "grown-1000000") as index:
        method, store = index.method, index._store
        with store.read() as view:
            table = store.table(view)
        query = method.combine(table.blocks[0][:1], method.default_weights)
        small, large, scan = race(
            lambda: add_and_search(1000),
            lambda: add_and_search(1_000_000),
            lambda: rank(method, query, table.blocks, 10, signs=table.signs),
            rounds=7,
        )
    detail = f"{1000 * large:.0f} ms, {1000 * small:.0f} ms, scan {1000 * scan:.0f} ms"
    report(
        "add 10 and search: (at 1,000,000, less a scan) / at 1,000", (large - scan) / small, at_most=3, detail=detail
    )


def cluster(scratch: Path) -> None:
    folder = scratch / "camera"
    distinct_copies(photos(picture_set("camera")), folder, 200)
    with (
        LocalCluster(n_workers=WORKERS, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as workers,
        Client(workers) as client,
    ):
        index_afresh(folder, executor=client.get_executor())
        dask, local = race(lambda: index_afresh(folder, executor=client.get_executor()), lambda: index_afresh(folder))
    report("camera files on Dask / on local threads", dask / local, at_most=1.3)


class Replay(Executor):
    """Workers that take no time: each file gets one of a few real outcomes, under a hash of its own."""

    def __init__(self, paths: list[Path]) -> None:
        jobs = tuple(FileSource(os.fsencode(path), (0, 0, 0), 10**8) for path in paths)
        with scratch_folder() as scratch, Index(Path(scratch, "index")) as index, index._store.read() as view:
            self._outcomes = itertools.cycle(describe(jobs, Describer(view.sets.all(), index._open.extractor)))

    def submit(self, function: object, task: Task, vocabularies: object) -> Future:
        pairs = zip(task.sources, self._outcomes, strict=False)
        outcomes = [replace(content, hash=hash_file(job.path)) for job, content in pairs]
        future = Future()
        future.set_result(outcomes)
        return future


def writer(scratch: Path) -> None:
    files = distinct_copies(photos(picture_set("corel5k")), scratch / "files", 20_000)
    workers = Replay(photos(picture_set("corel1k")))
    time = seconds(lambda: index_afresh(scratch / "files", executor=workers))
    report("the writer alone, with keypoints: pictures a second", len(files) / time)


if __name__ == "__main__":
    for benchmark in (cluster, writer, small_additions, growth):
        with scratch_folder() as scratch:
            benchmark(Path(scratch))
