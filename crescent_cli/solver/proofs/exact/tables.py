"""The search's tables. A lookup compares whole keys, so a hash collision costs time and nothing else.

A row's key is its first few 64-bit words. `slots` is an open-addressed index of row numbers.
"""

from typing import NamedTuple

import numpy as np

from crescent_cli.engine.dealer import mix
from crescent_cli.engine.native.intrinsics import word_of, wrapping_add
from crescent_cli.engine.native.jit import inline, kernel
from crescent_cli.engine.records import Array, Record, offset_of, record_type

NONE = -1
SLOT = np.dtype(np.int32)
SLOTS_PER_ROW = 2  # so a probe always ends at an empty slot

SEARCH_STATE = record_type(
    status=np.int64,
    work=np.int64,
    blaming=np.bool_,  # whether to find the fewest suits that fail, which takes nearly twice as long
    # Rows in use.
    arrangements=np.int64,
    families=np.int64,
    exits=np.int64,
    nodes=np.int64,
    layouts=np.int64,
    frames=np.int64,
    grown=np.int64,  # arrangements whose reversible moves have been tried
    # What is being prepared, in the first free rows.
    new_layout=np.bool_,
    new_frame=np.bool_,
    unlocated=np.int64,  # the suits whose arrangement in the new frame is still in `Tables.pending`
)
SearchState = Record


class Tables(NamedTuple):
    """The search's arrays."""

    arrangements: Array
    arrangement_slots: Array
    families: Array
    exits: Array
    nodes: Array
    node_slots: Array
    layouts: Array
    layout_slots: Array
    frames: Array
    phases: Array  # by reshuffles left
    pending: Array  # an arrangement for each suit
    mover: Record


def key_words(row: np.dtype, first_other_field: str | None = None) -> int:
    """How many words the key has, if it is all that comes before a field, or else the whole row."""
    size = offset_of(row, first_other_field) if first_other_field else row.itemsize
    words, rest = divmod(size, np.dtype(np.int64).itemsize)
    if rest:
        raise TypeError("a key must fill whole words")
    return words


@inline
def _key_word(row: Record, index: int) -> int:
    return word_of(row, 2 * index) | (word_of(row, 2 * index + 1) << 32)


@inline
def find_or_add(rows: Array, slots: Array, words: int, new: int) -> int:
    """The number of the row with the same key as `rows[new]`. That is `new` if the key is not there yet."""
    wanted = rows[new]
    mask = len(slots) - 1
    digest = 0
    for word in range(words):
        digest = mix(wrapping_add(digest, _key_word(wanted, word)))
    slot = digest & mask
    while slots[slot] != NONE:
        row = rows[slots[slot]]
        difference = 0
        for word in range(words):
            difference |= _key_word(row, word) ^ _key_word(wanted, word)
        if not difference:
            return slots[slot]
        slot = (slot + 1) & mask
    slots[slot] = new
    return new


@kernel
def index_rows(rows: Array, slots: Array, words: int, count: int) -> None:
    """Enters the first `count` rows, which all differ, in empty slots."""
    for index in range(count):
        find_or_add(rows, slots, words, index)
