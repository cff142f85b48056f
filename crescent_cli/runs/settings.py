"""What a simulation is asked to do, checked before any work starts."""

import numbers
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from crescent_cli.arguments import whole_number
from crescent_cli.books.book import Book
from crescent_cli.errors import InputError
from crescent_cli.game.rules import Rules, rule_words, unusual_rules, unusual_switches
from crescent_cli.game.shuffle import MAX_NUMBER
from crescent_cli.policies.base import parameters_of
from crescent_cli.policies.choices import Item
from crescent_cli.policies.players import Player, make_players
from crescent_cli.runs import MAX_DEALS, MAX_WORKERS
from crescent_cli.runs.groups import MAX_GROUPS, Group
from crescent_cli.runs.storage import files
from crescent_cli.text import shell_word, typed

if TYPE_CHECKING:
    from crescent_cli.runs.chosen import Chosen

MAX_PRECISION = 100

_ADDRESS = re.compile(r"(?:(?:tcp|tls)://)?(?:[\w.-]+|\[[\w:.%]+\]):(?P<port>\d{1,5})")
_MAX_PORT = 65535


@dataclass(frozen=True)
class Settings:
    deals: range
    seed: int | None
    games: Book | None
    """Chosen games, which have no seed. `deals` then only counts them."""
    rules: Rules
    players: dict[Group, Player]
    folder: Path
    workers: int | None
    scheduler: str | None
    precision: float | None
    """In percentage points. With one, `deals` is a cap."""
    command: str
    """A command line that gives the same rows; or, where classes or boards were given, the call."""


def make_settings(
    deals: int | None,
    *,
    chosen: "Chosen | None" = None,
    start: int,
    seed: int,
    rules: Rules,
    policies: Sequence[Item],
    strategies: Sequence[Item],
    out: Path | None,
    workers: int | None,
    scheduler: str | None,
    precision: float | None = None,
) -> Settings:
    """Chosen games bring their own rules."""
    workers = checked_workers(workers, scheduler)
    if precision is not None:
        precision = _points(precision)
    if chosen is not None:
        _refuse_beside_games(deals=deals, start=start or None, seed=seed or None, precision=precision)
        games, run_rules = chosen.book, chosen.rules
        asked = range(len(games))
        words, arguments = chosen.words, chosen.as_python
    else:
        games, run_rules = None, rules
        seed = whole_number("--seed", seed, 0, MAX_NUMBER)
        asked = _numbered(deals, start)
        words, arguments = ["--deals", str(len(asked))], [str(len(asked))]
    players = {Group.of(player): player for player in make_players(policies, strategies, run_rules)}
    if len(players) > MAX_GROUPS:
        raise InputError(
            f"that makes {len(players):,} groups, and the limit for a run is {MAX_GROUPS}. "
            "Ask for fewer policies or strategies, or spread them over several runs"
        )
    options = {"start": asked.start, "seed": seed, "precision": precision, "out": out and str(out)}
    choices = {"policy": policies, "reshuffle_strategy": strategies}
    if words is not None and all(isinstance(item, str) for items in choices.values() for item in items):
        command = _command_line(words, rules, choices, options)
    else:
        command = _call(arguments, rules, choices, options)
    own_seed = seed if games is None else None
    folder = out or default_folder(own_seed, run_rules)
    return Settings(
        asked, own_seed, games, run_rules, players, folder, workers, scheduler, precision, command
    )


def checked_workers(workers: int | None, scheduler: str | None = None) -> int | None:
    if scheduler is not None:
        _check_address(scheduler)
    return None if workers is None else whole_number("--workers", workers, 1, MAX_WORKERS)


def _numbered(deals: int | None, start: int) -> range:
    if deals is None:
        raise InputError("say what to play: --deals N, or some games, such as pysol:1-1000 or --list FILE")
    deals = whole_number("--deals", deals, 1, MAX_DEALS)
    start = whole_number("--start", start, 0, MAX_NUMBER)
    if start + deals - 1 > MAX_NUMBER:
        raise InputError(f"the last deal of a seed is {MAX_NUMBER}. Lower --start or --deals")
    return range(start, start + deals)


def _refuse_beside_games(**options: object) -> None:
    if given := [name for name, value in options.items() if value is not None]:
        raise InputError(
            f"--{given[0]} is for a seed's deals in order, so it cannot go with named games. "
            "Drop one or the other. A range such as 42:0-999 names deals of a seed"
        )


def default_folder(seed: int | None, rules: Rules) -> Path:
    """Such as `results/runs/seed0-reshuffles3` or `results/runs/games-reshuffles0-no-transfer`."""
    switches = "".join(switch.flag(rules)[1:] for switch in unusual_switches(rules))
    return files.RUNS / f"{'games' if seed is None else f'seed{seed}'}-reshuffles{rules.reshuffles}{switches}"


def _command_line(
    what: list[str], rules: Rules, choices: dict[str, Sequence[Item]], options: dict[str, Any]
) -> str:
    def given(*names: str) -> list[str]:
        return [word for name in names if options[name] for word in (f"--{name}", str(options[name]))]

    words = ["crescent", "simulate", *what, *given("start", "seed")]
    words += rule_words(rules)
    for name, items in choices.items():
        words += [word for item in items for word in (f"--{name.replace('_', '-')}", str(item))]
    line = " ".join(map(shell_word, [*words, *given("precision")]))
    return f"{line} --out {typed(options['out'])}" if options["out"] else line


def _call(what: list[str], rules: Rules, choices: dict[str, Sequence[Item]], options: dict[str, Any]) -> str:
    """A command line could not find a class of a notebook or a script."""
    arguments = [f"{name}=[{', '.join(map(_source, items))}]" for name, items in choices.items() if items]
    arguments += [f"{name}={own!r}" for name, own in unusual_rules(rules).items()]
    arguments += [f"{name}={value!r}" for name, value in options.items() if value]
    return f"crescent_cli.simulate({', '.join([*what, *arguments])})"


def _source(item: Item) -> str:
    if isinstance(item, str | type):
        return getattr(item, "__name__", repr(item))
    values = {key: getattr(item, key) for key in parameters_of(type(item))}
    return f"{type(item).__name__}({', '.join(f'{key}={value!r}' for key, value in values.items())})"


def _points(precision: float) -> float:
    if not isinstance(precision, numbers.Real) or not 0 < precision <= MAX_PRECISION:
        raise InputError(
            f"--precision is in percentage points, above 0 and at most {MAX_PRECISION}, not {precision!r}"
        )
    return int(precision) if precision == int(precision) else float(precision)


def _check_address(scheduler: str) -> None:
    match = _ADDRESS.fullmatch(str(scheduler))
    if not match or not 0 < int(match["port"]) <= _MAX_PORT:
        raise InputError(
            f"--scheduler {scheduler!r} is not an address. Give tcp://HOST:PORT or tls://HOST:PORT, "
            "as `dask scheduler` prints it"
        )
