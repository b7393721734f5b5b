"""Opening and decoding a JPEG, even one that does not end properly."""

import io
import re
from contextlib import suppress
from typing import BinaryIO

import simplejpeg

from lookalike.errors import PictureError
from lookalike.files.errors import decoder_errors
from lookalike.files.reading import READ_WHOLE_BYTES
from lookalike.media import memory
from lookalike.media.codecs import pillow
from lookalike.media.picture import Pixels

END, _START_OF_SCAN = b"\xff\xd9", b"\xff\xda"
MARKER = re.compile(rb"\xff[^\x00\xd0-\xd7\xff]")
"""Within coded data, FF is followed only by a zero or by the number of a restart."""
_BYTES_PER_PIXEL = 14  # Two pictures, and a progressive file's coefficients.


def open_jpeg(file: BinaryIO) -> pillow.ImageFile.ImageFile:
    image: pillow.ImageFile.ImageFile = pillow.jpeg_reader()(file)
    # The decoder hands back a run of padding until it ends, and each further block copies all of it.
    image.decodermaxblock = 2**22
    return image


def sound_pixels(image: pillow.Image.Image) -> Pixels | None:
    """What loading an opened JPEG would give as RGB, but straight in an array, and with no interpreter lock held.

    None if it is of a rare kind, is not in memory, or has any flaw. Then Pillow decides.
    """
    in_memory = getattr(getattr(image, "fp", None), "getvalue", None)
    if image.format != "JPEG" or image.mode not in ("RGB", "L") or "lossless" in image.info or not in_memory:
        return None
    try:
        pixels: Pixels = simplejpeg.decode_jpeg(in_memory(), min_width=image.width, min_height=image.height)
    except (ValueError, MemoryError):
        return None
    pixels.flags.writeable = False
    return pixels if pixels.shape[1::-1] == image.size else None


def coded_end(data: bytes) -> int:
    """Where the coded data of the last scan ends."""
    at, end = 2, len(data)
    while (marker := MARKER.search(data, at)) and marker[0] != END:
        at = marker.end() + int.from_bytes(data[marker.end() : marker.end() + 2])
        if marker[0] == _START_OF_SCAN:
            at = end = after.start() if (after := MARKER.search(data, at)) else len(data)
    return end


def with_end_marker(file: BinaryIO) -> BinaryIO | None:
    """The file with an end marker right after its last scan, if the picture is complete there.

    libjpeg fills in whatever is missing before that marker. Nothing is, if other bytes there change no pixel.
    """
    if file.seek(0, io.SEEK_END) > READ_WHOLE_BYTES:
        return None
    file.seek(0)
    data = file.read()
    data = data[: coded_end(data)]
    data = data[: len(data.rstrip(b"\0")) + 1].rstrip(b"\xff")  # Padding would pass for the rest of the picture.
    with suppress(PictureError), decoder_errors():
        first, second = (open_jpeg(io.BytesIO(data + tail + END)) for tail in (b"", b"\x5a\xc3" * 64))
        if not first.info.get("progressive"):
            for image in (first, second):
                image.draft(None, (1, 1))
        elif not _ends_in_last_pass(data):
            return None
        with memory.reserve(first.width * first.height * _BYTES_PER_PIXEL):
            if first.tobytes() == second.tobytes():
                return io.BytesIO(data + END)
    return None


def _ends_in_last_pass(data: bytes) -> bool:
    """A progressive file may be cut between two scans. The scans that follow each other last complete the finest bit
    of the finest coefficients, one for each component."""
    finished, components = set[int](), set[int]()
    for scan in data.split(_START_OF_SCAN)[1:]:
        count = scan[2] if len(scan) > 2 else 0
        names, bands = scan[3 : 3 + 2 * count : 2], scan[3 + 2 * count : 6 + 2 * count]
        if bands[:2] == b"\0\0" and len(names) > 1:  # The first coefficients of all components.
            components = set(names)
        elif len(bands) == 3 and bands[1] == 63 and not bands[2] & 0x0F and count == 1:
            finished.update(names)
    return bool(finished) and components <= finished
