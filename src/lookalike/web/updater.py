"""Keeping the served folder up to date, and what the page is told of it."""

import logging
import os
import threading
import time
from collections.abc import Callable, Iterator, Set
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import watchfiles

from lookalike import AddReport, Index, IndexBusyError, LookalikeError, Progress
from lookalike.web.folders import inode_of

log = logging.getLogger(__name__)

_RETRY_SECONDS = 1
_RESCAN_SECONDS, _RESCAN_SHARE = 60, 0.02
"""Many network drives send no events. Rescanning takes at most this share of the time."""
_LEAST_POLL_SECONDS, _POLL_SHARE = 2.0, 0.1
"""The same, while there is no watch at all."""
_QUIET_SECONDS = 1.0
"""Work that ends sooner is not worth showing."""
_TICK_MILLISECONDS = 250


class Updater:
    """One thread calls `run` or `follow`; any may read the attributes, and ask for a rescan or a stop."""

    def __init__(self, index: Index, folder: Path | None, on_change: Callable[[], None]) -> None:
        self._index, self._folder, self._on_change = index, folder, on_change
        self.progress = Progress("starting", 0, 0) if folder else None
        self.problem: str | None = None
        self.reach = 0
        """It rises with changes that the index does not show: files that go out of reach, or are no pictures."""
        self.skipped: dict[Path, str] = {}
        """Why each file could not be read."""
        self.polls_every: float | None = None
        """Set while the folder cannot be watched."""
        self.wants_rescan, self.stop = threading.Event(), threading.Event()
        self._offline, self._rescan_due, self._scan_seconds = 0, 0.0, 0.0

    def run(self, progress: Callable[[Progress], object] = lambda step: None, *, quietly: bool = False) -> AddReport:
        """Looks at the whole folder. It waits if another writer holds the index."""
        started, folders = time.monotonic(), [self._folder] if self._folder else []
        try:
            report = self._when_free(lambda note: self._index.add(*folders, progress=note), progress, quietly)
        finally:
            now = time.monotonic()
            self._scan_seconds = now - started if quietly else 0  # A first run also describes the pictures.
            self._rescan_due = now + min(max(_RESCAN_SECONDS, (now - started) / _RESCAN_SHARE), 10 * _RESCAN_SECONDS)
        self.skipped = {Path(path): reason for path, reason in report.skipped}
        self.reach += report.offline != self._offline
        self._offline = report.offline
        return report

    def follow(self, first_look: Callable[[], object]) -> None:
        """Until `stop`. The watch begins before `first_look`, so that no change falls between the two."""
        assert self._folder
        folder, is_first = self._folder, True
        while not self.stop.is_set():
            watched = inode_of(folder)
            changes: Any = self._changes(self._folder)
            with closing(changes):
                next(changes, None)
                (first_look if is_first else self._rescan)()
                is_first = False
                for changed in changes:
                    if inode_of(folder) != watched:  # A drive has gone or come, and a watch does not outlive that.
                        break
                    if changed:
                        self._refresh(changed)
                    if self.wants_rescan.is_set() or time.monotonic() > self._rescan_due:
                        self._rescan()

    def _changes(self, folder: Path) -> Iterator[Set[str]]:
        """Several times a second, even if nothing has changed or the folder cannot be watched.

        If the watch fails, as on a name that is not UTF-8, this soon ends, so that a rescan and a new watch follow.
        """
        own = f"{self._index.path}{os.sep}"
        try:
            watch = watchfiles.watch(
                folder,
                watch_filter=lambda _, path: not f"{path}{os.sep}".startswith(own),
                stop_event=self.stop,
                rust_timeout=_TICK_MILLISECONDS,
                yield_on_timeout=True,
                step=100,
                force_polling=False,
                ignore_permission_denied=True,
            )
            for tick, changes in enumerate(watch):
                if tick > 1:  # It has outlasted the rescan that followed its start.
                    self.polls_every = None
                # A folder is reported as modified whenever one of its files is.
                yield {path for kind, path in changes if kind != watchfiles.Change.modified or not os.path.isdir(path)}
        except Exception as error:  # Whatever ends it, the page must not go stale.
            log.info("%s is rescanned, since it cannot be watched: %s", folder, error)
        yield set()
        self.polls_every = min(max(_LEAST_POLL_SECONDS, self._scan_seconds / _POLL_SHARE), 10 * _RESCAN_SECONDS)
        due = time.monotonic() + self.polls_every
        while not self.stop.wait(_TICK_MILLISECONDS / 1000) and time.monotonic() < due:
            yield set()

    def _rescan(self) -> None:
        was_asked = self.wants_rescan.is_set()
        self.wants_rescan.clear()
        with suppress(LookalikeError):
            self.run(quietly=not was_asked)
        self.reach += was_asked

    def _refresh(self, changed: Set[str]) -> None:
        with suppress(LookalikeError):
            report = self._when_free(lambda note: self._index.refresh(changed, progress=note), lambda step: None, True)
            others = {
                path: why for path, why in self.skipped.items() if str(path) not in changed and os.path.lexists(path)
            }
            self.skipped = others | {Path(path): reason for path, reason in report.skipped}
            self.reach += 1
            self._offline = max(self._offline, report.offline)
            self._on_change()

    def _when_free(
        self,
        job: Callable[[Callable[[Progress], None]], AddReport],
        progress: Callable[[Progress], object],
        quietly: bool,
    ) -> AddReport:
        shown_from = time.monotonic() + _QUIET_SECONDS * quietly

        def note(step: Progress) -> None:
            if time.monotonic() >= shown_from and not (quietly and step.stage == "scanning"):
                self.progress = step
            progress(step)

        try:
            while True:
                try:
                    report, self.problem = job(note), None
                    return report
                except IndexBusyError:
                    note(Progress("waiting", 0, 0))
                    if self.stop.wait(_RETRY_SECONDS):
                        raise
        except LookalikeError as error:
            self.problem = str(error)
            raise
        finally:
            self.progress = None
