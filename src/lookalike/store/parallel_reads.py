"""Running a job that reads the index for each of many items."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from lookalike.common.threads import map_batches
from lookalike.results import ProgressCallback
from lookalike.store.store import Store
from lookalike.store.view import View

Item = TypeVar("Item")
Result = TypeVar("Result")


def map_with_view(
    store: Store,
    stage: str,
    job: Callable[[View, Item], Result],
    items: Sequence[Item],
    batch: int,
    progress: ProgressCallback,
    workers: int | None = None,
) -> Iterator[Result]:
    """On all cores, in order, with progress. Each batch has a view of its own."""

    def run(some: Sequence[Item]) -> list[Result]:
        with store.read() as view:
            return [job(view, item) for item in some]

    return map_batches(stage, run, items, batch, progress, workers)
