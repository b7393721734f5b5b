"""Spending a search's budget, and keeping what it buys."""

import logging
from collections.abc import Iterator
from typing import Any

import numpy as np

from lookalike.common.threads import worker_count
from lookalike.errors import StoreError
from lookalike.indexing import gaps, text
from lookalike.indexing.commit import in_turns
from lookalike.indexing.text import TextRow
from lookalike.lookup.text_rows import Seen
from lookalike.methods.neural.text import TextMethod, TextQuery
from lookalike.methods.protocol import Method
from lookalike.ranking.blocks import take_rows
from lookalike.ranking.compact import Floats
from lookalike.ranking.gp_ucb import Guide
from lookalike.ranking.rows import Ids
from lookalike.results import Progress, ProgressCallback
from lookalike.store.store import Store

log = logging.getLogger(__name__)

_SMALLEST_ROUND = 4
"""Smaller rounds learn no sooner, and leave cores waiting."""
_RETURNED_SHARE = 0.25
"""At least so much of a budget may go on the best pictures that are back after being seen as thumbnails."""


def describe_promising(
    store: Store,
    cheap: Method[Any],
    method: TextMethod,
    query: TextQuery,
    seen: Seen,
    cosines: Floats,
    budget: int,
    progress: ProgressCallback,
) -> bool:
    """`seen` and `cosines` are brought up to date. True unless something could not be kept."""
    unseen = _describable(store, seen.pictures[np.isnan(cosines[seen.pictures])])
    returned = _returned(store, seen, cosines, max(int(np.ceil(_RETURNED_SHARE * budget)), budget - len(unseen)))
    guided = min(budget - len(returned), len(unseen))
    if not (total := guided + len(returned)):
        return True

    def rows_of(picture_ids: Ids) -> Floats:
        return cheap.as_floats(take_rows(seen.table.blocks, seen.table.positions(picture_ids)))

    def rounds() -> Iterator[Ids]:
        yield returned
        if guided == len(unseen):
            yield unseen
            return
        guide, left = Guide(rows_of, unseen, guided), guided
        size = max(worker_count(), _SMALLEST_ROUND)
        while left:
            yield (chosen := guide.choose(cosines, min(size, left)))
            left -= len(chosen)

    def described() -> Iterator[list[TextRow]]:
        for chosen in rounds():
            for found in text.describe(store, method, chosen, None):
                seen.add(found, query, cosines)
                yield found

    were_kept: list[bool] = []
    in_turns(
        described(),
        lambda found: were_kept.append(_keep(store, method, found)),
        lambda done: progress(Progress(text.STAGE, done, total)),
    )
    return all(were_kept)


def _keep(store: Store, method: TextMethod, found: list[TextRow]) -> bool:
    """It never holds the writer's lock, so a search keeps no `add` waiting."""
    try:
        if not store.is_free():
            return False
        with store.edit() as edit:
            for each in found:
                text.write(method, edit, each)
    except StoreError as error:
        log.info("what the model has described is not kept: %s", error)
        return False
    return True


def _describable(store: Store, picture_ids: Ids) -> Ids:
    """Those with a thumbnail, or perhaps a file."""
    if not len(picture_ids):
        return picture_ids
    with store.read() as view:
        has_thumbnail = view.are_described(view.keypoints_set, picture_ids)
        return np.union1d(picture_ids[has_thumbnail], gaps.within_reach(view, picture_ids[~has_thumbnail]))


def _returned(store: Store, seen: Seen, cosines: Floats, most: int) -> Ids:
    """The best first."""
    back: list[int] = []
    if len(picture_ids := seen.only_as_thumbnails()):
        with store.read() as view:
            picture_ids = gaps.within_reach(view, picture_ids)
            for picture_id in picture_ids[np.argsort(-cosines[picture_ids])].tolist():
                if len(back) == most:
                    break
                back += [picture_id] if any(map(text.may_be_unchanged, view.files_of(picture_id))) else []
    return np.array(back, np.int64)
