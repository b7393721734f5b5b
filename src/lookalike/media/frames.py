"""A file in full: every page or frame, how it was encoded, and what else it holds."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from typing import BinaryIO

import cv2
import numpy as np

from lookalike.files.errors import check_size, decoder_errors
from lookalike.files.formats import Name
from lookalike.media import memory
from lookalike.media.codecs.containers import MOST_UNSTREAMED_BYTES, open_image
from lookalike.media.codecs.deep_colour import BYTES_PER_PIXEL
from lookalike.media.codecs.jpeg_coding import JpegCoding
from lookalike.media.codecs.pillow import Image
from lookalike.media.codecs.raw import is_raw
from lookalike.media.colour.srgb import SRGB, ColourSpace, colour_space_of, is_srgb_profile
from lookalike.media.decode import orientation_of, read_picture, upright
from lookalike.media.metadata import extra
from lookalike.media.metadata.extra import Extra, opaque, unique
from lookalike.media.metadata.facts import exif_tags
from lookalike.media.metadata.segments import embedded_extras
from lookalike.media.picture import Picture

FULL_SIDE = 6144
"""Pictures of twice this or more are reduced by an integer factor."""

_LOSSLESS_FORMATS = ("PNG", "TIFF", "BMP", "PPM")
_HIDDEN_RANGE = 16  # Levels. Below this, what lies under the transparency is one plain colour.
_RINGING = np.ones((7, 7), np.uint8)  # Resizing leaves stray colours this near to an edge.


@dataclass(frozen=True, eq=False)
class Inventory:
    """What a file's headers tell."""

    frames: int
    extras: frozenset[Extra]
    is_lossless: bool = False
    may_be_transparent: bool = False
    has_palette: bool = False
    jpeg: JpegCoding | None = None
    colour_space: ColourSpace = SRGB
    """Of the pixels that `read_frames` gives. A plain RGB picture is left as it was stored, which is far quicker."""


@dataclass(frozen=True, eq=False)
class Frame:
    picture: Picture
    opacity: Picture | None = None
    """As a grey picture, unless all is opaque."""
    extras: frozenset[Extra] = frozenset()


def inventory_of(file: BinaryIO, name: Name, max_pixels: int) -> Inventory:
    if is_raw(file, name):
        return Inventory(1, frozenset([unique(extra.RAW)]))
    file.seek(12)
    is_lossless_webp = b"VP8L" in file.read(2**13)
    with open_image(file, max_pixels) as image, decoder_errors():
        extras, space = {*_in_bytes(file), *_in_header(image)}, colour_space_of(image.info, "RGB")
        is_lossless = image.format in _LOSSLESS_FORMATS and "jpeg" not in str(image.info.get("compression"))
        frames = getattr(image, "n_frames", 1)
        is_plain = frames == 1 and image.mode == "RGB" and not image.has_transparency_data
        return Inventory(
            frames=frames,
            extras=frozenset(extras),
            is_lossless=is_lossless or (image.format == "WEBP" and is_lossless_webp),
            may_be_transparent=image.has_transparency_data,
            has_palette=image.mode in ("P", "1"),
            jpeg=JpegCoding.of(image, orientation_of(exif_tags(image))) if image.format == "JPEG" else None,
            colour_space=space if is_plain else SRGB,
        )


def read_frames(file: BinaryIO, name: Name, inventory: Inventory, max_pixels: int) -> Iterator[Frame]:
    """One at a time."""
    if inventory.frames == 1 and not inventory.may_be_transparent:
        keep_colours = inventory.colour_space != SRGB
        yield Frame(read_picture(file, name, FULL_SIDE, max_pixels=max_pixels, keep_colours=keep_colours)[0])
        return
    with open_image(file, max_pixels) as image:
        for number in range(inventory.frames):
            with decoder_errors():
                image.seek(number)
            check_size(image.size, max_pixels)
            with memory.reserve(image.width * image.height * BYTES_PER_PIXEL):
                frame = _frame(image, number)
            yield frame


def _in_bytes(file: BinaryIO) -> Iterator[Extra]:
    if file.seek(0, io.SEEK_END) > MOST_UNSTREAMED_BYTES:
        yield unique("more data than can be checked")
    else:
        file.seek(0)
        yield from embedded_extras(file.read())


def _in_header(image: Image.Image) -> Iterator[Extra]:
    """What only the decoder can tell."""
    info = image.info
    if image.mode.startswith(("I", "F")) or info.get("bit_depth", 8) > 8:
        yield unique(extra.DEPTH)
    if image.mode == "CMYK":
        yield unique(extra.CMYK)
    if info.get("has_further_pictures"):
        yield unique(extra.PICTURES)
    if "repacked" in info:
        yield from embedded_extras(info["repacked"])
    if profile := info.get("icc_profile"):
        if not is_srgb_profile(profile):
            yield opaque(extra.PROFILE, profile)
    elif code_points := colour_space_of(info, "RGB").code_points:
        yield Extra(extra.PROFILE, code_points)


def _frame(image: Image.Image, number: int) -> Frame:
    with decoder_errors():
        image.load()
        rgba = image.convert("RGBA") if image.has_transparency_data else None
    how = image.size, 1, orientation_of(exif_tags(image)), FULL_SIDE, None
    extras, opacity = set(_in_header(image) if number else ()), None
    if rgba and (alpha := rgba.getchannel("A")).getextrema()[0] != 255:
        opacity = upright(alpha, {}, *how)
        extras.add(Extra(extra.TRANSPARENCY, number))
        hidden = np.asarray(rgba)[cv2.dilate(np.asarray(alpha), _RINGING) == 0]
        if len(hidden) and np.ptp(hidden, axis=0).max() > _HIDDEN_RANGE:
            extras.add(opaque(extra.HIDDEN, hidden.tobytes()))
    if duration := image.info.get("duration"):
        extras.add(Extra(extra.TIMING, (number, round(duration), image.info.get("loop"))))
    return Frame(upright(image, image.info, *how), opacity, frozenset(extras))
