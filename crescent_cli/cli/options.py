"""Options that several commands share, the solver's limits among them."""

import functools
import math
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from crescent_cli.cli.named_games import Loader, NamedGames
from crescent_cli.errors import InputError
from crescent_cli.game.rules import MAX_RESHUFFLES, SWITCHES, Rules, StatedRules
from crescent_cli.runs import MAX_WORKERS
from crescent_cli.solver.limits import MAX_MEMORY, MAX_NODES, MEGABYTE, MIN_MEMORY
from crescent_cli.text import joined, quoted

Command = Callable[..., Any]

GAME_HELP = (
    "A GAME is a deal of seed 0 (17), a seed and a deal (42:17), a PySolFC game number (pysol:123456), "
    "the path of a board file, or - for a board on standard input. Rules may follow it: "
    "42:17,reshuffles=1,transfer=no."
)
GAMES_HELP = f"{GAME_HELP} A range names many: 1-500, 42:0-999, pysol:1-32000."
_FORMS_BY_SUFFIX = {f".{form}": form for form in ("html", "json", "csv", "markdown", "moves", "board")}
_FORMS_BY_SUFFIX |= {".htm": "html", ".jsonl": "json", ".ndjson": "json", ".md": "markdown"}


class _HomePath(click.Path):
    """Expands a `~` that the shell has left, while `./~name` can still be told from `~name`."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return super().convert(os.path.expanduser(value), param, ctx)


NAME = click.Path(readable=False)
PATH = _HomePath(readable=False, path_type=Path)
"""The types of a GAME or another name as typed, and of a path. Both have the shell complete file names."""


class _Count(click.ParamType):
    """A whole number, also as people write large ones: 100,000, 100_000 or 1e5."""

    name = "N"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int:
        text = str(value).strip()
        if re.fullmatch(r"[+-]?(\d{1,40}|\d{1,3}([,_]\d{3}){1,12})", text):
            return int(text.replace(",", ""))
        if match := re.fullmatch(r"(\d{1,20})[eE]\+?(\d{1,2})", text):
            return int(match[1]) * 10 ** int(match[2])
        self.fail(f"{quoted(text)} is not a whole number.", param, ctx)


COUNT = _Count()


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


def game_options(command: Command) -> Command:
    """Adds the order of the cards and the rules, and passes `load`, which reads a GAME accordingly."""

    @click.option("--top-first", is_flag=True, help="Read each pile of a board file from its top card down.")
    @click.option("--bottom-first", is_flag=True, help="Read it from the bottom up, whatever its title says.")
    @rules_option
    @functools.wraps(command)
    def with_loader(top_first: bool, bottom_first: bool, rules: StatedRules, **options: Any) -> Any:
        from crescent_cli.notation.boards import given_order  # the commands for runs need no parser

        return command(load=Loader(given_order(top_first, bottom_first), rules), **options)

    return with_loader


def games_options(command: Command) -> Command:
    """Adds GAME... and `--list` to `game_options`, and passes them as one value, `games`."""
    list_help = "More games, up to 2,000,000: one a line, or what `deals` prints. - is standard input."

    @click.argument("names", metavar="[GAME]...", type=NAME, nargs=-1)
    @click.option("--list", "list_file", type=NAME, metavar="FILE", help=list_help)
    @game_options
    @functools.wraps(command)
    def with_games(names: tuple[str, ...], list_file: str | None, load: Loader, **options: Any) -> Any:
        return command(games=NamedGames(names, list_file, load.order, load.rules), **options)

    return with_games


def players_options(policy_help: str, strategy_help: str) -> Callable[[Command], Command]:
    """Adds `--policy` and `--reshuffle-strategy`, passed as `policies` and `strategies`."""
    shared: dict[str, Any] = {"multiple": True, "metavar": "NAME[:KEY=VALUE,...]"}
    policy_help += "  [default: master; face down, sampler]"
    strategy_help += "  [default: when-stuck]"
    policy = click.option("--policy", "policies", help=policy_help, **shared)
    strategy = click.option("--reshuffle-strategy", "strategies", help=strategy_help, **shared)
    return lambda command: policy(strategy(command))


workers_option = click.option(
    "--workers",
    type=COUNT,
    help=f"Worker processes, up to {MAX_WORKERS}.  [default: as many as cores and memory allow]",
)
scheduler_option = click.option("--scheduler", metavar="tcp://HOST:PORT", help="Play on this Dask cluster.")
verbose_option = click.option(
    "-v", "--verbose", count=True, help="Log every batch to standard error; -vv adds debug records."
)
trust_option = click.option(
    "--trust-code",
    is_flag=True,
    help="Run the run's own copy of a plug-in that has been edited or moved. Only for a run that you trust.",
)


def output_options(*other_forms: str) -> Callable[[Command], Command]:
    """Adds `--format` and `--out`. With no `--format`, the file's suffix gives it."""
    out_help = "Write the result to this file. With no --format, a suffix such as .json gives the form."

    def decorate(command: Command) -> Command:
        @format_option(*other_forms)
        @click.option("--out", type=PATH, metavar="FILE", help=out_help)
        @functools.wraps(command)
        def with_form(form: str, out: Path | None, **options: Any) -> Any:
            if click.get_current_context().get_parameter_source("form") == ParameterSource.DEFAULT:
                form = _form_of(out, other_forms)
            return command(form=form, out=out, **options)

        return with_form

    return decorate


