"""Finding where a crop, an edited copy or an object appears."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from lookalike.common.paths import Folders, Scope, absolute, path_order
from lookalike.errors import PictureError
from lookalike.matching import hamming_embedding, inverted_file, keypoints
from lookalike.matching.keypoints import Features
from lookalike.matching.localisation import Placement, localise
from lookalike.matching.verification import BEST_COPY_SCORE, same_shape
from lookalike.media.decode import decode
from lookalike.media.picture import DECODE_SIDE, Picture, Region, Source, shrink
from lookalike.media.stamps import is_offline
from lookalike.methods.protocol import Method, Rows, checked_rows
from lookalike.methods.ranking import rank
from lookalike.results import Location
from lookalike.search.by_example import checked_top
from lookalike.search.examples import Example, Query, Stored, example_rows, resolve_example, source_of
from lookalike.search.facts import facts_of
from lookalike.search.scope import resolve_scope
from lookalike.store.records import KEYPOINTS_ROLE
from lookalike.store.store import Store
from lookalike.store.view import View

_DECODE_SIDE = 700
_DOUBTS = 3
_POSTINGS_BUDGET = 12_000_000
_LEAST_VOTES = 1.5
_BY_ROW = 10
_PATIENCE = 24
"""The candidates of the inverted file are checked until this many have failed."""
_MOST_CHECKS = 1000
_SMALLEST_SIDE = 16
_FEW_POINTS = 16


@dataclass(frozen=True)
class _Query:
    size: tuple[int, int]
    row: Rows
    features: Features | None
    """None for an offline entry without keypoints."""
    probes: inverted_file.Probes | None


def locate(
    store: Store,
    method: Method[Any],
    query: Query,
    *,
    top: int,
    region: Region | None = None,
    within: Folders | None = None,
) -> list[Location]:
    top, source = checked_top(top), source_of(query)
    name = source if isinstance(source, str | os.PathLike) else None
    with store.read() as view:
        scope = resolve_scope(view, within)
        # Without keypoints only equal rows can match, and they need the same decoding.
        side = _DECODE_SIDE if view.set_for(KEYPOINTS_ROLE).is_wanted else DECODE_SIDE
        example = resolve_example(view, query, region, side)
        asked = _prepare(store, view, method, example, source)
        features = asked.features
        if min(asked.size) < _SMALLEST_SIDE or (features and not len(features.codes)):
            raise _too_little_detail(name)
        placements = dict(_placements(store, view, method, asked, scope))
        own = example if isinstance(example, Stored) else Stored(0)
        if own.picture_id:
            placements[own.picture_id] = Placement("copy", 1.0, (0, 0, *asked.size))
        found = [(file, seen) for picture, seen in placements.items() for file in view.files_of(picture, scope)]
        if not found and features and (len(features.codes) < _FEW_POINTS or max(asked.size) < 2 * _SMALLEST_SIDE):
            raise _too_little_detail(name)
        found.sort(key=lambda item: (-item[1].score, item[0].path != own.own_path, path_order(item[0].path)))
        return [
            Location(score=seen.score, box=seen.box, kind=seen.kind, **facts_of(file)) for file, seen in found[:top]
        ]


def _too_little_detail(name: object) -> PictureError:
    return PictureError("the query has too little detail to be located; try a larger part of the picture", name)


def _prepare(store: Store, view: View, method: Method[Any], example: Example, source: Source) -> _Query:
    if isinstance(example, Picture):
        picture = example
        row = checked_rows(method, [shrink(picture.pixels, 2 * DECODE_SIDE)])
    else:
        row = example_rows(store, view, method, [example])
        if isinstance(source, str | os.PathLike) and is_offline(os.fsencode(absolute(source))):
            data = view.descriptor(store.keypoints_set, example.picture_id)
            stored = keypoints.unpack(data) if data else None
            probes = inverted_file.probes(stored, stored.codes[:, None]) if stored else None
            return _Query(view.picture_size(example.picture_id), row, stored, probes)
        picture = decode(source, _DECODE_SIDE)
    features, values = keypoints.extract_query(picture)
    probes = inverted_file.probes(features, hamming_embedding.likely_codes(values, _DOUBTS))
    return _Query((picture.width, picture.height), row, features, probes)


def _placements(
    store: Store, view: View, method: Method[Any], query: _Query, scope: Scope | None
) -> Iterator[tuple[int, Placement]]:
    table = store.rows.table(view)
    allowed = table.allowed(view, scope)
    checked: dict[bytes, Placement | None] = {}  # Files that differ only in their metadata share one check.

    def check(picture_id: int) -> Placement | None:
        data = view.descriptor(store.keypoints_set, picture_id)
        if data is None or query.features is None:
            return _by_row_alone(store, view, query, picture_id)
        if data not in checked:
            checked[data] = localise(query.features, keypoints.unpack(data), view.picture_size(picture_id))
        return checked[data]

    if query.probes:
        ids, _ = inverted_file.vote(
            store.postings.segments(view), query.probes, budget=_POSTINGS_BUDGET, least=_LEAST_VOTES
        )
        positions = table.positions(ids)
        failures = 0
        for picture_id in ids[(positions >= 0) & (True if allowed is None else allowed[positions])].tolist():
            before = len(checked)
            if seen := check(picture_id):
                yield picture_id, seen
            elif len(checked) > before:
                failures += 1
            if failures == _PATIENCE or len(checked) == _MOST_CHECKS:
                break
    alike = method.combine(query.row, method.default_weights)
    for picture_id in table.picture_ids(rank(method, alike, table.blocks, _BY_ROW, allowed=allowed)[0]).tolist():
        if seen := check(picture_id):
            yield picture_id, seen


def _by_row_alone(store: Store, view: View, query: _Query, picture_id: int) -> Placement | None:
    size = view.picture_size(picture_id)
    if same_shape(size, query.size) and view.descriptor(store.search_set, picture_id) == query.row.tobytes():
        return Placement("copy", BEST_COPY_SCORE, (0, 0, *size))
    return None
