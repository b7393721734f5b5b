"""Describing every picture anew in a second set, which takes over once it lacks none. Until then the first answers."""

import operator
from dataclasses import replace

import numpy as np

from lookalike.errors import ArgumentError, VocabularyError
from lookalike.indexing.open_index import OpenIndex, set_of
from lookalike.matching import DEFAULT_POINTS, MOST_POINTS
from lookalike.methods.protocol import Model
from lookalike.methods.registry import BUILT_IN, load_method, method_class, versions_of
from lookalike.methods.vocabulary import Vocabulary, built_in_vocabulary
from lookalike.store.edit import Edit
from lookalike.store.records import KEYPOINTS_ROLE, SEARCH_ROLE, DescriptorSet
from lookalike.store.store import Store

SUCCESSOR_ROLES = {SEARCH_ROLE: "upgrade", KEYPOINTS_ROLE: "points"}


def begin_upgrade(index: OpenIndex) -> None:
    """Unless the index has the newest version of its method."""
    with index.store.read() as view:
        old = view.search_set
    if (newest := max(versions_of(old.method), default=0)) <= old.version:
        return
    name = index.model_name or old.settings.model
    model = Model(name, old.settings.model_digest) if name else None
    method = load_method(old.method, _vocabulary_for(newest, old, index), model, newest)
    new = set_of(method, SUCCESSOR_ROLES[SEARCH_ROLE])
    with index.store.edit() as edit:
        _begin(edit, old, new, method.vocabulary.to_bytes() if method.vocabulary else None)


def checked_points(points: int) -> int:
    if not hasattr(points, "__index__") or not DEFAULT_POINTS <= points <= MOST_POINTS:
        raise ArgumentError(f"points must be a whole number from {DEFAULT_POINTS} to {MOST_POINTS}, not {points!r}")
    return operator.index(points)


def begin_points(edit: Edit, points: int) -> None:
    old = edit.set_for(KEYPOINTS_ROLE)
    settings = replace(old.settings, points=None if points == DEFAULT_POINTS else points)
    _begin(edit, old, replace(old, role=SUCCESSOR_ROLES[KEYPOINTS_ROLE], settings=settings))


def promote(store: Store) -> None:
    """Each successor that has all that its predecessor has."""
    with store.read() as view:
        pairs = [(view.set_for(role), view.find_set(next_role)) for role, next_role in SUCCESSOR_ROLES.items()]
        ready = [
            (old, new) for old, new in pairs if new and np.isin(view.undescribed(new), view.undescribed(old)).all()
        ]
    if ready:
        store.catch_up()
        with store.edit() as edit:
            for old, new in ready:
                edit.replace_set(old, new)


def _begin(edit: Edit, old: DescriptorSet, new: DescriptorSet, vocabulary: bytes | None = None) -> None:
    """A successor that is under way goes on if it is the same, and goes otherwise."""
    assert new.role
    if begun := edit.find_set(new.role):
        if _describe_alike(begun, new):
            return
        edit.remove_set(begun)
    if not _describe_alike(old, new):
        edit.add_set(new, vocabulary)


def _describe_alike(one: DescriptorSet, other: DescriptorSet) -> bool:
    return one == replace(other, id=one.id, role=one.role, file_stem=one.file_stem)


def _vocabulary_for(version: int, old: DescriptorSet, index: OpenIndex) -> Vocabulary | None:
    """None for the built-in one. The user's own is never swapped for that without their word."""
    words, cls = index.vocabulary(old), method_class(old.method, version)
    if not words or words.version == cls.vocabulary_version:
        return words
    if words.kind in BUILT_IN and words.digest == built_in_vocabulary(words.kind, words.version).digest:
        return None
    raise VocabularyError(
        f"the index has a vocabulary of its own, which version {version} of {old.method} cannot use; "
        "make a new one with `lookalike train`, and a new index with it"
    )
