"""Getting changed files described, each content only once."""

import time
from collections import Counter

from lookalike.errors import PictureError
from lookalike.indexing.crew import Crew, Workers
from lookalike.indexing.ledger import ContentId, Ledger
from lookalike.indexing.survey import Change
from lookalike.indexing.task import Described, Failed, Outcome
from lookalike.media.files import hash_file
from lookalike.results import Progress, ProgressCallback
from lookalike.store.store import Store

_CLOCK_TICK_SECONDS = 0.02


class Intake:
    """Only a file whose size is not unique can be a copy, so only such a file is hashed before it goes to a worker."""

    def __init__(self, store: Store, ledger: Ledger, changes: dict[bytes, Change], progress: ProgressCallback) -> None:
        self._store, self._ledger, self._changes, self._progress = store, ledger, changes, progress
        self._done = 0
        self._hash_in_flight: dict[bytes, bytes] = {}
        self._copies_waiting: dict[bytes, list[Change]] = {}
        self._again: list[Change] = []

    def run(self, workers: Workers, keypoints: bool) -> None:
        sizes = Counter(change.stamp[0] for change in self._changes.values())
        with self._store.read() as view:
            sizes.update(view.known_sizes(list(sizes)))
        self._let_the_clock_tick()
        self._report()
        with Crew(workers, self._deliver, rows=True, keypoints=keypoints) as crew:
            for change in self._changes.values():
                if sizes[change.stamp[0]] == 1 or not self._is_copy(change):
                    crew.add(change.path, change.stamp[0], change.max_pixels)
            crew.finish()
            for change in self._again:
                crew.add(change.path, change.stamp[0], change.max_pixels)
            crew.finish()

    def _let_the_clock_tick(self) -> None:
        """File times are coarse: an edit in the same tick as the last one, but after our read, would go unseen."""
        age = time.time() - max(change.stamp[2] for change in self._changes.values()) / 1e6
        if 0 <= age < _CLOCK_TICK_SECONDS:
            time.sleep(_CLOCK_TICK_SECONDS - age)

    def _is_copy(self, change: Change) -> bool:
        """If it is, it is also dealt with."""
        try:
            digest = hash_file(change.path)
        except PictureError:
            return False
        if digest in self._copies_waiting:
            self._copies_waiting[digest].append(change)
            return True
        known: Described | ContentId | None = self._ledger.uncommitted.get(digest)
        if isinstance(known, Described):
            content = known.content
        else:
            with self._store.read() as view:
                if (known := view.content_id(digest)) is None:
                    self._hash_in_flight[change.path], self._copies_waiting[digest] = digest, []
                    return False
                content = view.content(known)
        if content.width * content.height > change.max_pixels:
            return False
        self._record(change, known)
        self._report()
        return True

    def _deliver(self, outcomes: dict[bytes, Outcome]) -> None:
        for path, outcome in outcomes.items():
            self._record(self._changes[path], outcome)
            digest = self._hash_in_flight.pop(path, b"")
            for copy in self._copies_waiting.pop(digest, []):
                if _stands_for(outcome, digest, copy):
                    self._record(copy, outcome)
                else:
                    self._again.append(copy)
        self._report()

    def _record(self, change: Change, outcome: Outcome | ContentId) -> None:
        self._ledger.record(change, outcome)
        self._done += 1

    def _report(self) -> None:
        self._ledger.commit_if_due()
        self._progress(Progress("indexing", self._done, len(self._changes)))


def _stands_for(outcome: Outcome, digest: bytes, copy: Change) -> bool:
    if isinstance(outcome, Failed):
        return False
    return outcome.content.hash == digest and outcome.content.width * outcome.content.height <= copy.max_pixels
