"""From a video's frames to the pictures that are described."""

import numpy as np

from lookalike.media.picture import DECODE_SIDE, Picture, Region
from lookalike.media.video.bars import area_within_bars, may_have_bars
from lookalike.media.video.reader import Frame, Video, reduced

_LOOKS_FOR_BARS = 6


class Canvas:
    """The size that a video's frames are described at, and the part of them that is no bar."""

    def __init__(self, video: Video) -> None:
        first = video.frame_at(0)
        self.size = video.size_of(first)
        factor = max(1, max(self.size) // DECODE_SIDE)
        self._reduced = reduced(self.size, factor)
        self._within: Region = 0, 0, *self._reduced
        if may_have_bars(pixels := video.pixels(first, self._reduced)):
            times = np.linspace(0, video.stated_seconds, _LOOKS_FOR_BARS + 1, endpoint=False)[1:].tolist()
            later = filter(None, (next(video.frames_from(time), None) for time in times))
            self._within = area_within_bars([pixels, *(video.pixels(frame, self._reduced) for frame in later)])
        x, y = (each * factor for each in self._within[:2])
        self.area: Region = x, y, self.size[0] - 2 * x, self.size[1] - 2 * y

    def picture(self, video: Video, frame: Frame) -> Picture:
        x, y, width, height = self._within
        pixels = np.ascontiguousarray(video.pixels(frame, self._reduced)[y : y + height, x : x + width])
        return Picture(pixels, *self.area[2:])
