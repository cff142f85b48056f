"""Machine instructions that numba does not expose. LLVM lowers each one for any processor."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

# Casts that the type checker takes for plain `int` and `bool`. numba compiles a function again for each
# constant and integer width, and mixes unsigned with signed badly.
as_int: Any = np.int64
as_int32: Any = np.int32
as_bool: Any = np.bool_
as_index: Any = np.uint64  # spares numba's test for an index that counts from the end

I1, I8, I16, I32, I64 = (ir.IntType(bits) for bits in (1, 8, 16, 32, 64))
_FIRST = I64(0)
INT = types.int64
ANY = None


def instruction(result: Any, *arguments: Any) -> Callable[[Callable[..., Any]], Any]:
    """Lets kernels call a function that emits LLVM code. It is given the builder, and then the arguments.

    An argument of type `ANY` keeps the caller's type. An array comes as a pointer to its first item.
    """

    def decorate(emit: Callable[..., Any]) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            def unwrapped(kind: Any, value: Any) -> Any:
                is_array = isinstance(kind, types.Array)
                return context.make_array(kind)(context, builder, value).data if is_array else value

            return emit(builder, *map(unwrapped, signature.args, values))

        @wraps(emit)
        def typed(_context: Any, *given: Any) -> Any:
            kinds = (own if kind is ANY else kind for kind, own in zip(arguments, given, strict=True))
            return result(*kinds), generate

        return intrinsic(typed)

    return decorate


@instruction(INT, INT)
def lowest_bit(builder: Any, mask: Any) -> Any:
    """The position of a non-zero mask's lowest set bit."""
    return builder.cttz(mask, I1(1))


@instruction(types.UniTuple(INT, 2), INT)
def pop_lowest(builder: Any, mask: Any) -> Any:
    """`lowest_bit`, and the mask without that bit."""
    rest = builder.and_(mask, builder.sub(mask, I64(1)))
    return cgutils.pack_array(builder, [builder.cttz(mask, I1(1)), rest])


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


def load_at(builder: Any, pointer: Any, kind: Any, index: Any = _FIRST) -> Any:
    """Reads memory as if it were an array of `kind`, however it is aligned."""
    return builder.load(builder.gep(builder.bitcast(pointer, kind.as_pointer()), [index]), align=1)
