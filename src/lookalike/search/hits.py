"""From ranked pictures to files, each of which is listed once, with its best page or frame."""

from collections.abc import Callable

from lookalike.lookup.selection import Selection
from lookalike.store.records import StoredEntry
from lookalike.store.view import View

Scored = list[tuple[int, float]]
"""Pictures' ids with their scores, best first."""
Ranking = Callable[[int], Scored]
"""It gives at least so many, if there are."""
Hit = tuple[StoredEntry, float]

_DEEPER = 8


def hits_of(view: View, selection: Selection, ranking: Ranking, top: int) -> list[Hit]:
    """The best `top` files, and perhaps more."""
    depth = top
    while True:
        scored, best, floor = ranking(depth), dict[int, Hit](), None
        for picture_id, score in scored:
            if floor is not None and score < floor:
                break
            for file in selection.files_of(view, picture_id):
                best.setdefault(file.entry_id, (file, score))
            floor = score if len(best) >= top else None
        if len(best) >= top or len(scored) < depth:
            return list(best.values())
        depth *= _DEEPER
