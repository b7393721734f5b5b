"""Finding a query's best rows in a large library from their signs, which take an eighth of the bytes."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lookalike.common.threads import thread_pool
from lookalike.ranking.blocks import take_rows
from lookalike.ranking.rows import Positions, Rows, Scorer, Scores, Signs

MOST_SCANNED = 50_000
"""Up to so many rows, scoring them all is about as quick."""

_FEWEST_PICKED, _PICKED_SHARE = 15_000, 0.025
_SAMPLED_PICKS, _SAMPLE_MARGIN = 300, 1.3
_ROWS_AT_ONCE, _SCORED_AT_ONCE = 2**17, 2**12


def signs_of(rows: Rows) -> Signs:
    return np.packbits(rows < 0, axis=1)


def promising(
    method: Scorer,
    query: object,
    blocks: Sequence[Rows],
    signs: Sequence[Signs],
    allowed: NDArray[np.bool_] | None,
    workers: int,
) -> tuple[Positions, Scores] | None:
    """The allowed rows whose signs agree best, in rising order, and their true scores. None if all should be scored.

    Which they are depends on the allowed rows alone, and not on their order.
    """
    total = sum(map(len, signs))
    if not total or (count := total if allowed is None else np.count_nonzero(allowed)) <= MOST_SCANNED:
        return None
    wanted = min(count, max(_FEWEST_PICKED, int(_PICKED_SHARE * count)))
    starts, stride = np.cumsum([0, *map(len, signs)]).tolist(), max(1, wanted // _SAMPLED_PICKS)
    chunks = [(number, start) for number, each in enumerate(signs) for start in range(0, len(each), _ROWS_AT_ONCE)]

    def agreement(number: int, part: slice) -> NDArray[np.int16]:
        """It is -1 for a row that is not allowed. `np.where` would take several times as long."""
        found = method.score_signs(query, np.ascontiguousarray(signs[number][part]))
        return found if allowed is None else (found + 1) * allowed[starts[number] : starts[number + 1]][part] - 1

    def reaching(floor: int, chunk: tuple[int, int]) -> tuple[Positions, NDArray[np.int16]]:
        number, start = chunk
        found = agreement(number, slice(start, start + _ROWS_AT_ONCE))
        places = np.flatnonzero(found >= floor)
        return starts[number] + start + places, found[places]

    sample = np.concatenate([agreement(number, slice(None, None, stride)) for number in range(len(signs))])
    place = max(0, len(sample) - int(_SAMPLE_MARGIN * wanted / stride))
    with thread_pool(workers) as pool:
        each: Any = pool.map if workers > 1 else map
        # The sample misleads if the rows repeat at its stride.
        for floor in (max(0, int(np.partition(sample, place)[place])), 0):
            positions, agreements = map(np.concatenate, zip(*each(partial(reaching, floor), chunks), strict=True))
            if len(positions) >= wanted:
                break
        positions = positions[agreements >= np.partition(agreements, -wanted)[-wanted]]
        parts = np.array_split(positions, 1 + len(positions) // _SCORED_AT_ONCE)
        return positions, np.concatenate(list(each(lambda part: method.score(query, take_rows(blocks, part)), parts)))
