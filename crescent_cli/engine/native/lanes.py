"""Lanes: a small integer for each pile, worked on all at once with a kernel's usual operators.

Their arithmetic is on 16 bits, an `int` stands for itself in every lane, and a comparison gives 0 or 1.
"""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from crescent_cli.engine.native.intrinsics import ANY, I1, I8, I16, I32, I64, INT, instruction, load_at
from crescent_cli.engine.native.processor import has_instructions
from crescent_cli.game.rules import PILES

BYTES = ir.VectorType(I8, PILES)
_BYTE_BITS = BYTES([1 << (lane % 8) for lane in range(PILES)])
_FACE_MASK = 63
Lanes = Any
_VECTOR = ir.VectorType(I16, PILES)


def store_at(builder: Any, pointer: Any, value: Any) -> None:
    builder.store(value, builder.bitcast(pointer, value.type.as_pointer()), align=1)


def splat(builder: Any, value: Any, count: int) -> Any:
    """A vector with `value` in every lane."""
    single = builder.insert_element(ir.VectorType(value.type, count)(None), value, I32(0))
    return builder.shuffle_vector(single, single, ir.VectorType(I32, count)(None))


def _call_llvm(builder: Any, name: str, result: Any, args: list[Any]) -> Any:
    """Calls one of LLVM's built-in functions by its full name."""
    signature = ir.FunctionType(result, [arg.type for arg in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), args)


def _faces_in_set(builder: Any, cards: Any, faces: Any) -> Any:
    """A vector of flags: whether each of a vector of cards has a face in a set."""
    shown = _faces_of(builder, cards)
    set_bytes = builder.bitcast(splat(builder, faces, 2), BYTES)
    byte = shuffle_bytes(builder, set_bytes, builder.lshr(shown, splat(builder, I8(3), PILES)))
    bit = shuffle_bytes(builder, _BYTE_BITS, builder.and_(shown, splat(builder, I8(7), PILES)))
    return builder.icmp_unsigned("!=", builder.and_(byte, bit), BYTES(None))


def _faces_of(builder: Any, cards: Any) -> Any:
    return builder.and_(cards, splat(builder, I8(_FACE_MASK), PILES))


def shuffle_bytes(builder: Any, table: Any, indices: Any) -> Any:
    """`table[indices]` on vectors of bytes. LLVM does not find the instructions for it by itself."""
    if has_instructions("ssse3"):
        return _call_llvm(builder, "llvm.x86.ssse3.pshuf.b.128", BYTES, [table, indices])
    if builder.module.triple.startswith(("aarch64", "arm64")):  # all have NEON
        return _call_llvm(builder, "llvm.aarch64.neon.tbl1.v16i8", BYTES, [table, indices])
    found = BYTES(None)
    for lane in map(I32, range(PILES)):
        value = builder.extract_element(table, builder.extract_element(indices, lane))
        found = builder.insert_element(found, value, lane)
    return found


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


def _compare(sign: str, builder: Any, a: Any, b: Any) -> Any:
    return builder.zext(builder.icmp_signed(sign, a, b), _VECTOR)


def extreme(name: str, builder: Any, a: Any, b: Any) -> Any:
    return _call_llvm(builder, f"llvm.{name}.v{a.type.count}i16", a.type, [a, b])


for _name in ("add", "sub", "mul", "and_", "or_", "xor"):
    _define(getattr(operator, _name), getattr(ir.IRBuilder, _name))
for _function, _sign in ((operator.eq, "=="), (operator.ne, "!="), (operator.gt, ">")):
    _define(_function, partial(_compare, _sign))
_define(operator.rshift, ir.IRBuilder.lshr)
_define(min, partial(extreme, "smin"))
_define(max, partial(extreme, "smax"))


@instruction(_LANES, INT)
def in_every_lane(builder: Any, number: Any) -> Any:
    return _as_lanes(builder, number)


@instruction(_LANES, ANY, INT)
def lanes_from(builder: Any, array: Any, start: Any) -> Any:
    """`array[start : start + 16]` of an array of 8 or 16 bits an item."""
    items = load_at(builder, builder.gep(array, [start]), ir.VectorType(array.type.pointee, PILES))
    return builder.zext(items, _VECTOR)


@instruction(types.void, ANY, INT, _LANES)
def store_lanes(builder: Any, array: Any, start: Any, lanes: Any) -> None:
    """The reverse of `lanes_from`."""
    items = builder.trunc(lanes, ir.VectorType(array.type.pointee, PILES))
    store_at(builder, builder.gep(array, [start]), items)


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
        blocks = context.make_array(table)(context, builder, args[0]).data
        found = BYTES(None)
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
    return builder.zext(_faces_in_set(builder, builder.trunc(cards, BYTES), faces), _VECTOR)


@instruction(_LANES, INT)
def lanes_of(builder: Any, mask: Any) -> Any:
    """Whether each pile is in a mask."""
    return builder.zext(builder.bitcast(builder.trunc(mask, I16), ir.VectorType(I1, PILES)), _VECTOR)


@instruction(INT, _LANES)
def piles_where(builder: Any, condition: Any) -> Any:
    """The lanes that are not zero, as a mask."""
    return builder.zext(builder.bitcast(builder.icmp_signed("!=", condition, _VECTOR(None)), I16), I64)


@instruction(INT, _LANES)
def sum_of(builder: Any, lanes: Any) -> Any:
    return builder.sext(_call_llvm(builder, f"llvm.vector.reduce.add.v{PILES}i16", I16, [lanes]), I64)


@instruction(INT, _LANES)
def highest_of(builder: Any, lanes: Any) -> Any:
    return builder.sext(_call_llvm(builder, f"llvm.vector.reduce.smax.v{PILES}i16", I16, [lanes]), I64)


@instruction(types.CPointer(types.uint16), _LANES)
def by_pile(builder: Any, lanes: Any) -> Any:
    """The lanes as something to index by pile. It lasts until the calling function returns."""
    return builder.bitcast(cgutils.alloca_once_value(builder, lanes), I16.as_pointer())


@instruction(INT, ANY)
def faces_among(builder: Any, cards: Any) -> Any:
    """The set of faces of the first sixteen cards of an array, as a mask."""
    faces = builder.zext(_faces_of(builder, load_at(builder, cards, BYTES)), ir.VectorType(I64, PILES))
    bits = builder.shl(splat(builder, I64(1), PILES), faces)
    return _call_llvm(builder, f"llvm.vector.reduce.or.v{PILES}i64", I64, [bits])


@instruction(INT, ANY, INT)
def places_among(builder: Any, cards: Any, faces: Any) -> Any:
    """Which of the first sixteen cards of an array have a face in the set `faces`, as a mask."""
    hits = _faces_in_set(builder, load_at(builder, cards, BYTES), faces)
    return builder.zext(builder.bitcast(hits, I16), I64)
