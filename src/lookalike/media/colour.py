"""From any mode, profile and transparency to plain sRGB."""

import io
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from lookalike.media import pillow
from lookalike.media.depth import image_from_array
from lookalike.media.errors import decoder_errors
from lookalike.media.pillow import Image

if TYPE_CHECKING:
    from PIL.ImageCms import ImageCmsTransform

_LIGHT_BACKGROUND = (255, 255, 255)
_DARK_BACKGROUND = (64, 64, 64)
_NEAR_WHITE = 224
_PROFILE_SPACES = {"L": b"GRAY", "RGB": b"RGB ", "CMYK": b"CMYK"}


def with_plain_mode(image: Image.Image) -> Image.Image:
    """The image as 8-bit L, RGB, RGBA or CMYK: modes whose samples can be averaged."""
    if image.mode.startswith(("I", "F")):  # `convert` would clip these.
        return image_from_array(np.asarray(image))
    if image.has_transparency_data:
        mode = "RGBA"
    elif image.mode in _PROFILE_SPACES:
        mode = image.mode
    else:
        mode = "RGB"
    with decoder_errors():  # A palette is first read here.
        return image if image.mode == mode else image.convert(mode)


def to_srgb(image: Image.Image, profile: object) -> Image.Image:
    """An opaque sRGB image from one in a plain mode, and its ICC profile if it has one."""
    if image.mode == "RGBA":
        return _flattened(to_srgb(image.convert("RGB"), profile), image.getchannel("A"))
    if isinstance(profile, bytes) and (transform := _transform(profile, image.mode)):
        return transform.apply(image)
    return image if image.mode == "RGB" else image.convert("RGB")


def _flattened(image: Image.Image, alpha: Image.Image) -> Image.Image:
    # White is what viewers and exported copies use, but a white icon would vanish on it.
    shades = image.convert("L").histogram(mask=alpha)
    is_white = sum(shades[_NEAR_WHITE:]) > 0.98 * sum(shades)
    return Image.composite(
        image, Image.new("RGB", image.size, _DARK_BACKGROUND if is_white else _LIGHT_BACKGROUND), alpha
    )


@lru_cache(maxsize=32)
def _transform(profile: bytes, mode: str) -> "ImageCmsTransform | None":
    """None where the profile is sRGB in effect, or is unusable: a bad profile must not lose a good picture."""
    if profile[16:20] != _PROFILE_SPACES[mode]:
        return None
    cms = pillow.module("ImageCms")
    try:
        transform: ImageCmsTransform = cms.buildTransform(io.BytesIO(profile), cms.createProfile("sRGB"), mode, "RGB")
    except cms.PyCMSError:
        return None
    cube = np.indices((6, 6, 6)).reshape(3, 6, 36).T * 51
    probe = Image.fromarray(cube.astype(np.uint8)).convert(mode)
    change = np.asarray(transform.apply(probe), int) - np.asarray(probe.convert("RGB"))
    return transform if np.abs(change).max() > 2 else None
