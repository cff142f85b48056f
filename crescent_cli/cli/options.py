"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from crescent_cli.game.rules import MAX_RESHUFFLES, Rules

Command = TypeVar("Command", bound=Callable[..., Any])


def rule_options(command: Command) -> Command:
    """Adds `reshuffles`, `transfer` and `takeback`. Each is None unless given, so a board file can decide."""
    command = click.option(
        "--takeback/--no-takeback",
        default=None,
        help="Allow moves from a foundation back to a pile.  [default: on]",
    )(command)
    command = click.option(
        "--transfer/--no-transfer",
        default=None,
        help="Allow moves between a suit's two foundations.  [default: on]",
    )(command)
    return click.option(
        "--reshuffles",
        type=click.IntRange(0, MAX_RESHUFFLES),
        metavar="N",
        help=f"Reshuffles allowed.  [default: {Rules().reshuffles}]",
    )(command)


def given_rules(reshuffles: int | None, transfer: bool | None, takeback: bool | None) -> dict[str, Any]:
    """The rule options that were given, as keyword arguments for `Rules`."""
    options = {"reshuffles": reshuffles, "transfer": transfer, "takeback": takeback}
    return {name: value for name, value in options.items() if value is not None}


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


def out_option(command: Command) -> Command:
    """Adds `--out`, a file for the result. Pass it to `output.results`."""
    return click.option(
        "--out",
        type=click.Path(path_type=Path),
        metavar="FILE",
        help="Write the result to this file instead of standard output.",
    )(command)
