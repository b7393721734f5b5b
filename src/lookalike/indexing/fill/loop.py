"""The one loop that describes pictures and commits their descriptors."""

import time
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from lookalike.errors import StoreError
from lookalike.indexing.describing import Readable
from lookalike.indexing.fill.workers import Done, Pool, Workers
from lookalike.results import Progress, ProgressCallback
from lookalike.store.records import DescriptorSet
from lookalike.store.store import Store
from lookalike.store.view import Edit

_COMMIT_SECONDS = 1
_COMMIT_SOURCES = 128  # The workers must not run out of tasks during a commit, nor wait long for the last.


class Backlog(ABC):
    """A selection of pictures that lack the descriptors of `sets`, and what is to be done with those."""

    stage: str
    """What progress calls the work."""
    in_order = False
    """Whether outcomes must be committed in the order of their sources."""

    def __init__(self, store: Store, sets: Sequence[DescriptorSet], total: int | None) -> None:
        self.store, self.sets, self.total = store, sets, total

    @abstractmethod
    def rounds(self) -> Iterator[Iterable[Readable[Any] | Done]]:
        """The sources. Most backlogs have one round; each is committed before the next is asked for."""

    @abstractmethod
    def write(self, edit: Edit, source: Any, outcome: Any) -> None:
        """`outcome` is what the source's `read` gave, or `Failed`."""

    def commit(self, done: list[Done]) -> None:
        with self.store.edit() as edit:
            for source, outcome in done:
                self.write(edit, source, outcome)

    def is_full(self, waiting: list[Done]) -> bool:
        return len(waiting) >= _COMMIT_SOURCES


def fill(backlog: Backlog, workers: Workers, progress: ProgressCallback) -> None:
    """It commits at least once a second. What is done is committed even if the run is interrupted."""
    if backlog.total == 0:
        return
    waiting: list[Done] = []

    def commit() -> None:
        done, waiting[:] = waiting[:], []
        if done:
            backlog.commit(done)

    count, due = 0, time.monotonic() + _COMMIT_SECONDS
    try:
        with Pool(workers, lambda: backlog.sets, in_order=backlog.in_order, total=backlog.total) as pool:
            progress(Progress(backlog.stage, count, backlog.total or 0))
            for sources in backlog.rounds():
                for batch in pool.describe(sources):
                    waiting += batch
                    if (is_due := time.monotonic() >= due) or backlog.is_full(waiting):
                        commit()
                    if is_due:
                        backlog.store.catch_up()
                        due = time.monotonic() + _COMMIT_SECONDS
                    progress(Progress(backlog.stage, count := count + len(batch), backlog.total or 0))
                commit()
    except BaseException:
        with suppress(StoreError):
            commit()
        raise
