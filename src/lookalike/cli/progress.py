"""A progress bar with the rate and the time left."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import TYPE_CHECKING

from lookalike import Progress

if TYPE_CHECKING:
    import rich.progress


@contextmanager
def progress_bar() -> Iterator[Callable[[Progress], object]]:
    """A callback that draws on standard error, if that is a terminal. The bar is wiped when the block ends."""
    if not (sys.stderr and sys.stderr.isatty()):
        yield lambda progress: None
        return
    with ExitStack() as stack:
        new_bar = cache(lambda: stack.enter_context(_new_bar()))  # Most calls have nothing to report.
        stage, started = "", 0.0

        def show(progress: Progress) -> None:
            nonlocal stage, started
            bar = new_bar()
            if progress.stage != stage:
                for task in bar.task_ids:
                    bar.remove_task(task)
                bar.add_task(progress.stage, total=None, count="")
                stage, started = progress.stage, time.monotonic()
            count = f"{progress.done:,}/{progress.total:,}" if progress.total else f"{progress.done:,}"
            if progress.stage == "downloading":
                count = f"{progress.done / 1e6:,.0f}/{progress.total / 1e6:,.0f} MB"
            elif (seconds := time.monotonic() - started) > 0.5:
                count += f"  {progress.done / seconds:,.0f}/s"
            bar.update(bar.task_ids[0], completed=progress.done, total=progress.total or None, count=count)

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
