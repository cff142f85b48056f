"""Everything that knows numba's or LLVM's insides, and so runs only with the releases that were tested."""

import numba

from crescent_cli.errors import CrescentError, InputError

TESTED_NUMBA = ("0.61", "0.69")
"""From the first, up to but not including the second. `pyproject.toml` says the same."""


def _check_numba() -> None:
    """An installer heeds `pyproject.toml`, but a later upgrade of numba need not."""
    first, too_new = (tuple(map(int, release.split("."))) for release in TESTED_NUMBA)
    if not first <= numba.version_info.short < too_new:
        wanted = "numba>={},<{}".format(*TESTED_NUMBA)
        raise CrescentError(
            f'the engine is not tested with numba {numba.__version__}: pip install "{wanted}"'
        )
    if numba.config.DISABLE_JIT:
        raise InputError("the engine runs only compiled: unset NUMBA_DISABLE_JIT")


_check_numba()
