"""Finding cuts between two key frames without decoding, by the sizes of the packets."""

from collections.abc import Sequence

import numpy as np

_SHORTEST_SCENE = 1.8  # Seconds.
_AROUND, _SETTLING = 0.5, 0.3  # Seconds.
_SPIKE, _DROP = 2.0, 4.0
_LEAST_SHARE = 0.1  # Of the key frame's size. A cut has to draw a whole picture.


def last_cut(times: Sequence[float], sizes: Sequence[int]) -> int:
    """Of the packets from one key frame to the next, how many to decode to see each scene. 0 if the first is enough."""
    if len(times) < 4 or (span := max(times) - times[0]) < _SHORTEST_SCENE:
        return 0
    rate, later = len(times) / span, np.array(sizes[1:], np.float64)
    around = max(2, round(_AROUND * rate))
    if len(later) <= 2 * around:
        return 0
    peaks = np.lib.stride_tricks.sliding_window_view(later, around).max(axis=1)
    before, after, own = peaks[:-around], peaks[around:], later[around : len(peaks)]
    is_cut = ((own > _SPIKE * before) & (own > _LEAST_SHARE * sizes[0])) | (
        before > np.maximum(_DROP * after, _LEAST_SHARE * sizes[0])
    )
    places = np.flatnonzero(is_cut) + around + 1
    places = places[places <= len(times) - (_SHORTEST_SCENE - _AROUND) * rate]
    return int(places[-1] + 1 + (_SETTLING + _AROUND) * rate) if len(places) else 0
