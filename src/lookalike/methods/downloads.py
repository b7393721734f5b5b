"""Telling the caller of a job how far a model's download has come, wherever inside the job it starts."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from lookalike.results import Progress, ProgressCallback, ignore_progress

DOWNLOAD_STAGE = "downloading"
"""It counts bytes."""

_listener: ContextVar[ProgressCallback] = ContextVar("downloads", default=ignore_progress)


@contextmanager
def reporting_downloads(progress: ProgressCallback) -> Iterator[None]:
    token = _listener.set(progress)
    try:
        yield
    finally:
        _listener.reset(token)


def report_download(done: int, total: int) -> None:
    """A terminal gets a line of its own if nobody listens."""
    if (listener := _listener.get()) is not ignore_progress:
        listener(Progress(DOWNLOAD_STAGE, done, total))
    elif sys.stderr and sys.stderr.isatty():
        print(f"\r{done / 1e6:,.0f} of {total / 1e6:,.0f} MB", end="\n" * (done == total), file=sys.stderr, flush=True)
