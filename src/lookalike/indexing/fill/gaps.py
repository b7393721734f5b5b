"""The indexed pictures that a set lacks. One that is offline, or has changed since, is left for a later run."""

import os
from collections.abc import Iterable, Iterator
from itertools import groupby

import numpy as np

from lookalike.common.paths import Scope
from lookalike.indexing.describing import Failed
from lookalike.indexing.fill.loop import Backlog
from lookalike.indexing.sources import FileSource
from lookalike.media.decode import DEFAULT_MAX_PIXELS
from lookalike.media.stills import Place
from lookalike.ranking.rows import Ids
from lookalike.store.records import Content, DescriptorSet, StoredEntry
from lookalike.store.store import Store
from lookalike.store.view import Edit, View

_PICTURES_AT_ONCE = 64


class Gaps(Backlog):
    def __init__(self, store: Store, of: DescriptorSet, stage: str, scope: Scope | None = None) -> None:
        with store.read() as view:
            lacking = view.descriptors.lacking(of)
            self._missing = within_reach(
                view, np.intersect1d(lacking, view.pictures.in_scope(scope)) if scope else lacking
            )
        super().__init__(store, [of], len(self._missing))
        self.stage = stage

    def rounds(self) -> Iterator[Iterable[FileSource]]:
        by_file = groupby(unchanged_files(self.store, self._missing), lambda file: file.path)
        yield (_source(list(pictures)) for _, pictures in by_file)

    def write(self, edit: Edit, source: FileSource, outcome: Content | Failed) -> None:
        if isinstance(outcome, Content) and edit.contents.id_of(outcome.hash):
            edit.contents.put(outcome)


def within_reach(view: View, picture_ids: Ids) -> Ids:
    """Those that lie in a folder that is there."""
    found = [ids for directory, ids in view.pictures.by_directory(picture_ids) if os.path.isdir(directory)]
    return np.unique(np.concatenate([np.empty(0, np.int64), *found]))


def unchanged_files(store: Store, picture_ids: Ids) -> Iterator[StoredEntry]:
    """One for each picture that has one."""
    for start in range(0, len(picture_ids), _PICTURES_AT_ONCE):
        with store.read() as view:
            choices = list(map(view.entries.of_picture, picture_ids[start : start + _PICTURES_AT_ONCE].tolist()))
        yield from filter(None, (next((file for file in files if file.is_unchanged()), None) for files in choices))


def _source(pictures: list[StoredEntry]) -> FileSource:
    """They are of one file. A later page may be larger than the first."""
    first, places = pictures[0], tuple(Place(each.page, each.time) for each in pictures)
    limit = max(first.width * first.height, DEFAULT_MAX_PIXELS * (first.content_kind != "still"))
    return FileSource(first.path, first.stamp, limit, places=places)
