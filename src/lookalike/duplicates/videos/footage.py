"""A video's original as tiny frames at a steady rate, decoded only where they are asked for."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from lookalike.duplicates.candidate import Candidate
from lookalike.errors import PictureError
from lookalike.media.decode import DEFAULT_MAX_PIXELS
from lookalike.media.files import open_file
from lookalike.media.picture import Region
from lookalike.media.video import Frame, open_video

Frames = NDArray[np.uint8]

RATE = 20
_SIDE = 48
_DECODED_SIDE = 256
_KEPT_WHOLE_SECONDS = 20


@dataclass
class Footage:
    candidate: Candidate
    path: bytes
    _whole: Frames | None = None

    @property
    def moments(self) -> int:
        return max(1, round((self.candidate.metadata.seconds or 0) * RATE))

    @property
    def area(self) -> Region:
        return self.candidate.metadata.area or (0, 0, *self.candidate.size)

    def between(self, start: int, end: int) -> Frames:
        """Squares, without bars. Both moments lie within the video."""
        if self.moments > _KEPT_WHOLE_SECONDS * RATE:
            return self._read(start, end)
        if self._whole is None:
            self._whole = self._read(0, self.moments)
        return self._whole[start:end]

    def _read(self, start: int, end: int) -> Frames:
        scale = min(1, _DECODED_SIDE / max(self.candidate.size))
        width, height = (math.ceil(each * scale) for each in self.candidate.size)
        x, y = (round(each * scale) for each in self.area[:2])
        found: list[Frames] = []
        with open_file(self.path, whole=False) as file, open_video(file, DEFAULT_MAX_PIXELS) as video:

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
