"""Bringing the served folder up to date, and what the page is told of it."""

import time
from collections.abc import Callable
from pathlib import Path

from lookalike import AddReport, Index, IndexBusyError, LookalikeError, Progress

_RETRY_SECONDS = 1


class Updater:
    """One thread calls `run`; any may read the attributes."""

    def __init__(self, index: Index, folder: Path | None) -> None:
        self._index, self._folders = index, [folder] if folder else []
        self.progress = Progress("starting", 0, 0) if folder else None
        self.skipped = 0
        self.problem: str | None = None

    def run(self, progress: Callable[[Progress], object] = lambda step: None) -> AddReport:
        """Waits for its turn if another writer holds the index."""

        def note(step: Progress) -> None:
            self.progress = step
            progress(step)

        try:
            while True:
                try:
                    report = self._index.add(*self._folders, progress=note)
                except IndexBusyError:
                    note(Progress("waiting", 0, 0))
                    time.sleep(_RETRY_SECONDS)
                else:
                    self.skipped = len(report.skipped)
                    return report
        except LookalikeError as error:
            self.problem = str(error)
            raise
        finally:
            self.progress = None
