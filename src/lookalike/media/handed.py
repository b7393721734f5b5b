"""A picture that a caller hands over to be read later, on another thread. They may then close or reuse theirs."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import PIL.Image
from blake3 import blake3

from lookalike.common.paths import absolute
from lookalike.files.reading import HASH_BYTES, content_hash, is_encoded, open_source, rereadable
from lookalike.media.decode import decode, read_picture
from lookalike.media.metadata.facts import Metadata, exif_tags, metadata_of
from lookalike.media.picture import Picture, Source

Decode = Callable[[], tuple[Picture, Metadata]]


@dataclass(frozen=True)
class Handed:
    source: Any
    size: int
    """The memory that it holds."""

    @contextmanager
    def opened(self) -> Iterator[tuple[bytes, int, Decode]]:
        """Its hash, its size as a file (0 if it was none), and the way to its pixels."""
        if is_encoded(self.source):
            with open_source(self.source) as (file, name):
                digest = content_hash(file)
                yield digest, file.tell(), lambda: read_picture(file, name)
        else:
            digest, picture, metadata = self.source
            yield digest, 0, lambda: (picture, metadata)


def hand_over(source: Source) -> Handed:
    if isinstance(source, str | os.PathLike):
        return Handed(absolute(source), 0)
    if isinstance(source, bytes | bytearray | memoryview):
        return Handed(data := bytes(source), len(data))
    if is_encoded(source):
        return Handed(copy := rereadable(source), len(copy.getvalue()))
    decoded = decode(source)
    picture, metadata = Picture(decoded.pixels.copy(), decoded.width, decoded.height), Metadata()
    if isinstance(source, PIL.Image.Image):
        metadata = metadata_of(source, exif_tags(source))
    # The reduced pixels reflect a palette or a profile, and the samples a change that is too small for those.
    hasher = blake3(repr(("pixels", picture.width, picture.height, metadata)).encode() + picture.pixels.tobytes())
    hasher.update(source.tobytes() if isinstance(source, PIL.Image.Image) else np.asarray(source).tobytes())
    return Handed((hasher.digest(HASH_BYTES), picture, metadata), picture.pixels.nbytes)
