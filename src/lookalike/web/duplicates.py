"""Finding duplicates can take minutes, so it runs beside the requests, which ask how far it is."""

import csv
import io
import threading
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from pathlib import Path

from lookalike.common.text import printable
from lookalike.index import Index, collection_of
from lookalike.results import DuplicateGroup, Progress
from lookalike.store.records import Commit

_KEPT_JOBS = 4


@dataclass
class Job:
    commit: Commit
    groups: Future[list[DuplicateGroup]] = field(default_factory=Future)
    progress: Progress = field(default_factory=lambda: Progress("starting", 0, 0))
    was_shown: bool = False
    """Until then it stands, even if the index changes; or else no answer would ever be fresh enough."""


class DuplicateFinder:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._jobs: dict[Path | None, Job] = {}
        self._lock = threading.Lock()
        self._turn = threading.Lock()

    def job(self, within: Path | None, *, renew: bool) -> Job:
        """The latest job for a folder. With `renew`, one that is out of date is run again."""
        with collection_of(self._index).store.read() as view:
            commit = view.commit
        with self._lock:
            job = self._jobs.pop(within, None)
            if not job or (renew and job.was_shown and (job.commit != commit or job.groups.exception())):
                job = Job(commit)
                threading.Thread(target=self._run, args=[job, within], daemon=True).start()
            self._jobs[within] = job
            for folder in [folder for folder, old in self._jobs.items() if old.groups.done()][:-_KEPT_JOBS]:
                del self._jobs[folder]
        return job

    def _run(self, job: Job, within: Path | None) -> None:
        def note(progress: Progress) -> None:
            job.progress = progress

        try:
            with self._turn:
                job.groups.set_result(self._index.duplicates(within=within, progress=note))
        except Exception as error:
            job.groups.set_exception(error)


def as_csv(groups: Sequence[DuplicateGroup]) -> bytes:
    """A path is absolute and quoted, so no spreadsheet takes it for a formula."""
    text = io.StringIO()
    table = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    table.writerow(["group", "kind", "best", "score", "path"])
    for number, group in enumerate(groups, 1):
        for place, (path, score) in enumerate(zip(group.paths, group.scores, strict=True)):
            table.writerow([number, group.kind, "no" if place else "yes", round(score, 4), printable(path)])
    return text.getvalue().encode()
