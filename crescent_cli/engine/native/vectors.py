"""Vector instructions that numba's own loops do not reach: lanes, and the network's two layers.

*Lanes* are a small integer for each pile, worked on all at once with a kernel's usual operators. Their
arithmetic is on 16 bits, an `int` stands for itself in every lane, and a comparison gives 0 or 1.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from crescent_cli.engine.native.intrinsics import (
    BYTES,
    I8,
    I16,
    I32,
    I64,
    call_llvm,
    faces_in_set,
    shuffle_bytes,
    splat,
    vector_pointer,
)
from crescent_cli.game.rules import PILES

Lanes = Any
_VECTOR = ir.VectorType(I16, PILES)


class _LanesType(types.Type):
    pass


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes_type: Any) -> None:
        super().__init__(manager, lanes_type, _VECTOR)


_LANES = _LanesType("Lanes")


def _as_lanes(builder: Any, value: Any) -> Any:
    if value.type == _VECTOR:
        return value
    resize = builder.trunc if value.type.width > I16.width else builder.zext
    return splat(builder, resize(value, I16), PILES)


def _define(function: Callable[..., Any], emit: Callable[[Any, Any, Any], Any]) -> None:
    """Extends a function of two integers to lanes."""

    def typer(a: Any, b: Any) -> Any:
        return _LANES if _LANES in (a, b) else None

    def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return emit(builder, *(_as_lanes(builder, arg) for arg in args))

    type_callable(function)(lambda _context: typer)
    for operands in ((_LanesType, _LanesType), (_LanesType, types.Integer), (types.Integer, _LanesType)):
        lower_builtin(function, *operands)(generate)


def _comparison(sign: str) -> Callable[[Any, Any, Any], Any]:
    return lambda builder, a, b: builder.zext(builder.icmp_signed(sign, a, b), _VECTOR)


def _extreme(name: str) -> Callable[[Any, Any, Any], Any]:
    return lambda builder, a, b: call_llvm(builder, f"llvm.{name}.v{PILES}i16", _VECTOR, [a, b])


_OPERATIONS: dict[Any, Any] = {
    operator.add: ir.IRBuilder.add,
    operator.sub: ir.IRBuilder.sub,
    operator.mul: ir.IRBuilder.mul,
    operator.and_: ir.IRBuilder.and_,
    operator.or_: ir.IRBuilder.or_,
    operator.rshift: ir.IRBuilder.lshr,
    operator.eq: _comparison("=="),
    operator.ne: _comparison("!="),
    operator.gt: _comparison(">"),
    min: _extreme("smin"),
    max: _extreme("smax"),
}
for _function, _emit in _OPERATIONS.items():
    _define(_function, _emit)


@intrinsic
def in_every_lane(_: Any, number: Any) -> Any:
    return _LANES(types.int64), lambda _c, builder, _s, args: _as_lanes(builder, args[0])


@intrinsic
def lanes_from(_: Any, array: Any, start: Any) -> Any:
    """`array[start : start + 16]` of an array of bytes."""

    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        first = builder.gep(vector_pointer(context, builder, array, args[0], I8), [args[1]])
        return builder.zext(builder.load(builder.bitcast(first, BYTES.as_pointer()), align=1), _VECTOR)

    return _LANES(array, types.int64), generate


@intrinsic
def where(_: Any, condition: Any, this: Any, that: Any) -> Any:
    """`this if condition else that`."""

    def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        condition, this, that = (_as_lanes(builder, arg) for arg in args)
        return builder.select(builder.icmp_signed("!=", condition, _VECTOR(None)), this, that)

    return _LANES(condition, this, that), generate


@intrinsic
def pick(_: Any, table: Any, indices: Any) -> Any:
    """`table[indices]`. The table is lanes of bytes, or a record's array of a multiple of 16 bytes."""

    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        wanted = builder.trunc(args[1], BYTES)
        if table == _LANES:
            return builder.zext(shuffle_bytes(builder, builder.trunc(args[0], BYTES), wanted), _VECTOR)
        blocks, found = vector_pointer(context, builder, table, args[0], BYTES), BYTES(None)
        block_of = builder.udiv(wanted, splat(builder, I8(PILES), PILES))
        within = builder.urem(wanted, splat(builder, I8(PILES), PILES))
        for block in range(table.shape[0] // PILES):
            values = shuffle_bytes(builder, builder.load(builder.gep(blocks, [I64(block)]), align=1), within)
            is_here = builder.icmp_unsigned("==", block_of, splat(builder, I8(block), PILES))
            found = builder.select(is_here, values, found)
        return builder.zext(found, _VECTOR)

    return _LANES(table, _LANES), generate


@intrinsic
def is_among(_: Any, cards: Any, faces: Any) -> Any:
    """Whether each card's face is in a set."""

    def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.zext(faces_in_set(builder, builder.trunc(args[0], BYTES), args[1]), _VECTOR)

    return _LANES(_LANES, types.int64), generate


@intrinsic
def piles_where(_: Any, condition: Any) -> Any:
    """The lanes that are not zero, as a mask."""

    def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.zext(builder.bitcast(builder.icmp_signed("!=", args[0], _VECTOR(None)), I16), I64)

    return types.int64(_LANES), generate


@intrinsic
def by_pile(_: Any, lanes: Any) -> Any:
    """The lanes as something to index by pile. It lasts until the calling function returns."""

    def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        room = cgutils.alloca_once(builder, _VECTOR)
        builder.store(args[0], room)
        return builder.bitcast(room, I16.as_pointer())

    return types.CPointer(types.uint16)(_LANES), generate


# ---- The network's layers. All arithmetic is on integers, so that every processor gives the same score.

SUIT_UNITS = 32
HEAD_UNITS = 32
MAX_ACTIVATION = 2**13 - 1  # so that the sum over four suits fits 16 bits

_SUIT_VECTOR = ir.VectorType(I16, SUIT_UNITS)
_HEAD_VECTOR = ir.VectorType(I32, HEAD_UNITS)


@intrinsic
def add_rows(_: Any, total: Any, table: Any, rows: Any) -> Any:
    """`total += table[list(rows)].sum(axis=0)` for a tuple of rows."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        target = vector_pointer(context, builder, total, args[0], _SUIT_VECTOR)
        first_row = vector_pointer(context, builder, table, args[1], _SUIT_VECTOR)
        value = builder.load(target, align=2)
        for number in cgutils.unpack_tuple(builder, args[2]):
            value = builder.add(value, builder.load(builder.gep(first_row, [number]), align=2))
        builder.store(value, target, align=2)

    return types.void(total, table, rows), generate


@intrinsic
def drain_suit(_: Any, pooled: Any, total: Any) -> Any:
    """`pooled += clip(total, 0, MAX_ACTIVATION)`, and then `total[:] = 0`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        target = vector_pointer(context, builder, pooled, args[0], _SUIT_VECTOR)
        source = vector_pointer(context, builder, total, args[1], _SUIT_VECTOR)
        value = builder.load(source, align=2)
        for name, bound in (("smax", 0), ("smin", MAX_ACTIVATION)):
            bounds = splat(builder, I16(bound), SUIT_UNITS)
            value = call_llvm(builder, f"llvm.{name}.v{SUIT_UNITS}i16", _SUIT_VECTOR, [value, bounds])
        builder.store(builder.add(builder.load(target, align=2), value), target, align=2)
        builder.store(_SUIT_VECTOR(None), source, align=2)

    return types.void(pooled, total), generate


@intrinsic
def add_products(_: Any, sums: Any, pooled: Any, weights: Any) -> Any:
    """`sums[j] += pooled[2 * i + k] * weights[i, j, k]` for all i, j and k. Processors multiply in pairs."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        narrow, wide = ir.VectorType(I16, 2 * HEAD_UNITS), ir.VectorType(I32, 2 * HEAD_UNITS)
        target = vector_pointer(context, builder, sums, args[0], _HEAD_VECTOR)
        pairs = vector_pointer(context, builder, pooled, args[1], I32)
        columns = vector_pointer(context, builder, weights, args[2], narrow)
        total = cgutils.alloca_once_value(builder, builder.load(target, align=4))
        with cgutils.for_range(builder, I64(SUIT_UNITS // 2)) as loop:
            pair = builder.load(builder.gep(pairs, [loop.index]), align=2)
            inputs = builder.bitcast(splat(builder, pair, HEAD_UNITS), narrow)
            column = builder.load(builder.gep(columns, [loop.index]), align=2)
            products = builder.mul(builder.sext(inputs, wide), builder.sext(column, wide))
            even, odd = (
                builder.shuffle_vector(products, products, _HEAD_VECTOR(list(range(k, 2 * HEAD_UNITS, 2))))
                for k in (0, 1)
            )
            builder.store(builder.add(builder.load(total), builder.add(even, odd)), total)
        builder.store(builder.load(total), target, align=4)

    return types.void(sums, pooled, weights), generate
