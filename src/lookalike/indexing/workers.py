"""Keeping threads or an executor busy, with a bounded amount of work in flight."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, CancelledError, Executor, Future, wait
from contextlib import ExitStack
from functools import cached_property
from typing import Self

from lookalike.common.text import one_line
from lookalike.common.threads import thread_pool, worker_count
from lookalike.errors import UnavailableError
from lookalike.indexing.task import Failed, Job, MethodFor, Task, VocabularyNeeded, perform, perform_elsewhere
from lookalike.matching import KEYPOINTS
from lookalike.methods.protocol import Method
from lookalike.store.records import Content, DescriptorSet

_TASKS_PER_WORKER = 3
_ASSUMED_WORKERS = 32  # An executor does not say how many it has.
_BATCH_BYTES = 2**22  # Large files go in small batches, so that the last ones are shared out evenly.
_PATIENCE_SECONDS = 0.25


class Workers:
    """They describe files for some sets. No method is loaded until the first file comes."""

    def __init__(
        self,
        sets: Sequence[DescriptorSet],
        method_for: MethodFor,
        count: int | None,
        executor: Executor | None,
        *,
        previews: bool = False,
    ) -> None:
        self._sets, self._method_for, self._executor = tuple(sets), method_for, executor
        self._count = count or (_ASSUMED_WORKERS if executor else worker_count())
        self._previews = previews
        self._batch: list[Job] = []
        self._running: dict[Future[list[Content | Failed]], Task] = {}
        self._stop, self._held = threading.Event(), ExitStack()

    def __enter__(self) -> Self:
        self._threads = self._held.enter_context(thread_pool(self._count))
        return self

    def __exit__(self, *error: object) -> None:
        self._stop.set()
        for future in self._running:
            future.cancel()
        self._held.close()

    @property
    def are_full(self) -> bool:
        return len(self._running) >= self._count * _TASKS_PER_WORKER

    @property
    def are_busy(self) -> bool:
        return bool(self._batch or self._running)

    def add(self, job: Job) -> None:
        self._batch.append(job)
        if len(self._batch) >= self._batch_size or sum(each.stamp[0] for each in self._batch) >= _BATCH_BYTES:
            self._start_batch()

    def collect(self) -> list[tuple[Job, Content | Failed]]:
        """What is done, after a short wait."""
        if not self.are_full:
            self._start_batch()
        done: list[tuple[Job, Content | Failed]] = []
        for future in wait(self._running, _PATIENCE_SECONDS, FIRST_COMPLETED).done:
            jobs = self._running.pop(future).jobs
            try:
                done += zip(jobs, future.result(), strict=True)
            except VocabularyNeeded:
                self._start(*jobs, with_vocabularies=True)
            except (BrokenExecutor, CancelledError) as error:
                raise UnavailableError("the workers are gone; run again to finish the job") from error
            except Exception as error:
                if type(error).__name__ != "KilledWorker":  # Dask's word for a task that keeps killing its workers.
                    raise
                if len(jobs) == 1:
                    done.append((jobs[0], Failed("reading it killed the worker", is_unreachable=True)))
                for job in jobs if len(jobs) > 1 else ():
                    self._start(job)
        return done

    def map(self, jobs: Iterable[Job]) -> Iterator[list[tuple[Job, Content | Failed]]]:
        for job in jobs:
            self.add(job)
            while self.are_full:
                yield self.collect()
        while self.are_busy:
            yield self.collect()

    @cached_property
    def _batch_size(self) -> int:
        sizes = [self._method_for(each).batch_size for each in self._sets if each.method != KEYPOINTS]
        return max(sizes, default=Method.batch_size)

    def _start_batch(self) -> None:
        if self._batch:
            self._start(*self._batch)
        self._batch = []

    def _start(self, *jobs: Job, with_vocabularies: bool = False) -> None:
        task = Task(jobs, self._sets, self._previews)
        if not self._executor:
            self._running[self._threads.submit(perform, task, self._method_for, self._stop)] = task
            return
        needed = [self._method_for(each).vocabulary for each in self._sets if each.vocabulary and with_vocabularies]
        vocabularies = {words.digest: words.to_bytes() for words in needed if words}
        try:
            self._running[self._executor.submit(perform_elsewhere, task, vocabularies)] = task
        except Exception as error:
            raise UnavailableError(f"the workers take no more work: {one_line(error)}") from error
