"""A data set's pictures in a temporary index, so that the user's own index is left alone."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from lookalike.common.paths import as_path
from lookalike.datasets.formats.records import UNLISTED, DataSet, Record
from lookalike.duplicates.find import duplicates
from lookalike.errors import ArgumentError
from lookalike.files.stamps import current_stamp
from lookalike.indexing.describing import Failed
from lookalike.indexing.fill.loop import Backlog, fill
from lookalike.indexing.fill.workers import Workers
from lookalike.indexing.open_index import OpenIndex
from lookalike.indexing.sources import FileSource
from lookalike.matching import keypoints
from lookalike.media.decode import DEFAULT_MAX_PIXELS
from lookalike.results import DuplicateGroup, Left, ProgressCallback
from lookalike.store.records import UNKNOWN_INODE_PATH, Content
from lookalike.store.store import Store
from lookalike.store.view import Edit, View

Duplicates = list[tuple[DuplicateGroup, list[Record]]]
"""Each group, with the records of its files in the same order."""


def features_of(view: View, picture_id: int) -> keypoints.Features:
    return keypoints.unpack(view.descriptors.get(view.sets.keypoints, picture_id) or b"")


class _Pictures(Backlog):
    stage = "indexing"
    in_order = True  # So that no id, and so no result, depends on which worker was quicker.

    def __init__(self, store: Store, paths: Sequence[Path]) -> None:
        with store.read() as view:
            super().__init__(store, view.sets.all(), len(paths))
        self._paths = paths
        self.ids: dict[Path, list[int]] = {}
        self.failures: dict[Path, str] = {}

    def rounds(self) -> Iterator[Iterable[FileSource]]:
        names = map(os.fsencode, self._paths)
        yield (FileSource(name, current_stamp(name) or (0, 0, 0), DEFAULT_MAX_PIXELS) for name in names)

    def write(self, edit: Edit, source: FileSource, outcome: Content | Failed) -> None:
        if isinstance(outcome, Failed):
            self.failures[as_path(source.path)] = outcome.reason
            return
        edit.files.put(source.path, UNKNOWN_INODE_PATH, source.stamp, edit.contents.put(outcome))
        self.ids[as_path(source.path)] = edit.pictures.siblings(edit.pictures.first_of(outcome.hash) or 0)


class Indexed:
    def __init__(self, index: OpenIndex, data_sets: Sequence[DataSet], progress: ProgressCallback) -> None:
        self.index, self.store, self.progress = index, index.store, progress
        paths = list(dict.fromkeys(record.path for each in data_sets for record in each.records))
        fill(pictures := _Pictures(self.store, paths), Workers(index.extractor), progress)
        self.store.catch_up()
        self._ids, self.failures = pictures.ids, pictures.failures
        """Why a file gave no picture."""
        firsts: dict[bytes, int] = {}
        with self.store.read() as view:
            self.stand_ins = np.arange(view.pictures.count() + 1)
            """For each picture's id, that of the first picture with the same pixels."""
            for picture_id, header in view.descriptors.starts(view.sets.keypoints, keypoints.HEADER_BYTES):
                self.stand_ins[picture_id] = firsts.setdefault(header, picture_id)
        for each in data_sets:
            if not self.readable(each):
                causes = [*each.missing, *self.skipped(each)]
                first = f"; {causes[0].path}: {causes[0].reason}" if causes else ""
                raise ArgumentError(f"there are no readable pictures in {each.root}{first}")

    def readable(self, data_set: DataSet) -> list[Record]:
        return [record for record in data_set.records if record.path in self._ids]

    def skipped(self, data_set: DataSet) -> list[Left]:
        failed = (Left(each.path, self.failures[each.path]) for each in data_set.records if each.path in self.failures)
        return sorted({*data_set.disk.problems, *failed})

    def not_copied(self, data_set: DataSet, kept: Iterable[Record]) -> list[Left]:
        """What a copy with the records `kept` lacks, apart from readable records."""
        carried = {path for record in kept for path in record.companions}
        skipped = (each for each in self.skipped(data_set) if each.path not in carried)
        return [*skipped, *data_set.missing, *(Left(path, UNLISTED) for path in data_set.unlisted)]

    def ids(self, record: Record) -> list[int]:
        """Of its pages. Pictures with the same pixels have one."""
        return [int(self.stand_ins[each]) for each in self._ids[record.path]]

    def features(self, record: Record) -> keypoints.Features:
        with self.store.read() as view:
            return features_of(view, self.ids(record)[0])

    def duplicates(self, records: Iterable[Record]) -> Duplicates:
        by_path = {record.path: record for record in records}
        among = set(map(os.fsencode, by_path))
        found = duplicates(self.index, within=None, against=None, prefer=(), among=among, progress=self.progress)
        return [(each.group, [by_path[path] for path in each.group.paths if path]) for each in found]


@contextmanager
def indexed(data_sets: Sequence[DataSet], method: str | None, progress: ProgressCallback) -> Iterator[Indexed]:
    with TemporaryDirectory(prefix="lookalike-", ignore_cleanup_errors=True) as scratch:
        index = OpenIndex(Path(scratch, "index"), method, None, None, True, False, progress)
        with closing(index.store):
            yield Indexed(index, data_sets, progress)
