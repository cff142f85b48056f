"""Single machine instructions that numba does not expose. LLVM lowers each one for any processor."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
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
_FIRST = I64(0)
INT, ANY = types.int64, None


def instruction(result: Any, *arguments: Any) -> Callable[[Callable[..., Any]], Any]:
    """Lets kernels call a function that emits LLVM code. It is given the builder, and then the arguments.

    An argument of type `ANY` keeps the caller's type. An array comes as a pointer to its first item.
    """

    def decorate(emit: Callable[..., Any]) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            def unwrapped(kind: Any, value: Any) -> Any:
                return (
                    context.make_array(kind)(context, builder, value).data
                    if isinstance(kind, types.Array)
                    else value
                )

            return emit(builder, *map(unwrapped, signature.args, values))

        @wraps(emit)
        def typed(_context: Any, *given: Any) -> Any:
            return result(
                *(own if kind is ANY else kind for kind, own in zip(arguments, given, strict=True))
            ), generate

        return intrinsic(typed)

    return decorate


@instruction(INT, INT)
def lowest_bit(builder: Any, mask: Any) -> Any:
    """The position of a non-zero mask's lowest set bit."""
    return builder.cttz(mask, I1(1))


@instruction(types.UniTuple(INT, 2), INT)
def pop_lowest(builder: Any, mask: Any) -> Any:
    """`lowest_bit`, and the mask without that bit."""
    return cgutils.pack_array(
        builder, [builder.cttz(mask, I1(1)), builder.and_(mask, builder.sub(mask, I64(1)))]
    )


@instruction(types.boolean, INT, INT)
def has_bit(builder: Any, mask: Any, bit: Any) -> Any:
    return builder.trunc(builder.lshr(mask, bit), I1)


@instruction(INT, INT)
def count_bits(builder: Any, mask: Any) -> Any:
    return builder.ctpop(mask)


@instruction(INT, INT, INT)
def shift_right(builder: Any, word: Any, bits: Any) -> Any:
    """A shift that brings in zeros, so that 64-bit hashes can stay signed: numba mixes signs into floats."""
    return builder.lshr(word, bits)


@instruction(INT, INT, INT)
def wrapping_add(builder: Any, a: Any, b: Any) -> Any:
    """The sum modulo 2^64. numba promises LLVM that `+` and `*` never overflow, and LLVM relies on it."""
    return builder.add(a, b)


@instruction(INT, INT, INT)
def wrapping_multiply(builder: Any, a: Any, b: Any) -> Any:
    return builder.mul(a, b)


@instruction(INT, INT, INT, INT)
def add_to_key(builder: Any, key: Any, count: Any, weight: Any) -> Any:
    """`key + count * weight` modulo 2^64, for hashes that are sums."""
    return builder.add(key, builder.mul(count, weight))


@instruction(INT, types.boolean, INT, INT)
def either(builder: Any, condition: Any, this: Any, that: Any) -> Any:
    """`this if condition else that` without a branch, for a condition that cannot be predicted."""
    choice = builder.select(condition, this, that)
    choice.set_metadata("unpredictable", builder.module.add_metadata([]))
    return choice


@intrinsic
def copy_record(_: Any, target: Any, source: Any) -> Any:
    """Overwrites one record with another of the same type."""

    def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> None:
        block = ir.ArrayType(I8, target.size).as_pointer()
        to, origin = (builder.bitcast(builder.bitcast(arg, block), I8.as_pointer()) for arg in args)
        memcpy = builder.module.declare_intrinsic("llvm.memcpy", [to.type, origin.type, I64])
        builder.call(memcpy, [to, origin, I64(target.size), I1(0)])

    return (types.void(target, source), generate) if target == source else None


@instruction(INT, ANY, INT)
def word_of(builder: Any, record: Any, index: Any) -> Any:
    """A record's bytes read as 32-bit words, for hashing."""
    return builder.zext(load_at(builder, record, I32, index), I64)


@instruction(INT, ANY)
def faces_among(builder: Any, cards: Any) -> Any:
    """The set of faces of the first sixteen cards of an array, as a mask."""
    faces = builder.zext(_faces_of(builder, load_at(builder, cards, BYTES)), ir.VectorType(I64, PILES))
    bits = builder.shl(splat(builder, I64(1), PILES), faces)
    return call_llvm(builder, f"llvm.vector.reduce.or.v{PILES}i64", I64, [bits])


@instruction(INT, ANY, INT)
def places_among(builder: Any, cards: Any, faces: Any) -> Any:
    """Which of the first sixteen cards of an array have a face in the set `faces`, as a mask."""
    hits = faces_in_set(builder, load_at(builder, cards, BYTES), faces)
    return builder.zext(builder.bitcast(hits, I16), I64)


def load_at(builder: Any, pointer: Any, kind: Any, index: Any = _FIRST) -> Any:
    """Reads memory as if it were an array of `kind`, however it is aligned."""
    return builder.load(builder.gep(builder.bitcast(pointer, kind.as_pointer()), [index]), align=1)


def store_at(builder: Any, pointer: Any, value: Any) -> None:
    builder.store(value, builder.bitcast(pointer, value.type.as_pointer()), align=1)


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
