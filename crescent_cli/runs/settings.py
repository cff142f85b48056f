"""What a simulation is asked to do, checked before any work starts."""

import operator
import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from crescent_cli.errors import InputError
from crescent_cli.game.deals import MAX_NUMBER
from crescent_cli.game.rules import SWITCHES, Rules, unusual_switches
from crescent_cli.policies.choices import Item
from crescent_cli.policies.players import Player, make_players
from crescent_cli.policies.strategies import Own
from crescent_cli.runs.groups import MAX_GROUPS, Group
from crescent_cli.runs.storage import files

MAX_DEALS = 1_000_000_000
"""In one command. A run grows past this with another `--start`."""
MAX_WORKERS = 256

_ADDRESS = re.compile(r"(?:(?:tcp|tls)://)?(?:[\w.-]+|\[[\w:.%]+\]):(?P<port>\d{1,5})")
_MAX_PORT = 65535


@dataclass(frozen=True)
class Settings:
    deals: range
    seed: int
    rules: Rules
    players: dict[Group, Player]
    folder: Path
    workers: int | None
    scheduler: str | None
    command: str
    """A command line that gives the same rows."""


def make_settings(
    deals: int,
    *,
    start: int,
    seed: int,
    rules: Rules,
    policies: Sequence[Item],
    strategies: Sequence[Item],
    out: Path | None,
    workers: int | None,
    scheduler: str | None,
) -> Settings:
    deals = _whole_number("--deals", deals, 1, MAX_DEALS)
    start = _whole_number("--start", start, 0, MAX_NUMBER)
    seed = _whole_number("--seed", seed, 0, MAX_NUMBER)
    if start + deals - 1 > MAX_NUMBER:
        raise InputError(f"the last deal of a seed is {MAX_NUMBER}. Lower --start or --deals")
    if workers is not None:
        workers = _whole_number("--workers", workers, 1, MAX_WORKERS)
    if scheduler is not None:
        _check_address(scheduler)
    players = {_group(player, rules): player for player in make_players(policies, strategies, rules)}
    if len(players) > MAX_GROUPS:
        raise InputError(
            f"that makes {len(players):,} groups, and the limit for a run is {MAX_GROUPS}. "
            "Ask for fewer policies or strategies, or spread them over several runs"
        )
    words = [
        *("crescent", "simulate", "--deals", str(deals)),
        *(("--start", str(start)) if start else ()),
        *(("--seed", str(seed)) if seed else ()),
        *" ".join(changed_rules(rules)).split(),
        *_repeated("--policy", policies, [group.policy for group in players]),
        *_repeated("--reshuffle-strategy", strategies, [group.reshuffle_strategy for group in players]),
        *(("--out", str(out)) if out else ()),
    ]
    folder = out.expanduser() if out else default_folder(seed, rules)
    return Settings(
        range(start, start + deals), seed, rules, players, folder, workers, scheduler, shlex.join(words)
    )


def default_folder(seed: int, rules: Rules) -> Path:
    """Such as `results/runs/seed0-reshuffles3` or `results/runs/seed7-reshuffles0-no-transfer`."""
    switches = "".join(switch.flag(rules)[1:] for switch in unusual_switches(rules))
    return files.RUNS / f"seed{seed}-reshuffles{rules.reshuffles}{switches}"


def rule_flags(rules: Rules) -> list[str]:
    return [f"--reshuffles {rules.reshuffles}", *(switch.flag(rules) for switch in SWITCHES)]


def changed_rules(rules: Rules) -> list[str]:
    return [flag for flag in rule_flags(rules) if flag not in rule_flags(Rules())]


def _group(player: Player, rules: Rules) -> Group:
    return Group(
        rules, player.policy, player.reshuffle_strategy, player.policy_version, player.strategy_version
    )


def _repeated(option: str, given: Sequence[Item], spelled_out: list[str]) -> list[str]:
    """The options as they were typed. A class has no text, so then all are spelled out."""
    texts = [item for item in given if isinstance(item, str)]
    if len(texts) < len(given):
        texts = [text for text in dict.fromkeys(spelled_out) if text != Own.name]
    return [word for text in texts for word in (option, text)]


def _whole_number(option: str, value: int, low: int, high: int) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise InputError(f"{option} must be a whole number, not {value!r}") from None
    if not low <= number <= high:
        raise InputError(f"{option} must be from {low} to {high:,}, not {number:,}")
    return number


def _check_address(scheduler: str) -> None:
    match = _ADDRESS.fullmatch(str(scheduler))
    if not match or not 0 < int(match["port"]) <= _MAX_PORT:
        raise InputError(
            f"--scheduler {scheduler!r} is not an address. Give tcp://HOST:PORT or tls://HOST:PORT, "
            "as `dask scheduler` prints it"
        )
