"""A report's charts."""

import os
import sys
from contextlib import suppress


def _import_matplotlib() -> None:
    """Its import fails if MPLBACKEND names a backend that is not here, as in a notebook's shell.

    Our charts need no backend. The caller's own still get theirs, if it is to be had.
    """
    backend = os.environ.pop("MPLBACKEND")
    try:
        import matplotlib
    finally:
        os.environ["MPLBACKEND"] = backend
    with suppress(ValueError):
        matplotlib.rcParams["backend"] = backend


if os.environ.get("MPLBACKEND") and "matplotlib" not in sys.modules:
    _import_matplotlib()
