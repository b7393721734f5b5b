"""Finding cuts between two key frames without decoding, by the sizes of the packets."""

from collections.abc import Sequence

import numpy as np

_SHORTEST_SCENE, _AROUND, _SETTLING = 1.8, 0.5, 0.5  # Seconds.
_SPIKE, _DROP = 2.0, 4.0
_LEAST_SHARE = 0.1  # Of the key frame's size. A cut has to draw a whole picture.


def packets_to_last_cut(sizes: Sequence[int], seconds: float) -> int:
    """Of those from one key frame to the next, how many to decode to see each scene. 0 if the first is enough.

    A cut's own packet cannot be decoded alone: encoders draw much of it from the frames before.
    """
    if seconds < _SHORTEST_SCENE:
        return 0
    rate, later = len(sizes) / seconds, np.array(sizes[1:], np.float64)
    if len(later) <= 2 * (around := max(2, round(_AROUND * rate))):
        return 0
    peaks = np.lib.stride_tricks.sliding_window_view(later, around).max(axis=1)
    before, own, after = peaks[: -around - 1], later[around:-around], peaks[around + 1 :]
    rises = (own > _SPIKE * before) & (own > _LEAST_SHARE * sizes[0])
    falls = before > np.maximum(_DROP * np.maximum(own, after), _LEAST_SHARE * sizes[0])
    places = np.flatnonzero(rises | falls) + around + 1
    places = places[places <= len(sizes) - (_SHORTEST_SCENE - _AROUND) * rate]  # A later one leaves no whole scene.
    return int(places[-1] + 1 + _SETTLING * rate) if len(places) else 0
