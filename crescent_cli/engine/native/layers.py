"""The network's two layers as vector instructions, which numba's own loops do not reach.

All arithmetic is on integers, so that every processor gives the same score.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from crescent_cli.engine.native.intrinsics import I16, I32, I64, call_llvm, splat, vector_pointer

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
