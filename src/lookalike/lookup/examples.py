"""From the picture that a user asks with, to what is stored about it or else to its pixels."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from lookalike.common.paths import UserPath, absolute, as_path, spellings
from lookalike.errors import PictureError
from lookalike.files.reading import content_hash, is_encoded, open_source, rereadable
from lookalike.files.stamps import current_stamp
from lookalike.lookup.facts import as_entry
from lookalike.media.decode import decode, read_frame, read_picture
from lookalike.media.picture import DECODE_SIDE, Picture, Pixels, Region, Source
from lookalike.media.stills import Stills, is_video
from lookalike.media.video.sampling import spread
from lookalike.methods.protocol import Method, checked_rows
from lookalike.ranking.rows import Rows
from lookalike.results import Entry, Match
from lookalike.store.records import DamagedValueError, StoredEntry
from lookalike.store.store import Store
from lookalike.store.view import View

Query = Source | Entry | Match


@dataclass(frozen=True)
class Stored:
    """A whole picture that the index has described."""

    picture_id: int
    entry_id: int | None = None
    """Set if the query is itself an entry."""
    is_one_frame: bool = False
    """Otherwise a video's frame stands for all of it."""


@dataclass(frozen=True, eq=False)
class Clip(Picture):
    """A video that is not indexed. Where one picture is needed, it stands for its first frame."""

    frames: Sequence[Pixels]


Example = Stored | Picture

_ASKING_FRAMES = 12


def as_queries(pictures: Any) -> list[Query]:
    """From one picture, several, or None."""
    if pictures is None:
        return []
    are_several = isinstance(pictures, Sequence) and not is_encoded(pictures)
    return list(map(rereadable, pictures if are_several else [pictures]))


def resolve_example(view: View, query: Query, region: Region | None = None, side: int = DECODE_SIDE) -> Example:
    if isinstance(query, Match):
        return _matched(view, query, region, side)
    if (
        isinstance(query, Entry)
        and region is None
        and (file := view.entries.by_id(query.id))
        and file.hash.hex() == query.hash
    ):
        return Stored(file.picture_id, file.entry_id)
    if isinstance(query, Entry) and query.path is None and region is None:
        raise PictureError("that item has been replaced or deleted", query.key)
    source = source_of(query)
    if not is_encoded(source):
        return decode(source, side, region=region)
    own = find_file(view, source) if isinstance(source, str | os.PathLike) else None
    if own:
        stamp = current_stamp(os.fsencode(absolute(source)))  # type: ignore[arg-type]
        if region is None and (stamp is None or (stamp == own.stamp and not own.is_provisional)):
            return Stored(own.picture_id, own.entry_id)
        if stamp is None:
            raise PictureError("it is offline, and a region needs the picture itself", as_path(own.path))
    with open_source(source) as (opened, name):
        if region is None and (picture_id := view.pictures.first_of(content_hash(opened))):
            return Stored(picture_id, own.entry_id if own else None)
        if is_video(opened, name):
            return read_frame(opened, 0, side, region) if region else _clip(Stills(opened, name))
        return read_picture(opened, name, side, region=region)[0]


def _matched(view: View, match: Match, region: Region | None, side: int) -> Example:
    """A result stands for the page or the second that matched."""
    file = find_file(view, match.path) if match.path else view.entries.item(match.key.encode())
    if match.page is None and match.time is None:
        return resolve_example(view, as_entry(file) if file and not match.path else source_of(match), region, side)
    if file and region is None and match.offline:
        pictures = (
            each for other in view.pictures.siblings(file.picture_id) for each in view.entries.of_picture(other)[:1]
        )
        nearest = min(pictures, key=lambda each: abs((each.time or each.page or 0) - (match.time or match.page or 0)))
        return Stored(nearest.picture_id, file.entry_id, is_one_frame=True)
    return decoded(match, side, region)


def decoded(query: Query, side: int = DECODE_SIDE, region: Region | None = None) -> Picture:
    """A result gives the page or second that matched, and any other video its first frame."""
    page, time = (query.page, query.time) if isinstance(query, Entry | Match) else (None, None)
    return decode(source_of(query), side, page=page, time=time, region=region)


def as_frames(view: View, example: Example) -> list[Example]:
    """Some of a video's, evenly spread. Empty for anything else."""
    if isinstance(example, Stored):
        ids = (
            view.pictures.siblings(example.picture_id)
            if view.pictures.video_of(example.picture_id) and not example.is_one_frame
            else []
        )
        return list(map(Stored, spread(ids, _ASKING_FRAMES)))
    return [Picture(each, example.width, example.height) for each in getattr(example, "frames", ())]


def _clip(stills: Stills) -> Clip:
    kept, stride = list[Picture](), 1
    for number, still in enumerate(stills):
        kept += [] if number % stride else [still.picture]
        if len(kept) == 2 * _ASKING_FRAMES:
            kept, stride = kept[::2], 2 * stride
    return Clip(kept[0].pixels, kept[0].width, kept[0].height, [each.pixels for each in spread(kept, _ASKING_FRAMES)])


def find_stored(view: View, query: Query) -> Stored | None:
    """By the bytes that a file holds now."""
    if not is_encoded(source := source_of(query)):
        return None
    with open_source(source) as (opened, _):
        picture_id = view.pictures.first_of(content_hash(opened))
    own = find_file(view, source) if isinstance(source, str | os.PathLike) else None
    return Stored(picture_id, own.entry_id if own else None) if picture_id else None


def source_of(query: Query) -> Source:
    if not isinstance(query, Entry | Match):
        return query
    if query.path is None:
        raise PictureError("this needs the picture itself, and an item's original is not kept", query.key)
    return query.path


def find_file(view: View, path: UserPath) -> StoredEntry | None:
    return next(filter(None, map(view.entries.at, spellings(path))), None)


def example_rows(store: Store, view: View, method: Method[Any], examples: list[Example]) -> Rows:
    rows = np.empty((len(examples), method.row_width), method.row_dtype)
    for row, example in zip(rows, examples, strict=True):
        if isinstance(example, Picture):
            row[:] = checked_rows(method, [example.pixels])[0]
        elif (stored := store.matrix(view.sets.search).row(view, example.picture_id)) is not None:
            row[:] = stored
        else:
            raise DamagedValueError("a picture has no row")
    return rows
