"""A diagnosis from start to end. A group that cannot be replayed is left out."""

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

from crescent_cli.diagnosis.baselines import Matchup, chosen_groups, matchups, named_baseline, names_of
from crescent_cli.diagnosis.journal import Journal
from crescent_cli.diagnosis.request import Request
from crescent_cli.diagnosis.rounds import Rounds
from crescent_cli.diagnosis.tally import Tally
from crescent_cli.errors import CrescentError, InputError
from crescent_cli.policies.players import Player
from crescent_cli.policies.plugins.loading import source_version_of
from crescent_cli.runs.groups import Group
from crescent_cli.runs.labels import Labels
from crescent_cli.runs.replay import Replayer
from crescent_cli.runs.signals import Interrupted, Signals
from crescent_cli.runs.storage.latest import latest_run
from crescent_cli.runs.storage.reading import Run, open_run
from crescent_cli.runs.workers.dispatch import PlayerError


class Examined(NamedTuple):
    run: Run
    labels: Labels
    request: Request
    matchups: list[Matchup]
    names: dict[Group, tuple[str, str]]
    """What sentences call each group and its baseline."""
    tallies: dict[Group, Tally]
    warnings: list[str]


@contextmanager
def examining(path: str | os.PathLike[str] | None, request: Request) -> Iterator[Examined]:
    """Give the answer inside the block. Until that ends, the same request goes on where this one stopped."""
    try:
        examined, journals = _examine(path, request)
        yield examined
    except KeyboardInterrupt:
        raise Interrupted("Interrupted. Run the same command again to go on.") from None
    for journal in journals:
        journal.delete()


def _examine(path: str | os.PathLike[str] | None, request: Request) -> tuple[Examined, list[Journal]]:
    replayer = Replayer(run := open_run(path or latest_run()), request.trust_code)
    chosen = chosen_groups(replayer, request.names)
    baseline = None if request.baseline is None else named_baseline(replayer, request.baseline, chosen)
    warnings = run.warnings

    def leave_out(group: Group, error: CrescentError) -> None:
        chosen.remove(group)
        if not chosen:
            raise error
        warnings.append(f"{replayer.labels[group.id].text} is left out: {error}.")

    players: dict[Group, Player] = {}
    for group in chosen.copy():
        try:
            players[group] = replayer.player(group)
        except InputError as error:  # as for the earlier version of an edited plug-in
            leave_out(group, error)
    journals: list[Journal] = []
    while True:
        pairs = matchups(run, {group: players[group] for group in chosen}, baseline)
        try:
            with Signals() as signals, ExitStack() as stack:
                rounds = Rounds(replayer, request, pairs, signals, stack)
                journals += rounds.journals.values()
                rounds.play()
        except PlayerError as error:
            rounds.forget(error.group)
            is_needed = baseline is not None and error.group == baseline.group
            if is_needed or error.group not in chosen or not _has_a_variant(error.group, run):
                raise
            leave_out(error.group, error)
        else:
            warnings += rounds.warnings
            names = names_of(run, pairs)
            return Examined(run, replayer.labels, request, pairs, names, rounds.tallies, warnings), journals


def _has_a_variant(group: Group, run: Run) -> bool:
    """Whether the run has other versions of a plug-in's source, of which only one can be at hand."""
    sources = Counter((name, source_version_of(version)) for name, version in run.plugins)
    return any(sources[name, source_version_of(version)] > 1 for name, version in group.keys)
