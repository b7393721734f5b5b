"""Finding where a crop, an edited copy or an object appears."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import Any

from lookalike.common.paths import Folders, absolute
from lookalike.errors import PictureError
from lookalike.files.stamps import is_offline
from lookalike.filters import Filter
from lookalike.indexing.open_index import OpenIndex
from lookalike.lookup.examples import Example, Query, Stored, example_rows, find_stored, resolve_example
from lookalike.lookup.facts import facts_of
from lookalike.lookup.selection import checked_top, select
from lookalike.matching import keypoints
from lookalike.matching.keypoints import Features
from lookalike.matching.localisation import Placement, localise
from lookalike.matching.verification import BEST_COPY_SCORE, Copy, same_shape
from lookalike.matching.wide_baseline import Matcher
from lookalike.media.decode import decode
from lookalike.media.picture import DECODE_SIDE, Picture, Region, Source, shrink
from lookalike.methods.protocol import Method, checked_rows
from lookalike.ranking.rows import Rows
from lookalike.results import Entry, Location, Match
from lookalike.search.candidates import Candidates
from lookalike.search.expansion import expanded
from lookalike.store.records import StoredEntry
from lookalike.store.store import Store
from lookalike.store.tables.entries import entry_order
from lookalike.store.view import View

_DECODE_SIDE = 700
_BY_ROW = 20
_PATIENCE, _STRETCHED_PATIENCE = 30, 4
_STRETCHED_EFFORT = 0.1
_SMALLEST_SIDE = 16
_FEW_POINTS = 16
_SEVERAL = 2


@dataclass(frozen=True)
class _Query:
    size: tuple[int, int]
    row: Rows
    features: Features | None
    """None for an item or an offline file without keypoints."""
    picture: Picture | None = None


def locate(
    index: OpenIndex,
    query: Query,
    *,
    top: int,
    region: Region | None = None,
    within: Folders | None = None,
    where: Filter | None = None,
) -> list[Location]:
    top, store = checked_top(top), index.store
    source = query.path if isinstance(query, Entry | Match) else query
    is_moment = isinstance(query, Match) and bool(query.page or query.time)
    name = source if isinstance(source, str | os.PathLike) else None
    with store.read() as view:
        method, selection = index.method(view.sets.search), select(view, within, where)
        # Without keypoints only equal rows can match, and they need the same decoding.
        side = _DECODE_SIDE if view.sets.keypoints.is_wanted else DECODE_SIDE
        example = resolve_example(view, query, region, side)
        own = (
            example if isinstance(example, Stored) else find_stored(view, query) if region and not is_moment else None
        ) or Stored(0)
        asked = _prepare(store, view, method, example, source)
        features = asked.features
        is_blank = min(asked.size) < _SMALLEST_SIDE or bool(features and not len(features.codes))
        placements = {} if is_blank else _placements(view, Candidates(store, view, selection), method, asked)
        if own.picture_id and (region or not is_blank):
            left, upper = (max(0, int(each)) for each in region[:2]) if region else (0, 0)
            placements[own.picture_id] = Placement("copy", 1.0, (left, upper, *asked.size))
        found = [(file, seen) for picture, seen in placements.items() for file in selection.files_of(view, picture)]
        is_poor = features and (len(features.codes) < _FEW_POINTS or max(asked.size) < 2 * _SMALLEST_SIDE)
        if not found and (is_blank or is_poor):
            raise PictureError("the query has too little detail to be located; try a larger part of the picture", name)
        found.sort(key=lambda item: (-item[1].score, item[0].entry_id != own.entry_id, entry_order(item[0])))
        best: dict[int, tuple[StoredEntry, Placement]] = {}
        for file, seen in found:
            best.setdefault(file.entry_id, (file, seen))
        return [_location(view, *each) for each in islice(best.values(), top)]


def _location(view: View, file: StoredEntry, seen: Placement) -> Location:
    (left, upper, _, _), (x, y, width, height) = view.pictures.area(file.picture_id), seen.box
    return Location(score=seen.score, box=(left + x, upper + y, width, height), kind=seen.kind, **facts_of(file))


def _prepare(store: Store, view: View, method: Method[Any], example: Example, source: Source | None) -> _Query:
    if isinstance(example, Picture):
        picture = example
        row = checked_rows(method, [shrink(picture.pixels, 2 * DECODE_SIDE)])
    else:
        row = example_rows(store, view, method, [example])
        is_away = isinstance(source, str | os.PathLike) and is_offline(os.fsencode(absolute(source)))
        if source is None or is_away or view.pictures.video_of(example.picture_id):
            data = view.descriptors.get(view.sets.keypoints, example.picture_id)
            return _Query(view.pictures.area(example.picture_id)[2:], row, keypoints.unpack(data) if data else None)
        picture = decode(source, _DECODE_SIDE)
    return _Query((picture.width, picture.height), row, keypoints.extract_query(picture), picture)


def _placements(view: View, candidates: Candidates, method: Method[Any], query: _Query) -> dict[int, Placement]:
    alike = candidates.by_row(method, query.row, _BY_ROW)
    found = {
        picture_id: Placement("copy", BEST_COPY_SCORE, (0, 0, *candidates.size(picture_id)))
        for picture_id in alike
        if not (query.features and candidates.record(picture_id)) and _has_same_row(view, query, picture_id)
    }
    if not (features := query.features):
        return found
    tried: set[int] = set()

    def check(view: Matcher, picture_id: int, record: bytes) -> Placement | None:
        tried.add(picture_id)
        return localise(features, view, keypoints.unpack(record), candidates.size(picture_id))

    check_plain = partial(check, Matcher(features))
    found |= candidates.checked(candidates.by_points(features), check_plain, _PATIENCE)
    found |= candidates.checked([each for each in alike if each not in tried], check_plain, len(alike))
    if query.picture and not any(seen.kind == "copy" or seen.is_template for seen in found.values()):
        for stretched in keypoints.stretched_queries(query.picture):
            others = candidates.by_points(stretched, _STRETCHED_EFFORT)
            for picture_id, seen in candidates.checked(others, partial(check, Matcher(stretched)), _STRETCHED_PATIENCE):
                found[picture_id] = max(found.get(picture_id, seen), seen, key=lambda each: each.score)
    found |= dict(_sharing_only_a_template(found))
    return found | dict(_below_their_wholes(found)) | expanded(candidates, found)


def _sharing_only_a_template(found: Mapping[int, Placement]) -> Iterator[tuple[int, Placement]]:
    """What several other pictures share with the query is weak evidence, so then a copy must agree all over."""
    templates = [seen for seen in found.values() if seen.is_template]
    for picture_id, seen in found.items() if len(templates) >= _SEVERAL else ():
        if seen.kind == "copy" and seen.is_partly_changed:
            yield picture_id, replace(max(templates, key=lambda each: each.score), box=seen.box)


def _below_their_wholes(found: Mapping[int, Placement]) -> Iterator[tuple[int, Placement]]:
    """A crop that is not the query itself goes after the best picture that shows all that it does, and more."""
    copies = {picture_id: seen.copy for picture_id, seen in found.items() if seen.copy}
    by_score = sorted(copies.values(), key=lambda copy: -copy.score)
    for picture_id, part in copies.items():
        whole = None if part.is_edge_to_edge else next((each for each in by_score if _holds_more(each, part)), None)
        if whole and whole.score <= part.score:
            yield picture_id, replace(found[picture_id], score=round(whole.score - 0.0001, 4))


def _holds_more(whole: Copy, part: Copy) -> bool:
    return whole.shared[0] > part.shared[0] - 0.01 and whole.reach > 1.05 * part.reach


def _has_same_row(view: View, query: _Query, picture_id: int) -> bool:
    row = view.descriptors.get(view.sets.search, picture_id)
    return same_shape(view.pictures.size(picture_id), query.size) and row == query.row.tobytes()
