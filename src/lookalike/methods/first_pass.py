"""Finding a query's best rows in a large library from their signs, which take an eighth of the bytes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lookalike.common.threads import ordered_map
from lookalike.methods.protocol import Method, Positions, Rows, Scores, Signs

MOST_SCANNED = 50_000
"""Up to so many rows, scoring them all is about as quick."""

_FEWEST_PICKED, _PICKED_SHARE = 15_000, 0.025
_SAMPLED_PICKS = 300
_ROWS_AT_ONCE = 2**17


def signs_of(rows: Rows) -> Signs:
    return np.packbits(rows < 0, axis=1)


def promising(
    method: Method[Any],
    query: object,
    blocks: Sequence[Rows],
    signs: Sequence[Signs],
    allowed: NDArray[np.bool_] | None,
    workers: int,
) -> tuple[Positions, Scores] | None:
    """The allowed rows whose signs agree best, in rising order, and their true scores. None if all should be scored."""
    if (total := sum(map(len, signs))) <= MOST_SCANNED:
        return None
    wanted = max(_FEWEST_PICKED, int(_PICKED_SHARE * total))
    starts, stride = np.cumsum([0, *map(len, signs)]).tolist(), max(1, wanted // _SAMPLED_PICKS)

    def agreement(number: int, part: slice) -> NDArray[np.int16]:
        found = method.score_signs(query, np.ascontiguousarray(signs[number][part]))
        return found if allowed is None else np.where(allowed[starts[number] : starts[number + 1]][part], found, -1)

    sample = np.concatenate([agreement(number, slice(None, None, stride)) for number in range(len(signs))])
    place = max(0, len(sample) - wanted // stride)
    floor = max(0, int(np.partition(sample, place)[place]))

    def pick(chunk: tuple[int, int]) -> tuple[Positions, Scores]:
        number, start = chunk
        places = start + np.flatnonzero(agreement(number, slice(start, start + _ROWS_AT_ONCE)) >= floor)
        return starts[number] + places, method.score(query, blocks[number].take(places, axis=0))

    chunks = [(number, start) for number, each in enumerate(signs) for start in range(0, len(each), _ROWS_AT_ONCE)]
    picks = ordered_map(pick, chunks, workers) if workers > 1 else map(pick, chunks)
    positions, scores = map(np.concatenate, zip(*picks, strict=True))
    # The sample misleads if the rows repeat at its stride.
    return (positions, scores) if not floor or len(positions) > wanted // 2 else None
