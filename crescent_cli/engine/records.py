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


def new_record(dtype: np.dtype) -> Record:
    """A record of zeros."""
    return np.zeros(1, dtype)[0]


def aligned_copy(array: Array) -> Array:
    """A copy that starts on a cache line, so that vector loads do not straddle two."""
    memory = np.empty(array.nbytes + CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % CACHE_LINE
    memory[start : start + array.nbytes] = array.reshape(-1).view(np.uint8)
    return memory[start : start + array.nbytes].view(array.dtype).reshape(array.shape)
