"""Checking the size that an AVIF file claims. libavif scales whatever is coded to that size, however large it is."""

import struct
from collections.abc import Mapping

from lookalike.errors import PictureError
from lookalike.files.errors import check_size, decoder_errors
from lookalike.media.codecs.boxes import Item, items

Size = tuple[int, int]

_SEQUENCE_HEADER = 1


def check_claimed_size(file: bytes, claimed: Size, max_pixels: int) -> None:
    with decoder_errors():
        found = items(file)
        for item in found.values():
            if not (coded := _coded_size(item, found)):
                continue
            check_size(coded, max_pixels)
            stated = [struct.unpack(">4xII", content) for kind, content in item.properties if kind == b"ispe"]
            for width, height in stated + [claimed] * item.is_primary:
                if width > coded[0] or height > coded[1]:
                    raise PictureError(f"damaged (it claims {width}×{height} pixels, and holds {coded[0]}×{coded[1]})")


def _coded_size(item: Item, found: Mapping[int, Item]) -> Size | None:
    if item.kind == b"grid" and (tile := _largest_frame(found[item.references[b"dimg"][0]].data)):
        return (item.data[3] + 1) * tile[0], (item.data[2] + 1) * tile[1]
    return _largest_frame(item.data) if item.kind == b"av01" else None


class _Bits:
    def __init__(self, data: bytes) -> None:
        self._data, self.at = data, 0

    def __call__(self, count: int) -> int:
        places, self.at = range(self.at, self.at + count), self.at + count
        return sum((self._data[at // 8] >> 7 - at % 8 & 1) << self.at - 1 - at for at in places)


def _largest_frame(stream: bytes) -> Size | None:
    """From the sequence header of an AV1 stream (section 5.5 of its specification)."""
    bits = _Bits(stream)
    while bits.at < 8 * len(stream):
        _, kind, has_extension, has_size, _ = bits(1), bits(4), bits(1), bits(1), bits(1)
        bits(8 * has_extension)
        size, shift, goes_on = 0 if has_size else len(stream), 0, has_size
        while goes_on:
            goes_on, size, shift = bits(1), size | bits(7) << shift, shift + 7
        if kind == _SEQUENCE_HEADER:
            _, is_reduced = bits(4), bits(1)
            bits(5) if is_reduced else _skip_operating_points(bits)
            width_bits, height_bits = bits(4) + 1, bits(4) + 1
            return bits(width_bits) + 1, bits(height_bits) + 1
        bits.at += 8 * size
    return None


def _skip_operating_points(bits: _Bits) -> None:
    delay_bits = 0
    if bits(1):  # Timing.
        bits(64)
        if bits(1):
            bits(next(zeros for zeros in range(32) if bits(1)))
        if bits(1):  # A decoder model.
            delay_bits, _ = bits(5) + 1, bits(42)
    has_display_delay = bits(1)
    for _ in range(bits(5) + 1):
        _, level = bits(12), bits(5)
        bits(level > 7)
        if delay_bits and bits(1):
            bits(2 * delay_bits + 1)
        if has_display_delay and bits(1):
            bits(4)
