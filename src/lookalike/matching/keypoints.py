"""Everything that is stored about one picture for finding its copies, and the same for a query."""

import math
import struct
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np
from blake3 import blake3
from numpy.typing import NDArray

from lookalike.common.lazy import lazy_property
from lookalike.kernels.compiled import kernel
from lookalike.kernels.scratch import scratch
from lookalike.matching import DEFAULT_POINTS, hamming_embedding, thumbnail
from lookalike.matching.descriptor import describe, orient
from lookalike.matching.detector import detect
from lookalike.matching.hamming_embedding import Codes, projected, to_codes
from lookalike.matching.layout import LAYOUTS, layout_codes
from lookalike.matching.pyramid import Floats, Levels, empty_pyramid, fill_pyramid
from lookalike.media.picture import Picture, Pixels
from lookalike.media.video.timeline import Moment, with_moments

FRAME = 512
"""Positions and sizes are given as if the picture's long side were this many pixels."""
QUERY_SIDE = 1024
"""A query is searched for points at up to this size, since the indexed picture may be a small part of it."""

_QUERY_POINTS, _STRETCHED_POINTS = 1500, 800
_STRETCHES = 1.55, 1 / 1.55, 2.4, 1 / 2.4
_QUERY_THUMBNAIL = 384
_SMALLEST_SIDE = 192  # Smaller pictures are enlarged, so that their finest blobs are found.
_GRAPHIC_FLATNESS = 0.4
# Sizes at which SQLite wastes least of its pages.
_PHOTO_BYTES = 9480
_GRAPHIC_BYTES = 12200
_FRAME_BYTES = 4640
_POINTS_A_FRAME_LACKS = 192
_HEADER = struct.Struct(f"<IIHH?8s{thumbnail.LAGS}e")
HEADER_BYTES = _HEADER.size
"""Two records that agree this far are of the same pixels."""
_GEOMETRY = np.dtype([("x", "<u2"), ("y", "<u2"), ("size", "u1"), ("angle", "u1")])
_PLACE_STEPS = 64
_SIZE_STEPS = 24


@dataclass(frozen=True, eq=False)
class Features:
    """One picture, as the checks see it."""

    width: int
    height: int
    """Of the upright original."""
    decoded_side: int
    """The long side of the pixels that were seen."""
    graphic: bool
    """Mostly flat colour, like a screenshot, a document or an icon."""
    digest: bytes
    """Of the decoded pixels: it shows a difference that is too fine for the thumbnail."""
    roughness: tuple[float, ...]
    layouts: Codes
    """Codes of the whole picture, which even a picture without points has."""
    codes: Codes
    geometry: NDArray[np.void]
    jpeg: bytes = b""
    values: Floats | None = None
    """What the codes are the signs of. Only a query has them."""

    @lazy_property
    def points(self) -> Floats:
        """Shape (points, 4): x, y and sigma in the frame, and the angle in radians; the most useful first."""
        points = np.empty((len(self.geometry), 4), np.float32)
        points[:, 0], points[:, 1] = self.geometry["x"] / _PLACE_STEPS, self.geometry["y"] / _PLACE_STEPS
        points[:, 2] = np.exp2(self.geometry["size"] / _SIZE_STEPS - 2)
        points[:, 3] = self.geometry["angle"] * (math.tau / 256)
        return points

    @lazy_property
    def thumbnail(self) -> Pixels:
        """In YCrCb."""
        return thumbnail.decode(self.jpeg)

    @lazy_property
    def frame(self) -> tuple[float, float]:
        """Width and height in the frame."""
        scale = FRAME / max(self.width, self.height)
        return self.width * scale, self.height * scale

    def only(self, chosen: Sequence[bool]) -> "Features":
        """With some of its stored points."""
        mask = np.array(chosen, np.bool_)
        return replace(self, codes=self.codes[mask], geometry=self.geometry[mask])


def extract(
    picture: Picture, points: int = DEFAULT_POINTS, *, is_frame: bool = False, moments: Sequence[Moment] = ()
) -> bytes:
    """What is stored for a picture: at most about 12 KB, and 14 bytes for each point beyond the default.

    A video has many frames, so each gets fewer points and a coarser thumbnail.
    """
    grey = np.asarray(cv2.cvtColor(picture.pixels, cv2.COLOR_RGB2GRAY), np.uint8)
    side = min(max(*grey.shape, _SMALLEST_SIDE), FRAME)
    features, small = _features(picture, grey, side, points - _POINTS_A_FRAME_LACKS * is_frame, rivals=False)
    sizes = features.width, features.height, features.decoded_side, len(features.codes)
    arrays = features.layouts.tobytes(), features.codes.tobytes(), features.geometry.tobytes()
    record = b"".join([_HEADER.pack(*sizes, features.graphic, features.digest, *features.roughness), *arrays])
    room = (_FRAME_BYTES if is_frame else _GRAPHIC_BYTES if features.graphic else _PHOTO_BYTES) - len(record)
    room += max(0, len(features.codes) + _POINTS_A_FRAME_LACKS * is_frame - DEFAULT_POINTS) * (
        features.codes.itemsize + _GEOMETRY.itemsize
    )
    return record + with_moments(thumbnail.encode(small, room, graphic=features.graphic), moments)


