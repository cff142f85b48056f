"""Records: how kernels keep their state. Python reaches a field by key, and a kernel as an attribute."""

from typing import Any

import numpy as np

Record = Any
Array = Any
CACHE_LINE = 64


def record_type(**fields: Any) -> np.dtype:
    """Each field is a numpy type, or a type and a shape."""
    return np.dtype(list(fields.items()), align=True)


def offset_of(dtype: np.dtype, field: str) -> int:
    """Where a field starts in a record, in bytes."""
    assert dtype.fields is not None
    return dtype.fields[field][1]


def aligned_zeros(dtype: np.dtype, count: int) -> Array:
    """An array that starts on a cache line, so that vector loads do not straddle two."""
    memory = np.zeros(count * dtype.itemsize + CACHE_LINE, np.uint8)
    return np.frombuffer(memory, dtype, count, -memory.ctypes.data % CACHE_LINE)


def new_record(dtype: np.dtype) -> Record:
    return aligned_zeros(dtype, 1)[0]
