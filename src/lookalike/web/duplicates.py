"""Finding duplicates can take minutes, so it runs beside the requests, which ask how far it is."""

import threading
from concurrent.futures import Future
from dataclasses import dataclass, field
from pathlib import Path

from cachetools import LRUCache

from lookalike import DuplicateGroup, Filter, Index, Progress

_Question = tuple[Path | None, Filter | None]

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
        self._running: dict[_Question, Job] = {}
        self._jobs: LRUCache[_Question, Job] = LRUCache(_KEPT_JOBS)
        self._lock = threading.Lock()
        self._turn = threading.Lock()

    def job(self, within: Path | None, where: Filter | None, *, renew: bool) -> Job:
        """The latest job for a folder and a filter. With `renew`, one that is out of date is run again."""
        revision, question = self._index.revision, (within, where)
        with self._lock:
            job = self._running.get(question) or self._jobs.get(question)
            if not job or (renew and job.was_shown and (job.revision != revision or job.groups.exception())):
                job = self._running[question] = Job(revision)
                threading.Thread(target=self._run, args=[job, question], daemon=True).start()
        return job

    def _run(self, job: Job, question: _Question) -> None:
        def note(progress: Progress) -> None:
            job.progress = progress

        try:
            with self._turn:
                job.groups.set_result(self._index.duplicates(within=question[0], where=question[1], progress=note))
        except Exception as error:
            job.groups.set_exception(error)
        with self._lock:
            if self._running.get(question) is job:
                self._jobs[question] = self._running.pop(question)
