"""Casts for a kernel's arguments. numba compiles a function again for each constant and integer width."""

from typing import Any

import numpy as np

as_int: Any = np.int64
as_bool: Any = np.bool_
