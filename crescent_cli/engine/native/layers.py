"""The network's layers. All arithmetic is on integers, so that every processor gives the same score."""

from functools import reduce
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from crescent_cli.engine.native.intrinsics import ANY, I16, I32, I64, INT, instruction, load_at
from crescent_cli.engine.native.lanes import extreme, splat, store_at

SUIT_UNITS = 32
HEAD_UNITS = 32
ROW_WORDS = SUIT_UNITS // 4
MAX_ACTIVATION = 2**13 - 1  # so that the sum over four suits fits 16 bits

_SUIT_VECTOR = ir.VectorType(I16, SUIT_UNITS)
_HEAD_VECTOR = ir.VectorType(I32, HEAD_UNITS)


@instruction(types.void, ANY, INT, ANY, ANY, INT)
def add_rows(builder: Any, totals: Any, total: Any, table: Any, rows: Any, words: Any) -> None:
    """`totals[total] += table[list(rows)].sum(axis=0)`, with indices in units of so many 64-bit `words`."""

    def row_at(array: Any, index: Any) -> Any:
        offset = builder.mul(builder.zext(index, I64), words)
        return builder.gep(builder.bitcast(array, I64.as_pointer()), [offset])

    terms = [*(row_at(table, row) for row in cgutils.unpack_tuple(builder, rows)), row_at(totals, total)]
    values = [load_at(builder, term, _SUIT_VECTOR) for term in terms]
    store_at(builder, terms[-1], reduce(builder.add, values))


@instruction(types.void, ANY, ANY)
def drain_suit(builder: Any, pooled: Any, total: Any) -> None:
    """`pooled += clip(total, 0, MAX_ACTIVATION)`, and then `total[:] = 0`."""
    value = load_at(builder, total, _SUIT_VECTOR)
    for name, bound in (("smax", 0), ("smin", MAX_ACTIVATION)):
        value = extreme(name, builder, value, splat(builder, I16(bound), SUIT_UNITS))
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
