"""Telling the user why a first command is slow."""

from contextlib import AbstractContextManager

import click


def compiling_notice() -> AbstractContextManager[None]:
    """Says so on standard error if anything in the block has to be compiled. Loads numba."""
    from crescent_cli.engine.jit import when_compiling

    return when_compiling(lambda: click.echo("Compiling the engine. This happens only once.", err=True))
