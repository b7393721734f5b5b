"""Files to describe. They can be pickled, so threads, processes and a cluster all read them alike."""

import zlib
from itertools import takewhile
from typing import NamedTuple

from blake3 import blake3

from lookalike.files.formats import is_video_name
from lookalike.files.reading import HASH_BYTES, content_hash, open_file
from lookalike.files.stamps import Stamp
from lookalike.files.volumes import InodePath
from lookalike.indexing.describing import Describer
from lookalike.media.decode import decoder_versions
from lookalike.media.stills import Place, Still, Stills
from lookalike.store.records import (
    Content,
)


class FileSource(NamedTuple):
    path: bytes
    stamp: Stamp
    max_pixels: int
    inode_path: InodePath = ""
    places: tuple[Place, ...] = ()
    """The pages or frames to describe, of a file that is indexed already."""

    @property
    def size(self) -> int:
        return self.stamp[0]

    def read(self, describer: Describer) -> Content:
        with open_file(self.path, whole=not is_video_name(self.path)) as file:
            stills = Stills(file, self.path, self.max_pixels, self.places)
            pictures = tuple(map(describer.add, takewhile(lambda _: not describer.is_stopped, stills)))
            return Content(content_hash(file), file.tell(), stills.metadata, pictures, stills.kind, stills.loss)


class PreviewSource(NamedTuple):
    """The thumbnail inside a file, as a content that no other file shares. The rest of the file is not read."""

    file: FileSource
    size: int = 2**16

    def read(self, describer: Describer) -> Content:
        from lookalike.media.preview import read_preview

        with open_file(self.file.path, whole=False) as file:
            picture, metadata = read_preview(file, self.file.path, self.file.max_pixels)
        own_hash = blake3(b"preview %r %b" % (self.file.stamp, self.file.path)).digest(HASH_BYTES)
        return Content(own_hash, self.file.size, metadata, (describer.add(Still.of(picture)),))


def decoders_digest() -> int:
    return zlib.crc32(decoder_versions().encode())
