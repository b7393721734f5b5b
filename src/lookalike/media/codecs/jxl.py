"""JPEG XL, decoded by libjxl. The header (ISO/IEC 18181-1) is read here, since that decoder has no limit on size."""

import io
import os
import re
import sys
from contextlib import ExitStack, suppress
from functools import cache
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import brotli
import numpy as np
from PIL.ExifTags import Base

from lookalike.errors import PictureError
from lookalike.files.errors import check_size, decoder_errors
from lookalike.media import memory
from lookalike.media.codecs.jpeg import open_jpeg
from lookalike.media.codecs.pillow import Image

_BYTES_PER_PIXEL = 32  # libjxl works in floats.
_HEADER_BYTES = 64
_MOST_BOXES, _MOST_METADATA_BYTES = 32, 2**22
_RATIOS = (1, 1), (12, 10), (4, 3), (3, 2), (16, 9), (5, 4), (2, 1)
_TIFF_START = re.compile(rb"II\*\0|MM\0\*")


class _Header(NamedTuple):
    size: tuple[int, int]
    is_deep: bool = False
    has_further_pictures: bool = False


def open_jxl(file: BinaryIO, max_pixels: int, stack: ExitStack) -> Image.Image:
    """A JPEG that was repacked without loss opens as that JPEG, whose bytes are `info["repacked"]`."""
    header = _header(_codestream_start(data := file.read()))
    check_size(header.size, max_pixels)
    stack.enter_context(memory.reserve(header.size[0] * header.size[1] * _BYTES_PER_PIXEL))
    with decoder_errors():
        try:
            is_jpeg, info, decoded, profile, boxes = _extension().Decoder(num_threads=0)(data)
        except RuntimeError as error:  # Its words are for those who build libjxl.
            raise PictureError("damaged or cut off (libjxl cannot decode it)") from error
        if is_jpeg:
            image: Image.Image = open_jpeg(io.BytesIO(decoded))
            image.info["repacked"] = decoded
            return image
        if info.mode == "F;16":
            image = Image.fromarray(np.frombuffer(decoded, "<f4").reshape(info.height, info.width))
        else:
            image = Image.frombytes(info.mode, (info.width, info.height), decoded)
    image.format, contents = "JXL", dict(map(_unpacked, boxes[:_MOST_BOXES]))
    image.info = {
        "icc_profile": profile,
        "bit_depth": 16 if header.is_deep else 8,
        "has_further_pictures": header.has_further_pictures,
    }
    if start := _TIFF_START.search(exif := contents.get(b"Exif", b"")):
        image.info["exif"] = exif[start.start() :]
        with decoder_errors():
            image.getexif().pop(Base.Orientation, None)  # libjxl has rotated the picture.
    return image


@cache
def _extension() -> Any:
    """Without its package, which would register itself with the host program's Pillow."""
    name, package = "pillow_jxl.pillow_jxl", find_spec("pillow_jxl")
    if name in sys.modules:
        return sys.modules[name]
    spec = PathFinder.find_spec(name, package.submodule_search_locations if package else [])
    assert spec
    assert spec.loader
    if sys.platform == "win32":  # The package would do this, so that the libraries in its wheel are found.
        for libraries in Path(spec.origin or "").parents[1].glob("pillow_jxl*.libs"):
            os.add_dll_directory(str(libraries))
    spec.loader.exec_module(extension := module_from_spec(spec))
    sys.modules.pop(name, None)  # The package could not be imported after it.
    return extension


def _unpacked(box: Any) -> tuple[bytes, bytes]:
    """Its kind and its contents. Broken metadata says nothing."""
    kind, data = bytes(box.box_type), bytes(box.data)
    if kind == b"brob":
        with suppress(brotli.error):
            return data[:4], brotli.Decompressor().process(data[4:], output_buffer_limit=_MOST_METADATA_BYTES)
    return kind, data


def _codestream_start(data: bytes) -> bytes:
    if data.startswith(b"\xff\x0a"):
        return data[:_HEADER_BYTES]
    found, place = b"", 0
    while place < len(data) and len(found) < _HEADER_BYTES:
        size, kind, start = int.from_bytes(data[place : place + 4]), data[place + 4 : place + 8], place + 8
        if size == 1:
            size, start = int.from_bytes(data[start : start + 8]), start + 8
        place = place + size if size >= 8 else len(data)
        if kind in (b"jxlc", b"jxlp"):
            start += 4 * (kind == b"jxlp")  # A part starts with its number.
            found += data[start : min(place, start + _HEADER_BYTES)]
    if not found.startswith(b"\xff\x0a"):
        raise PictureError("damaged or cut off (it holds no JPEG XL codestream)")
    return found


def _header(codestream: bytes) -> _Header:
    bits = int.from_bytes(codestream[2:], "little")

    def take(count: int) -> int:
        nonlocal bits
        bits, value = divmod(bits, 1 << count)
        return value

    def side(is_small: int) -> int:
        return 8 * (1 + take(5)) if is_small else 1 + take((9, 13, 18, 30)[take(2)])

    height = side(is_small := take(1))
    ratio = take(3)
    size = height * _RATIOS[ratio - 1][0] // _RATIOS[ratio - 1][1] if ratio else side(is_small), height
    if take(1):  # All else is the default.
        return _Header(size)
    if take(1) and take(6) >> 3:  # After the orientation: another size to show it at, a preview, or an animation.
        return _Header(size, has_further_pictures=True)
    if take(3):
        return _Header(size, is_deep=True)
    channels = take(3) >> 1  # Besides colour. The first is taken for opacity, if it has the defaults of that.
    return _Header(size, has_further_pictures=channels > 1 or (channels == 1 and not take(1)))
