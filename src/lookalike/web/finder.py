"""Going through a library can take minutes, so it runs beside the requests, which ask how far it is."""

import secrets
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

from cachetools import LRUCache
from fastapi import Response

from lookalike import Filter, Progress

Finding = TypeVar("Finding")

_KEPT_JOBS = 4
_PATIENCE_SECONDS, _ATTENTION_SECONDS = 0.5, 300


class Part(NamedTuple):
    """Of the library."""

    within: Path | None
    where: Filter | None = None


@dataclass
class Job(Generic[Finding]):
    state: str
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    found: Future[list[Finding]] = field(default_factory=Future)
    progress: Progress = field(default_factory=lambda: Progress("starting", 0, 0))
    was_shown: bool = False
    """Until then it stands, even if the index changes; or else no answer would ever be fresh enough."""

    def soon(self, response: Response) -> list[Finding] | None:
        """None, and status 202, if it takes longer."""
        if not wait([self.found], _PATIENCE_SECONDS).done:
            response.status_code = 202
            return None
        self.was_shown = True
        return self.found.result()


class Finder(Generic[Finding]):
    """For one kind of finding. `state` changes when any may have, and `still_holds` can tell of further changes."""

    def __init__(
        self,
        find: Callable[[Part, Callable[[Progress], None]], list[Finding]],
        state: Callable[[], str],
        still_holds: Callable[[Finding], bool] = lambda finding: True,
    ) -> None:
        self._find, self._state, self._still_holds = find, state, still_holds
        self._running: dict[Part, Job[Finding]] = {}
        self._jobs: LRUCache[Part, Job[Finding]] = LRUCache(_KEPT_JOBS)
        self._last_asked: tuple[Part, float] | None = None
        self._lock, self._one_at_a_time = threading.Lock(), threading.Lock()

    def job(self, part: Part, *, renew: bool = True) -> Job[Finding]:
        """The latest. With `renew`, one that is out of date is run again."""
        self._last_asked = part, time.monotonic()
        return self._latest(part, renew)

    def _latest(self, part: Part, renew: bool) -> Job[Finding]:
        with self._lock:
            job = self._running.get(part) or self._jobs.get(part)
        is_outdated = job and renew and job.was_shown and not self.is_current(job)
        with self._lock:
            latest = self._running.get(part) or self._jobs.get(part)
            if not latest or (is_outdated and latest is job):
                latest = self._running[part] = Job("")
                threading.Thread(target=self._run, args=[latest, part], daemon=True).start()
        return latest

    def look_ahead(self) -> None:
        """After a change, what a visitor has just been looking at is found again before their page asks."""
        if (asked := self._last_asked) and time.monotonic() - asked[1] < _ATTENTION_SECONDS:
            self._latest(asked[0], renew=True)

    def current(self, part: Part) -> list[Finding]:
        """This waits. The first job may have been waiting unseen since before a change."""
        for _ in range(2):
            wait([(job := self.job(part)).found])
            job.was_shown = True
        return job.found.result()

    def is_current(self, job: Job[Finding]) -> bool:
        """Of one that is done."""
        return (
            job.state == self._state() and not job.found.exception() and all(map(self._still_holds, job.found.result()))
        )

    def _run(self, job: Job[Finding], part: Part) -> None:
        def note(progress: Progress) -> None:
            job.progress = progress

        try:
            with self._one_at_a_time:
                job.state = self._state()
                job.found.set_result(self._find(part, note))
        except Exception as error:
            job.found.set_exception(error)
        with self._lock:
            if self._running.get(part) is job:
                self._jobs[part] = self._running.pop(part)
