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
    ANY,
    BYTES,
    I8,
    I16,
    I32,
    I64,
    INT,
    call_llvm,
    faces_in_set,
    instruction,
    load_at,
    shuffle_bytes,
    splat,
    store_at,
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


@instruction(_LANES, INT)
def in_every_lane(builder: Any, number: Any) -> Any:
    return _as_lanes(builder, number)


@instruction(_LANES, ANY, INT)
def lanes_from(builder: Any, array: Any, start: Any) -> Any:
    """`array[start : start + 16]` of an array of bytes."""
    return builder.zext(load_at(builder, builder.gep(array, [start]), BYTES), _VECTOR)


@instruction(_LANES, ANY, ANY, ANY)
def where(builder: Any, condition: Any, this: Any, that: Any) -> Any:
    """`this if condition else that`."""
    holds = builder.icmp_signed("!=", _as_lanes(builder, condition), _VECTOR(None))
    return builder.select(holds, _as_lanes(builder, this), _as_lanes(builder, that))


@intrinsic
def pick(_: Any, table: Any, indices: Any) -> Any:
    """`table[indices]`. The table is lanes of bytes, or a record's array of a multiple of 16 bytes."""

    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        wanted = builder.trunc(args[1], BYTES)
        if table == _LANES:
            return builder.zext(shuffle_bytes(builder, builder.trunc(args[0], BYTES), wanted), _VECTOR)
        blocks, found = context.make_array(table)(context, builder, args[0]).data, BYTES(None)
        block_of = builder.udiv(wanted, splat(builder, I8(PILES), PILES))
        within = builder.urem(wanted, splat(builder, I8(PILES), PILES))
        for block in range(table.shape[0] // PILES):
            values = shuffle_bytes(builder, load_at(builder, blocks, BYTES, I64(block)), within)
            is_here = builder.icmp_unsigned("==", block_of, splat(builder, I8(block), PILES))
            found = builder.select(is_here, values, found)
        return builder.zext(found, _VECTOR)

    return _LANES(table, _LANES), generate


@instruction(_LANES, _LANES, INT)
def is_among(builder: Any, cards: Any, faces: Any) -> Any:
    """Whether each card's face is in a set."""
    return builder.zext(faces_in_set(builder, builder.trunc(cards, BYTES), faces), _VECTOR)


@instruction(INT, _LANES)
def piles_where(builder: Any, condition: Any) -> Any:
    """The lanes that are not zero, as a mask."""
    return builder.zext(builder.bitcast(builder.icmp_signed("!=", condition, _VECTOR(None)), I16), I64)


@instruction(types.CPointer(types.uint16), _LANES)
def by_pile(builder: Any, lanes: Any) -> Any:
    """The lanes as something to index by pile. It lasts until the calling function returns."""
    return builder.bitcast(cgutils.alloca_once_value(builder, lanes), I16.as_pointer())


# ---- The network's layers. All arithmetic is on integers, so that every processor gives the same score.

SUIT_UNITS = 32
HEAD_UNITS = 32
MAX_ACTIVATION = 2**13 - 1  # so that the sum over four suits fits 16 bits

_SUIT_VECTOR = ir.VectorType(I16, SUIT_UNITS)
_HEAD_VECTOR = ir.VectorType(I32, HEAD_UNITS)


@instruction(types.void, ANY, ANY, ANY)
def add_rows(builder: Any, total: Any, table: Any, rows: Any) -> None:
    """`total += table[list(rows)].sum(axis=0)` for a tuple of rows."""
    value = load_at(builder, total, _SUIT_VECTOR)
    for number in cgutils.unpack_tuple(builder, rows):
        value = builder.add(value, load_at(builder, table, _SUIT_VECTOR, number))
    store_at(builder, total, value)


@instruction(types.void, ANY, ANY)
def drain_suit(builder: Any, pooled: Any, total: Any) -> None:
    """`pooled += clip(total, 0, MAX_ACTIVATION)`, and then `total[:] = 0`."""
    value = load_at(builder, total, _SUIT_VECTOR)
    for name, bound in (("smax", 0), ("smin", MAX_ACTIVATION)):
        bounds = splat(builder, I16(bound), SUIT_UNITS)
        value = call_llvm(builder, f"llvm.{name}.v{SUIT_UNITS}i16", _SUIT_VECTOR, [value, bounds])
    store_at(builder, pooled, builder.add(load_at(builder, pooled, _SUIT_VECTOR), value))
    store_at(builder, total, _SUIT_VECTOR(None))


@instruction(types.void, ANY, ANY, ANY)
def add_products(builder: Any, sums: Any, pooled: Any, weights: Any) -> None:
    """`sums[j] += pooled[2 * i + k] * weights[i, j, k]` for all i, j and k. Processors multiply in pairs."""
    narrow, wide = ir.VectorType(I16, 2 * HEAD_UNITS), ir.VectorType(I32, 2 * HEAD_UNITS)
    total = cgutils.alloca_once_value(builder, load_at(builder, sums, _HEAD_VECTOR))
    with cgutils.for_range(builder, I64(SUIT_UNITS // 2)) as loop:
        pair = load_at(builder, pooled, I32, loop.index)
        inputs = builder.bitcast(splat(builder, pair, HEAD_UNITS), narrow)
        column = load_at(builder, weights, narrow, loop.index)
        products = builder.mul(builder.sext(inputs, wide), builder.sext(column, wide))
        even, odd = (
            builder.shuffle_vector(products, products, _HEAD_VECTOR(list(range(k, 2 * HEAD_UNITS, 2))))
            for k in (0, 1)
        )
        builder.store(builder.add(builder.load(total), builder.add(even, odd)), total)
    store_at(builder, sums, builder.load(total))
