"""The workers' task: read, hash, decode once, describe. Threads, processes and a cluster all run this."""

import threading
import uuid
import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any, NamedTuple

from blake3 import blake3
from cachetools import LRUCache

from lookalike.errors import PictureError, UnavailableError
from lookalike.files.errors import UnknownFormatError, UnreachableError
from lookalike.files.formats import is_video_name
from lookalike.files.reading import content_hash, open_file
from lookalike.files.stamps import Stamp
from lookalike.files.volumes import Trail
from lookalike.indexing.open_index import method_of
from lookalike.matching import DEFAULT_POINTS, KEYPOINTS, KEYPOINTS_VERSION
from lookalike.media.decode import decoder_versions
from lookalike.media.metadata.facts import Metadata
from lookalike.media.picture import Picture
from lookalike.media.stills import Place, Still, Stills
from lookalike.methods.protocol import Method, checked_rows
from lookalike.methods.registry import BUILT_IN, method_class
from lookalike.methods.vocabulary import Vocabulary, built_in_vocabulary
from lookalike.store.records import Content, DescribedPicture, DescriptorSet

MethodFor = Callable[[DescriptorSet], Method[Any]]

_MOST_WAITING = 8


class Job(NamedTuple):
    """A file that is to be read."""

    path: bytes
    stamp: Stamp
    max_pixels: int
    trail: Trail = ""
    places: tuple[Place, ...] = ()
    """The pages or frames to describe, of a file that is indexed already."""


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
    describer, outcomes = _Describer(task.sets, method_for), list[Content | Failed]()
    for job in task.jobs:
        try:
            outcomes.append(describer.add_read(_read_preview(job)) if task.previews else _read(job, describer, stop))
        except PictureError as error:
            outcomes.append(
                Failed(error.reason, isinstance(error, UnreachableError), isinstance(error, UnknownFormatError))
            )
        if stop and stop.is_set():
            return []
    describer.finish()
    return outcomes


def describe_read(read: Sequence[Read], sets: Sequence[DescriptorSet], method_for: MethodFor) -> list[Content]:
    describer = _Describer(sets, method_for)
    contents = list(map(describer.add_read, read))
    describer.finish()
    return contents


def perform_elsewhere(task: Task, vocabularies: Mapping[str, bytes]) -> list[Content | Failed]:
    """In another process, which makes the methods from what the sets say."""
    with _loading:
        methods = {each: _load(each, vocabularies) for each in task.sets if each.method != KEYPOINTS}
    return perform(task, methods.__getitem__)


class _Describer:
    """Pictures wait for a batch, so that a long video is never in memory whole."""

    def __init__(self, sets: Sequence[DescriptorSet], method_for: MethodFor) -> None:
        self._sets, self._method_for = sets, method_for
        self._waiting: list[tuple[Still, DescribedPicture]] = []

    def add(self, still: Still) -> DescribedPicture:
        """It has its descriptors after `finish`."""
        described = DescribedPicture(*still.size, {}, *still.place)
        self._waiting.append((still, described))
        if still.place != Place() and len(self._waiting) >= _MOST_WAITING:
            self.finish()
        return described

    def add_read(self, read: Read) -> Content:
        return Content(read.hash, read.size, read.metadata, (self.add(Still.of(read.picture)),))

    def finish(self) -> None:
        waiting, self._waiting = self._waiting, []
        for of in self._sets if waiting else ():
            found = _describe([still for still, _ in waiting], of, self._method_for)
            for (_, described), data in zip(waiting, found, strict=True):
                described.descriptors[of.id] = data


def _read(job: Job, describer: _Describer, stop: threading.Event | None) -> Content:
    with open_file(job.path, whole=not is_video_name(job.path)) as file:
        stills = Stills(file, job.path, job.max_pixels, job.places)
        pictures = tuple(map(describer.add, takewhile(lambda _: not (stop and stop.is_set()), stills)))
        return Content(content_hash(file), file.tell(), stills.metadata, pictures, stills.loss)


def _read_preview(job: Job) -> Read:
    from lookalike.media.preview import read_preview

    with open_file(job.path) as file:
        picture, metadata = read_preview(file, job.max_pixels)
        digest = content_hash(file)
        return Read(blake3(b"preview" + digest).digest(len(digest)), file.tell(), picture, metadata)


def _describe(stills: Sequence[Still], of: DescriptorSet, method_for: MethodFor) -> list[bytes]:
    if of.method != KEYPOINTS:
        return [row.tobytes() for row in checked_rows(method_for(of), [each.picture.pixels for each in stills])]
    if of.version != KEYPOINTS_VERSION:
        raise _other_release()
    from lookalike.matching.keypoints import extract

    points = of.settings.points or DEFAULT_POINTS
    return [
        extract(each.picture, points, is_frame=each.place.time is not None, moments=each.moments) for each in stills
    ]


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
