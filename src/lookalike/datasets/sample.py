"""Picking a few pictures that stand for many: maximal marginal relevance (Carbonell and Goldstein, 1998)."""

import os
from collections.abc import Iterator
from itertools import islice

import numpy as np

from lookalike.common.paths import Folders, UserPath
from lookalike.datasets.classification.embedding import listed_vectors
from lookalike.datasets.classification.model import Neighbourhood
from lookalike.errors import ArgumentError
from lookalike.files.copying import copy_files
from lookalike.files.moving import writable_folder
from lookalike.filters import Filter
from lookalike.indexing.open_index import OpenIndex
from lookalike.lookup import browse
from lookalike.lookup.listing import Listing
from lookalike.ranking.compact import Floats, unit
from lookalike.results import Entry, Progress, ProgressCallback

_POOL = 10_000
"""So many pictures are compared with each other at a time. In a larger library they are a random part of it."""
_PICKS_PER_POOL = 2000
_AXES = 48
_NEIGHBOURS_SHARE = 0.01
_NOVELTY = 1.5
"""What it counts to be unlike those that are chosen, against being typical."""


def sample(
    index: OpenIndex,
    count: int,
    within: Folders | None,
    where: Filter | None,
    copy_to: UserPath | None,
    progress: ProgressCallback,
) -> list[Entry]:
    if not hasattr(count, "__index__") or count < 0:
        raise ArgumentError(f"count must be an integer that is not negative, not {count!r:.40}")
    target = None if copy_to is None else writable_folder(copy_to)
    listing = Listing.read(index, within, where)
    entries = {entry.key: entry for entry in browse.entries(index.store, within, where, None, None, True)}
    # Hashes are a random order in which no name has a say. Of identical files, the first stands for all.
    by_hash = {entries[key].hash: at for at, key in reversed(list(enumerate(listing.keys))) if key in entries}
    picked = []
    for place in islice(_in_order(listing, [by_hash[each] for each in sorted(by_hash)]), min(count, len(by_hash))):
        picked.append(entries[listing.keys[place]])
        progress(Progress("choosing", len(picked), min(count, len(by_hash))))
    if target:
        copy_files([(os.fsencode(entry.path), target) for entry in picked if entry.path], progress)
    return picked


def _in_order(listing: Listing, places: list[int]) -> Iterator[int]:
    while pool := places[:_POOL]:
        vectors = listed_vectors(listing, pool)
        chosen = set()
        for at in islice(_covering(vectors), _PICKS_PER_POOL if len(places) > _POOL else None):
            chosen.add(pool[at])
            yield pool[at]
        places = places[_POOL:] + [place for place in pool if place not in chosen]


def _covering(vectors: Floats) -> Iterator[int]:
    """Each next one is typical of many, and unlike all that came before. Oddities come last."""
    vectors = _whitened(Neighbourhood(vectors).smoothed if len(vectors) > 1 else vectors)
    near = min(len(vectors), max(3, round(_NEIGHBOURS_SHARE * len(vectors))))
    blocks = np.array_split(vectors, 1 + len(vectors) // 500)
    typical = np.concatenate([np.partition(each @ vectors.T, -near)[:, -near:].mean(axis=1) for each in blocks])
    likeness = np.zeros(len(vectors), np.float32)
    for _ in vectors:
        yield (at := int((typical - _NOVELTY * likeness).argmax()))
        np.maximum(likeness, vectors @ vectors[at], out=likeness)
        likeness[at] = np.inf


def _whitened(vectors: Floats) -> Floats:
    """So that the commonest differences do not drown the others. Few pictures show only a few axes."""
    centred = unit(vectors - vectors.mean(axis=0))
    variances, axes = (each[..., -min(_AXES, 2 + len(vectors) // 32) :] for each in np.linalg.eigh(centred.T @ centred))
    return unit((centred @ (axes / np.sqrt(np.maximum(variances, 1e-3 * variances[-1] + 1e-9)))).astype(np.float32))
