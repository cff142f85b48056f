"""A run's columns, and the way between them and outcomes.

Arrays are built from buffers and read as buffers. `pyarrow.array` and its kin would import pandas, which
takes longer than a small simulation.
"""

from dataclasses import asdict

import numpy as np
import pyarrow as pa

from crescent_cli.game.ends import ENDS, WON
from crescent_cli.game.outcomes import NULL, OUTCOME
from crescent_cli.runs.groups import Group

SCHEMA = pa.schema(
    [
        pa.field("seed", pa.int64(), nullable=False),
        pa.field("deal", pa.int64(), nullable=False),
        pa.field("reshuffles_allowed", pa.int32(), nullable=False),
        pa.field("transfer", pa.bool_(), nullable=False),
        pa.field("takeback", pa.bool_(), nullable=False),
        pa.field("policy", pa.string(), nullable=False),
        pa.field("reshuffle_strategy", pa.string(), nullable=False),
        pa.field("policy_version", pa.string(), nullable=False),
        pa.field("strategy_version", pa.string(), nullable=False),
        pa.field("won", pa.bool_(), nullable=False),
        pa.field("end", pa.string(), nullable=False),
        pa.field("cards_left", pa.int32()),
        pa.field("moves", pa.int32()),
        pa.field("reshuffles_used", pa.int32()),
        pa.field("nodes", pa.int64()),
    ]
)
_CODED_TEXT = pa.dictionary(pa.int8(), pa.string())
WRITING_SCHEMA = pa.schema(
    [field.with_type(_CODED_TEXT) if field.type == pa.string() else field for field in SCHEMA]
)
"""Text is handed to the writer as codes, which is quicker. Readers see plain strings."""

_COUNTS = ("cards_left", "moves", "reshuffles_used", "nodes")
OUTCOME_COLUMNS = ("end", *_COUNTS)


def to_table(seed: int, group: Group, deals: np.ndarray, outcomes: np.ndarray) -> pa.Table:
    """The rows of some deals, in `WRITING_SCHEMA`."""
    columns = {
        name: _repeated(value, len(deals), SCHEMA.field(name).type)
        for name, value in {"seed": seed, **asdict(group)}.items()
    }
    columns["deal"] = _numbers(deals, pa.int64())
    columns["won"] = _flags(outcomes["end"] == WON)
    columns["end"] = _texts(outcomes["end"], ENDS)
    for name in _COUNTS:
        columns[name] = _numbers(outcomes[name], SCHEMA.field(name).type, outcomes[name] != NULL)
    return pa.Table.from_arrays([columns[name] for name in SCHEMA.names], schema=WRITING_SCHEMA)


def to_outcomes(table: pa.Table) -> np.ndarray:
    """The outcomes in a table that has `end` and any other `OUTCOME_COLUMNS`."""
    outcomes = np.zeros(table.num_rows, OUTCOME)
    ends = table["end"].combine_chunks().dictionary_encode()
    codes = np.array([ENDS.index(end) for end in ends.dictionary.to_pylist()])
    outcomes["end"] = codes[to_numbers(ends.indices)]
    for name in {*_COUNTS} & {*table.column_names}:
        outcomes[name] = to_numbers(table[name])
    return outcomes


def to_numbers(column: pa.Array | pa.ChunkedArray) -> np.ndarray:
    """An integer column, with `NULL` for its nulls."""
    array = column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column
    validity, data = array.buffers()
    rows = slice(array.offset, array.offset + len(array))
    values = np.frombuffer(data, _numpy_type(array.type), rows.stop)[rows]
    if not array.null_count:
        return values
    return np.where(np.unpackbits(np.frombuffer(validity, np.uint8), bitorder="little")[rows], values, NULL)


def _repeated(value: str | int, count: int, kind: pa.DataType) -> pa.Array:
    if isinstance(value, str):
        return _texts(np.zeros(count, np.int8), (value,))
    if kind == pa.bool_():
        return _flags(np.full(count, value, bool))
    return _numbers(np.full(count, value, _numpy_type(kind)), kind)


def _numbers(values: np.ndarray, kind: pa.DataType, present: np.ndarray | None = None) -> pa.Array:
    validity = None if present is None or present.all() else _bits(present)
    data = pa.py_buffer(np.ascontiguousarray(values, _numpy_type(kind)))
    return pa.Array.from_buffers(kind, len(values), [validity, data])


def _flags(values: np.ndarray) -> pa.Array:
    return pa.Array.from_buffers(pa.bool_(), len(values), [None, _bits(values)])


def _texts(codes: np.ndarray, words: tuple[str, ...]) -> pa.Array:
    encoded = [word.encode() for word in words]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
    dictionary = pa.Array.from_buffers(pa.string(), len(words), buffers)
    return pa.DictionaryArray.from_arrays(_numbers(codes, pa.int8()), dictionary)


def _bits(flags: np.ndarray) -> pa.Buffer:
    return pa.py_buffer(np.packbits(flags, bitorder="little"))


def _numpy_type(kind: pa.DataType) -> np.dtype:
    return np.dtype(f"int{kind.bit_width}")
