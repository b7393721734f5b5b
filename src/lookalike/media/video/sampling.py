"""Choosing the frames of a video or an animation that are worth a place in the index."""

from collections.abc import Sequence
from typing import TypeVar

import cv2
import numpy as np
from numpy.typing import NDArray

from lookalike.media.picture import Pixels

Item = TypeVar("Item")
Miniature = NDArray[np.float32]

_SIDE = 16
_LEAST_CHANGE = 6.5
"""In levels, as a root mean square. Noise and a flicker are less, and a raised hand is more."""
_DEARER = 3
"""For each frame that is kept ahead of the pace, the next must have changed this many times as much."""
_SOONEST = 0.5
"""Of the pace. A frame that comes sooner after the last must have changed more, in proportion."""
_PLAIN = 3
_SAME_SCENE = 0.55  # The correlation of two miniatures.


def miniature(pixels: Pixels, side: int = _SIDE) -> Miniature:
    return np.asarray(cv2.resize(pixels, (side, side), interpolation=cv2.INTER_AREA), np.float32)


def is_plain(pixels: Pixels) -> bool:
    """Like the black that a film fades in from."""
    return bool(miniature(pixels).std(axis=(0, 1)).max() < _PLAIN)


def spread(items: Sequence[Item], most: int) -> list[Item]:
    """Evenly, from the first."""
    return [items[number * len(items) // most] for number in range(most)] if len(items) > most else list(items)


class Sampler:
    """A token bucket: in the long run it keeps a frame for each `pace`, and a cut goes before a slow drift."""

    def __init__(self, pace: float, *, most_saved: int, memory: int, shortest_scene: float = np.inf) -> None:
        """A frame must differ from the last `memory` that were kept. A cut is free, once for each `shortest_scene`."""
        self._shortest_scene, self._free_cuts = shortest_scene, 0.0
        self._pace, self._most_saved, self._memory = pace, most_saved, memory
        self._kept: list[Miniature] = []
        self._before: Miniature | None = None
        self._credit, self._moment, self._last_kept = 1.0, 0.0, -np.inf

    def keeps(self, pixels: Pixels, moment: float) -> bool:
        passed = max(moment - self._moment, 0)
        self._credit = min(self._credit + passed / self._pace, self._most_saved)
        self._free_cuts = min(self._free_cuts + passed / self._shortest_scene, self._most_saved)
        self._moment, small = moment, miniature(pixels)
        before, self._before = self._before, small
        change = min((np.sqrt(np.square(small - other).mean()) for other in self._kept), default=np.inf)
        haste = max(1, _SOONEST * self._pace / max(abs(moment - self._last_kept), 1e-3))
        if change >= _LEAST_CHANGE * haste * _DEARER ** max(0, -self._credit):
            self._credit -= 1
        elif self._free_cuts >= 1 and _is_cut(before, small):
            self._free_cuts -= 1
        else:
            return False
        self._last_kept = moment
        self._kept = [*self._kept, small][-self._memory :]
        return True


def _is_cut(first: Miniature | None, second: Miniature) -> bool:
    if first is None:
        return True
    ours, theirs = (each - each.mean(axis=(0, 1)) for each in (first, second))
    shared = 2 * (ours * theirs).sum() / (np.square(ours).sum() + np.square(theirs).sum() + 1)
    return bool(np.sqrt(np.square(first - second).mean()) > 2 * _LEAST_CHANGE and shared < _SAME_SCENE)
