"""Keeping threads or an executor busy, with a bounded amount of work in flight."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, CancelledError, Executor, Future, wait
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from lookalike.common.text import one_line
from lookalike.common.threads import thread_pool, worker_count
from lookalike.errors import UnavailableError
from lookalike.indexing.describing import Describer, Failed, Readable, describe
from lookalike.indexing.extractors import ExtractorFor
from lookalike.indexing.fill.remote import Task, VocabularyNeeded, describe_elsewhere
from lookalike.store.records import DescriptorSet

_TASKS_PER_WORKER = 3
_ASSUMED_WORKERS = 32  # An executor does not say how many it has.
_BATCH_BYTES = 2**21  # Large files go in small batches, so that the last ones are shared out evenly.
_PATIENCE_SECONDS = 0.25
_USUAL_BATCH = 8


@dataclass(frozen=True)
class Workers:
    """Who describes. `count` is the number of threads, or the size of the `executor`."""

    extractor_for: ExtractorFor
    count: int | None = None
    executor: Executor | None = None

    def in_this_process(self) -> "Workers":
        return Workers(self.extractor_for) if self.executor else self


class Done(NamedTuple):
    """A source with its outcome. A backlog may give one in place of a source that needs no worker."""

    source: Any
    outcome: Any


class Pool:
    """The workers, for one `fill`. No extractor is loaded until the first source comes."""

    def __init__(
        self, workers: Workers, sets: Callable[[], Sequence[DescriptorSet]], *, in_order: bool, total: int | None
    ) -> None:
        self._left = total or 0
        """Sources that are still to come; negative if that is not known."""
        self._extractor_for, self._executor = workers.extractor_for, workers.executor
        self._count = workers.count or (_ASSUMED_WORKERS if workers.executor else worker_count())
        self._sets, self._in_order = sets, in_order
        self._running: dict[Future[list[Any]], Task] = {}
        self._stop, self._held = threading.Event(), ExitStack()

    def __enter__(self) -> Self:
        self._threads = self._held.enter_context(thread_pool(self._count))
        return self

    def __exit__(self, *error: object) -> None:
        self._stop.set()
        for future in self._running:
            future.cancel()
        self._held.close()

    def describe(self, sources: Iterable[Readable[Any] | Done]) -> Iterator[list[Done]]:
        """It yields a few times a second, even if nothing is done. All workers share the last sources."""
        batch, most = list[Readable[Any]](), 0
        self._left = len(sources) if isinstance(sources, Sized) else self._left
        for source in sources:
            self._left -= 1
            if isinstance(source, Done):
                yield [source]
                continue
            batch.append(source)
            most = most or self._batch_size()
            is_a_share = self._left >= 0 and len(batch) * (self._count - 1) >= self._left
            if len(batch) >= most or is_a_share or sum(each.size for each in batch) >= _BATCH_BYTES:
                self._start(*batch)
                batch = []
            while len(self._running) >= self._count * _TASKS_PER_WORKER:
                yield self._collect()
        if batch:
            self._start(*batch)
        while self._running:
            yield self._collect()

    def _batch_size(self) -> int:
        return max(self._extractor_for(each).batch_size for each in self._sets()) or _USUAL_BATCH

    def _collect(self) -> list[Done]:
        """What is done, after a short wait."""
        done: list[Done] = []
        for future in wait(
            list(self._running)[: 1 if self._in_order else None], _PATIENCE_SECONDS, FIRST_COMPLETED
        ).done:
            sources = self._running.pop(future).sources
            try:
                done += (Done(*each) for each in zip(sources, future.result(), strict=True))
            except VocabularyNeeded:
                self._start(*sources, with_vocabularies=True)
            except (BrokenExecutor, CancelledError) as error:
                raise UnavailableError("the workers are gone; run again to finish the job") from error
            except Exception as error:
                if type(error).__name__ != "KilledWorker":  # Dask's word for a task that keeps killing its workers.
                    raise
                if len(sources) == 1:
                    done.append(Done(sources[0], Failed("reading it killed the worker", is_unreachable=True)))
                for source in sources if len(sources) > 1 else ():
                    self._start(source)
        return done

    def _start(self, *sources: Readable[Any], with_vocabularies: bool = False) -> None:
        task = Task(sources, tuple(self._sets()))
        if not self._executor:
            describer = Describer(task.sets, self._extractor_for, self._stop)
            self._running[self._threads.submit(describe, sources, describer)] = task
            return
        needed = [self._extractor_for(each).vocabulary for each in task.sets if with_vocabularies]
        vocabularies = {each.digest: each.to_bytes() for each in needed if each}
        try:
            self._running[self._executor.submit(describe_elsewhere, task, vocabularies)] = task
        except Exception as error:
            raise UnavailableError(f"the workers take no more work: {one_line(error)}") from error
