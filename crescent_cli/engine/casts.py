"""Casts inside kernels, which the type checker can take for plain `int` and `bool`.

numba compiles a function again for each constant and integer width, and mixes unsigned with signed badly.
"""

from typing import Any

import numpy as np

as_int: Any = np.int64
as_int32: Any = np.int32
as_bool: Any = np.bool_