def _form_of(out: Path | None, other_forms: tuple[str, ...]) -> str:
    form = _FORMS_BY_SUFFIX.get(out.suffix.lower()) if out else None
    if form and form not in other_forms:
        raise InputError(
            f"--out {out} is named for {form}, which this command does not write. Choose another name, or "
            f"add --format {joined(['text', *other_forms], 'or')}"
        )
    return form or "text"


def format_option(*other_forms: str) -> Callable[[Command], Command]:
    """Adds `--format`, passed as `form`, with `text` as the default."""
    forms = one_of("text", *other_forms)
    help = "The form of the result."
    return click.option("--format", "form", type=forms, default="text", show_default=True, help=help)


def moves_option(help: str, *, required: bool = False) -> Callable[[Command], Command]:
    """Adds `--moves`, passed as `move_file`."""
    return click.option("--moves", "move_file", type=NAME, metavar="FILE", required=required, help=help)


def group_option(name: str, help: str, flag: str = "--group") -> Callable[[Command], Command]:
    """Adds an option that names a group, and may be repeated."""
    return click.option(flag, name, multiple=True, metavar="GROUP", help=help)


def one_of(*words: str) -> click.ParamType:
    return click.Choice(words, case_sensitive=False)


Limits = dict[str, Any]
"""`nodes`, `timeout` and `memory`, as `solve` and `review` take them. Each is None unless given."""

SEARCH_FURTHER = "To search further, raise --nodes, --timeout or --memory."
_SIZE = re.compile(r"([0-9]{1,20}(?:\.[0-9]*)?|\.[0-9]+) ?(?:([KMGT])i?)?B?", re.IGNORECASE)
_UNITS = {"": 1, "K": 2**10, "M": 2**20, "G": 2**30, "T": 2**40}


def limits_option(default_nodes: int) -> Callable[[Command], Command]:
    """Adds an option for each of the solver's limits, and passes them as one value, `limits`."""
    nodes = f"Give up on a position after N nodes.  [default: {default_nodes}; no limit with --timeout]"
    timeout = "Give up on a game after this long."
    memory = "Memory for the search.  [default: 1GB]"

    def decorate(command: Command) -> Command:
        @click.option("--nodes", type=click.IntRange(1, MAX_NODES), metavar="N", help=nodes)
        @click.option("--timeout", type=float, metavar="SECONDS", callback=_check_timeout, help=timeout)
        @click.option("--memory", metavar="SIZE", callback=_read_memory, help=memory)
        @functools.wraps(command)
        def with_limits(**options: Any) -> Any:
            limits = {name: options.pop(name) for name in ("nodes", "timeout", "memory")}
            return command(limits=limits, **options)

        return with_limits

    return decorate


def _read_memory(_context: click.Context, _option: click.Parameter, text: str | None) -> int | None:
    if text is None:
        return None
    match = _SIZE.fullmatch(text.strip())
    size = int(float(match[1]) * _UNITS[(match[2] or "").upper()]) if match else 0
    if not MIN_MEMORY <= size <= MAX_MEMORY:
        limits = f"from {MIN_MEMORY // MEGABYTE}MB to {MAX_MEMORY // _UNITS['T']}TB"
        raise click.BadParameter(f"{quoted(text)} is not a size {limits}: write it like 500MB or 4GB.")
    return size


def _check_timeout(_context: click.Context, _option: click.Parameter, seconds: float | None) -> float | None:
    if seconds is not None and not 0 < seconds < math.inf:
        raise click.BadParameter(f"{seconds:g} is not a number of seconds above 0.")
    return seconds
