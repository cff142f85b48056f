"""Tables of records. A lookup compares whole keys, so a hash collision costs time and nothing else.

A row's key is its first few 64-bit words. `slots` is an open-addressed index of row numbers.
"""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from crescent_cli.engine.deals import mix
from crescent_cli.engine.native.intrinsics import I64
from crescent_cli.engine.native.jit import inline, kernel
from crescent_cli.engine.position import Array, Record

NONE = -1
SLOT = np.dtype(np.int32)
SLOTS_PER_ROW = 2


def key_words(row: np.dtype, first_other_field: str | None = None) -> int:
    """How many words the key has, if it is all that comes before a field, or else the whole row."""
    size = row.fields[first_other_field][1] if row.fields and first_other_field else row.itemsize
    words, rest = divmod(size, np.dtype(np.int64).itemsize)
    if rest:
        raise TypeError("a key must fill whole words")
    return words


@intrinsic
def key_word(_: Any, row: Any, index: Any) -> Any:
    """One 64-bit word of a record's bytes."""

    def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.load(builder.gep(builder.bitcast(args[0], I64.as_pointer()), [args[1]]), align=1)

    return types.int64(row, types.int64), generate


@inline
def hash_of(row: Record, words: int) -> int:
    value = 0
    for word in range(words):
        value = mix(value + key_word(row, word))
    return value


@inline
def find_or_add(rows: Array, slots: Array, words: int, new: int) -> int:
    """The number of the row with the same key as `rows[new]`. That is `new` if the key is not there yet."""
    wanted, mask = rows[new], len(slots) - 1
    slot = hash_of(wanted, words) & mask
    while slots[slot] != NONE:
        row, difference = rows[slots[slot]], 0
        for word in range(words):
            difference |= key_word(row, word) ^ key_word(wanted, word)
        if not difference:
            return slots[slot]
        slot = slot + 1 & mask
    slots[slot] = new
    return new


@kernel
def index_rows(rows: Array, slots: Array, words: int, count: int) -> None:
    """Enters the first `count` rows, which all differ, in empty slots."""
    for index in range(count):
        find_or_add(rows, slots, words, index)
