"""A video's original as tiny frames at a steady rate, decoded only where they are asked for."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import cv2
import numpy as np
from numpy.typing import NDArray

from lookalike.duplicates.candidates.candidate import Candidate
from lookalike.errors import PictureError
from lookalike.files.reading import open_file
from lookalike.media.decode import DEFAULT_MAX_PIXELS
from lookalike.media.picture import Region
from lookalike.media.video.reader import UPRIGHT, Frame, Orientation, Video, open_video

Frames = NDArray[np.uint8]

RATE = 20
_SIDE = 48
_DECODED_SIDE = 256
_KEPT_WHOLE_SECONDS = 20


@dataclass
class Footage:
    candidate: Candidate
    path: bytes
    orientation: Orientation = UPRIGHT
    """Applied to all that it gives."""
    _whole: list[Frames] = field(default_factory=list)

    @property
    def moments(self) -> int:
        return max(1, round((self.candidate.metadata.seconds or 0) * RATE))

    @property
    def size(self) -> tuple[int, int]:
        """Without bars."""
        _, _, width, height = self._area
        return (height, width) if self.orientation.swaps_axes else (width, height)

    @property
    def has_bars(self) -> bool:
        return any(self._area[:2])

    def between(self, start: int, end: int) -> Frames:
        """Squares, without bars. Both moments lie within the video."""
        if self.moments > _KEPT_WHOLE_SECONDS * RATE:
            return self.orientation.apply(self._read(start, end))
        if not self._whole:
            self._whole.append(self._read(0, self.moments))
        return self.orientation.apply(self._whole[0][start:end])

    @contextmanager
    def opened(self) -> Iterator[Video]:
        with open_file(self.path, whole=False) as file, open_video(file, DEFAULT_MAX_PIXELS) as video:
            yield video

    @property
    def _area(self) -> Region:
        return self.candidate.metadata.area or (0, 0, *self.candidate.size)

    def _read(self, start: int, end: int) -> Frames:
        scale = min(1, _DECODED_SIDE / max(self.candidate.size))
        width, height = (math.ceil(each * scale) for each in self.candidate.size)
        x, y = (round(each * scale) for each in self._area[:2])
        found: list[Frames] = []
        with self.opened() as video:

            def show_until(frame: Frame, moment: int) -> None:
                if (count := min(end, moment) - start - len(found)) > 0:
                    pixels = video.pixels(frame, (width, height))[y : height - y, x : width - x]
                    found.extend([np.asarray(cv2.resize(pixels, (_SIDE, _SIDE), interpolation=cv2.INTER_AREA))] * count)

            shown = None
            for frame in video.frames_from(start / RATE):
                if shown:
                    show_until(shown, math.ceil(frame.time * RATE))
                if len(found) == end - start:
                    break
                shown = frame
            if not shown:
                raise PictureError("none of its frames can be decoded")
            show_until(shown, end)
        return np.array(found)
