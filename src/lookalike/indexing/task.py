"""The workers' task: read, hash, decode once, describe. Threads, processes and a cluster all run this."""

import threading
import uuid
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from lookalike.common.threads import one_inner_thread
from lookalike.errors import PictureError, UnavailableError
from lookalike.matching import keypoints
from lookalike.media import Picture
from lookalike.media.decode import decode_file
from lookalike.media.files import UnreachableError, content_hash, open_file
from lookalike.media.formats import is_raw_name
from lookalike.methods import load_method
from lookalike.methods.protocol import Method, Model, Rows
from lookalike.methods.vocabulary import Vocabulary, built_in_vocabulary
from lookalike.store.records import Content

_KEPT_METHODS = 4


@dataclass(frozen=True)
class Task:
    files: tuple[tuple[bytes, int], ...]
    """Each path, with its limit in pixels."""
    wants_rows: bool
    wants_keypoints: bool
    # Dask would otherwise answer an equal task from memory, although the files may have changed.
    token: uuid.UUID = field(default_factory=uuid.uuid4)


@dataclass(frozen=True)
class Described:
    content: Content
    """Its row is empty if none was wanted."""
    keypoints: bytes | None


@dataclass(frozen=True)
class Failed:
    reason: str
    is_unreachable: bool
    """The failure says nothing about the picture, so an entry that it has may stay."""


Outcome = Described | Failed


def perform(method: Method[Any], task: Task, stop: threading.Event | None = None) -> list[Outcome]:
    """One outcome for each file, or none at all once `stop` is set."""
    read: list[tuple[bytes, int, Picture] | Failed] = []
    for path, max_pixels in task.files:
        read.append(_read(path, method.decode_side, max_pixels))
        if stop and stop.is_set():
            return []
    batch = [item[2].pixels for item in read if not isinstance(item, Failed)]
    rows: Iterator[Rows] = iter(method.describe(batch) if batch and task.wants_rows else [])
    outcomes: list[Outcome] = []
    for item in read:
        if isinstance(item, Failed):
            outcomes.append(item)
            continue
        digest, size, picture = item
        row = next(rows).tobytes() if task.wants_rows else b""
        content = Content(digest, size, picture.width, picture.height, picture.origin, row)
        outcomes.append(Described(content, keypoints.extract(picture) if task.wants_keypoints else None))
    return outcomes


def _read(path: bytes, side: int, max_pixels: int) -> tuple[bytes, int, Picture] | Failed:
    try:
        with open_file(path) as file:
            picture = decode_file(file, side, is_raw=is_raw_name(path), max_pixels=max_pixels)
            return content_hash(file), file.tell(), picture
    except PictureError as error:
        return Failed(error.reason, isinstance(error, UnreachableError))


@dataclass(frozen=True)
class Recipe:
    """How a worker elsewhere makes the same method."""

    method: str
    version: int
    keypoints_version: int
    vocabulary_kind: str | None
    vocabulary_digest: str | None
    model: Model | None


class VocabularyNeeded(Exception):
    """The worker does not have the recipe's vocabulary yet."""


_loaded: dict[Recipe, Method[Any]] = {}
_loading = threading.Lock()


def recipe_of(method: Method[Any]) -> Recipe:
    digest = method.vocabulary.digest if method.vocabulary else None
    return Recipe(method.name, method.version, keypoints.VERSION, method.vocabulary_kind, digest, method.model)


def perform_elsewhere(recipe: Recipe, task: Task, vocabulary: bytes | None) -> list[Outcome]:
    with _loading:
        if recipe not in _loaded:
            if len(_loaded) >= _KEPT_METHODS:
                _loaded.clear()
            _loaded[recipe] = _follow(recipe, vocabulary)
        method = _loaded[recipe]
    with one_inner_thread():
        return perform(method, task)


def _follow(recipe: Recipe, data: bytes | None) -> Method[Any]:
    words = None if data is None else Vocabulary.from_bytes(data, "the index's vocabulary")
    if recipe.vocabulary_kind and not words:
        words = built_in_vocabulary(recipe.vocabulary_kind)
        if words.digest != recipe.vocabulary_digest:
            raise VocabularyNeeded
    method = load_method(recipe.method, words, recipe.model)
    if recipe_of(method) != recipe:
        raise UnavailableError("a worker has another release of Lookalike; install the same one everywhere")
    return method
