"""The way between a run's columns and outcomes.

Arrays are built from buffers and read as buffers. `pyarrow.array`, `repeat` and `to_numpy` import pandas,
which would add half a second of CPU to every `simulate`.
"""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from crescent_cli.game.outcomes import ENDS, NULL, OUTCOME, WON
from crescent_cli.runs import ranges
from crescent_cli.runs.formats import COUNT_COLUMNS, Format
from crescent_cli.runs.groups import Group
from crescent_cli.runs.storage.journal import Chunk

OUTCOME_COLUMNS = ["end", *COUNT_COLUMNS]
_CODED_TEXT = pa.dictionary(pa.int8(), pa.string())


def schema(stored: Format, text: pa.DataType = _CODED_TEXT) -> pa.Schema:
    """Text is handed to the writer as codes, which is quicker. Readers see plain strings."""
    return pa.schema(
        pa.field(name, text if kind == "string" else kind, nullable=name in COUNT_COLUMNS)
        for name, kind in stored.types.items()
    )


def to_table(seed: int, group: Group, chunks: Sequence[Chunk], stored: Format) -> pa.Table:
    deals = np.concatenate([ranges.to_deals(chunk.deals) for chunk in chunks])
    # numpy would copy records one field at a time.
    outcomes = np.frombuffer(b"".join(chunk.outcomes.view(np.uint8).data for chunk in chunks), OUTCOME)
    types, columns = stored.types, {}
    for name, value in {"seed": seed, **group.columns(stored)}.items():
        if isinstance(value, str):
            columns[name] = _texts(np.zeros(len(deals), np.int8), [value])
        else:
            columns[name] = _array(np.full(len(deals), value, types[name]))
    columns["deal"] = _array(deals)
    ends = outcomes["end"].copy()
    columns["won"], columns["end"] = _array(ends == WON), _texts(ends, ENDS)
    for name, kind in COUNT_COLUMNS.items():
        columns[name] = _array(counts := outcomes[name].astype(kind), counts != NULL)
    return pa.Table.from_arrays([columns[name] for name in types], schema=schema(stored))


def to_outcomes(table: pa.Table) -> np.ndarray:
    """The outcomes in a table of `OUTCOME_COLUMNS`, whose `end` was read as a dictionary."""
    outcomes = np.zeros(table.num_rows, OUTCOME)
    ends = table["end"].combine_chunks()
    codes = np.array([ENDS.index(end) for end in ends.dictionary.to_pylist()], np.int8)
    outcomes["end"] = codes[to_numbers(ends.indices)]
    for name in COUNT_COLUMNS:
        outcomes[name] = to_numbers(table[name].combine_chunks())
    return outcomes


def to_numbers(array: pa.Array) -> np.ndarray:
    """An integer column, with `NULL` for its nulls."""
    validity, data = array.buffers()
    rows = slice(array.offset, array.offset + len(array))
    values = np.frombuffer(data, str(array.type), rows.stop)[rows]
    if not array.null_count:
        return values
    return np.where(np.unpackbits(np.frombuffer(validity, np.uint8), bitorder="little")[rows], values, NULL)


def _array(values: np.ndarray, present: np.ndarray | None = None) -> pa.Array:
    validity = None if present is None or present.all() else _buffer(present)
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [validity, _buffer(values)])


def _texts(codes: np.ndarray, words: Sequence[str]) -> pa.Array:
    encoded = [word.encode() for word in words]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    dictionary = pa.StringArray.from_buffers(len(words), _buffer(offsets), pa.py_buffer(b"".join(encoded)))
    return pa.DictionaryArray.from_arrays(_array(codes), dictionary)


def _buffer(values: np.ndarray) -> pa.Buffer:
    return pa.py_buffer(np.packbits(values, bitorder="little") if values.dtype == bool else values)
