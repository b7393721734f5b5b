"""Finding where a crop, an edited copy or an object appears."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from lookalike.common.paths import Scope, path_order
from lookalike.common.threads import one_inner_thread
from lookalike.errors import PictureError
from lookalike.matching import hamming_embedding, inverted_file, keypoints
from lookalike.matching.keypoints import Features
from lookalike.matching.localisation import Placement, localise
from lookalike.matching.verification import BEST_COPY_SCORE, same_shape
from lookalike.media import Picture, Region, Source, decode
from lookalike.media.picture import shrink
from lookalike.methods.protocol import Method, Rows
from lookalike.methods.ranking import rank
from lookalike.results import Location
from lookalike.search.by_example import checked_top, is_offline
from lookalike.search.examples import Example, Stored, example_rows, resolve_example
from lookalike.search.scope import Folders, resolve_scope
from lookalike.store.records import as_path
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
    query: Source | Stored,
    *,
    top: int,
    region: Region | None = None,
    within: Folders | None = None,
) -> list[Location]:
    top = checked_top(top)
    name = query if isinstance(query, str | os.PathLike) else None
    with store.read() as view, one_inner_thread():
        scope = resolve_scope(view, within)
        # Without keypoints only equal rows can match, and they need the same decoding.
        example = resolve_example(
            view, query, _DECODE_SIDE if view.settings().keypoints else method.decode_side, region
        )
        asked = _prepare(view, method, example, name)
        features = asked.features
        if min(asked.size) < _SMALLEST_SIDE or (features and not len(features.codes)):
            raise _too_little_detail(name)
        placements = dict(_placements(store, view, method, asked, scope))
        own = example if isinstance(example, Stored) else Stored(0)
        if own.content_id:
            placements[own.content_id] = Placement("copy", 1.0, (0, 0, *asked.size))
        found = [
            (entry.path, seen) for content, seen in placements.items() for entry in view.entries_of(content, scope)
        ]
    if not found and features and (len(features.codes) < _FEW_POINTS or max(asked.size) < 2 * _SMALLEST_SIDE):
        raise _too_little_detail(name)
    found.sort(key=lambda item: (-item[1].score, item[0] != own.own_path, path_order(item[0])))
    return [Location(as_path(path), seen.score, is_offline(path), seen.box, seen.kind) for path, seen in found[:top]]


def _too_little_detail(name: object) -> PictureError:
    return PictureError("the query has too little detail to be located; try a larger part of the picture", name)


def _prepare(view: View, method: Method[Any], example: Example, name: str | os.PathLike[str] | None) -> _Query:
    if isinstance(example, Picture):
        picture = example
        row = method.describe([shrink(picture.pixels, 2 * method.decode_side)])
    else:
        row = example_rows(view, method, [example])
        if name is None or not os.path.exists(os.path.expanduser(name)):
            content, data = view.content(example.content_id), view.keypoints(example.content_id)
            stored = keypoints.unpack(data) if data else None
            probes = inverted_file.probes(stored, stored.codes[:, None]) if stored else None
            return _Query((content.width, content.height), row, stored, probes)
        picture = decode(name, _DECODE_SIDE)
    features, values = keypoints.extract_query(picture)
    probes = inverted_file.probes(features, hamming_embedding.likely_codes(values, _DOUBTS))
    return _Query((picture.width, picture.height), row, features, probes)


def _placements(
    store: Store, view: View, method: Method[Any], query: _Query, scope: Scope | None
) -> Iterator[tuple[int, Placement]]:
    table = store.rows.table(view)
    allowed = table.allowed(view, scope)
    checked: dict[bytes, Placement | None] = {}  # Files that differ only in their metadata share one check.

    def check(content_id: int) -> Placement | None:
        data = view.keypoints(content_id)
        if data is None or query.features is None:
            return _by_row_alone(view, query, content_id)
        if data not in checked:
            checked[data] = localise(query.features, keypoints.unpack(data))
        return checked[data]

    if query.probes:
        ids, _ = inverted_file.vote(
            store.postings.segments(view), query.probes, budget=_POSTINGS_BUDGET, least=_LEAST_VOTES
        )
        positions = table.positions(ids)
        failures = 0
        for content_id in ids[(positions >= 0) & (True if allowed is None else allowed[positions])].tolist():
            before = len(checked)
            if seen := check(content_id):
                yield content_id, seen
            elif len(checked) > before:
                failures += 1
            if failures == _PATIENCE or len(checked) == _MOST_CHECKS:
                break
    alike = method.combine(query.row, query.row[:0], method.default_weights)
    for content_id in table.content_ids(rank(method, alike, table.blocks, _BY_ROW, allowed=allowed)[0]).tolist():
        if seen := check(content_id):
            yield content_id, seen


def _by_row_alone(view: View, query: _Query, content_id: int) -> Placement | None:
    content = view.content(content_id)
    size = content.width, content.height
    if same_shape(size, query.size) and content.row == query.row.tobytes():
        return Placement("copy", BEST_COPY_SCORE, (0, 0, *size))
    return None
