"""Tiny pictures of the moments between a video's stored frames. They tell which second a screenshot shows."""

import zlib
from collections.abc import Sequence
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from lookalike.media.picture import Pixels

Tiny = NDArray[np.uint8]

SIDE = 20
_STEP = 2  # Levels.
_SOONEST, _LEAST_CHANGE = 0.25, 1.0  # Seconds, and levels as a root mean square.
_CHANGE_A_SECOND = 3.0
"""A moment that differs by less than so many levels from the last waits for up to a second, in proportion."""
_MOST_MOMENTS = 120  # For one stored frame, so that they fit into a segment of its JPEG.
_BLUR = 0.9
_SEGMENT = b"\xff\xef"
_NAME = b"moments\0"


class Moment(NamedTuple):
    time: float
    tiny: Tiny


def tiny_of(pixels: Pixels) -> Tiny:
    small = cv2.resize(pixels, (SIDE, SIDE), interpolation=cv2.INTER_AREA)
    return np.asarray(cv2.cvtColor(small, cv2.COLOR_RGB2GRAY), np.uint8)


def distances(tinies: NDArray[Any], other: NDArray[Any]) -> NDArray[np.float32]:
    """In levels, as a root mean square. Players differ in brightness, so that counts for less."""
    differences = tinies.astype(np.float32) - other
    return np.asarray(np.hypot(differences.std(axis=(-2, -1)), differences.mean(axis=(-2, -1)) / 3), np.float32)


def nearest(moments: Sequence[Moment], tiny: Tiny) -> tuple[float, float]:
    """How far it is from the nearest of them, and its time. Blur and halfway pictures allow for what moves fast."""
    own, *blurred = (
        cv2.GaussianBlur(each.astype(np.float32), (0, 0), _BLUR) for each in (tiny, *(each.tiny for each in moments))
    )
    times, tinies = np.array([each.time for each in moments]), np.array(blurred)
    times, tinies = (np.concatenate([each, (each[1:] + each[:-1]) / 2]) for each in (times, tinies))
    found = distances(tinies, own)
    return float(found.min()), round(float(times[found.argmin()]), 3)


def note(moments: list[Moment], moment: Moment) -> None:
    """Adds it, if it shows something new."""
    if moments:
        passed, change = moment.time - moments[-1].time, float(distances(moment.tiny, moments[-1].tiny))
        if passed < _SOONEST or change < max(_LEAST_CHANGE, _CHANGE_A_SECOND * (1 - passed)):
            return
    if len(moments) == _MOST_MOMENTS:
        del moments[1::2]
    moments.append(moment)


def with_moments(jpeg: bytes, moments: Sequence[Moment]) -> bytes:
    """In a segment that viewers pass over."""
    if not moments:
        return jpeg
    times, tinies = np.array([each.time for each in moments], "<f4"), np.array([each.tiny for each in moments]) // _STEP
    changes = np.diff(np.diff(tinies, axis=0, prepend=np.uint8(0)), axis=2, prepend=np.uint8(0))
    content = _NAME + zlib.compress(times.tobytes() + changes.tobytes())
    return jpeg[:2] + _SEGMENT + (len(content) + 2).to_bytes(2) + content + jpeg[2:]


def moments_in(jpeg: bytes) -> list[Moment]:
    """Empty for the thumbnail of anything but a video's frame, and in an index from before these were kept."""
    if jpeg[2:4] != _SEGMENT:
        return []
    data = zlib.decompress(jpeg[6 + len(_NAME) : 4 + int.from_bytes(jpeg[4:6])])
    count = len(data) // (4 + SIDE**2)
    changes = np.frombuffer(data, np.uint8, offset=4 * count).reshape(count, SIDE, SIDE)
    tinies = changes.cumsum(axis=2, dtype=np.uint8).cumsum(axis=0, dtype=np.uint8) * np.uint8(_STEP) + np.uint8(
        _STEP // 2
    )
    times = np.frombuffer(data, "<f4", count).tolist()
    return [Moment(round(time, 3), tiny) for time, tiny in zip(times, tinies, strict=True)]
