"""Single machine instructions that numba does not expose. LLVM lowers each one for any processor."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from crescent_cli.engine.native.jit import has_instructions
from crescent_cli.game.rules import PILES

# Casts that the type checker takes for plain `int` and `bool`. numba compiles a function again for each
# constant and integer width, and mixes unsigned with signed badly.
as_int: Any = np.int64
as_int32: Any = np.int32
as_bool: Any = np.bool_

I1, I8, I16, I32, I64 = (ir.IntType(bits) for bits in (1, 8, 16, 32, 64))
BYTES = ir.VectorType(I8, PILES)
_BYTE_BITS = BYTES([1 << (lane % 8) for lane in range(PILES)])
_FACE_MASK = 63


@intrinsic
def lowest_bit(_: Any, mask: Any) -> Any:
    """The position of a non-zero mask's lowest set bit."""
    return types.int64(types.int64), lambda _c, builder, _s, args: builder.cttz(args[0], I1(1))


@intrinsic
def pop_lowest(_: Any, mask: Any) -> Any:
    """`lowest_bit`, and the mask without that bit."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        rest = builder.and_(args[0], builder.sub(args[0], I64(1)))
        return context.make_tuple(builder, signature.return_type, [builder.cttz(args[0], I1(1)), rest])

    return types.UniTuple(types.int64, 2)(types.int64), generate


@intrinsic
def has_bit(_: Any, mask: Any, bit: Any) -> Any:
    """Whether a mask has the bit at this position."""

    def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.trunc(builder.lshr(*args), I1)

    return types.boolean(types.int64, types.int64), generate


@intrinsic
def count_bits(_: Any, mask: Any) -> Any:
    """How many bits of a mask are set."""
    return types.int64(types.int64), lambda _c, builder, _s, args: builder.ctpop(args[0])


@intrinsic
def shift_right(_: Any, word: Any, bits: Any) -> Any:
    """A shift that brings in zeros, so that 64-bit hashes can stay signed: numba mixes signs into floats."""
    return types.int64(types.int64, types.int64), lambda _c, builder, _s, args: builder.lshr(*args)


@intrinsic
def wrapping_add(_: Any, a: Any, b: Any) -> Any:
    """The sum modulo 2^64. numba promises LLVM that `+` and `*` never overflow, and LLVM relies on it."""
    return types.int64(types.int64, types.int64), lambda _c, builder, _s, args: builder.add(*args)


@intrinsic
def wrapping_multiply(_: Any, a: Any, b: Any) -> Any:
    """The product modulo 2^64."""
    return types.int64(types.int64, types.int64), lambda _c, builder, _s, args: builder.mul(*args)


@intrinsic
def add_to_key(_: Any, key: Any, count: Any, weight: Any) -> Any:
    """`key + count * weight` modulo 2^64, for hashes that are sums."""

    def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.add(args[0], builder.mul(args[1], args[2]))

    return types.int64(types.int64, types.int64, types.int64), generate


@intrinsic
def either(_: Any, condition: Any, this: Any, that: Any) -> Any:
    """`this if condition else that` without a branch, for a condition that cannot be predicted."""

    def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        choice = builder.select(*args)
        choice.set_metadata("unpredictable", builder.module.add_metadata([]))
        return choice

    return types.int64(types.boolean, types.int64, types.int64), generate


@intrinsic
def copy_record(_: Any, target: Any, source: Any) -> Any:
    """Overwrites one record with another of the same type."""

    def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> None:
        block = ir.ArrayType(I8, target.size).as_pointer()
        to, origin = (builder.bitcast(builder.bitcast(arg, block), I8.as_pointer()) for arg in args)
        memcpy = builder.module.declare_intrinsic("llvm.memcpy", [to.type, origin.type, I64])
        builder.call(memcpy, [to, origin, I64(target.size), I1(0)])

    return (types.void(target, source), generate) if target == source else None


@intrinsic
def word_of(_: Any, record: Any, index: Any) -> Any:
    """A record's bytes read as 32-bit words, for hashing."""

    def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        words = builder.bitcast(args[0], I32.as_pointer())
        return builder.zext(builder.load(builder.gep(words, [args[1]]), align=1), I64)

    return types.int64(record, types.int64), generate


@intrinsic
def faces_among(_: Any, cards: Any) -> Any:
    """The set of faces of the first sixteen cards of an array, as a mask."""

    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        faces = _faces_of(builder, _first_bytes(context, builder, cards, args[0]))
        faces = builder.zext(faces, ir.VectorType(I64, PILES))
        bits = builder.shl(splat(builder, I64(1), PILES), faces)
        return call_llvm(builder, f"llvm.vector.reduce.or.v{PILES}i64", I64, [bits])

    return types.int64(cards), generate


@intrinsic
def places_among(_: Any, cards: Any, faces: Any) -> Any:
    """Which of the first sixteen cards of an array have a face in the set `faces`, as a mask."""

    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        hits = faces_in_set(builder, _first_bytes(context, builder, cards, args[0]), args[1])
        return builder.zext(builder.bitcast(hits, I16), I64)

    return types.int64(cards, types.int64), generate


def vector_pointer(context: Any, builder: Any, array_type: Any, array: Any, vector: Any) -> Any:
    """The start of an array, as a pointer to a vector."""
    return builder.bitcast(context.make_array(array_type)(context, builder, array).data, vector.as_pointer())


def splat(builder: Any, value: Any, count: int) -> Any:
    """A vector with `value` in every lane."""
    single = builder.insert_element(ir.VectorType(value.type, count)(None), value, I32(0))
    return builder.shuffle_vector(single, single, ir.VectorType(I32, count)(None))


def call_llvm(builder: Any, name: str, result: Any, args: list[Any]) -> Any:
    """Calls one of LLVM's built-in functions by its full name."""
    signature = ir.FunctionType(result, [arg.type for arg in args])
    return builder.call(
        builder.module.globals.get(name) or ir.Function(builder.module, signature, name), args
    )


def faces_in_set(builder: Any, cards: Any, faces: Any) -> Any:
    """A vector of flags: whether each of a vector of cards has a face in a set."""
    shown, set_bytes = _faces_of(builder, cards), builder.bitcast(splat(builder, faces, 2), BYTES)
    byte = shuffle_bytes(builder, set_bytes, builder.lshr(shown, splat(builder, I8(3), PILES)))
    bit = shuffle_bytes(builder, _BYTE_BITS, builder.and_(shown, splat(builder, I8(7), PILES)))
    return builder.icmp_unsigned("!=", builder.and_(byte, bit), BYTES(None))


def _first_bytes(context: Any, builder: Any, array_type: Any, array: Any) -> Any:
    return builder.load(vector_pointer(context, builder, array_type, array, BYTES), align=1)


def _faces_of(builder: Any, cards: Any) -> Any:
    return builder.and_(cards, splat(builder, I8(_FACE_MASK), PILES))


def shuffle_bytes(builder: Any, table: Any, indices: Any) -> Any:
    """`table[indices]` on vectors of bytes. x86 has an instruction for it, which LLVM does not always see."""
    if has_instructions("ssse3"):
        return call_llvm(builder, "llvm.x86.ssse3.pshuf.b.128", BYTES, [table, indices])
    found = BYTES(None)
    for lane in map(I32, range(PILES)):
        value = builder.extract_element(table, builder.extract_element(indices, lane))
        found = builder.insert_element(found, value, lane)
    return found
