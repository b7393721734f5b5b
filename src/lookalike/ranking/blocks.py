"""Rows that lie in several blocks, and are counted as if they were one matrix."""

from collections.abc import Sequence

import numpy as np

from lookalike.ranking.rows import Positions, Rows


def take_rows(blocks: Sequence[Rows], positions: Positions) -> Rows:
    """The rows at `positions`, which count through `blocks`."""
    if positions.max(initial=0) < len(blocks[0]):
        return blocks[0].take(positions, axis=0)
    taken, start = np.empty((len(positions), blocks[0].shape[1]), blocks[0].dtype), 0
    for block in blocks:
        here = (positions >= start) & (positions < start + len(block))
        taken[here] = block[positions[here] - start]
        start += len(block)
    return taken
