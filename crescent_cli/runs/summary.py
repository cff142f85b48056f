"""What a simulation did: each group's totals, and how it stopped."""

import math
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from crescent_cli.books.book import Source
from crescent_cli.books.names import in_words
from crescent_cli.errors import CrescentError
from crescent_cli.game.outcomes import NULL, UNKNOWN, UNWINNABLE, WON
from crescent_cli.runs.groups import Defaults, Group
from crescent_cli.runs.labels import Labels
from crescent_cli.runs.ranges import Ranges
from crescent_cli.runs.settings import Settings
from crescent_cli.runs.stopping import Contest
from crescent_cli.text import listed


@dataclass
class Tally:
    """One group's totals. Its deals were reused from the run, copied from a smaller budget, or played."""

    deals: int = 0
    reused: int = 0
    copied: int = 0
    wins: int = 0
    unwinnable: int = 0
    unknown: int = 0
    seconds: float = 0.0
    """What the workers spent on the deals that were played."""
    skipped: dict[int, str] = field(default_factory=dict)
    """Each deal that kept killing workers, with how the last one died."""
    _cards_left: int = 0
    _games: int = 0

    @property
    def played(self) -> int:
        return self.deals - self.reused - self.copied

    @property
    def seconds_per_deal(self) -> float | None:
        return self.seconds / self.played if self.played else None

    @property
    def mean_cards_left(self) -> float:
        return self._cards_left / self._games if self._games else math.nan

    def add(self, outcomes: np.ndarray) -> None:
        ends = outcomes["end"].copy()
        cards_left = outcomes["cards_left"].copy()
        self.deals += len(outcomes)
        self.wins += int(np.count_nonzero(ends == WON))
        self.unwinnable += int(np.count_nonzero(ends == UNWINNABLE))
        self.unknown += int(np.count_nonzero(ends == UNKNOWN))
        games = cards_left[cards_left != NULL]
        self._games += len(games)
        self._cards_left += int(games.sum(dtype=np.int64))


@dataclass
class Summary:
    settings: Settings
    """With each plug-in under the name that the run has for it."""
    source: Source
    asked: Ranges
    tallies: dict[Group, Tally]
    contests: list[Contest]
    """How a precision stopped the groups. Empty without one."""
    stopped: set[Group]
    """The groups whose results decided how many deals are counted here."""
    seconds: float
    others: bool
    """Whether the run has groups that were not asked for."""
    defaults: Defaults
    new_versions: list[str]
    """Why a plug-in that the run had already did not get its stored rows, in a sentence for each."""

    @cached_property
    def labels(self) -> Labels:
        return Labels(list(self.tallies), self.defaults)

    def reached(self, group: Group) -> int:
        """How many deals a group went through, which with a precision may be fewer than were asked for."""
        return self.tallies[group].deals + len(self.tallies[group].skipped)

    def raise_if_skipped(self) -> None:
        problems = [
            listed(
                [
                    f"{in_words(self.source, [deal])} ({death})"
                    for deal, death in sorted(tally.skipped.items())
                ]
            )
            + f" under {group}"
            for group, tally in self.tallies.items()
            if tally.skipped
        ]
        if problems:
            raise CrescentError(
                f"skipped what kept killing workers: {listed(problems, '; ')}. The rest is stored in "
                f"{self.settings.folder}. Fix the cause, then run the same command again to retry"
            )
