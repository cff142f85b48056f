"""What a diagnosis is asked for, checked."""

from collections.abc import Iterable
from typing import NamedTuple

from crescent_cli.arguments import whole_number
from crescent_cli.runs.settings import MAX_DEALS, checked_workers
from crescent_cli.solver.limits import MAX_NODES


class Request(NamedTuple):
    names: Iterable[str]
    baseline: str | None
    games: int
    nodes: int
    workers: int | None
    trust_code: bool
    keeps_decisions: bool


def make_request(
    names: Iterable[str],
    baseline: str | None,
    games: int,
    nodes: int,
    workers: int | None,
    trust_code: bool,
    keeps_decisions: bool,
) -> Request:
    games = whole_number("--games", games, 1, MAX_DEALS)
    nodes = whole_number("--nodes", nodes, 0, MAX_NODES)
    return Request(names, baseline, games, nodes, checked_workers(workers), trust_code, keeps_decisions)
