"""From any mode, profile and transparency to plain sRGB."""

import io
from collections.abc import Mapping
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from lookalike.files.errors import decoder_errors
from lookalike.media.codecs import pillow
from lookalike.media.codecs.pillow import Image
from lookalike.media.colour import nclx
from lookalike.media.colour.depth import image_from_array
from lookalike.media.picture import Pixels

if TYPE_CHECKING:
    from PIL.ImageCms import ImageCmsTransform

_LIGHT_BACKGROUND = (255, 255, 255)
_DARK_BACKGROUND = (64, 64, 64)
_NEAR_WHITE = 224
_PROFILE_SPACES = {"L": b"GRAY", "RGB": b"RGB ", "CMYK": b"CMYK"}


class ColourSpace(NamedTuple):
    """What a file's samples mean. With neither field, they are sRGB."""

    profile: bytes | None = None
    code_points: nclx.Nclx | None = None


SRGB = ColourSpace()


def colour_space_of(info: Mapping[Any, object], mode: str) -> ColourSpace:
    """For an image in a plain mode."""
    profile, code_points = info.get("icc_profile"), info.get("nclx")
    if isinstance(profile, bytes) and profile:
        return ColourSpace(profile) if _transform(profile, "RGB" if mode == "RGBA" else mode) else SRGB
    return ColourSpace(None, code_points) if isinstance(code_points, tuple) and not nclx.is_srgb(code_points) else SRGB


def is_srgb_profile(profile: bytes) -> bool:
    """Whether it can be used, and changes no colour."""
    transform = _any_transform(profile, "RGB")
    return transform is not None and not _transform(profile, "RGB")


def srgb_pixels(image: Image.Image, space: ColourSpace) -> Pixels:
    """Opaque, from an image in a plain mode."""
    pixels = np.asarray(_to_srgb(image, space.profile))
    return nclx.to_srgb(pixels, space.code_points) if space.code_points else pixels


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


def _to_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    if image.mode == "RGBA":
        return _flattened(_to_srgb(image.convert("RGB"), profile), image.getchannel("A"))
    if profile and (transform := _transform(profile, image.mode)):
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
    if not (transform := _any_transform(profile, mode)):
        return None
    cube = np.indices((6, 6, 6)).reshape(3, 6, 36).T * 51
    probe = Image.fromarray(cube.astype(np.uint8)).convert(mode)
    change = np.asarray(transform.apply(probe), int) - np.asarray(probe.convert("RGB"))
    return transform if np.abs(change).max() > 2 else None


@lru_cache(maxsize=32)
def _any_transform(profile: bytes, mode: str) -> "ImageCmsTransform | None":
    if profile[16:20] != _PROFILE_SPACES[mode]:
        return None
    cms = pillow.module("ImageCms")
    try:
        transform: ImageCmsTransform = cms.buildTransform(io.BytesIO(profile), cms.createProfile("sRGB"), mode, "RGB")
    except cms.PyCMSError:
        return None
    return transform
