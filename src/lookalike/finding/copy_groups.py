"""Running the search for copies over an index, on all cores."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from lookalike.copies import inverted
from lookalike.copies.duplicate import Version, find_duplicate
from lookalike.copies.grouping import Grouper, Links, Pair, link
from lookalike.copies.keypoints import unpack
from lookalike.methods.protocol import Method
from lookalike.results import Progress, ProgressCallback
from lookalike.store.records import Entry
from lookalike.store.store import Store
from lookalike.store.view import View
from lookalike.threads import ordered_map

Item = TypeVar("Item")
Result = TypeVar("Result")
Groups = dict[int, dict[int, float]]
"""For each best copy, the others and their scores."""

_BATCH = 64
_PROBED_POINTS = 160
_POSTINGS_BUDGET = 250_000
_LEAST_VOTES = 4.0
_PROPOSALS = 24


def copy_groups(
    store: Store,
    method: Method[Any],
    files: Mapping[int, Sequence[Entry]],
    leaders: Set[int],
    least_score: float,
    progress: ProgressCallback,
) -> Groups:
    """Groups of the contents in `files`, each led by one of `leaders`."""
    with store.read() as view:
        segments = store.postings.segments(view)
        found = view.sql("SELECT content_id FROM keypoints JOIN contents ON contents.id = content_id ORDER BY hash")
        ids = [content_id for (content_id,) in found if content_id in files]
    numbers = np.full(max((int(segment.ids.max()) for segment in segments), default=0) + 1, -1, np.int32)
    numbers[ids] = np.arange(len(ids))

    def load(view: View, number: int) -> Version:
        content, names = view.content(ids[number]), tuple(os.path.basename(entry.path) for entry in files[ids[number]])
        return Version(view.keypoints(ids[number]) or b"", content.origin, content.size, names)

    def propose(view: View, number: int) -> NDArray[np.int32]:
        features = unpack(view.keypoints(ids[number]) or b"")
        probes = inverted.probes(features, features.codes[:_PROBED_POINTS, None])
        others = numbers[inverted.vote(segments, probes, budget=_POSTINGS_BUDGET, least=_LEAST_VOTES)[0]]
        return others[(others >= 0) & (others != number)][:_PROPOSALS]

    def check(view: View, pair: Pair) -> bool:
        return find_duplicate(load(view, pair[0]), load(view, pair[1])) is not None

    def split(view: View, links: Links) -> Groups:
        return Grouper(links, lambda n: load(view, n), lambda n: ids[n] in leaders, least_score).groups()

    proposals = np.full((len(ids), _PROPOSALS), -1, np.int32)
    for number, others in enumerate(_each(store, propose, range(len(ids)))):
        proposals[number, : len(others)] = others
        progress(Progress("matching", number + 1, len(ids)))
    sets = link(
        proposals, lambda pairs: _each(store, check, pairs), lambda n: progress(Progress("checking", n, _PROPOSALS))
    )
    groups = {}
    for done, some in enumerate(_each(store, split, sets), 1):
        for leader, members in some.items():
            groups[ids[leader]] = {ids[member]: score for member, score in members.items()}
        progress(Progress("grouping", done, len(sets)))
    return groups


def _each(store: Store, job: Callable[[View, Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    def run(start: int) -> list[Result]:
        with store.read() as view:
            return [job(view, item) for item in items[start : start + _BATCH]]

    for results in ordered_map(run, range(0, len(items), _BATCH)):
        yield from results
