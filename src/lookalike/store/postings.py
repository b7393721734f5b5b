"""The inverted file of the keypoints: a few memory-mapped segments, and the newest pictures from the catalogue.

Its code is imported only when there is work for it, so that a search starts sooner.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from lookalike.store.derived import DerivedFiles, Draft, Snapshot
from lookalike.store.records import Commit, DescriptorSet
from lookalike.store.view import View

if TYPE_CHECKING:
    from lookalike.matching.inverted_file import Segment

_LONGEST_TAIL = 256
_BATCH = 2048
_GROWTH = 3
"""A segment is merged with the later ones until it is this many times their size, or full."""
_MERGED_AT_ONCE = 2**18  # Postings. A full segment has a hundred times as many.
_PARTS = {"ids": np.int64, "starts": np.uint32, "postings": np.uint64}


class Postings:
    def __init__(self, of: DescriptorSet, files: DerivedFiles) -> None:
        self.set, self.files = of, files
        self._latest: tuple[Commit, Snapshot | None, list[Segment]] | None = None

    def segments(self, view: View) -> "list[Segment]":
        """Their ids are those of pictures. They hold all that `view` has, and perhaps some that it has not."""
        latest, snapshot = self._latest, self.files.checked()
        if latest and latest[0] == view.commit and latest[1] is snapshot:
            return latest[2]
        self.catch_up(view)
        snapshot = self.files.checked()
        segments = [*_published(snapshot), *self._built_after(view, _last_published(snapshot))]
        self._latest = view.commit, snapshot, segments
        return segments

    def catch_up(self, view: View) -> None:
        """Publish the tail once it has grown long. Stale files are replaced in any case, to give their space back."""
        last_id = view.descriptors.last(self.set)[0]
        if last_id - _last_published(self.files.latest()) > _LONGEST_TAIL or self.files.are_stale():
            self._latest = None
            self.files.revise(view.commit, lambda draft: self._extend(draft, view), reads=True)

    def close(self) -> None:
        self._latest = None
        self.files.close()

    def _extend(self, draft: Draft, view: View) -> None:
        from lookalike.matching.inverted_file import MOST_PICTURES

        count, last_id = draft.facts.get("segments", 0), draft.facts.get("last_id", 0)
        for newest in self._built_after(view, last_id):
            first, size = count, len(newest.ids)
            while first and (before := draft.parts[f"ids{first - 1}"].size // 8) < _GROWTH * size:
                if before + size > MOST_PICTURES:
                    break
                first, size = first - 1, size + before
            _merge(draft, range(first, count), newest)
            count = first + 1
        draft.facts.update(segments=count, last_id=max(last_id, view.descriptors.last(self.set)[0]))

    def _built_after(self, view: View, last_id: int) -> "Iterator[Segment]":
        from lookalike.matching.inverted_file import build_segment
        from lookalike.matching.keypoints import unpack

        for found in view.descriptors.after(self.set, last_id, _BATCH):
            yield build_segment((picture_id, unpack(data)) for picture_id, data in found)


def _merge(draft: Draft, numbers: range, newest: "Segment") -> None:
    """Put one segment in the place of the draft's last ones and `newest`, a range of words at a time."""
    from lookalike.matching.inverted_file import Segment, merge_segments

    parts = [{name: draft.parts.pop(f"{name}{number}") for name in _PARTS} for number in numbers]
    ids, starts = ([draft.read(each[name], _PARTS[name]) for each in parts] for name in ("ids", "starts"))
    merged_starts = np.asarray(sum(starts, newest.starts), np.uint32)
    draft.append(f"ids{numbers.start}", np.concatenate([*ids, newest.ids]))
    draft.append(f"starts{numbers.start}", merged_starts)
    cuts = np.searchsorted(merged_starts, np.arange(0, merged_starts[-1], _MERGED_AT_ONCE))
    for low, high in pairwise(np.unique([0, *cuts, len(merged_starts) - 1]).tolist()):
        pieces = [
            Segment(
                own_ids,
                own[low : high + 1] - own[low],
                draft.read(each["postings"], np.uint64, int(own[low]), int(own[high] - own[low])),
            )
            for each, own_ids, own in zip(parts, ids, starts, strict=True)
        ]
        own = newest.starts[low : high + 1]
        pieces.append(Segment(newest.ids, own - own[0], newest.postings[own[0] : own[-1]]))
        draft.append(f"postings{numbers.start}", merge_segments(pieces).postings)


def _published(snapshot: Snapshot | None) -> "list[Segment]":
    from lookalike.matching.inverted_file import Segment

    if not snapshot:
        return []
    return [
        Segment(*(snapshot.arrays[f"{name}{number}"].view(dtype) for name, dtype in _PARTS.items()))
        for number in range(snapshot.facts["segments"])
    ]


def _last_published(snapshot: Snapshot | None) -> int:
    return int(snapshot.facts["last_id"]) if snapshot else 0
