"""Keeping workers busy, with a bounded amount of work in flight."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, CancelledError, Executor, Future, wait
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Self

from lookalike.common.threads import thread_pool, worker_count
from lookalike.errors import LookalikeError, UnavailableError
from lookalike.indexing.task import Failed, Outcome, Task, VocabularyNeeded, perform, perform_elsewhere, recipe_of
from lookalike.methods.protocol import Method

_TASKS_PER_WORKER = 3
_ASSUMED_WORKERS = 32  # An executor does not say how many it has.
_BATCH_BYTES = 2**22  # Large files go in small batches, so that the last ones are shared out evenly.
_PATIENCE_SECONDS = 0.25


@dataclass(frozen=True)
class Workers:
    submit: Callable[[Task, bool], Future[list[Outcome]]]
    """Starts a task, with or without the vocabulary."""
    count: int
    batch_size: int


class Crew:
    """Takes files one at a time, and hands their outcomes to `deliver` in the caller's thread."""

    def __init__(
        self, workers: Workers, deliver: Callable[[dict[bytes, Outcome]], object], *, rows: bool, keypoints: bool
    ) -> None:
        self._workers, self._deliver, self._wants = workers, deliver, (rows, keypoints)
        self._batch: list[tuple[bytes, int]] = []
        self._batch_bytes = 0
        self._running: dict[Future[list[Outcome]], Task] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        for future in self._running:
            future.cancel()

    def add(self, path: bytes, size: int, max_pixels: int) -> None:
        self._batch.append((path, max_pixels))
        self._batch_bytes += size
        if len(self._batch) >= self._workers.batch_size or self._batch_bytes >= _BATCH_BYTES:
            self._start_batch()
        while len(self._running) >= self._workers.count * _TASKS_PER_WORKER:
            self._collect()

    def finish(self) -> None:
        while self._batch or self._running:
            self._start_batch()
            self._collect()

    def _start_batch(self) -> None:
        if self._batch:
            self._start(*self._batch)
        self._batch, self._batch_bytes = [], 0

    def _start(self, *files: tuple[bytes, int], with_vocabulary: bool = False) -> None:
        task = Task(files, *self._wants)
        try:
            self._running[self._workers.submit(task, with_vocabulary)] = task
        except Exception as error:
            raise UnavailableError(f"the workers take no more work: {_one_line(error)}") from error

    def _collect(self) -> None:
        outcomes: dict[bytes, Outcome] = {}
        for future in wait(self._running, _PATIENCE_SECONDS, FIRST_COMPLETED).done:
            files = self._running.pop(future).files
            try:
                outcomes.update(zip((path for path, _ in files), future.result(), strict=True))
            except VocabularyNeeded:
                self._start(*files, with_vocabulary=True)
            except LookalikeError:
                raise
            except (BrokenExecutor, CancelledError) as error:
                raise UnavailableError("the workers are gone; run again to finish the job") from error
            except Exception as error:  # One file may have killed its worker: find out which, and go on without it.
                if len(files) == 1:
                    outcomes[files[0][0]] = Failed(f"could not be described ({_one_line(error)})", True)
                else:
                    for file in files:
                        self._start(file)
        self._deliver(outcomes)


@contextmanager
def hire(method: Method[Any], workers: int | None, executor: Executor | None) -> Iterator[Workers]:
    """Those of `executor`, or else threads."""
    if executor:
        recipe, words = recipe_of(method), method.vocabulary

        def submit(task: Task, with_vocabulary: bool) -> Future[list[Outcome]]:
            data = words.to_bytes() if words and with_vocabulary else None
            return executor.submit(perform_elsewhere, recipe, task, data)

        yield Workers(submit, workers or _ASSUMED_WORKERS, method.batch_size)
        return
    stop, workers = threading.Event(), worker_count(workers)
    with thread_pool(workers) as pool:
        try:
            yield Workers(lambda task, _: pool.submit(perform, method, task, stop), workers, method.batch_size)
        finally:
            stop.set()


def _one_line(error: BaseException) -> str:
    return f"{type(error).__name__}: {' '.join(str(error).split())[:200]}"
