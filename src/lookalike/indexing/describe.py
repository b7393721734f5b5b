"""Step 3: finding out what each changed file holds. No content is described twice."""

import time
from collections.abc import Iterator, Sequence, Set

import numpy as np
from cachetools import LRUCache

from lookalike.common.text import os_reason
from lookalike.errors import PictureError
from lookalike.files.formats import is_video_name
from lookalike.files.reading import hash_file
from lookalike.files.walk import may_be_picture
from lookalike.indexing.plan import Jobs
from lookalike.indexing.task import Failed, Job
from lookalike.indexing.workers import Workers
from lookalike.ranking.rows import Ids
from lookalike.store.records import Content
from lookalike.store.store import Store

Outcome = Content | Failed | bytes
"""Bytes are the hash of a content that the catalogue has, or that came earlier in the run."""
Outcomes = Sequence[tuple[Job, Outcome]]

_CLOCK_TICK_SECONDS = 0.02
_RECENT_CONTENTS = 10_000  # More than can be waiting for their commit.
_SIZES_AT_ONCE = 10_000


def describe(store: Store, jobs: Sequence[Jobs], named: Set[bytes], workers: Workers) -> Iterator[Outcomes]:
    """Yields a few times a second at least, even if nothing is done. `named` files are pictures by the user's word."""
    if not jobs:
        return
    _let_the_clock_tick(max(int(each.stamps[:, 2].max()) for each in jobs))
    shared_sizes, copies = _shared_sizes(store, jobs), _Copies(store, workers)
    for each in jobs:
        sizes = each.stamps[:, 0]
        are_shared = np.searchsorted(shared_sizes, sizes, "right") > np.searchsorted(shared_sizes, sizes)
        for job, may_be_copy in zip(each, are_shared, strict=True):
            if job.path not in named and (failed := _sniff(job.path)):
                yield [(job, failed)]
            elif not may_be_copy:
                workers.add(job)
            elif digest := copies.hash_if_known(job):
                yield [(job, digest)]
            while workers.are_full:
                yield copies.with_copies(workers.collect())
    while workers.are_busy:
        yield copies.with_copies(workers.collect())


class _Copies:
    """Hashes a file before any worker gets it, and holds it back if its content is known or on its way."""

    def __init__(self, store: Store, workers: Workers) -> None:
        self._store, self._workers = store, workers
        self._in_flight: dict[bytes, bytes] = {}
        self._waiting: dict[bytes, list[Job]] = {}
        self._recent_pixels: LRUCache[bytes, int] = LRUCache(_RECENT_CONTENTS)

    def hash_if_known(self, job: Job) -> bytes | None:
        """Otherwise the job is taken on, and its outcome comes later."""
        try:
            digest = hash_file(job.path)
        except PictureError:
            self._workers.add(job)
            return None
        if digest in self._waiting:
            self._waiting[digest].append(job)
            return None
        if (pixels := self._recent_pixels.get(digest)) is None:
            with self._store.read() as view:
                pixels = view.most_pixels(digest)
        if pixels is not None and pixels <= job.max_pixels:
            return digest
        self._in_flight[job.path], self._waiting[digest] = digest, []
        self._workers.add(job)
        return None

    def with_copies(self, done: Outcomes) -> Outcomes:
        outcomes = list(done)
        for job, outcome in done:
            digest, pixels = self._in_flight.pop(job.path, b""), None
            if isinstance(outcome, Content) and outcome.hash == digest:
                pixels = self._recent_pixels[digest] = max(each.width * each.height for each in outcome.pictures)
            for copy in self._waiting.pop(digest, []):
                if pixels is not None and pixels <= copy.max_pixels:
                    outcomes.append((copy, digest))
                else:
                    self._workers.add(copy)
        return outcomes


def _shared_sizes(store: Store, jobs: Sequence[Jobs]) -> Ids:
    """Only a file whose size another has too can be a copy."""
    sizes, counts = np.unique(np.concatenate([each.stamps[:, 0] for each in jobs]), return_counts=True)
    single = sizes[counts == 1]
    with store.read() as view:
        known = [
            view.known_sizes(single[at : at + _SIZES_AT_ONCE].tolist()) for at in range(0, len(single), _SIZES_AT_ONCE)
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
