"""Spreading work over the cores."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from lookalike.errors import ArgumentError
from lookalike.results import Progress, ProgressCallback

Item = TypeVar("Item")
Result = TypeVar("Result")


def worker_count(workers: int | None = None) -> int:
    """`workers`, or else the number of cores that this process may use."""
    if workers is None:
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if not hasattr(workers, "__index__") or workers < 1:
        raise ArgumentError(f"workers must be an integer of at least 1, not {workers!r}")
    return int(workers)


@contextmanager
def thread_pool(workers: int) -> Iterator[ThreadPoolExecutor]:
    """A pool that drops its queue, and waits for nothing, when the block ends early."""
    pool = ThreadPoolExecutor(workers, thread_name_prefix="lookalike")
    try:
        yield pool
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def map_with_progress(
    stage: str,
    function: Callable[[Item], Result],
    items: Sequence[Item],
    batch: int,
    progress: ProgressCallback,
    workers: int | None = None,
) -> Iterator[Result]:
    """Like `ordered_map`, with `batch` items in a task."""
    return map_batches(stage, lambda some: list(map(function, some)), items, batch, progress, workers)


def map_batches(
    stage: str,
    function: Callable[[Sequence[Item]], list[Result]],
    items: Sequence[Item],
    batch: int,
    progress: ProgressCallback,
    workers: int | None = None,
) -> Iterator[Result]:
    """Like `map_with_progress`, for a function that takes a whole batch."""
    done = 0
    for results in ordered_map(lambda at: function(items[at : at + batch]), range(0, len(items), batch), workers):
        done += len(results)
        progress(Progress(stage, done, len(items)))
        yield from results


def ordered_map(
    function: Callable[[Item], Result], items: Iterable[Item], workers: int | None = None
) -> Iterator[Result]:
    """Like `map`, on threads, with only a few results in memory at a time."""
    workers = worker_count(workers)
    running: deque[Future[Result]] = deque()
    with thread_pool(workers) as pool:
        for item in items:
            running.append(pool.submit(function, item))
            if len(running) >= 4 * workers:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
