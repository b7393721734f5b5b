"""The inverted file of the keypoints: a few memory-mapped segments, and the newest pictures from the catalogue.

Its code is imported only when there is work for it, so that a search starts sooner.
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from lookalike.store.derived import Draft, Edition, Shelf
from lookalike.store.records import Commit
from lookalike.store.view import View

if TYPE_CHECKING:
    from lookalike.matching.inverted_file import Segment

_LONGEST_TAIL = 256
_BATCH = 2048
_GROWTH = 3
"""A segment is merged with the later ones until it is this many times their size, or full."""
_PARTS = {"ids": np.int64, "starts": np.uint32, "postings": np.uint64}


class Postings:
    def __init__(self, shelf: Shelf) -> None:
        self._shelf = shelf
        self._latest: tuple[Commit, Edition | None, list[Segment]] | None = None

    def segments(self, view: View) -> "list[Segment]":
        """Their ids are those of contents. They hold all that `view` has, and perhaps some that it has not."""
        latest = self._latest
        if latest and latest[0] == view.commit and latest[1] is self._shelf.current():
            return latest[2]
        self.catch_up(view)
        edition = self._shelf.current()
        segments = [*_published(edition), *_built_after(view, _last_published(edition))]
        self._latest = view.commit, edition, segments
        return segments

    def catch_up(self, view: View) -> None:
        """Publish the tail once it has grown long."""
        if _last_id(view) - _last_published(self._shelf.current()) > _LONGEST_TAIL:
            self._shelf.revise(view.commit, lambda draft: _extend(draft, view))

    def close(self) -> None:
        self._latest = None


def record_starts(view: View, length: int) -> Iterator[tuple[int, bytes]]:
    """Each content that has keypoints, with the first bytes of their record."""
    return view.sql("SELECT content_id, substr(data, 1, ?) FROM keypoints", length)


def _extend(draft: Draft, view: View) -> None:
    from lookalike.matching.inverted_file import MOST_PICTURES, merge_segments

    segments = _published(draft.previous)
    written = len(segments)
    for segment in _built_after(view, _last_published(draft.previous)):
        joined = [segment]
        while segments and len(segments[-1].ids) < _GROWTH * (size := sum(len(part.ids) for part in joined)):
            if len(segments[-1].ids) + size > MOST_PICTURES:
                break
            joined.insert(0, segments.pop())
        written = min(written, len(segments))
        segments.append(merge_segments(joined))
    for number in range(written, max(len(segments), draft.facts.get("segments", 0))):
        for part in _PARTS:
            draft.drop(f"{part}{number}")
            if number < len(segments):
                draft.append(f"{part}{number}", getattr(segments[number], part))
    draft.facts.update(segments=len(segments), last_id=_last_id(view))


def _published(edition: Edition | None) -> "list[Segment]":
    from lookalike.matching.inverted_file import Segment

    if not edition:
        return []
    return [
        Segment(*(edition.parts[f"{part}{number}"].view(dtype) for part, dtype in _PARTS.items()))
        for number in range(edition.facts["segments"])
    ]


def _built_after(view: View, keypoints_id: int) -> "Iterator[Segment]":
    from lookalike.matching.inverted_file import build_segment
    from lookalike.matching.keypoints import unpack

    cursor = view.sql("SELECT content_id, data FROM keypoints WHERE id > ? ORDER BY id", keypoints_id)
    while found := cursor.fetchmany(_BATCH):
        yield build_segment((content_id, unpack(data)) for content_id, data in found)


def _last_published(edition: Edition | None) -> int:
    return int(edition.facts["last_id"]) if edition else 0


def _last_id(view: View) -> int:
    return int(view.value("SELECT max(id) FROM keypoints") or 0)
