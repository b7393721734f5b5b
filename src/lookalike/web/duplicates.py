"""Finding duplicates can take minutes, so it runs beside the requests, which ask how far it is."""

import os
import secrets
import threading
from concurrent.futures import Future
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from cachetools import LRUCache

from lookalike import DuplicateGroup, Filter, Index, Progress

_KEPT_JOBS = 6


class DuplicateQuery(NamedTuple):
    within: Path | None
    where: Filter | None
    similar: bool = False


@dataclass
class Job:
    revision: tuple[int, ...]
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    groups: Future[list[DuplicateGroup]] = field(default_factory=Future)
    progress: Progress = field(default_factory=lambda: Progress("starting", 0, 0))
    was_shown: bool = False
    """Until then it stands, even if the index changes; or else no answer would ever be fresh enough."""


class DuplicateFinder:
    def __init__(self, index: Index) -> None:
        self._index = index
        self.own_decisions = 0
        """To be raised when files are kept apart, since two decisions may fall into one tick of the file's clock."""
        self._running: dict[DuplicateQuery, Job] = {}
        self._jobs: LRUCache[DuplicateQuery, Job] = LRUCache(_KEPT_JOBS)
        self._lock = threading.Lock()
        self._one_at_a_time = threading.Lock()

    def job(self, query: DuplicateQuery, *, renew: bool) -> Job:
        """The latest for a query. With `renew`, one that is out of date is run again."""
        with self._lock:
            job = self._running.get(query) or self._jobs.get(query)
        is_outdated = job and renew and job.was_shown and not self.is_current(job)
        with self._lock:
            latest = self._running.get(query) or self._jobs.get(query)
            if not latest or (is_outdated and latest is job):
                latest = self._running[query] = Job(self._revision())
                threading.Thread(target=self._run, args=[latest, query], daemon=True).start()
        return latest

    def is_current(self, job: Job) -> bool:
        """Of one that is done. A file may have gone or come back without the index knowing."""
        if job.revision != self._revision() or job.groups.exception():
            return False
        files = (file for group in job.groups.result() for file in group.files)
        return all(os.path.exists(file.path) != file.offline for file in files if file.path)

    @property
    def decisions(self) -> tuple[int, int]:
        """It changes when any program of this user marks a file or keeps some apart. The index does not."""
        try:
            return self.own_decisions, Index.default_path().with_name("decisions.sqlite").stat().st_mtime_ns
        except OSError:
            return self.own_decisions, 0

    def _revision(self) -> tuple[int, ...]:
        return self._index.revision, *self.decisions

    def _run(self, job: Job, query: DuplicateQuery) -> None:
        def note(progress: Progress) -> None:
            job.progress = progress

        within, where, similar = query
        try:
            with self._one_at_a_time:
                job.revision = self._revision()
                groups = self._index.duplicates(within=within, where=where, similar=similar, progress=note)
                job.groups.set_result([group for group in groups if (group.kind == "similar") == similar])
        except Exception as error:
            job.groups.set_exception(error)
        with self._lock:
            if self._running.get(query) is job:
                self._jobs[query] = self._running.pop(query)
