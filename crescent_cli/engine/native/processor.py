"""The processor that numba compiles for."""

import llvmlite.binding as llvm
import numba
from numba.core.codegen import get_host_cpu_features

NAME = numba.config.CPU_NAME or llvm.get_host_cpu_name()
FEATURES = get_host_cpu_features() if numba.config.CPU_FEATURES is None else numba.config.CPU_FEATURES


def has_instructions(name: str) -> bool:
    """Whether it has an extension, such as `ssse3`."""
    return f"+{name}" in FEATURES.split(",")
