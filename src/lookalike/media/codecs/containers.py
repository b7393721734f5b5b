"""Opening a file of any supported format, within the limits on pixels, memory and time."""

import io
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, BinaryIO, cast

from lookalike.errors import PictureError
from lookalike.files.errors import check_size, decoder_errors, unknown_format
from lookalike.files.formats import HEAD_BYTES, format_of
from lookalike.files.reading import READ_WHOLE_BYTES
from lookalike.media import memory
from lookalike.media.codecs import pillow
from lookalike.media.codecs.avif import check_claimed_size
from lookalike.media.codecs.deep_colour import open_float_tiff
from lookalike.media.codecs.jpeg import open_jpeg
from lookalike.media.codecs.pillow import Image
from lookalike.media.colour.nclx import find_nclx

MOST_UNSTREAMED_BYTES = 200 * 2**20
"""For formats whose decoders take the whole file, and copy it."""

_UNSTREAMED = ("WEBP", "AVIF", "HEIF", "JXL")
_PLUGINS = {"WEBP": "WebP", "AVIF": "Avif", "GIF": "Gif", "BMP": "Bmp", "TIFF": "Tiff", "PPM": "Ppm"}
_AVIF_DEPTH = re.compile(rb"pixi\0{4}.(.)", re.DOTALL)
_HEADER_READS = 200_000  # A real header takes a few dozen, and one with 20 MB of GIF comments this many.
_READS_PER_PIXEL = 2  # What run-length BMP needs at worst.


def sniff(file: BinaryIO) -> str | None:
    file.seek(0)
    return format_of(file.read(HEAD_BYTES))


@contextmanager
def open_image(file: BinaryIO, max_pixels: int) -> Iterator[Image.Image]:
    """The file's first picture, refused from its header if it is too large."""
    kind, size = sniff(file), file.seek(0, io.SEEK_END)
    if kind in (None, "RAW"):
        raise unknown_format()
    with ExitStack() as stack:
        stack.enter_context(pillow.pixel_limit(max_pixels))
        if kind in _UNSTREAMED:
            file = _in_memory(file, kind, size, stack)
        if kind == "JXL":
            from lookalike.media.codecs.jxl import open_jxl

            yield open_jxl(file, max_pixels, stack)
            return
        image = _open(file, kind, size, max_pixels)
        if getattr(image, "use_load_libtiff", False) and size > READ_WHOLE_BYTES:
            # libtiff takes all the bytes, or maps a file. Nobody else can shorten this one.
            copy = stack.enter_context(tempfile.TemporaryFile())
            file.seek(0)
            shutil.copyfileobj(file, copy)
            image = _open(copy, kind, size, max_pixels)
        if kind == "AVIF":
            file.seek(0)
            check_claimed_size(whole := file.read(), image.size, max_pixels)
            header = whole[: 2**16].partition(b"mdat")[0]
            image.info["nclx"] = find_nclx(header)
            if depth := _AVIF_DEPTH.search(header):
                image.info["bit_depth"] = depth[1][0]
        yield image


def _in_memory(file: BinaryIO, kind: str, size: int, stack: ExitStack) -> BinaryIO:
    if kind == "WEBP":  # It states its length, and what follows is not part of it.
        file.seek(4)
        size = min(size, 8 + int.from_bytes(file.read(4), "little"))
    if size > MOST_UNSTREAMED_BYTES:
        raise PictureError(f"too large: a {kind} file may hold {MOST_UNSTREAMED_BYTES // 2**20} MiB")
    if size > READ_WHOLE_BYTES:
        stack.enter_context(memory.reserve(memory.BUDGET_BYTES))
    file.seek(0)
    return io.BytesIO(file.read(size))


def _open(file: BinaryIO, kind: str, size: int, max_pixels: int) -> Image.Image:
    file.seek(0)
    metered = _Metered(file, size)
    opener = _opener(kind)
    with decoder_errors():
        try:
            image: Image.Image = opener(cast(BinaryIO, metered))
        except (SyntaxError, ValueError, EOFError, OSError) as error:
            if kind == "JPEG":
                raise
            if kind != "TIFF":
                raise unknown_format() from error
            return open_float_tiff(file, max_pixels)
    check_size(image.size, max_pixels)
    metered.allow_pixels(image.width * image.height)
    return image


def _opener(kind: str) -> Any:
    if kind == "JPEG":
        return open_jpeg
    if kind == "PNG":
        return pillow.png_reader()
    if kind == "TIFF":
        pillow.silence_libtiff()
    if kind == "HEIF":
        from lookalike.media.codecs.heif import HeifFile

        return HeifFile
    return getattr(pillow.module(f"{_PLUGINS[kind]}ImagePlugin"), f"{_PLUGINS[kind]}ImageFile")


class _Metered:
    """Stops a parser that creeps through junk byte by byte, or is led over the same bytes again and again."""

    def __init__(self, file: BinaryIO, size: int) -> None:
        self._file, self._reads, self._bytes = file, _HEADER_READS, 4 * size + 2**20

    def __getattr__(self, name: str) -> Any:
        return getattr(self._file, name)

    def allow_pixels(self, count: int) -> None:
        self._reads += _READS_PER_PIXEL * count
        self._bytes += 2**16 * count  # Strips may share their bytes.

    def read(self, size: int = -1) -> bytes:
        data = self._file.read(size)
        self._reads -= 1
        self._bytes -= len(data)
        if self._reads < 0 or self._bytes < 0:
            raise PictureError("damaged (it holds far more junk than picture)")
        return data
