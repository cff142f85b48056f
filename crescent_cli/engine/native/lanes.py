"""*Lanes*: a small integer for each pile, worked on all at once with a kernel's usual operators.

The arithmetic is on 16 bits, an `int` stands for itself in every lane, and a comparison gives 0 or 1.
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
