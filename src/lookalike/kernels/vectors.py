"""Vectors of 16 numbers, for use in kernels only.

Numba vectorises only plain loops, and keeps no sum in a register across them. These are LLVM's portable vectors:
one instruction with AVX-512, two with AVX2, four on ARM. A number beside a vector takes the type of its lanes.

Places count through a C-contiguous array as if it were flat. They are checked only with `NUMBA_BOUNDSCHECK=1`.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

LANES = 16
LANE_NUMBERS = np.arange(LANES, dtype=np.int32)

Vector = Any
"""It takes arithmetic, comparisons, bit operations, `min`, `max`, `abs` and `math.sqrt`, lane by lane."""

_INT = ir.IntType(32)


class _VectorType(types.Type):  # type: ignore[misc]
    def __init__(self, lane: Any) -> None:
        self.lane = lane
        super().__init__(f"Vector({lane})")


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _VectorType) -> None:
        super().__init__(manager, kind, ir.VectorType(manager.lookup(kind.lane).get_value_type(), LANES))


_FLOATS, _INTS, _MASK = map(_VectorType, (types.float32, types.int32, types.boolean))


class _Call:
    """One use of an operation, while its code is emitted."""

    def __init__(self, context: Any, builder: Any, signature: Any, values: Any) -> None:
        self.context, self.builder, self.values = context, builder, values
        self.types, self.result = signature.args, signature.return_type

    def vector(self, number: int, lane: Any) -> Any:
        """An argument as a vector of this type."""
        value, kind = self.values[number], self.types[number]
        if isinstance(kind, _VectorType):
            return self.converted(value, kind.lane, lane)
        value = self.context.cast(self.builder, value, kind, lane)
        first = self.builder.insert_element(ir.VectorType(value.type, LANES)(ir.Undefined), value, _INT(0))
        return self.shuffled(first, first, [0] * LANES)

    def converted(self, value: Any, old: Any, new: Any) -> Any:
        """Floats are cut towards zero, and integers lose their high bits."""
        builder, target = self.builder, ir.VectorType(self.context.get_value_type(new), LANES)
        if old == new:
            return value
        if old == types.float32:
            return self.converted(builder.fptosi(value, ir.VectorType(_INT, LANES)), types.int32, new)
        if new == types.float32:
            return builder.sitofp(self.converted(value, old, types.int32), target)
        resize = builder.trunc if new.bitwidth < old.bitwidth else builder.sext if old.signed else builder.zext
        return resize(value, target)

    def shuffled(self, first: Any, second: Any, places: Any) -> Any:
        return self.builder.shuffle_vector(first, second, ir.VectorType(_INT, len(places))(list(places)))

    def address(self, place: Any, count: int) -> Any:
        """Of so many numbers of the first argument, which is an array."""
        array = self.context.make_array(self.types[0])(self.context, self.builder, self.values[0])
        for each in (place, self.builder.add(place, place.type(count - 1))) if self.context.enable_boundscheck else ():
            cgutils.do_boundscheck(self.context, self.builder, each, array.nitems)
        run = ir.VectorType(array.data.type.pointee, count)
        return self.builder.bitcast(self.builder.gep(array.data, [place]), run.as_pointer())

    def place(self) -> Any:
        """The second argument."""
        return self.context.cast(self.builder, self.values[1], self.types[1], types.intp)

    def llvm(self, name: str, result: Any, *arguments: Any) -> Any:
        kind = ir.FunctionType(result, [each.type for each in arguments])
        return self.builder.call(cgutils.get_or_insert_function(self.builder.module, kind, name), arguments)


def _define(
    function: Any, patterns: list[tuple[Any, ...]], result: Callable[..., Any], emit: Callable[[_Call], Any]
) -> None:
    """Teach Numba `function` for arguments of these kinds. `result` gives the type of its result from theirs."""

    def typed(*kinds: Any) -> Any:
        fits = any(all(map(isinstance, kinds, each)) for each in patterns)
        return result(*kinds) if fits and all(getattr(each, "layout", "C") == "C" for each in kinds) else None

    typers = [lambda a: typed(a), lambda a, b: typed(a, b), lambda a, b, c: typed(a, b, c)]
    type_callable(function)(lambda context: typers[len(patterns[0]) - 1])
    for pattern in patterns:
        lower_builtin(function, *pattern)(lambda *arguments: emit(_Call(*arguments)))


def _operation(
    *patterns: tuple[Any, ...], result: Callable[..., Any]
) -> Callable[[Callable[[_Call], Any]], Callable[..., Any]]:
    def define(emit: Callable[[_Call], Any]) -> Callable[..., Any]:
        _define(emit, list(patterns), result, emit)
        return emit

    return define


def _widened(array: Any) -> _VectorType:
    return _FLOATS if array.dtype == types.float32 else _INTS


def _common(*kinds: Any) -> _VectorType:
    vectors = [each for each in kinds if isinstance(each, _VectorType)]
    return _FLOATS if _FLOATS in vectors else vectors[0]


_AT_PLACE = types.Array, types.Integer
_TWO = (_VectorType, _VectorType), (_VectorType, types.Number), (types.Number, _VectorType)


@_operation(_AT_PLACE, result=lambda array, _: _widened(array))
def load(call: _Call) -> Any:
    """`load(array, place)`: as 32-bit floats or integers."""
    loaded = call.builder.load(call.address(call.place(), LANES), align=1)
    return call.converted(loaded, call.types[0].dtype, call.result.lane)


@_operation((*_AT_PLACE, _VectorType), (*_AT_PLACE, types.Number), result=lambda *_: types.none)
def store(call: _Call) -> Any:
    """`store(array, place, vector)`: in the array's type."""
    call.builder.store(call.vector(2, call.types[0].dtype), call.address(call.place(), LANES), align=1)
    return call.context.get_dummy_value()


