"""A temporary index of pictures that the user's index lacks, so that a card can be compared without entering it."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from tempfile import TemporaryDirectory

from lookalike.common.paths import as_path
from lookalike.duplicates.candidates.contents import Contents
from lookalike.indexing.add import add
from lookalike.indexing.open_index import OpenIndex
from lookalike.lookup.selection import Selection
from lookalike.results import AddReport, ProgressCallback
from lookalike.store.records import KEYPOINTS_ROLE


@contextmanager
def scratch_index(pictures: Sequence[bytes], progress: ProgressCallback) -> Iterator[tuple[Contents, AddReport]]:
    """It has their keypoints, and nothing else."""
    with TemporaryDirectory(prefix="lookalike-", ignore_cleanup_errors=True) as folder:
        index = OpenIndex(folder, None, None, None, None, False, progress)
        with closing(store := index.store):
            with store.edit() as edit:
                for each in edit.sets.all():
                    edit.sets.update(replace(each, is_wanted=each.role == KEYPOINTS_ROLE))
            report = add(index, list(map(as_path, pictures)), progress)
            yield Contents(store, Selection(None, None), None, progress), report