def unpack(data: bytes) -> Features:
    width, height, decoded_side, count, graphic, digest, *roughness = _HEADER.unpack_from(data)
    every_code = np.frombuffer(data, "<u8", LAYOUTS + count, _HEADER.size).copy()
    geometry = np.frombuffer(data, _GEOMETRY, count, _HEADER.size + every_code.nbytes)
    jpeg = data[_HEADER.size + every_code.nbytes + geometry.nbytes :]
    arrays = every_code[:LAYOUTS], every_code[LAYOUTS:], geometry
    return Features(width, height, decoded_side, graphic, digest, tuple(roughness), *arrays, jpeg)


def extract_query(picture: Picture) -> Features:
    """More points and a larger thumbnail than are stored."""
    grey = np.asarray(cv2.cvtColor(picture.pixels, cv2.COLOR_RGB2GRAY), np.uint8)
    side = min(max(*grey.shape, min(2 * max(grey.shape), FRAME), _SMALLEST_SIDE), QUERY_SIDE)
    features, _ = _features(picture, grey, side, _QUERY_POINTS, rivals=True)
    larger = thumbnail.resized(picture.pixels, min(max(grey.shape), _QUERY_THUMBNAIL))
    return replace(features, jpeg=thumbnail.to_jpeg(larger, 90))


def stretched_queries(picture: Picture) -> Iterator[Features]:
    """Without thumbnails. A descriptor survives a stretch of about a third, so, as in ASIFT, others are simulated."""
    pixels = thumbnail.resized(picture.pixels, min(max(picture.pixels.shape), QUERY_SIDE * 0.75))
    for stretch in _STRETCHES:
        shape = np.array([picture.width * stretch, picture.height])
        width, height = np.maximum(1, np.rint(shape * FRAME / shape.max())).astype(int).tolist()
        view = Picture(np.asarray(cv2.resize(pixels, (width, height)), np.uint8), width, height)
        grey = np.asarray(cv2.cvtColor(view.pixels, cv2.COLOR_RGB2GRAY), np.uint8)
        yield _features(view, grey, FRAME, _STRETCHED_POINTS, rivals=True)[0]


def _features(
    picture: Picture, grey: NDArray[np.uint8], side: int, count: int, *, rivals: bool
) -> tuple[Features, Pixels]:
    """Features that still lack their JPEG, and the thumbnail."""
    searched = thumbnail.resized(grey, side)
    pyramid, to_frame = empty_pyramid(*searched.shape), FRAME / max(picture.width, picture.height)
    scales = picture.width / searched.shape[1] * to_frame, picture.height / searched.shape[0] * to_frame, FRAME / side
    responses = scratch("responses", len(pyramid.values))
    geometry, values, codes, flatness, roughness = _measure(
        grey, searched, *pyramid, responses, hamming_embedding.projection(), count, rivals, scales
    )
    small = thumbnail.reduce(picture.pixels, graphic=(graphic := flatness > _GRAPHIC_FLATNESS))
    features = Features(
        picture.width,
        picture.height,
        max(grey.shape),
        graphic,
        blake3(picture.pixels.data.cast("B")).digest(8),
        tuple(roughness.tolist()),
        layout_codes(small),
        codes,
        geometry.view(_GEOMETRY),
        values=values,
    )
    return features, small


@kernel()
def _measure(
    grey: NDArray[np.uint8],
    searched: NDArray[np.uint8],
    pyramid: Floats,
    levels: Levels,
    responses: Floats,
    projection: Floats,
    count: int,
    rivals: bool,
    scales: tuple[float, float, float],
) -> tuple[NDArray[np.uint16], Floats, Codes, float, Floats]:
    """It is one call, since each return to Python takes the interpreter lock."""
    fill_pyramid(searched, pyramid, levels)
    points = orient(pyramid, levels, detect(pyramid, levels, responses, count), rivals)
    values = projected(describe(pyramid, levels, points), projection)
    return _quantised(points, *scales), values, to_codes(values), thumbnail.flatness(grey), thumbnail.roughness(grey)


@kernel()
def _quantised(points: Floats, across: float, down: float, zoom: float) -> NDArray[np.uint16]:
    """The points in the frame, laid out as `_GEOMETRY`."""
    geometry = np.empty(3 * len(points), np.uint16)
    for point in range(len(points)):
        geometry[3 * point] = np.rint((points[point, 0] + 0.5) * across * _PLACE_STEPS)
        geometry[3 * point + 1] = np.rint((points[point, 1] + 0.5) * down * _PLACE_STEPS)
        size = int(np.rint((math.log2(points[point, 2] * zoom) + 2) * _SIZE_STEPS))
        geometry[3 * point + 2] = (size & 255) | (int(np.rint(points[point, 3] * (256 / math.tau))) & 255) << 8
    return geometry