@_operation(_AT_PLACE, result=lambda array, _: types.UniTuple(_widened(array), 3))
def load_triples(call: _Call) -> Any:
    """`load_triples(pixels, place)`: the three colours of 16 pixels."""
    run = call.builder.load(call.address(call.place(), 3 * LANES), align=1)
    colours = (call.shuffled(run, run, range(start, 3 * LANES, 3)) for start in range(3))
    widened = [call.converted(each, call.types[0].dtype, call.result[0].lane) for each in colours]
    return call.context.make_tuple(call.builder, call.result, widened)


def _gathered(call: _Call, lane: Any) -> Any:
    """A value of this LLVM type from each place."""
    builder, places = call.builder, call.values[1]
    for number in range(LANES) if call.context.enable_boundscheck else ():
        call.address(builder.sext(builder.extract_element(places, _INT(number)), ir.IntType(64)), 1)
    start = call.context.make_array(call.types[0])(call.context, builder, call.values[0]).data
    addresses = builder.gep(start, [places], source_etype=start.type.pointee)
    addresses.type = ir.VectorType(start.type, LANES)  # llvmlite does not work this out.
    addresses = builder.bitcast(addresses, ir.VectorType(lane.as_pointer(), LANES))
    kind, every = ir.VectorType(lane, LANES), ir.VectorType(ir.IntType(1), LANES)([1] * LANES)
    name = f"llvm.masked.gather.v{LANES}{lane.intrinsic_name}.v{LANES}p0"
    return call.llvm(name, kind, addresses, _INT(1), every, kind(None))


@_operation((types.Array, _VectorType), result=lambda array, _: _widened(array))
def gather(call: _Call) -> Any:
    """`gather(array, places)`."""
    lane = call.types[0].dtype
    return call.converted(_gathered(call, call.context.get_value_type(lane)), lane, call.result.lane)


@_operation((types.Array, _VectorType), result=lambda *_: types.UniTuple(_FLOATS, 2))
def gather_pairs(call: _Call) -> Any:
    """`gather_pairs(floats, places)`: the numbers there, and those after them."""
    pairs = call.builder.bitcast(_gathered(call, ir.DoubleType()), ir.VectorType(ir.FloatType(), 2 * LANES))
    halves = [call.shuffled(pairs, pairs, range(start, 2 * LANES, 2)) for start in (0, 1)]
    return call.context.make_tuple(call.builder, call.result, halves)


@_operation((_VectorType, _VectorType), result=lambda kind, _: types.UniTuple(kind, 2))
def deinterleave(call: _Call) -> Any:
    """`deinterleave(first, second)`: of the two end to end, the even lanes and the odd ones."""
    halves = [call.shuffled(call.values[0], call.values[1], range(start, 2 * LANES, 2)) for start in (0, 1)]
    return call.context.make_tuple(call.builder, call.result, halves)


@_operation((_VectorType, _VectorType), result=lambda kind, _: types.UniTuple(kind, 2))
def interleave(call: _Call) -> Any:
    """The opposite of `deinterleave`."""
    places = [side * LANES + lane for lane in range(LANES) for side in (0, 1)]
    halves = [call.shuffled(call.values[0], call.values[1], half) for half in (places[:LANES], places[LANES:])]
    return call.context.make_tuple(call.builder, call.result, halves)


@_operation((_VectorType,), (types.Number,), result=lambda _: _FLOATS)
def floats(call: _Call) -> Any:
    """Of a vector, or with one number in every lane."""
    return call.vector(0, types.float32)


@_operation((_VectorType,), (types.Number,), result=lambda _: _INTS)
def integers(call: _Call) -> Any:
    """Like `floats`. Fractions are cut off."""
    return call.vector(0, types.int32)


