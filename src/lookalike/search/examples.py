"""From the picture that a user asks with, to what is stored about it or else to its pixels."""

import os
from dataclasses import dataclass
from typing import Any

import numpy as np

from lookalike.common.paths import UserPath, absolute, spellings
from lookalike.errors import PictureError
from lookalike.media import Picture, Region, Source, decode
from lookalike.media.decode import decode_file
from lookalike.media.files import content_hash, open_file
from lookalike.media.formats import is_raw_name
from lookalike.media.walk import stamp_of
from lookalike.methods.protocol import Method, Rows
from lookalike.store.records import Entry, as_path
from lookalike.store.view import View


@dataclass(frozen=True)
class Stored:
    """A whole picture that the index has described."""

    content_id: int
    own_path: bytes | None = None
    """Set if the query is itself an entry."""


Example = Stored | Picture


def resolve_example(view: View, source: Source | Stored, side: int, region: Region | None = None) -> Example:
    if isinstance(source, Stored):
        return source
    if not isinstance(source, str | os.PathLike):
        return decode(source, side, region=region)
    path, entry = absolute(source), find_entry(view, source)
    try:
        stamp = stamp_of(path.stat())
    except OSError:
        stamp = None
    if entry and region is None and stamp in (None, entry.stamp):
        return Stored(entry.content_id, entry.path)
    if entry and stamp is None:
        raise PictureError("it is offline, and a region needs the picture itself", as_path(entry.path))
    with open_file(path) as file:
        if region is None and (content_id := view.content_id(content_hash(file))):
            return Stored(content_id, entry.path if entry else None)
        return decode_file(file, side, is_raw=is_raw_name(path), region=region)


def find_entry(view: View, path: UserPath) -> Entry | None:
    return next(filter(None, map(view.entry_at, spellings(path))), None)


def example_rows(view: View, method: Method[Any], examples: list[Example]) -> Rows:
    rows = np.empty((len(examples), method.row_width), method.row_dtype)
    for row, example in zip(rows, examples, strict=True):
        if isinstance(example, Stored):
            row[:] = np.frombuffer(view.content(example.content_id).row, method.row_dtype)
        else:
            row[:] = method.describe([example.pixels])[0]
    return rows
