"""A file in full: every page or frame, how it was encoded, and what else it holds."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from lookalike.media import memory
from lookalike.media.colour import SRGB, ColourSpace, colour_space_of
from lookalike.media.containers import open_image
from lookalike.media.decode import orientation_of, read_picture, upright
from lookalike.media.deep_colour import BYTES_PER_PIXEL
from lookalike.media.errors import check_size, decoder_errors
from lookalike.media.extras import PROFILE, RAW, TIMING, TRANSPARENCY, Extra, extras_of, unique
from lookalike.media.formats import Name
from lookalike.media.metadata import exif_tags
from lookalike.media.picture import Picture
from lookalike.media.pillow import Image
from lookalike.media.raw import is_raw

FULL_SIDE = 3072
"""Pictures of twice this or more are reduced by a whole factor."""

_LOSSLESS_FORMATS = ("PNG", "TIFF", "BMP", "PPM")


@dataclass(frozen=True, eq=False)
class Inventory:
    """What a file's headers tell."""

    frames: int
    extras: frozenset[Extra]
    is_lossless: bool = False
    may_be_transparent: bool = False
    has_palette: bool = False
    steps: NDArray[np.float32] | None = None
    """A JPEG's luminance quantisation table, 8×8."""
    orientation: int = 1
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
        return Inventory(1, frozenset([unique(RAW)]))
    file.seek(12)
    is_lossless_webp = b"VP8L" in file.read(2**13)
    with open_image(file, max_pixels) as image:
        extras, space = extras_of(file, image), colour_space_of(image.info, "RGB")
        if space != SRGB:
            extras.add((PROFILE, None))
        table = getattr(image, "quantization", {}).get(0)
        is_lossless = image.format in _LOSSLESS_FORMATS and "jpeg" not in str(image.info.get("compression"))
        with decoder_errors():
            frames = getattr(image, "n_frames", 1)
            is_plain = frames == 1 and image.mode == "RGB" and not image.has_transparency_data
            return Inventory(
                frames=frames,
                extras=frozenset(extras),
                is_lossless=is_lossless or (image.format == "WEBP" and is_lossless_webp),
                may_be_transparent=image.has_transparency_data,
                has_palette=image.mode in ("P", "1"),
                steps=np.reshape(table, (8, 8)).astype(np.float32) if table else None,
                orientation=orientation_of(exif_tags(Image.Image.getexif(image))) if table else 1,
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


def _frame(image: Image.Image, number: int) -> Frame:
    with decoder_errors():
        image.load()
        alpha = image.convert("RGBA").getchannel("A") if image.has_transparency_data else None
    how = image.size, 1, orientation_of(exif_tags(image)), FULL_SIDE, None
    opacity = upright(alpha, {}, *how) if alpha and alpha.getextrema()[0] != 255 else None
    extras: set[Extra] = {(TRANSPARENCY, None)} if opacity else set()
    if duration := image.info.get("duration"):
        extras.add((TIMING, (number, round(duration))))
    return Frame(upright(image, image.info, *how), opacity, frozenset(extras))