@_operation(*((_VectorType, *each) for each in _TWO), result=lambda _, *kinds: _common(*kinds))
def where(call: _Call) -> Any:
    """`where(mask, if_true, if_false)`."""
    return call.builder.select(call.values[0], call.vector(1, call.result.lane), call.vector(2, call.result.lane))


@_operation((_VectorType,), result=lambda _: types.int64)
def bits_of(call: _Call) -> Any:
    """A mask as an integer, with its first lane in the lowest bit."""
    return call.builder.zext(call.builder.bitcast(call.values[0], ir.IntType(LANES)), ir.IntType(64))


def _folded(call: _Call, combine: Callable[..., Any]) -> Any:
    vector = call.values[0]
    while half := vector.type.count // 2:
        vector = combine(call.builder, *(call.shuffled(vector, vector, range(at, at + half)) for at in (0, half)))
    return call.builder.extract_element(vector, _INT(0))


@_operation((_VectorType,), result=lambda kind: kind.lane)
def sum_of(call: _Call) -> Any:
    """Of the lanes."""
    return _folded(call, ir.IRBuilder.fadd if call.types[0] == _FLOATS else ir.IRBuilder.add)


@_operation((_VectorType,), result=lambda kind: kind.lane)
def greatest_of(call: _Call) -> Any:
    """Of the lanes."""
    return _folded(call, _choosing(_comparing(">")[call.types[0] != _FLOATS]))


@_operation((types.Array,), result=lambda _: types.none)
def transpose(call: _Call) -> Any:
    """`transpose(square)`: of `LANES` by `LANES` numbers, in place."""
    addresses = [call.address(ir.IntType(64)(row * LANES), LANES) for row in range(LANES)]
    rows = [call.builder.load(each, align=1) for each in addresses]
    for _ in range(LANES.bit_length() - 1):
        pairs = list(zip(rows[::2], rows[1::2], strict=True))
        rows = [call.shuffled(*pair, range(start, 2 * LANES, 2)) for start in (0, 1) for pair in pairs]
    for row, address in zip(rows, addresses, strict=True):
        call.builder.store(row, address, align=1)
    return call.context.get_dummy_value()


def _lane_by_lane(
    function: Any, on_floats: Callable[..., Any] | None, on_integers: Callable[..., Any] | None, *, mask: bool = False
) -> None:
    def chosen(*kinds: Any) -> Any:
        return on_floats if _common(*kinds) == _FLOATS else on_integers

    def emit(call: _Call) -> Any:
        lane = _common(*call.types).lane
        return chosen(*call.types)(call.builder, call.vector(0, lane), call.vector(1, lane))

    _define(function, list(_TWO), lambda *kinds: chosen(*kinds) and (_MASK if mask else _common(*kinds)), emit)


def _comparing(sign: str) -> tuple[Callable[..., Any], Callable[..., Any]]:
    return lambda builder, a, b: builder.fcmp_ordered(sign, a, b), lambda builder, a, b: builder.icmp_signed(sign, a, b)


def _choosing(compare: Callable[..., Any]) -> Callable[..., Any]:
    return lambda builder, a, b: builder.select(compare(builder, a, b), a, b)


def _define_operators() -> None:
    build = ir.IRBuilder
    for name, on_floats, on_integers in [
        ("add", build.fadd, build.add),
        ("sub", build.fsub, build.sub),
        ("mul", build.fmul, build.mul),
        ("truediv", build.fdiv, None),
        ("and", None, build.and_),
        ("or", None, build.or_),
        ("lshift", None, build.shl),
        ("rshift", None, build.ashr),
    ]:
        for spelling in (f"__{name}__", f"__i{name}__"):
            _lane_by_lane(getattr(operator, spelling), on_floats, on_integers)
    for name, sign in {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}.items():
        _lane_by_lane(getattr(operator, name), *_comparing(sign), mask=True)
    for function, sign in ((min, "<"), (max, ">")):
        _lane_by_lane(function, *map(_choosing, _comparing(sign)))
    one = [(_VectorType,)]
    _define(abs, one, lambda kind: kind, _absolute)
    _define(operator.neg, one, lambda _: _FLOATS, lambda call: call.builder.fneg(call.vector(0, types.float32)))
    _define(math.sqrt, one, lambda _: _FLOATS, _root)


def _absolute(call: _Call) -> Any:
    vector = call.values[0]
    if call.result == _FLOATS:
        return call.llvm(f"llvm.fabs.v{LANES}f32", vector.type, vector)
    return call.llvm(f"llvm.abs.v{LANES}i32", vector.type, vector, ir.IntType(1)(0))


def _root(call: _Call) -> Any:
    vector = call.vector(0, types.float32)
    return call.llvm(f"llvm.sqrt.v{LANES}f32", vector.type, vector)


_define_operators()
