"""The files that `sync` found new or changed. No content is described twice."""

import time
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from lookalike.common.text import os_reason
from lookalike.errors import PictureError
from lookalike.files.formats import is_video_name
from lookalike.files.reading import hash_file
from lookalike.files.walk import may_be_picture
from lookalike.indexing.describing import Failed
from lookalike.indexing.fill.loop import Backlog
from lookalike.indexing.fill.workers import Done
from lookalike.indexing.sources import FileSource
from lookalike.indexing.sync.plan import FilesToRead, Plan
from lookalike.indexing.sync.record import Recorder
from lookalike.ranking.rows import Ids
from lookalike.store.records import Content, DescriptorSet
from lookalike.store.store import Store
from lookalike.store.view import Edit

_CLOCK_TICK_SECONDS = 0.02
_SIZES_AT_ONCE = 10_000
_MOST_HELD_BACK = 2000


class ChangedFiles(Backlog):
    """A file that may be a copy is hashed first. It needs no worker if its content is known, or on its way."""

    stage = "indexing"

    def __init__(self, store: Store, sets: Sequence[DescriptorSet], plan: Plan, recorder: Recorder) -> None:
        super().__init__(store, sets, plan.read_count)
        self._plan, self._recorder = plan, recorder
        self._on_their_way: set[bytes] = set()
        self._held_back: list[tuple[FileSource, bytes]] = []

    def rounds(self) -> Iterator[Iterable[FileSource | Done]]:
        _let_the_clock_tick(max(int(each.stamps[:, 2].max()) for each in self._plan.to_read))
        files = self._with_copy_flags()
        yield self._first_of_each(files)
        while copies := self._held_back:
            self._held_back = []
            yield (self._if_known(file, digest) or file for file, digest in copies)
            yield self._first_of_each(files)

    def write(self, edit: Edit, source: FileSource, outcome: Content | Failed | bytes) -> None:
        self._recorder.record(edit, source, outcome)
        if isinstance(outcome, Content):
            self._on_their_way.discard(outcome.hash)

    def _first_of_each(self, files: Iterator[tuple[FileSource, bool]]) -> Iterator[FileSource | Done]:
        for file, may_be_copy in files:
            if file.path not in self._plan.named and (failed := _sniff(file.path)):
                yield Done(file, failed)
            elif not (may_be_copy and (digest := _hash(file))):
                yield file
            elif digest in self._on_their_way:
                self._held_back.append((file, digest))
                if len(self._held_back) == _MOST_HELD_BACK:
                    return
            elif known := self._if_known(file, digest):
                yield known
            else:
                self._on_their_way.add(digest)
                yield file

    def _if_known(self, file: FileSource, digest: bytes) -> Done | None:
        with self.store.read() as view:
            pixels = view.contents.most_pixels(digest)
        return Done(file, digest) if pixels is not None and pixels <= file.max_pixels else None

    def _with_copy_flags(self) -> Iterator[tuple[FileSource, bool]]:
        shared = _shared_sizes(self.store, self._plan.to_read)
        for files in self._plan.to_read:
            sizes = files.stamps[:, 0]
            yield from zip(files, np.searchsorted(shared, sizes, "right") > np.searchsorted(shared, sizes), strict=True)


def _hash(file: FileSource) -> bytes | None:
    """A worker will name what is wrong with a file that cannot be read."""
    try:
        return hash_file(file.path)
    except PictureError:
        return None


def _shared_sizes(store: Store, files: Sequence[FilesToRead]) -> Ids:
    """Only a file whose size another has too can be a copy."""
    sizes, counts = np.unique(np.concatenate([each.stamps[:, 0] for each in files]), return_counts=True)
    single = sizes[counts == 1]
    with store.read() as view:
        known = [
            view.contents.known_sizes(single[at : at + _SIZES_AT_ONCE].tolist())
            for at in range(0, len(single), _SIZES_AT_ONCE)
        ]
    return np.sort(np.concatenate([sizes[counts > 1], *known]))


def _sniff(path: bytes) -> Failed | None:
    try:
        return None if is_video_name(path) or may_be_picture(path) else Failed("not a picture", is_unknown_format=True)
    except OSError as error:
        return Failed(os_reason(error), is_unreachable=True, is_unknown_format=True)


def _let_the_clock_tick(last_change: int) -> None:
    """File times are coarse: an edit in the same tick as the last one, but after our read, would go unseen."""
    if 0 <= (age := time.time() - last_change / 1e6) < _CLOCK_TICK_SECONDS:
        time.sleep(_CLOCK_TICK_SECONDS - age)
