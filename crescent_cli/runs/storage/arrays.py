"""Between numpy's arrays and Arrow's, through their buffers.

`pyarrow.array`, `repeat` and `to_numpy` import pandas, which would add half a second of CPU to every
`simulate`.
"""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from crescent_cli.game.outcomes import NULL


def to_numbers(array: pa.Array) -> np.ndarray:
    """An integer column, with `NULL` for its nulls."""
    validity, data = array.buffers()
    rows = slice(array.offset, array.offset + len(array))
    values = np.frombuffer(data, str(array.type), rows.stop)[rows]
    if not array.null_count:
        return values
    return np.where(np.unpackbits(np.frombuffer(validity, np.uint8), bitorder="little")[rows], values, NULL)


def to_records(array: pa.Array, dtype: np.dtype) -> np.ndarray:
    """The reverse of `from_records`."""
    return np.frombuffer(array.buffers()[1], dtype, len(array), array.offset * dtype.itemsize)


def from_records(records: np.ndarray) -> pa.Array:
    data = _buffer(np.ascontiguousarray(records).view(np.uint8))
    return pa.Array.from_buffers(pa.binary(records.itemsize), len(records), [None, data])


def from_numbers(values: np.ndarray, *, with_nulls: bool = False) -> pa.Array:
    """`with_nulls` says that `NULL` stands for a null."""
    present = values != NULL if with_nulls else None
    validity = None if present is None or present.all() else _buffer(present)
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [validity, _buffer(values)])


def from_texts(words: Sequence[str]) -> pa.Array:
    encoded = [word.encode() for word in words]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    return pa.StringArray.from_buffers(len(words), _buffer(offsets), pa.py_buffer(b"".join(encoded)))


def from_codes(codes: np.ndarray, words: Sequence[str]) -> pa.Array:
    return pa.DictionaryArray.from_arrays(from_numbers(codes), from_texts(words))


def _buffer(values: np.ndarray) -> pa.Buffer:
    return pa.py_buffer(np.packbits(values, bitorder="little") if values.dtype == bool else values)
