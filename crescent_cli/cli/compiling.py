"""A first command has to compile the engine: saying so, and leaving in the middle of it."""

import os
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

import click

from crescent_cli.cli import INTERRUPTED
from crescent_cli.engine.native.background import COMPILING, still_compiling


def compiling_notice() -> AbstractContextManager[None]:
    """Says so on standard error if anything in the block has to be compiled. Loads numba."""
    from crescent_cli.engine.native.jit import when_compiling

    return when_compiling(lambda: click.echo(COMPILING, err=True))


@contextmanager
def leaving_at_once_if_compiling() -> Iterator[None]:
    """Ends the process after the block if Ctrl-C, then or earlier, has left a thread compiling."""
    try:
        yield
    except KeyboardInterrupt:
        _leave_if_compiling(INTERRUPTED)
        raise
    _leave_if_compiling(0)


def _leave_if_compiling(status: int) -> None:
    if still_compiling():
        sys.stdout.flush()
        os._exit(status)  # Python's own clean-up would pull LLVM from under that thread
