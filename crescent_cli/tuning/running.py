"""A tuning from start to end: the search, and then the one test."""

from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

import numpy as np

from crescent_cli.arguments import whole_number
from crescent_cli.game.rules import Rules, rule_words
from crescent_cli.game.shuffle import MAX_NUMBER
from crescent_cli.policies.parameters import Spelling
from crescent_cli.policies.registry import POLICY, STRATEGY
from crescent_cli.reports.analysis.comparisons import FIXED, Comparison
from crescent_cli.runs.groups import Group
from crescent_cli.runs.logs import Bar, say
from crescent_cli.runs.pairs import PairCounts
from crescent_cli.runs.settings import Settings, checked_workers, default_folder
from crescent_cli.runs.signals import Interrupted, Signals
from crescent_cli.runs.simulation import simulate
from crescent_cli.runs.storage import files
from crescent_cli.runs.storage.journal import joined
from crescent_cli.runs.storage.reading import open_run, united
from crescent_cli.runs.storage.store import open_store
from crescent_cli.runs.workers.crew import Crew
from crescent_cli.text import counted, listed, shell_word, typed
from crescent_cli.tuning import MAX_BUDGET, MIN_BUDGET
from crescent_cli.tuning.playing import SearchGames
from crescent_cli.tuning.search import Score, Search
from crescent_cli.tuning.space import Candidate, Space, Tunable, read_space

TEST_SHARE = 5
"""The test has a deal for every so many games of the search."""
FEWEST_TEST_DEALS = 500
_COUNTED_AT_ONCE = 1 << 20


class Request(NamedTuple):
    space: Space
    budget: int
    seed: int
    folder: Path
    workers: int | None
    scheduler: str | None


class Tuned(NamedTuple):
    request: Request
    winner: Candidate
    scores: dict[Candidate, Score]
    """Of the search. They flatter whatever they favour."""
    test: Comparison
    """The winner against the defaults."""


def make_request(
    policy: Tunable | None,
    strategy: Tunable | None,
    *,
    deals: int,
    seed: int,
    rules: Rules,
    out: Path | None,
    workers: int | None,
    scheduler: str | None,
) -> Request:
    budget = whole_number("--deals", deals, MIN_BUDGET, MAX_BUDGET)
    seed = whole_number("--seed", seed, 0, MAX_NUMBER)
    workers = checked_workers(workers, scheduler)
    space = read_space(policy, strategy, rules)
    if out is None:
        usual = default_folder(seed, rules)
        out = usual.with_name(
            f"tuned-{files.checksum(' '.join(_words(space, budget)).encode())[:6]}-{usual.name}"
        )
    return Request(space, budget, seed, out, workers, scheduler)


def tune(request: Request) -> Tuned:
    winner, scores = _search(request)
    return Tuned(request, winner, scores, _test(request, winner))


def _search(request: Request) -> tuple[Candidate, dict[Candidate, Score]]:
    space, budget, seed, folder, workers, scheduler = request
    held = []
    try:
        with Signals() as signals, ExitStack() as stack:
            with signals.allowed():
                store = stack.enter_context(open_store(folder, seed, space.rules, say))
            store.begin()
            say(f"Searching {listed([each.key for each in space.dimensions])} with {budget:,} games.")
            memory = space.player(space.at([1] * len(space.dimensions))).memory
            crew = Crew(workers, scheduler, memory, signals, stack)
            games = SearchGames(space, seed, store, crew, signals, stack.enter_context(Bar(budget)))
            search = Search(space, budget, seed, games.play)
            try:
                return search.winner(), search.scores
            except KeyboardInterrupt:
                held = crew.in_hand()
                raise
    except KeyboardInterrupt:
        raise Interrupted.with_work_stored(held, folder) from None


def _test(request: Request, winner: Candidate) -> Comparison:
    space, budget, seed, folder, workers, scheduler = request
    deals = range(max(budget // TEST_SHARE, FEWEST_TEST_DEALS))
    say(f"Testing the winner against the defaults, on {counted(len(deals), 'fresh deal')}.")
    players = {Group.of(player): player for player in map(space.player, [winner, space.defaults])}
    words = ["crescent", "tune", *_words(space, budget), *(["--seed", str(seed)] if seed else [])]
    command = f"{' '.join(map(shell_word, words))} --out {typed(folder)}"
    settings = Settings(deals, seed, None, space.rules, players, folder, workers, scheduler, None, command)
    summary = simulate(settings)
    summary.raise_if_skipped()
    groups = list(summary.tallies)  # with the versions that the run gave to any plug-ins
    run = open_run(folder)
    counts = PairCounts(groups)
    for first in deals[::_COUNTED_AT_ONCE]:
        some = [deals[first : first + _COUNTED_AT_ONCE]]
        counts.add(groups, np.array([joined(list(united([run], group, some)))[1]["end"] for group in groups]))
    gap = counts.gap(groups[0], groups[-1])
    p_value = FIXED.gap_p_value(gap.only_a, gap.only_b)
    return Comparison(groups[0], groups[-1], gap, FIXED, p_value, p_value, tested=1, cards=None)


def _words(space: Space, budget: int) -> list[str]:
    """The options that say what is searched."""
    words = []
    for role in (POLICY, STRATEGY):
        name, given = Spelling.parse(space.option(role, space.defaults))
        searched = {each.key: each.text for each in space.dimensions if each.role == role}
        words += [role.option, str(Spelling(name, {**given, **searched}))]
    return [*words, "--deals", str(budget), *rule_words(space.rules)]
