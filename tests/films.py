"""Writing and reading videos, for the tests and the benchmarks."""

from fractions import Fraction

import av
import cv2
import numpy as np


def write_video(path, frames, rate=10, codec="libx264", options=None, tags=None, prepare=None, **container):
    """`frames` are RGB arrays of one size. `prepare` gets the stream before the first."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(path), "w", **container) as output:
        output.metadata.update(tags or {})
        stream = None
        for number, pixels in enumerate(frames):
            if not stream:
                default = {"preset": "veryfast"} if codec == "libx264" else {}
                stream = output.add_stream(codec, Fraction(rate).limit_denominator(1001), options=options or default)
                stream.height, stream.width = pixels.shape[:2]
                stream.pix_fmt = "yuv420p"
                if prepare:
                    prepare(stream)
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels), format="rgb24")
            frame.pts = number
            output.mux(stream.encode(frame))
        output.mux(stream.encode())
    return path


def read_video(path):
    """Each frame's time and pixels."""
    with av.open(str(path)) as video:
        for frame in video.decode(video=0):
            yield frame.time - (video.start_time or 0) / av.time_base, frame.to_ndarray(format="rgb24")


def scaled(pixels, factor):
    height, width = (2 * round(side * factor / 2) for side in pixels.shape[:2])
    return cv2.resize(pixels, (width, height), interpolation=cv2.INTER_AREA)


def barred(pixels, across=0, down=0, level=0):
    return np.pad(pixels, [(down, down), (across, across), (0, 0)], constant_values=level)


def with_logo(pixels):
    height, width = pixels.shape[:2]
    return cv2.circle(pixels.copy(), (width * 4 // 5, height // 4), min(width, height) // 7, (255, 220, 0), -1)


def drifting(pictures, seconds_each, size, rate=10):
    """A camera wanders over one picture after another."""
    for picture in pictures:
        large = cv2.resize(np.asarray(picture), (size[0] * 3 // 2, size[1] * 3 // 2))
        for time in np.arange(round(seconds_each * rate)) / rate:
            x, y = int(size[0] / 4 * (1 + np.sin(time / 2))), int(size[1] / 4 * (1 + np.cos(time / 1.3)))
            yield large[y : y + size[1], x : x + size[0]]
