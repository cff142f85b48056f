"""Reads the first games of a run's groups, and has workers examine them."""

import os
import pickle
from collections import Counter
from collections.abc import Iterable
from concurrent.futures import wait
from contextlib import closing
from functools import partial
from itertools import chain, islice
from typing import Any, NamedTuple

from tqdm import tqdm

from crescent_cli.background import TICK_SECONDS
from crescent_cli.books.book import only
from crescent_cli.books.names import in_words
from crescent_cli.errors import CrescentError, InputError
from crescent_cli.policies.pairing import is_solver
from crescent_cli.policies.players import Player
from crescent_cli.policies.plugins.loading import source_version_of
from crescent_cli.runs.groups import Group
from crescent_cli.runs.labels import Labels
from crescent_cli.runs.lookup import matching
from crescent_cli.runs.recreating import Row
from crescent_cli.runs.replay import Replayer
from crescent_cli.runs.signals import Signals
from crescent_cli.runs.storage.latest import latest_run
from crescent_cli.runs.storage.reading import Run, open_run
from crescent_cli.runs.workers.batches import Call
from crescent_cli.runs.workers.pools import LocalPool, default_workers
from crescent_cli.solver.limits import MEGABYTE

_GAMES_A_CALL = 4
_SEARCH_MEMORY = 100 * MEGABYTE


class Examined(NamedTuple):
    run: Run
    labels: Labels
    nodes: int
    games: dict[Group, list[Row]]
    """Each game's row, with what `games.examine` found. The solver's have only the row."""
    players: dict[Group, Player]
    warnings: list[str]


def examine_run(
    path: str | os.PathLike[str] | None,
    names: Iterable[str],
    games: int,
    nodes: int,
    workers: int | None,
    trust_code: bool,
) -> Examined:
    replayer = Replayer(run := open_run(path or latest_run()), trust_code)
    named = [group for name in names for group in matching(replayer.labels, name)]
    found = {}
    for group in named or run.groups:
        if deals := list(islice(chain.from_iterable(run.counted(group)), games)):
            found[group] = [row for deal in deals if (row := replayer.row(group, deal))]
    if not found:
        raise InputError(f"{run.path} has no game to diagnose yet. Run `crescent simulate` to fill it")
    work = []
    players = {}
    warnings = run.warnings
    for group, rows in list(found.items()):
        try:
            player = players[group] = replayer.player(group)
        except InputError as error:  # as for the earlier version of an edited plug-in
            del found[group]
            if not found:
                raise
            warnings.append(f"{replayer.labels[group.id].text} is left out: {error}.")
            continue
        if not is_solver(player.policy_choice):
            pickled = pickle.dumps(player)
            for first in range(0, len(rows), _GAMES_A_CALL):
                some = rows[first : first + _GAMES_A_CALL]
                source = only(run.source, [row["deal"] for row in some])
                work.append((group, partial(_examine, pickled, source, group, some, nodes), some))
    with (
        Signals() as signals,
        closing(LocalPool(workers or default_workers(_SEARCH_MEMORY))) as pool,
        tqdm(total=sum(len(rows) for *_, rows in work), unit=" games", leave=False, disable=None) as bar,
    ):
        tickets = [pool.submit(Call(pickle.dumps(call))) for _, call, _ in work]
        for ticket, (group, _, rows) in zip(tickets, work, strict=True):
            while not wait([ticket], TICK_SECONDS).done:  # an endless wait can sleep through Ctrl-C
                signals.check()
            signals.check()
            result = pool.result(ticket)
            bar.update(len(rows))
            if group not in found:
                continue
            if result.failure and len(found) > 1 and _has_a_variant(group, run):
                del found[group]
                warnings.append(f"{replayer.labels[group.id].text} is left out: {result.failure}.")
            elif result.failure or result.death:
                span = in_words(run.source, [row["deal"] for row in rows])
                raise CrescentError(result.failure or f"a worker died ({result.death}) on {span}")
            else:
                for row, findings in zip(rows, result.value, strict=True):
                    row |= findings
    return Examined(run, replayer.labels, nodes, found, players, warnings)


def _has_a_variant(group: Group, run: Run) -> bool:
    """Whether the run has other versions of a plug-in's source, of which only one can be at hand."""
    sources = Counter((name, source_version_of(version)) for name, version in run.plugins)
    return any(sources[name, source_version_of(version)] > 1 for name, version in group.keys)


def _examine(*arguments: Any) -> list[dict[str, Any]]:
    """Only the workers need to load the engine."""
    from crescent_cli.diagnosis.games import examine

    return examine(*arguments)
