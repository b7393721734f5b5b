"""Reading PNG as viewers do: a flaw in a chunk that the picture does not need loses only that chunk."""

from typing import Any, BinaryIO

from lookalike.media import pillow

_plugin = pillow.module("PngImagePlugin")

_ANIMATION_CHUNKS = (b"acTL", b"fcTL", b"fdAT")
_MOST_CHUNK_BYTES = 2**23


class _Chunks(_plugin.PngStream):  # type: ignore[misc, name-defined]
    def call(self, name: bytes, start: int, length: int) -> Any:
        if not _is_optional(name):
            return super().call(name, start, length)
        try:
            if length <= _MOST_CHUNK_BYTES:
                return super().call(name, start, length)
        except (AttributeError, IndexError, SyntaxError, ValueError):  # It is unknown, malformed or too large.
            pass
        self.fp.seek(start + length)
        return b""

    def crc(self, name: bytes, data: bytes) -> None:
        (self.crc_skip if _is_optional(name) else super().crc)(name, data)


_plugin.PngStream = _Chunks


def open_png(file: BinaryIO) -> pillow.ImageFile.ImageFile:
    image: pillow.ImageFile.ImageFile = _plugin.PngImageFile(file)
    return image


def _is_optional(name: bytes) -> bool:
    return name[:1].islower() and name not in _ANIMATION_CHUNKS
