"""The files that `sync` found new or changed. No content is described twice."""

import time
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from lookalike.common.text import os_reason
from lookalike.errors import PictureError
from lookalike.files.formats import is_video_name
from lookalike.files.reading import hash_file, open_file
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
_ENDING_BYTES = 4096


class _Waiting(NamedTuple):
    file: FileSource
    may_be_known: bool
    """The catalogue has a content of its size."""
    may_have_twin: bool = False
    """Another file of this run has its size."""
    digest: bytes | None = None


class ChangedFiles(Backlog):
    """A file that may be a copy is hashed first. It needs no worker if its content is known, or on its way."""

    stage = "indexing"

    def __init__(self, store: Store, sets: Sequence[DescriptorSet], plan: Plan, recorder: Recorder) -> None:
        super().__init__(store, sets, plan.read_count)
        self._plan, self._recorder = plan, recorder
        self._on_their_way: set[bytes] = set()
        self._endings: set[int] = set()
        self._previewed: list[FilesToRead] = []
        self._held_back: list[_Waiting] = []

    def rounds(self) -> Iterator[Iterable[FileSource | Done]]:
        _let_the_clock_tick(max(int(each.stamps[:, 2].max()) for each in self._plan.to_read))
        sizes = _suspect_sizes(self.store, self._plan.to_read)
        for are_previewed in (False, True):  # Those that cannot be searched yet come first.
            files = self._waiting(*sizes, are_previewed)
            yield self._first_of_each(files)
            while copies := self._held_back:
                self._held_back, self._on_their_way = [], set()
                yield self._first_of_each(chain(copies, files))

    def write(self, edit: Edit, source: FileSource, outcome: Content | Failed | bytes) -> None:
        self._recorder.record(edit, source, outcome)
        if isinstance(outcome, Content):
            self._on_their_way.discard(outcome.hash)

    def _first_of_each(self, files: Iterator[_Waiting]) -> Iterator[FileSource | Done]:
        for file, may_be_known, may_have_twin, digest in files:
            if file.path not in self._plan.named and (failed := _sniff(file.path)):
                yield Done(file, failed)
            elif not may_be_known and may_have_twin and self._ends_like_another(file):
                self._held_back.append(_Waiting(file, True))
            elif not (may_be_known and (digest := digest or _hash(file))):
                yield file
            elif digest in self._on_their_way:
                self._held_back.append(_Waiting(file, True, digest=digest))
            elif known := self._if_known(file, digest):
                yield known
            else:
                self._on_their_way.add(digest)
                yield file
            if len(self._held_back) == _MOST_HELD_BACK:
                return

    def _ends_like_another(self, file: FileSource) -> bool:
        """This tells nearly all files of one size apart, without reading them twice."""
        try:
            with open_file(file.path, whole=False) as opened:
                opened.seek(max(0, file.size - _ENDING_BYTES))
                ending = hash((file.size, opened.read(_ENDING_BYTES)))
        except PictureError:
            return False
        is_seen = ending in self._endings
        self._endings.add(ending)
        return is_seen

    def _if_known(self, file: FileSource, digest: bytes) -> Done | None:
        with self.store.read() as view:
            pixels = view.contents.most_pixels(digest)
        return Done(file, digest) if pixels is not None and pixels <= file.max_pixels else None

    def _waiting(self, known: Ids, shared: Ids, are_previewed: bool) -> Iterator[_Waiting]:
        for files in self._previewed if are_previewed else self._plan.to_read:
            with self.store.read() as view:
                previewed = {files.directory + name for name in view.files.provisional_names(files.directory)}
            if previewed and not are_previewed:
                self._previewed.append(files)
            flags = (_are_among(files.stamps[:, 0], sizes) for sizes in (known, shared))
            yield from (each for each in map(_Waiting, files, *flags) if (each.file.path in previewed) == are_previewed)


def _are_among(sizes: Ids, rising: Ids) -> list[bool]:
    return list(np.searchsorted(rising, sizes, "right") > np.searchsorted(rising, sizes))


def _hash(file: FileSource) -> bytes | None:
    """A worker will name what is wrong with a file that cannot be read."""
    try:
        return hash_file(file.path)
    except PictureError:
        return None


def _suspect_sizes(store: Store, files: Sequence[FilesToRead]) -> tuple[Ids, Ids]:
    """Those that the catalogue has, and those that several files share. A file of any other size is no copy."""
    sizes, counts = np.unique(np.concatenate([each.stamps[:, 0] for each in files]), return_counts=True)
    with store.read() as view:
        parts = (sizes[at : at + _SIZES_AT_ONCE].tolist() for at in range(0, len(sizes), _SIZES_AT_ONCE))
        return np.sort(np.concatenate(list(map(view.contents.known_sizes, parts)))), sizes[counts > 1]


def _sniff(path: bytes) -> Failed | None:
    try:
        return None if is_video_name(path) or may_be_picture(path) else Failed("not a picture", is_unknown_format=True)
    except OSError as error:
        return Failed(os_reason(error), is_unreachable=True, is_unknown_format=True)


def _let_the_clock_tick(last_change: int) -> None:
    """File times are coarse: an edit in the same tick as the last one, but after our read, would go unseen."""
    if 0 <= (age := time.time() - last_change / 1e6) < _CLOCK_TICK_SECONDS:
        time.sleep(_CLOCK_TICK_SECONDS - age)
