"""Options of the commands that take a GAME."""

from collections.abc import Callable

import click

from crescent_cli.cli.options import Command
from crescent_cli.errors import InputError
from crescent_cli.notation.files import STANDARD_INPUT

GAME_HELP = (
    "A GAME is a deal of seed 0 (17), a seed and a deal (42:17), a PySolFC game number (pysol:123456), "
    "the path of a board file, or - for a board on standard input."
)
GAME = click.Path(readable=False)
"""The type of a GAME argument. It checks nothing, and has the shell complete file names."""


def top_first_option(command: Command) -> Command:
    """Adds `--top-first`. Pass it to `load_game`."""
    return click.option(
        "--top-first", is_flag=True, help="Read each pile of a board file from its top card down."
    )(command)


def moves_option(help: str, *, required: bool = False) -> Callable[[Command], Command]:
    """Adds `--moves`, passed as `move_file`."""
    return click.option(
        "--moves", "move_file", type=click.Path(readable=False), metavar="FILE", required=required, help=help
    )


def refuse_two_readers(*sources: str | None) -> None:
    """Standard input can be read only once."""
    if sources.count(STANDARD_INPUT) > 1:
        raise InputError("- is given twice, but standard input can be read only once: use a file for one")
