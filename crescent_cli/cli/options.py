"""Options that several commands share."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from crescent_cli.errors import InputError
from crescent_cli.game.rules import MAX_RESHUFFLES, SWITCHES, Rules
from crescent_cli.notation.files import STANDARD_INPUT

Command = Callable[..., Any]
GivenRules = dict[str, Any]
"""The fields of `Rules` that the command line sets. A board file, or else the defaults, decide the rest."""

GAME_HELP = (
    "A GAME is a deal of seed 0 (17), a seed and a deal (42:17), a PySolFC game number (pysol:123456), "
    "the path of a board file, or - for a board on standard input."
)
GAME = click.Path(readable=False)
"""The type of a GAME argument. It checks nothing, and has the shell complete file names."""

top_first_option = click.option(
    "--top-first", is_flag=True, help="Read each pile of a board file from its top card down."
)
out_option = click.option(
    "--out",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Write the result to this file instead of standard output.",
)


def rules_option(command: Command) -> Command:
    """Adds an option for each rule, and passes those that were given as one value, `rules`."""

    @functools.wraps(command)
    def with_rules(**options: Any) -> Any:
        values = {name: options.pop(name) for name in ("reshuffles", *(each.field for each in SWITCHES))}
        rules = {name: value for name, value in values.items() if value is not None}
        return command(rules=rules, **options)

    for switch in reversed(SWITCHES):
        help = f"{switch.help}  [default: {'on' if switch.is_on(Rules()) else 'off'}]"
        click.option(f"--{switch.option}/--no-{switch.option}", default=None, help=help)(with_rules)
    help = f"Reshuffles allowed.  [default: {Rules().reshuffles}]"
    return click.option("--reshuffles", type=click.IntRange(0, MAX_RESHUFFLES), metavar="N", help=help)(
        with_rules
    )


def format_option(*other_forms: str) -> Callable[[Command], Command]:
    """Adds `--format`, passed as `form`, with `text` as the default."""
    return click.option(
        "--format",
        "form",
        type=click.Choice(["text", *other_forms], case_sensitive=False),
        default="text",
        show_default=True,
        help="The form of the result.",
    )


def moves_option(help: str, *, required: bool = False) -> Callable[[Command], Command]:
    """Adds `--moves`, passed as `move_file`."""
    return click.option(
        "--moves", "move_file", type=click.Path(readable=False), metavar="FILE", required=required, help=help
    )


def refuse_two_readers(*sources: str | None) -> None:
    """Standard input can be read only once."""
    if sources.count(STANDARD_INPUT) > 1:
        raise InputError("- is given twice, but standard input can be read only once: use a file for one")
