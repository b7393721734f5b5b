"""Finding duplicates can take minutes, so it runs beside the requests, which ask how far it is."""

import threading
from concurrent.futures import Future
from dataclasses import dataclass, field
from pathlib import Path

from cachetools import LRUCache

from lookalike import DuplicateGroup, Index, Progress

_KEPT_JOBS = 4


@dataclass
class Job:
    revision: int
    groups: Future[list[DuplicateGroup]] = field(default_factory=Future)
    progress: Progress = field(default_factory=lambda: Progress("starting", 0, 0))
    was_shown: bool = False
    """Until then it stands, even if the index changes; or else no answer would ever be fresh enough."""


class DuplicateFinder:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._running: dict[Path | None, Job] = {}
        self._jobs: LRUCache[Path | None, Job] = LRUCache(_KEPT_JOBS)
        self._lock = threading.Lock()
        self._turn = threading.Lock()

    def job(self, within: Path | None, *, renew: bool) -> Job:
        """The latest job for a folder. With `renew`, one that is out of date is run again."""
        revision = self._index.revision
        with self._lock:
            job = self._running.get(within) or self._jobs.get(within)
            if not job or (renew and job.was_shown and (job.revision != revision or job.groups.exception())):
                job = self._running[within] = Job(revision)
                threading.Thread(target=self._run, args=[job, within], daemon=True).start()
        return job

    def _run(self, job: Job, within: Path | None) -> None:
        def note(progress: Progress) -> None:
            job.progress = progress

        try:
            with self._turn:
                job.groups.set_result(self._index.duplicates(within=within, progress=note))
        except Exception as error:
            job.groups.set_exception(error)
        with self._lock:
            if self._running.get(within) is job:
                self._jobs[within] = self._running.pop(within)
