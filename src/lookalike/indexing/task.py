"""The workers' task: read, hash, decode once, describe. Threads, processes and a cluster all run this."""

import threading
import uuid
import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from blake3 import blake3
from cachetools import LRUCache

from lookalike.errors import PictureError, UnavailableError
from lookalike.matching import DEFAULT_POINTS, KEYPOINTS, KEYPOINTS_VERSION
from lookalike.media.decode import decoder_versions, read_picture
from lookalike.media.errors import UnknownFormatError, UnreachableError
from lookalike.media.files import content_hash, open_file
from lookalike.media.metadata import Metadata
from lookalike.media.picture import Picture
from lookalike.media.stamps import Stamp
from lookalike.media.volumes import Trail
from lookalike.methods.protocol import Method, checked_rows
from lookalike.methods.registry import BUILT_IN, method_class
from lookalike.methods.vocabulary import Vocabulary, built_in_vocabulary
from lookalike.store.opening import method_of
from lookalike.store.records import Content, DescribedPicture, DescriptorSet

MethodFor = Callable[[DescriptorSet], Method[Any]]


class Job(NamedTuple):
    """A file that is to be read."""

    path: bytes
    stamp: Stamp
    max_pixels: int
    trail: Trail = ""


@dataclass(frozen=True)
class Task:
    jobs: tuple[Job, ...]
    sets: tuple[DescriptorSet, ...]
    previews: bool = False
    """Describe each file's thumbnail, under another hash than the file's own."""
    # Dask would otherwise answer an equal task from memory, although the files may have changed.
    token: uuid.UUID = field(default_factory=uuid.uuid4)


@dataclass(frozen=True)
class Failed:
    reason: str
    is_unreachable: bool = False
    """The failure says nothing about the picture, so an entry that it has may stay."""
    is_unknown_format: bool = False


class VocabularyNeeded(Exception):
    """The worker does not have a set's vocabulary yet."""


class Read(NamedTuple):
    hash: bytes
    size: int
    picture: Picture
    metadata: Metadata


def decoders_digest() -> int:
    return zlib.crc32(decoder_versions().encode())


def perform(task: Task, method_for: MethodFor, stop: threading.Event | None = None) -> list[Content | Failed]:
    """One outcome for each job, or none at all once `stop` is set."""
    read = []
    for job in task.jobs:
        read.append((_read_preview if task.previews else _read)(job.path, job.max_pixels))
        if stop and stop.is_set():
            return []
    contents = iter(describe_read([each for each in read if isinstance(each, Read)], task.sets, method_for))
    return [next(contents) if isinstance(each, Read) else each for each in read]


def describe_read(read: Sequence[Read], sets: Sequence[DescriptorSet], method_for: MethodFor) -> list[Content]:
    pictures = [each.picture for each in read]
    descriptors = {each.id: iter(_describe(pictures, each, method_for)) for each in sets if pictures}

    def content(each: Read) -> Content:
        own = {set_id: next(found) for set_id, found in descriptors.items()}
        described = DescribedPicture(each.picture.width, each.picture.height, own)
        return Content(each.hash, each.size, each.metadata, (described,))

    return list(map(content, read))


def perform_elsewhere(task: Task, vocabularies: Mapping[str, bytes]) -> list[Content | Failed]:
    """In another process, which makes the methods from what the sets say."""
    with _loading:
        methods = {each: _load(each, vocabularies) for each in task.sets if each.method != KEYPOINTS}
    return perform(task, methods.__getitem__)


def _read(path: bytes, max_pixels: int) -> Read | Failed:
    try:
        with open_file(path) as file:
            picture, metadata = read_picture(file, path, max_pixels=max_pixels)
            return Read(content_hash(file), file.tell(), picture, metadata)
    except PictureError as error:
        return Failed(error.reason, isinstance(error, UnreachableError), isinstance(error, UnknownFormatError))


def _read_preview(path: bytes, max_pixels: int) -> Read | Failed:
    from lookalike.media.preview import read_preview

    try:
        with open_file(path) as file:
            picture, metadata = read_preview(file, max_pixels)
            digest = content_hash(file)
            return Read(blake3(b"preview" + digest).digest(len(digest)), file.tell(), picture, metadata)
    except PictureError as error:
        return Failed(error.reason)


def _describe(pictures: Sequence[Picture], of: DescriptorSet, method_for: MethodFor) -> list[bytes]:
    if of.method != KEYPOINTS:
        return [row.tobytes() for row in checked_rows(method_for(of), [picture.pixels for picture in pictures])]
    if of.version != KEYPOINTS_VERSION:
        raise _other_release()
    from lookalike.matching.keypoints import extract

    return [extract(picture, of.settings.points or DEFAULT_POINTS) for picture in pictures]


_loaded: LRUCache[DescriptorSet, Method[Any]] = LRUCache(4)
_loading = threading.Lock()


def _load(of: DescriptorSet, vocabularies: Mapping[str, bytes]) -> Method[Any]:
    if of not in _loaded:
        if of.version not in BUILT_IN.get(of.method, [of.version]):
            raise _other_release()
        words = None
        if of.vocabulary and of.vocabulary in vocabularies:
            words = Vocabulary.from_bytes(vocabularies[of.vocabulary], "the index's vocabulary")
        elif kind := (cls := method_class(of.method, of.version)).vocabulary_kind:
            words = built_in_vocabulary(kind, cls.vocabulary_version) if kind in BUILT_IN else None
            if not words or words.digest != of.vocabulary:
                raise VocabularyNeeded
        _loaded[of] = method_of(of, words)
    return _loaded[of]


def _other_release() -> UnavailableError:
    return UnavailableError("a worker has another release of Lookalike; install the same one everywhere")
