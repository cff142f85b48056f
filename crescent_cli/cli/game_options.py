"""Options of the commands that take a GAME."""

import click

from crescent_cli.cli.options import Command

GAME_HELP = (
    "A GAME is a deal of seed 0 (17), a seed and a deal (42:17), a PySolFC game number (pysol:123456), "
    "the path of a board file, or - for a board on standard input."
)


def top_first_option(command: Command) -> Command:
    """Adds `--top-first`. Pass it to `load_game`."""
    return click.option(
        "--top-first", is_flag=True, help="Read each pile of a board file from its top card down."
    )(command)
