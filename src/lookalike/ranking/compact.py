"""Rows of 8-bit numbers that hold one unit vector for each part, and the scan that compares them by cosine."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lookalike.common.lazy import lazy_property
from lookalike.kernels.compiled import kernel
from lookalike.ranking.rows import Scores
from lookalike.ranking.signs import Planes, planes_of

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
    widths: NDArray[np.int64]

    @lazy_property
    def planes(self) -> Planes:
        return planes_of(np.repeat(self.factors, self.widths) * self.codes)


class CompactLayout:
    """Where the parts lie in a row. The scan is fastest when each part's size plus 4 is a multiple of 64."""

    def __init__(self, *sizes: int) -> None:
        self.sizes = sizes
        self._widths = np.add(sizes, SCALE_BYTES)
        self._ends = np.cumsum(self._widths)
        self._spans = [
            slice(end - SCALE_BYTES - size, end - SCALE_BYTES) for size, end in zip(sizes, self._ends, strict=True)
        ]
        self.row_width = int(self._ends[-1])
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
        return [np.multiply(rows[:, span], _scale(rows, span)) for span in self._spans]

    def as_floats(self, rows: Codes, weights: Sequence[float]) -> Floats:
        """Unit vectors whose cosine is the weighted sum of the parts' cosines. `weights` sum to 1."""
        rows = np.ascontiguousarray(rows).view()
        rows.flags.writeable = False
        return _weighted(rows, rows.view(np.float32), self._ends, np.sqrt(weights).astype(np.float32))

    def query(self, like: Codes, weights: Sequence[float]) -> CompactQuery:
        """The examples' mean direction."""
        return self.query_along([part.sum(axis=0, keepdims=True) for part in self.unpack(like)], weights)

    def query_along(self, directions: Sequence[Floats], weights: Sequence[float]) -> CompactQuery:
        """From one row for each part."""
        parts = list(map(unit, directions))
        codes, factors = np.zeros(self.row_width, np.int16), np.empty(len(parts), np.float32)
        for number, (part, span) in enumerate(zip(parts, self._spans, strict=True)):
            codes[span], scales = _quantised(part, self._largest_query_code)
            factors[number] = weights[number] * scales.item()
        return CompactQuery(_joined(parts, weights)[0], tuple(weights), codes, factors, self._widths)

    def score(self, query: CompactQuery, rows: Codes) -> Scores:
        """(1 + the weighted cosine) / 2 for each row. Sums are integers, so no score depends on its position."""
        scores = np.empty(len(rows), np.float32)
        rows = rows.view()
        rows.flags.writeable = False  # One compiled kernel then serves rows in memory and rows on disk.
        _scan(rows, rows.view(np.float32), self._ends, query.codes, query.factors, scores)
        return scores


def unit(vectors: Floats) -> Floats:
    """`vectors` scaled to length 1 along their last axis. Zero stays zero."""
    return np.asarray(vectors / lengths(vectors), np.float32)


def lengths(vectors: Floats) -> Floats:
    """Along the last axis, which is kept. None is zero."""
    return np.asarray(np.maximum(np.sqrt(np.einsum("...i,...i->...", vectors, vectors))[..., None], np.float32(1e-12)))


def _scale(rows: Codes, span: slice) -> Floats:
    return rows[:, span.stop : span.stop + SCALE_BYTES].view(np.float32)


def _joined(parts: Sequence[Floats], weights: Sequence[float]) -> Floats:
    return np.hstack([part * np.float32(weight**0.5) for part, weight in zip(parts, weights, strict=True)])


def _quantised(vectors: Floats, largest: int) -> tuple[NDArray[np.float64], Floats]:
    """Integers up to `largest`, and a column of the factors that give them unit length."""
    peaks = np.abs(vectors).max(axis=1, keepdims=True).astype(np.float64)
    codes = np.rint(vectors * (largest / np.maximum(peaks, 1e-30)))
    norms = np.sqrt(np.square(codes).sum(axis=1, keepdims=True))
    return codes, (1 / np.maximum(norms, 1)).astype(np.float32)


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


@kernel()
def _weighted(rows: Codes, scales: Floats, ends: NDArray[np.int64], factors: Floats) -> Floats:
    joined = np.empty((len(rows), ends[-1] - SCALE_BYTES * len(ends)), np.float32)
    for row in range(len(rows)):
        start = np.uint64(0)
        for part in range(len(ends)):
            scale, skipped = scales[row, ends[part] // SCALE_BYTES - 1], np.uint64(SCALE_BYTES * part)
            for column in range(start, np.uint64(ends[part] - SCALE_BYTES)):
                joined[row, column - skipped] = np.float32(rows[row, column]) * scale * factors[part]
            start = np.uint64(ends[part])
    return joined
