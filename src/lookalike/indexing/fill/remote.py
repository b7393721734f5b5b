"""Describing in another process, which makes the extractors from what the sets say."""

import threading
import uuid
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from cachetools import LRUCache

from lookalike.errors import UnavailableError
from lookalike.indexing.describing import Describer, Readable, describe
from lookalike.indexing.extractors import Extractor, extractor_class
from lookalike.methods.registry import BUILT_IN, method_class
from lookalike.methods.vocabulary import Vocabulary, built_in_vocabulary
from lookalike.store.records import DescriptorSet

_loaded: LRUCache[DescriptorSet, Extractor] = LRUCache(6)
_loading = threading.Lock()


@dataclass(frozen=True)
class Task:
    sources: tuple[Readable[Any], ...]
    sets: tuple[DescriptorSet, ...]
    # Dask would otherwise answer an equal task from memory, although the files may have changed.
    token: uuid.UUID = field(default_factory=uuid.uuid4)


class VocabularyNeeded(Exception):
    """The worker does not have a set's vocabulary yet."""


def describe_elsewhere(task: Task, vocabularies: Mapping[str, bytes]) -> list[Any]:
    with _loading:
        extractors = {each: _load(each, vocabularies) for each in task.sets}
    return describe(task.sources, Describer(task.sets, extractors.__getitem__))


def _load(of: DescriptorSet, vocabularies: Mapping[str, bytes]) -> Extractor:
    if of not in _loaded:
        kind = extractor_class(of)
        if of.version not in (kind.versions(of) or [of.version]):
            raise UnavailableError("a worker has another release of Lookalike; install the same one everywhere")
        _loaded[of] = kind.load(of, _vocabulary(of, vocabularies) if of.vocabulary else None)
    return _loaded[of]


def _vocabulary(of: DescriptorSet, sent: Mapping[str, bytes]) -> Vocabulary:
    if of.vocabulary and of.vocabulary in sent:
        return Vocabulary.from_bytes(sent[of.vocabulary], "the index's vocabulary")
    method = method_class(of.name, of.version)
    if (kind := method.vocabulary_kind) in BUILT_IN:
        built_in = built_in_vocabulary(kind, method.vocabulary_version)
        if built_in.digest == of.vocabulary:
            return built_in
    raise VocabularyNeeded
