"""A progress bar with the rate and the time left."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from lookalike.results import Progress, ProgressCallback, ignore_progress

if TYPE_CHECKING:
    import rich.progress


@contextmanager
def progress_bar() -> Iterator[ProgressCallback]:
    """A callback that draws on standard error, if that is a terminal. The bar is wiped when the block ends."""
    if not sys.stderr.isatty():
        yield ignore_progress
        return
    with _new_bar() as bar:
        stage, task, started = "", bar.add_task("starting", total=None, count=""), time.monotonic()

        def show(progress: Progress) -> None:
            nonlocal stage, task, started
            if progress.stage != stage:
                bar.remove_task(task)
                stage, task, started = (
                    progress.stage,
                    bar.add_task(progress.stage, total=None, count=""),
                    time.monotonic(),
                )
            count = f"{progress.done:,}/{progress.total:,}" if progress.total else f"{progress.done:,}"
            if (seconds := time.monotonic() - started) > 0.5:
                count += f"  {progress.done / seconds:,.0f}/s"
            bar.update(task, completed=progress.done, total=progress.total or None, count=count)

        yield show


def _new_bar() -> "rich.progress.Progress":
    from rich import progress
    from rich.console import Console

    return progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TextColumn("{task.fields[count]}"),
        progress.TimeRemainingColumn(compact=True),
        console=Console(stderr=True),
        transient=True,
        refresh_per_second=5,
        redirect_stdout=False,
    )
