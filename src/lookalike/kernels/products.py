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
from lookalike.kernels.scratch import scratch
from lookalike.kernels.tiles import MOST_CHOICES, TILE_COLUMNS, TILE_ROWS, Shorts, Sums, tiled
from lookalike.kernels.vectors import greatest_of, load, store, transpose

_TILE = TILE_ROWS * TILE_COLUMNS
_IS_X86 = get_process_triple().startswith("x86")


def _add_pair_sums(context: Any, builder: Any, totals: Any, left: Any, right: Any) -> Any:
    if not _IS_X86 or "+avx512vnni" not in context.codegen().magic_tuple()[2]:
        return builder.add(totals, _pair_sums(builder, left, right))
    # No sum overflows, so saturating changes nothing. But LLVM splits the plain instruction in two, at half the speed.
    kind = ir.FunctionType(totals.type, [totals.type] * 3)
    fused = cgutils.get_or_insert_function(builder.module, kind, "llvm.x86.avx512.vpdpwssds.512")
    return builder.call(fused, [totals, builder.bitcast(left, totals.type), builder.bitcast(right, totals.type)])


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
    `vpdpwssds` for 32 products with AVX-512, to `vpmaddwd` with AVX2, and to `smlal` on ARM.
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
                builder.store(_add_pair_sums(context, builder, builder.load(total), repeated, columns), total)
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


def multiply_by_itself(vectors: Shorts, shift: int) -> Shorts:
    """`multiply(vectors, tiled(vectors), shift)` in half the time, valid until the thread's next.

    They fill their blocks, and have a multiple of 32 numbers.
    """
    product = scratch("product", len(vectors) ** 2 // 2).view(np.int16).reshape(len(vectors), -1)
    right = scratch("block", vectors.shape[1] * TILE_COLUMNS // 2).view(np.int16).reshape(1, -1, 2 * TILE_COLUMNS)
    _multiply_by_itself(vectors, vectors.view(np.int32), right, right.view(np.int32), shift, product)
    return product


@kernel()
def _multiply_by_itself(vectors: Shorts, pairs: Sums, right: Shorts, block: Sums, shift: int, product: Shorts) -> None:
    """`pairs` and `block` are the memory of `vectors` and `right`."""
    count, square = len(vectors), np.empty((TILE_COLUMNS, TILE_COLUMNS), np.int32)
    halves = square[:TILE_ROWS], square[TILE_ROWS:]
    for column in range(0, count, TILE_COLUMNS):
        for first in range(0, pairs.shape[1], TILE_COLUMNS):
            for offset in range(TILE_COLUMNS):
                store(square, offset * TILE_COLUMNS, load(pairs, (column + offset) * pairs.shape[1] + first))
            transpose(square)
            for offset in range(TILE_COLUMNS):
                store(block, (first + offset) * TILE_COLUMNS, load(square, offset * TILE_COLUMNS))
        for row in range(0, column + 1, TILE_COLUMNS):
            _multiply_tile(vectors, row, right, 0, halves[0])
            _multiply_tile(vectors, row + TILE_ROWS, right, 0, halves[1])
            for top, left in ((row, column), (column, row)):
                for offset in range(TILE_COLUMNS):
                    rounded = (load(square, offset * TILE_COLUMNS) + (1 << (shift - 1))) >> shift
                    store(product, (top + offset) * count + left, rounded)
                transpose(square)


@kernel()
def nearest(samples: Shorts, vectors: Shorts, biases: Sums) -> NDArray[np.uint8]:
    """For each sample, the number of the nearest of the `choices`, to within 4 × `MOST_CHOICES` in squared distance."""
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


def choices(vectors: Shorts) -> tuple[Shorts, Sums]:
    """Up to `MOST_CHOICES` vectors, laid out for `nearest`."""
    # The nearest has the greatest x·w − |w|²/2. With its number in the low bits, one maximum finds both.
    halves = np.square(vectors, dtype=np.int64).sum(axis=1) // 2
    return tiled(vectors), (np.arange(len(vectors)) - halves // MOST_CHOICES * MOST_CHOICES).astype(np.int32)
