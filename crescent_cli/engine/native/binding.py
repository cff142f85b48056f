"""Quick calls of a kernel, for Python code that calls it at every move."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numba
import numpy as np

type_for = cache(numba.from_dtype)
"""Working out a large record's type takes longer than solving a deal."""


def bound(compiled: Any, fixed: tuple[object, ...], *examples: object) -> Callable[..., Any]:
    """A kernel with its first arguments filled in. The rest must be typed as `examples`.

    An ordinary call works the types out every time, and for nested tuples that takes 100 times as long. So
    only a run with bounds checks makes sure of them.
    """
    expected = tuple(map(_type_of, examples))
    machine_code = compiled.compile((*map(_type_of, fixed), *expected))
    call = partial(machine_code, *map(_without_fields, fixed))

    def checked(*arguments: object) -> Any:
        if (given := tuple(map(numba.typeof, arguments))) != expected:
            raise TypeError(f"{compiled.__name__} was bound for {expected}, but given {given}")
        return call(*arguments)

    return checked if numba.config.BOUNDSCHECK else call


def _type_of(value: Any) -> Any:
    """As `numba.typeof`."""
    if isinstance(value, tuple):
        return numba.types.BaseTuple.from_types(list(map(_type_of, value)), type(value))
    return type_for(value.dtype) if isinstance(value, np.void) else numba.typeof(value)


def _without_fields(value: Any) -> Any:
    """The same memory. numpy describes a record's fields whenever it is passed, which can take 50 µs."""
    if isinstance(value, tuple):
        return tuple(map(_without_fields, value))
    if isinstance(value, np.void):
        return np.frombuffer(value, [("bytes", np.uint8, value.nbytes)])[0]
    return value
