"""What one call of `duplicates` worked out from the index, kept so that the next need only look at what changed."""

import threading
from collections.abc import Hashable, Sequence
from weakref import WeakKeyDictionary

from cachetools import LRUCache

from lookalike.duplicates.verdict import Verdict
from lookalike.files.stamps import Stamp
from lookalike.matching import inverted_file, keypoints
from lookalike.ranking.rows import Ids
from lookalike.store.store import Store
from lookalike.store.view import View

_MOST_NEW = 1000
"""Pictures. After more, it is quicker to start afresh."""
_LONGEST_LIST = 256  # A crowd of near copies would take memory by the square of its size.
_MOST_ESTIMATES = 400_000
_BUDGET, _LEAST_VOTES = 2_000_000, 3.0
"""More generous than for proposing, since votes are not quite the same both ways."""

_memories: WeakKeyDictionary[Store, "Memory"] = WeakKeyDictionary()


class Memory:
    """For any number of threads."""

    def __init__(self) -> None:
        self.read: dict[bytes, tuple[bytes, Stamp]] = {}
        """For each file that was read, its hash and its stamp at that time."""
        self._resembling: dict[int, Ids] = {}
        self._estimates: LRUCache[Hashable, Verdict] = LRUCache(_MOST_ESTIMATES)
        self._state, self._lock = (0, 0), threading.Lock()

    def follow(self, view: View, segments: Sequence[inverted_file.Segment]) -> tuple[int, int]:
        """Forget what any new picture could change. Gives the state of the keypoints that it now reflects."""
        of = view.sets.keypoints
        with self._lock:
            (set_id, last), now = self._state, (of.id, view.descriptors.last(of)[0])
            if set_id != of.id or now[1] - last > _MOST_NEW:
                self._resembling.clear()
            for _, record in (
                (each for some in view.descriptors.after(of, last, 64) for each in some) if self._resembling else ()
            ):
                features = keypoints.unpack(record)
                probes = inverted_file.probes(features, features.codes[:, None])
                for picture_id in inverted_file.vote(segments, probes, budget=_BUDGET, least=_LEAST_VOTES)[0].tolist():
                    self._resembling.pop(picture_id, None)
            self._state = now
        return now

    def resembling(self, picture_id: int) -> Ids | None:
        return self._resembling.get(picture_id)

    def note_resembling(self, picture_id: int, others: Ids, state: tuple[int, int]) -> None:
        with self._lock:
            if state == self._state and len(others) <= _LONGEST_LIST:
                self._resembling[picture_id] = others

    def estimate(self, key: Hashable) -> Verdict | None:
        with self._lock:
            return self._estimates.get(key)

    def note_estimate(self, key: Hashable, verdict: Verdict) -> None:
        with self._lock:
            self._estimates[key] = verdict


def memory_of(store: Store, *, create: bool = False) -> Memory | None:
    """It lasts as long as the store."""
    return _memories.setdefault(store, Memory()) if create else _memories.get(store)
