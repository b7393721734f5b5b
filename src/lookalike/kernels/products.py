"""Matrix products of 16-bit integers: exact on every machine, and several times as fast as 32-bit floats."""

from typing import Any

import numpy as np
from llvmlite import ir
from llvmlite.binding import get_process_triple
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from lookalike.kernels.compiled import kernel
from lookalike.kernels.tiles import MOST_CHOICES, TILE_COLUMNS, TILE_ROWS, Shorts, Sums, tiled
from lookalike.kernels.vectors import greatest_of, load, store

_TILE = TILE_ROWS * TILE_COLUMNS
_IS_X86 = get_process_triple().startswith("x86")


def _pair_sums(builder: Any, left: Any, right: Any) -> Any:
    """The products of two vectors, with neighbours added. LLVM fuses each order of steps on one processor only."""

    def product(one: Any, other: Any) -> Any:
        wide = ir.VectorType(ir.IntType(32), one.type.count)
        return builder.mul(builder.sext(one, wide), builder.sext(other, wide))

    def halves(vector: Any) -> list[Any]:
        places = ir.VectorType(ir.IntType(32), TILE_COLUMNS)
        return [builder.shuffle_vector(vector, vector, places(list(range(n, 2 * TILE_COLUMNS, 2)))) for n in (0, 1)]

    return builder.add(*(halves(product(left, right)) if _IS_X86 else map(product, halves(left), halves(right))))


@intrinsic  # type: ignore[untyped-decorator]
def _multiply_tile(_: Any, left: Any, row: Any, right: Any, block: Any, tile: Any) -> Any:
    """`TILE_ROWS` rows of `left` times one block of `right`, into `tile`.

    Numba cannot keep a tile in registers, so this is written in LLVM's portable vectors. It compiles to one
    `vpdpwssd` for 32 products with AVX-512, to `vpmaddwd` with AVX2, and to `smlal` on ARM.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        left, right, tile = (context.make_array(signature.args[n])(context, builder, arguments[n]) for n in (0, 2, 4))
        short, whole, index = ir.IntType(16), ir.IntType(32), ir.IntType(64)
        sums = ir.VectorType(whole, TILE_COLUMNS)
        pairs = ir.VectorType(short, 2 * TILE_COLUMNS)
        depth = builder.extract_value(right.shape, 1)

        def load(array: Any, kind: Any, line: Any, step: Any) -> Any:
            place = builder.add(builder.mul(line, depth), step)
            return builder.load(builder.gep(builder.bitcast(array.data, kind.as_pointer()), [place]), align=2)

        totals = [cgutils.alloca_once_value(builder, sums(None)) for _ in range(TILE_ROWS)]
        with cgutils.for_range(builder, depth) as loop:
            columns = load(right, pairs, arguments[3], loop.index)
            for offset, total in enumerate(totals):
                pair = load(left, whole, builder.add(arguments[1], index(offset)), loop.index)
                pair = builder.insert_element(sums(None), pair, whole(0))
                repeated = builder.bitcast(builder.shuffle_vector(pair, sums(None), sums(None)), pairs)
                builder.store(builder.add(builder.load(total), _pair_sums(builder, repeated, columns)), total)
        target = builder.bitcast(tile.data, sums.as_pointer())
        for offset, total in enumerate(totals):
            builder.store(builder.load(total), builder.gep(target, [index(offset)]), align=4)

    return types.void(left, types.int64, right, types.int64, tile), emit


@kernel()
def multiply(left: Shorts, right: Shorts, shift: int) -> Shorts:
    """The product of each row of `left` with each of the `tiled` vectors, divided by 2 ** `shift` and rounded."""
    product = np.empty((len(left), len(right) * TILE_COLUMNS), np.int16)
    tile = np.empty(_TILE, np.int32)
    for row in range(0, len(left), TILE_ROWS):
        for block in range(len(right)):
            _multiply_tile(left, row, right, block, tile)
            for offset in range(TILE_ROWS):
                rounded = (load(tile, offset * TILE_COLUMNS) + (1 << (shift - 1))) >> shift
                store(product, (row + offset) * product.shape[1] + block * TILE_COLUMNS, rounded)
    return product


@kernel()
def _nearest(samples: Shorts, vectors: Shorts, biases: Sums) -> NDArray[np.uint8]:
    labels = np.empty(len(samples), np.uint8)
    tile, best = np.empty(_TILE, np.int32), np.empty(_TILE, np.int32)
    for row in range(0, len(samples), TILE_ROWS):
        for place in range(0, _TILE, TILE_COLUMNS):
            store(best, place, -(2**31))
        for block in range(len(vectors)):
            _multiply_tile(samples, row, vectors, block, tile)
            bias = load(biases, block * TILE_COLUMNS)
            for place in range(0, _TILE, TILE_COLUMNS):
                store(best, place, max(load(best, place), (load(tile, place) & -MOST_CHOICES) + bias))
        for offset in range(TILE_ROWS):
            labels[row + offset] = greatest_of(load(best, offset * TILE_COLUMNS)) & (MOST_CHOICES - 1)
    return labels


class Choices:
    """Up to `MOST_CHOICES` vectors, laid out for finding the nearest."""

    def __init__(self, vectors: Shorts) -> None:
        self._vectors = tiled(vectors)
        # The nearest has the greatest x·w − |w|²/2. With its number in the low bits, one maximum finds both.
        halves = np.square(vectors, dtype=np.int64).sum(axis=1) // 2
        biases = np.arange(len(vectors)) - halves // MOST_CHOICES * MOST_CHOICES
        self._biases = biases.astype(np.int32)

    def nearest(self, samples: Shorts) -> NDArray[np.uint8]:
        """For each sample, the number of the nearest vector, to within 4 × `MOST_CHOICES` in squared distance."""
        return _nearest(samples, self._vectors, self._biases)
