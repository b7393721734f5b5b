"""Describing every picture anew in a second set, which takes over once it lacks none. Until then the first answers."""

import operator
from dataclasses import replace

import numpy as np

from lookalike.errors import ArgumentError, VocabularyError
from lookalike.indexing.extractors import MethodExtractor
from lookalike.indexing.open_index import OpenIndex
from lookalike.matching import DEFAULT_POINTS, MOST_POINTS
from lookalike.methods.protocol import Model
from lookalike.methods.registry import BUILT_IN, load_method, method_class, versions_of
from lookalike.methods.vocabulary import Vocabulary, built_in_vocabulary
from lookalike.store.records import KEYPOINTS_ROLE, SEARCH_ROLE, DescriptorSet
from lookalike.store.store import Store
from lookalike.store.view import Edit

NEXT_ROLES = {SEARCH_ROLE: "upgrade", KEYPOINTS_ROLE: "points"}


def begin_upgrade(index: OpenIndex) -> None:
    """Unless the index has the newest version of its method."""
    with index.store.read() as view:
        old = view.sets.search
    if (newest := max(versions_of(old.name), default=0)) <= old.version:
        return
    name = index.model_name or old.settings.model
    model = Model(name, old.settings.model_digest) if name else None
    method = load_method(old.name, _vocabulary_for(newest, old, index), model, newest)
    new = MethodExtractor(method).new_set(NEXT_ROLES[SEARCH_ROLE])
    with index.store.edit() as edit:
        _begin(edit, old, new, method.vocabulary.to_bytes() if method.vocabulary else None)


def checked_points(points: int) -> int:
    if not hasattr(points, "__index__") or not DEFAULT_POINTS <= points <= MOST_POINTS:
        raise ArgumentError(f"points must be an integer from {DEFAULT_POINTS} to {MOST_POINTS}, not {points!r}")
    return operator.index(points)


def begin_points(edit: Edit, points: int) -> None:
    old = edit.sets.get(KEYPOINTS_ROLE)
    settings = replace(old.settings, points=None if points == DEFAULT_POINTS else points)
    _begin(edit, old, replace(old, role=NEXT_ROLES[KEYPOINTS_ROLE], settings=settings))


def promote(store: Store) -> None:
    """Each new set that has all that the old one has takes its place."""
    with store.read() as view:
        pairs = [(view.sets.get(role), view.sets.find(next_role)) for role, next_role in NEXT_ROLES.items()]
        ready = [
            (old, new)
            for old, new in pairs
            if new and np.isin(view.descriptors.lacking(new), view.descriptors.lacking(old)).all()
        ]
    if ready:
        store.catch_up()
        with store.edit() as edit:
            for old, new in ready:
                edit.sets.promote(old, new)


def _begin(edit: Edit, old: DescriptorSet, new: DescriptorSet, vocabulary: bytes | None = None) -> None:
    """A new set that is under way goes on if it is the same, and goes otherwise."""
    assert new.role
    if begun := edit.sets.find(new.role):
        if _describe_alike(begun, new):
            return
        edit.sets.remove(begun)
    if not _describe_alike(old, new):
        edit.sets.add(new, vocabulary)


def _describe_alike(one: DescriptorSet, other: DescriptorSet) -> bool:
    return one == replace(other, id=one.id, role=one.role, file_stem=one.file_stem)


def _vocabulary_for(version: int, old: DescriptorSet, index: OpenIndex) -> Vocabulary | None:
    """None for the built-in one. The user's own is never swapped for that without their word."""
    own, cls = index.vocabulary(old), method_class(old.name, version)
    if not own or own.version == cls.vocabulary_version:
        return own
    if own.kind in BUILT_IN and own.digest == built_in_vocabulary(own.kind, own.version).digest:
        return None
    raise VocabularyError(
        f"the index has a vocabulary of its own, which version {version} of {old.name} cannot use; "
        "make a new one with `lookalike train`, and a new index with it"
    )
