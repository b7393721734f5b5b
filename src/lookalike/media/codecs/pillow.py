"""A copy of Pillow's modules that is ours alone.

Pillow keeps its limits, its patience with damage and its plug-ins in module globals. The host program's must neither
change our results nor be changed by us, so the package is imported a second time under another name.
Pillow has no public way to do that, nor to mend its readers. So all that touches its private parts is here, under
`test_pillow.py`.
"""

import ctypes
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

import PIL

from lookalike.files.errors import check_size

_NAME = "lookalike_pillow"
_LOSSLESS_JPEG_FRAMES = (0xFFC3, 0xFFC7, 0xFFCB, 0xFFCF)
_PNG_ANIMATION_CHUNKS = (b"acTL", b"fcTL", b"fdAT")
_MOST_PNG_CHUNK_BYTES = 2**23


def _copy_package() -> None:
    spec = spec_from_file_location(_NAME, PIL.__file__, submodule_search_locations=list(PIL.__path__))
    assert spec
    assert spec.loader
    sys.modules[_NAME] = package = module_from_spec(spec)
    spec.loader.exec_module(package)


@cache
def module(name: str) -> Any:
    """It gives no warnings, which a host may have turned into errors: they are about files that can still be read."""
    loaded: Any = import_module(f"{_NAME}.{name}")
    loaded.warnings = SimpleNamespace(warn=lambda *arguments, **options: None)
    return loaded


_copy_package()
if TYPE_CHECKING:
    from PIL import Image as Image
    from PIL import ImageFile as ImageFile
else:
    Image, ImageFile = module("Image"), module("ImageFile")
    module("TiffImagePlugin")  # It parses the EXIF of every format.

_max_pixels = ContextVar("max_pixels", default=2**63)
# Pillow calls this before it makes room for a frame, which some formats do while they are opened.
Image._decompression_bomb_check = lambda size, **_: check_size(size, _max_pixels.get())


@contextmanager
def pixel_limit(max_pixels: int) -> Iterator[None]:
    """For this thread alone."""
    token = _max_pixels.set(max_pixels)
    try:
        yield
    finally:
        _max_pixels.reset(token)


@cache
def jpeg_reader() -> Any:
    """One that never scales a lossless file: libjpeg ignores that request, and writes past the smaller picture."""
    plugin = module("JpegImagePlugin")

    def read_lossless_frame(image: Any, marker: int) -> None:
        plugin.SOF(image, marker)
        image.draft, image.info["lossless"] = lambda mode, size: None, True

    for marker in _LOSSLESS_JPEG_FRAMES:
        plugin.MARKER[marker] = (*plugin.MARKER[marker][:2], read_lossless_frame)
    return plugin.JpegImageFile


@cache
def png_reader() -> Any:
    """One that reads as viewers do: a flaw in a chunk that the picture does not need loses only that chunk."""
    plugin = module("PngImagePlugin")

    def is_optional(name: bytes) -> bool:
        return name[:1].islower() and name not in _PNG_ANIMATION_CHUNKS

    class Chunks(plugin.PngStream):  # type: ignore[misc, name-defined]
        def call(self, name: bytes, start: int, length: int) -> Any:
            if not is_optional(name):
                return super().call(name, start, length)
            with suppress(AttributeError, IndexError, SyntaxError, ValueError):  # It is unknown or malformed.
                if length <= _MOST_PNG_CHUNK_BYTES:
                    return super().call(name, start, length)
            self.fp.seek(start + length)
            return b""

        def crc(self, name: bytes, data: bytes) -> None:
            (self.crc_skip if is_optional(name) else super().crc)(name, data)

    plugin.PngStream = Chunks
    return plugin.PngImageFile


@cache
def silence_libtiff() -> None:
    """It prints each error that Pillow also raises. Pillow turns off its warnings in the same way."""
    with suppress(AttributeError, OSError):  # Windows' wheels do not export it.
        ctypes.CDLL(module("Image").core.__file__).TIFFSetErrorHandler(None)


def adopted(image: "Image.Image") -> "Image.Image":
    """One of the host's images as one of ours, on the same pixels."""
    image.load()
    return Image.Image._new(image, image.im)
