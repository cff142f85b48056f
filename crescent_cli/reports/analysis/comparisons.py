"""Compares pairs of groups on their shared deals, for `report` and for the summary that ends `simulate`."""

import math
from collections.abc import Callable, Iterable, Mapping, Set
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from crescent_cli import wording
from crescent_cli.reports.analysis import statistics
from crescent_cli.runs import sequential
from crescent_cli.runs.groups import Group, divide
from crescent_cli.runs.labels import Labels
from crescent_cli.runs.pairs import Gap, PairCounts


class Methods(NamedTuple):
    """The intervals and tests that suit one way of choosing how many deals to play."""

    rate_interval: Callable[[int, int, int], tuple[float, float]]
    gap_interval: Callable[[int, int, int, int], tuple[float, float]]
    gap_p_value: Callable[[int, int], float]
    paired_mean: Callable[[int, int, int], tuple[float, float, float, float]]


FIXED = Methods(statistics.wilson, statistics.tango, statistics.mcnemar, statistics.paired_mean)
SEQUENTIAL = Methods(
    sequential.rate_interval, sequential.gap_interval, sequential.gap_p_value, sequential.paired_mean
)


class Cards(NamedTuple):
    """One group's cards left minus another's."""

    difference: float
    ci_low: float
    ci_high: float
    p_value: float
    p_adjusted: float

    @property
    def clear(self) -> bool:
        return self.p_adjusted < sequential.LEVEL

    def in_words(self, sign: str = "+") -> tuple[str, str]:
        return wording.estimate(self.difference, self.ci_low, self.ci_high, sign)

    def flipped(self) -> "Cards":
        return self._replace(difference=-self.difference, ci_low=-self.ci_high, ci_high=-self.ci_low)


@dataclass(frozen=True)
class Comparison:
    """The win rate of `a` minus that of `b`."""

    a: Group
    b: Group
    gap: Gap
    methods: Methods
    p_value: float
    p_adjusted: float
    tested: int
    """How many pairs Holm's correction allowed for."""
    cards: Cards | None

    @cached_property
    def interval(self) -> tuple[float, float]:
        return self.methods.gap_interval(*self.gap)

    @property
    def clear(self) -> bool:
        """Whether the win rates differ beyond doubt, however the undecided deals turn out."""
        return self.p_adjusted < sequential.LEVEL and not self.interval[0] <= 0 <= self.interval[1]

    @property
    def withheld(self) -> bool:
        """Whether its interval misses zero though it is not clear."""
        return not self.clear and not self.interval[0] <= 0 <= self.interval[1]

    @property
    def unknown(self) -> bool:
        """Whether the undecided deals could wipe out the lead, which then says nothing of the gap."""
        return self.gap.undecided >= max(abs(self.gap.only_a - self.gap.only_b), 1)

    @property
    def difference(self) -> float:
        """NaN if it is unknown."""
        return math.nan if self.unknown else self.gap.difference

    def points(self, sign: str = "+") -> tuple[str, str]:
        """The difference and its interval, as people read them."""
        return wording.points(self.difference, *self.interval, sign)

    @property
    def size(self) -> str:
        """The difference in percentage points, without its sign."""
        return self.points("-")[0].lstrip("-")

    def flipped(self) -> "Comparison":
        gap = self.gap._replace(only_a=self.gap.only_b, only_b=self.gap.only_a)
        return replace(self, a=self.b, b=self.a, gap=gap, cards=self.cards and self.cards.flipped())


@dataclass(frozen=True)
class Evidence:
    """What is known of some groups, from which any of them can be compared."""

    counts: PairCounts
    labels: Labels
    stopped: Set[Group]
    """The groups whose results decided how many deals they played."""
    mean_cards: Mapping[Group, float]
    """Left by each group that has played, or NaN."""
    cards_apart: Callable[[Group, Group], tuple[int, int, int]] = lambda a, b: (0, 0, 0)
    """The sum of a's cards left minus b's, the sum of its squares, and the deals on which both have some."""

    def methods(self, *groups: Group) -> Methods:
        return FIXED if self.stopped.isdisjoint(groups) else SEQUENTIAL

    def compare(self, pairs: Iterable[tuple[Group, Group]]) -> list[Comparison]:
        """Each pair that shares deals, with Holm's correction over just these."""
        found = [(a, b, gap, self.methods(a, b)) for a, b in pairs if (gap := self.counts.gap(a, b)).deals]
        p_values = [methods.gap_p_value(gap.only_a, gap.only_b) for *_, gap, methods in found]
        # The solver counts cards only where it wins, and comparing just those deals would flatter it.
        means = {
            (a, b): methods.paired_mean(*sums)
            for a, b, gap, methods in found
            if (sums := self.cards_apart(a, b))[-1] == gap.deals
        }
        cards_p = statistics.holm([p_value for *_, p_value in means.values()])
        cards = {pair: Cards(*means[pair], adjusted) for pair, adjusted in zip(means, cards_p, strict=True)}
        return [
            Comparison(*pair, p_value, adjusted, len(found), cards.get(pair[:2]))
            for pair, p_value, adjusted in zip(found, p_values, statistics.holm(p_values), strict=True)
        ]

    @cached_property
    def cut_short(self) -> dict[Group, Gap]:
        """Each group that stopped before the rival that played most, with its gap to that one."""
        gaps = {group: self.counts.gap(group, self._longest[group]) for group in self.stopped}
        return {g: gap for g, gap in gaps.items() if 0 < gap.deals < self.counts.deals(self._longest[g])}

    @cached_property
    def _longest(self) -> dict[Group, Group]:
        played = list(self.mean_cards)
        longest: dict[Group, Group] = {}
        for rivals in divide(played, "policy"):
            field = rivals if len(rivals) > 1 else played
            longest |= dict.fromkeys(rivals, max(field, key=self.counts.deals))
        return longest

    @cached_property
    def ranked(self) -> list[Group]:
        """The groups that have played, by win rate and then by cards left.

        One that was cut short met other deals than its rivals, perhaps easier ones. So its gap places it.
        """
        own = {group: self.counts.wins(group) / self.counts.deals(group) for group in self.mean_cards}
        rates = own | {g: own[self._longest[g]] + gap.difference for g, gap in self.cut_short.items()}
        cards = {group: math.inf if math.isnan(mean) else mean for group, mean in self.mean_cards.items()}
        return sorted(rates, key=lambda group: (-rates[group], cards[group], self.labels.own(group).text))
