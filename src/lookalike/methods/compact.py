"""Rows of 8-bit numbers that hold one unit vector for each part, and the scan that compares them by cosine."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lookalike.common.compiled import kernel
from lookalike.methods.protocol import Scores

Floats = NDArray[np.float32]
Codes = NDArray[np.int8]

SCALE_BYTES = 4
"""Each part ends with one float32, which brings its codes back to unit length."""

_LARGEST_CODE = 127


@dataclass(frozen=True)
class CompactQuery:
    """A unit vector for each part, and how much each part counts."""

    vector: Floats
    """The parts side by side, each scaled by the root of its weight, as `CompactLayout.as_floats` gives them."""
    weights: tuple[float, ...]
    codes: NDArray[np.int16]
    """As wide as a row, and zero under the rows' scales."""
    factors: Floats
    """For each part, its weight divided by the length of its codes."""


class CompactLayout:
    """Where the parts lie in a row. The scan is fastest when each part's size plus 4 is a multiple of 64.

    A row's head is the first `head` numbers of each part, with the part's scale. It is laid out like a short row.
    """

    def __init__(self, *sizes: int, head: int = 0) -> None:
        self.sizes = sizes
        self._ends = np.cumsum([size + SCALE_BYTES for size in sizes])
        self._spans = [
            slice(end - SCALE_BYTES - size, end - SCALE_BYTES) for size, end in zip(sizes, self._ends, strict=True)
        ]
        self.row_width = int(self._ends[-1])
        kept = [np.r_[span.start : span.start + head, span.stop : span.stop + SCALE_BYTES] for span in self._spans]
        self._head_columns, self._head_ends = np.concatenate(kept), np.cumsum([len(each) for each in kept])
        self.head_columns = tuple(self._head_columns.tolist()) if head else ()
        # The finest query codes whose products with a row cannot overflow 32 bits.
        self._largest_query_code = min(2**15 - 1, (2**31 - 1) // (_LARGEST_CODE * max(sizes)))

    def pack(self, *parts: Floats) -> Codes:
        """Rows from one (pictures, size) matrix for each part. Only directions are kept; zero stays zero."""
        rows = np.empty((len(parts[0]), self.row_width), np.int8)
        for part, span in zip(parts, self._spans, strict=True):
            rows[:, span], scales = _quantised(part, _LARGEST_CODE)
            rows[:, span.stop : span.stop + SCALE_BYTES] = scales.view(np.int8)
        return rows

    def unpack(self, rows: Codes) -> list[Floats]:
        """The unit vectors of each part."""
        scales = [rows[:, span.stop : span.stop + SCALE_BYTES].view(np.float32) for span in self._spans]
        return [np.multiply(rows[:, span], scale) for span, scale in zip(self._spans, scales, strict=True)]

    def as_floats(self, rows: Codes, weights: Sequence[float]) -> Floats:
        """Unit vectors whose cosine is the weighted sum of the parts' cosines. `weights` sum to 1."""
        return _joined(self.unpack(rows), weights)

    def query(self, like: Codes, weights: Sequence[float]) -> CompactQuery:
        """The examples' mean direction."""
        parts = [unit(part.sum(axis=0, keepdims=True)) for part in self.unpack(like)]
        codes, factors = np.zeros(self.row_width, np.int16), np.empty(len(parts), np.float32)
        for number, (part, span) in enumerate(zip(parts, self._spans, strict=True)):
            codes[span], scales = _quantised(part, self._largest_query_code)
            factors[number] = weights[number] * scales.item()
        return CompactQuery(_joined(parts, weights)[0], tuple(weights), codes, factors)

    def score(self, query: CompactQuery, rows: Codes) -> Scores:
        """(1 + the weighted cosine) / 2 for each row. Sums are whole numbers, so no score depends on its position."""
        return _scores(rows, self._ends, query.codes, query.factors)

    def score_heads(self, query: CompactQuery, heads: Codes) -> Scores:
        """As if the rest of each row were zero."""
        return _scores(heads, self._head_ends, query.codes[self._head_columns], query.factors)


def unit(vectors: Floats) -> Floats:
    """`vectors` scaled to length 1 along their last axis. Zero stays zero."""
    lengths = np.sqrt(np.einsum("...i,...i->...", vectors, vectors))[..., None]
    return np.asarray(vectors / np.maximum(lengths, np.float32(1e-12)), np.float32)


def _joined(parts: Sequence[Floats], weights: Sequence[float]) -> Floats:
    return np.hstack([part * np.float32(weight**0.5) for part, weight in zip(parts, weights, strict=True)])


def _quantised(vectors: Floats, largest: int) -> tuple[NDArray[np.float64], Floats]:
    """Whole numbers up to `largest`, and a column of the factors that give them unit length."""
    peaks = np.abs(vectors).max(axis=1, keepdims=True).astype(np.float64)
    codes = np.rint(vectors * (largest / np.maximum(peaks, 1e-30)))
    lengths = np.sqrt(np.square(codes).sum(axis=1, keepdims=True))
    return codes, (1 / np.maximum(lengths, 1)).astype(np.float32)


def _scores(rows: Codes, ends: NDArray[np.int64], codes: NDArray[np.int16], factors: Floats) -> Scores:
    scores = np.empty(len(rows), np.float32)
    rows = rows.view()
    rows.flags.writeable = False  # One compiled kernel then serves rows in memory and rows on disk.
    _scan(rows, rows.view(np.float32), ends, codes, factors, scores)
    return scores


@kernel()
def _scan(
    rows: Codes, scales: Floats, ends: NDArray[np.int64], codes: NDArray[np.int16], factors: Floats, scores: Scores
) -> None:
    for row in range(len(rows)):
        cosine, start = np.float32(0), np.uint64(0)
        for part in range(len(ends)):
            end = np.uint64(ends[part])
            total = np.int32(0)
            # Unsigned positions and 32-bit sums let the compiler multiply and add 16 pairs in one instruction.
            for column in range(start, end):
                total = np.int32(total + np.int32(rows[row, column]) * np.int32(codes[column]))
            cosine += np.float32(total) * factors[part] * scales[row, ends[part] // SCALE_BYTES - 1]
            start = end
        scores[row] = min(max(np.float32(0.5) + np.float32(0.5) * cosine, np.float32(0)), np.float32(1))
