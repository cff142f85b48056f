"""What a group's games add up to. They may come in any order, and few need be kept."""

import heapq
from collections import Counter
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np

from crescent_cli.diagnosis.games import Findings
from crescent_cli.diagnosis.habits import NAMES, NOT_EXAMINED, OTHER
from crescent_cli.game.rules import CARDS, MAX_RESHUFFLES
from crescent_cli.reports.analysis.statistics import paired_mean, tango
from crescent_cli.runs.sequential import LEVEL

FEW = 20
"""Games. A figure that rests on fewer is marked as uncertain."""
CLEAR_LEAD = NormalDist().inv_cdf(0.995)
"""In standard errors. 99% and not 95%, since the leader is picked from many, and at several looks."""
NEGLIGIBLE = 0.01
"""More games are not played to rank habits that all cost less than this."""
_EXAMPLES_KEPT = 25


class Estimate(NamedTuple):
    """A fraction of the games, with its 95% interval."""

    size: float
    low: float
    high: float


class Example(NamedTuple):
    """A decision that is charged with a loss. One takeover is a noisy witness, so the plainest sort first."""

    won_anyway: bool
    changes: int
    """Of the baseline's result, in all of that game."""
    deal: int
    move: int
    cards_left: int


class Tally:
    def __init__(self, keeps_decisions: bool, looks: int) -> None:
        """Play may stop at any of so many `looks`. They share the chance that an interval misses."""
        self._level = LEVEL / looks
        self.results: dict[int, tuple[bool, bool | None]] = {}
        """By deal, whether the group won, and whether the baseline did."""
        self.losses: dict[int, dict[str, Any]] = {}
        self.decisions: dict[int, np.ndarray] = {}
        self.habit_counts = np.zeros(len(NAMES), np.int64)
        self.allowed = np.zeros(MAX_RESHUFFLES, np.int64)
        """For each reshuffle, the games that had it to spend."""
        self.spent = np.zeros((MAX_RESHUFFLES, 2, CARDS + 1), np.int64)
        """Games by reshuffle, by whether they were won, and by the cards left at that reshuffle."""
        self.step_possible = np.zeros(MAX_RESHUFFLES, np.int64)
        self.cleared = np.zeros(MAX_RESHUFFLES, np.int64)
        self._keeps_decisions = keeps_decisions
        self._charges = np.zeros(len(NAMES), np.int64)
        self._products = np.zeros((len(NAMES), len(NAMES)), np.int64)  # of a game's charges to two habits
        self._examples: list[list[Example]] = [[] for _ in NAMES]

    @property
    def games(self) -> int:
        return len(self.results)

    @property
    def wins(self) -> int:
        return sum(won for won, _ in self.results.values())

    @property
    def baseline_wins(self) -> int:
        return sum(bool(won) for _, won in self.results.values())

    def add(self, deal: int, won: bool, found: Findings) -> None:
        examined = found.decisions[found.decisions["habit"] != NOT_EXAMINED]
        charges = np.bincount(examined["habit"], examined["charge"], len(NAMES)).astype(np.int64)
        self.results[deal] = won, bool(won + charges.sum())
        self.habit_counts += np.bincount(examined["habit"], minlength=len(NAMES))
        self._charges += charges
        self._products += np.outer(charges, charges)
        self._note_examples(deal, won, examined[examined["charge"] != 0])
        self.allowed[: found.allowed] += 1
        for number, reshuffle in enumerate(found.reshuffles):
            self.spent[number, int(won), reshuffle.cards_left] += 1
            self.step_possible[number] += reshuffle.step_possible
            self.cleared[number] += reshuffle.cleared
        if found.loss:
            self.losses[deal] = found.loss
        if self._keeps_decisions:
            self.decisions[deal] = found.decisions

    def _note_examples(self, deal: int, won: bool, changes: np.ndarray) -> None:
        last_losses = {int(each["habit"]): each for each in changes[changes["charge"] > 0]}
        for habit, each in last_losses.items():
            example = Example(won, len(changes), deal, int(each["move"]), int(each["cards_left"]))
            self._examples[habit] = heapq.nsmallest(_EXAMPLES_KEPT, [*self._examples[habit], example])

    def typical(self, habit: int) -> Example | None:
        """Of a habit's plainest examples, the middle one by the cards left."""
        if not (examples := self._examples[habit]):
            return None
        best = examples[0]
        peers = [
            each for each in examples if (each.won_anyway, each.changes) == (best.won_anyway, best.changes)
        ]
        return sorted(peers, key=lambda each: each.cards_left)[len(peers) // 2]

    def gap(self) -> Estimate:
        """The baseline's win rate less the group's."""
        pairs = Counter(self.results.values())
        only_theirs, only_own = pairs[False, True], pairs[True, False]
        interval = tango(only_theirs, only_own, self.games, level=self._level)
        return Estimate((only_theirs - only_own) / self.games, *interval)

    def cost(self, habit: int) -> Estimate:
        size, low, high, _ = paired_mean(
            int(self._charges[habit]), int(self._products[habit, habit]), self.games, self._level
        )
        return Estimate(size, low, high)

    def ranked(self) -> list[int]:
        """The costliest named habit first, and `other` last. Of two that cost the same, the commoner."""
        return sorted(
            range(len(NAMES)),
            key=lambda habit: (habit == OTHER, -self._charges[habit], -self.habit_counts[habit]),
        )

    def clearly_first(self) -> int | None:
        """The habit that clearly costs something, and more than each of the others."""
        if self.games < FEW:
            return None
        first = int(self._charges.argmax())
        # Over each other habit, and in its own place over nothing.
        others = np.arange(len(NAMES)) != first
        leads = self._charges[first] - self._charges * others
        squares = (
            self._products[first, first] + (self._products.diagonal() - 2 * self._products[first]) * others
        )
        errors = np.sqrt(np.maximum(squares - leads**2 / self.games, 0))
        return first if (leads > CLEAR_LEAD * errors).all() else None

    def is_settled(self) -> bool:
        """Whether more games would be wasted: a habit is first, or there is no shortfall to explain."""
        if self.clearly_first() is not None or self.gap().high < 0:
            return True
        return all(self.cost(habit).high < NEGLIGIBLE for habit in range(len(NAMES)))
