"""Provisional rows, from the thumbnails of new HEIF files, so that these can be searched long before they are decoded.

Such a row belongs to a content of its own, and its entry has a stamp that no file has. So this run, or the next if it
is stopped, reads the file like any that has changed.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from lookalike.errors import PictureError
from lookalike.files.reading import hash_file
from lookalike.files.stamps import as_provisional
from lookalike.indexing.commit import write_in_turns
from lookalike.indexing.plan import Jobs
from lookalike.indexing.task import Failed, Job
from lookalike.indexing.workers import Workers
from lookalike.matching import KEYPOINTS
from lookalike.results import Progress, ProgressCallback
from lookalike.store.edit import Edit
from lookalike.store.records import Content
from lookalike.store.store import Store

_FEWEST_FILES = 4  # Fewer are decoded before the first commit.


def add_previews(store: Store, jobs: Sequence[Jobs], workers: Workers, progress: ProgressCallback) -> None:
    if (total := sum(len(each.stamps) for each in jobs)) < _FEWEST_FILES:
        return
    with store.edit() as edit:
        for each in edit.sets():
            if each.method == KEYPOINTS:
                edit.update_set(replace(each, may_have_gaps=True))
    outcomes = workers.map(job for each in jobs for job in _unknown(store, each))
    write_in_turns(store, outcomes, _write, lambda done: progress(Progress("previewing", done, total)))


def _unknown(store: Store, jobs: Jobs) -> Iterator[Job]:
    """A file that was only moved or copied has its final row at once."""
    for job in jobs:
        with store.read() as view:
            try:
                is_known = len(view.known_sizes([job.stamp[0]])) and view.content_id(hash_file(job.path))
            except PictureError:
                continue
        if not is_known:
            yield job


def _write(edit: Edit, item: tuple[Job, Content | Failed]) -> None:
    job, outcome = item
    if isinstance(outcome, Content):
        edit.put_entry(job.path, job.trail, as_provisional(job.stamp), edit.put_content(outcome), added_by_name=False)
