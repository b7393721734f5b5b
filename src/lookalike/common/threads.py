"""Spreading work over the cores."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import TypeVar

import cv2
from threadpoolctl import ThreadpoolController

from lookalike.common.process_wide import process_wide
from lookalike.errors import ArgumentError

Item = TypeVar("Item")
Result = TypeVar("Result")

_find_blas = cache(ThreadpoolController)


def worker_count(workers: int | None = None) -> int:
    """`workers`, or else the number of cores that this process may use."""
    if workers is None:
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if workers < 1:
        raise ArgumentError(f"workers must be at least 1, not {workers}")
    return workers


@process_wide
def one_inner_thread() -> Iterator[None]:
    """Keep OpenCV and BLAS from starting threads of their own while ours fill the cores."""
    before = cv2.getNumThreads()
    cv2.setNumThreads(0)
    with _find_blas().limit(limits=1, user_api="blas"):
        yield
    cv2.setNumThreads(before)


@contextmanager
def thread_pool(workers: int) -> Iterator[ThreadPoolExecutor]:
    """A pool that drops its queue, and waits for nothing, when the block ends early."""
    pool = ThreadPoolExecutor(workers, thread_name_prefix="lookalike")
    try:
        with one_inner_thread():
            yield pool
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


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
