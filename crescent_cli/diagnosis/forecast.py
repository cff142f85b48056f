"""How long a diagnosis will take, from the games that it has timed."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from crescent_cli import wording
from crescent_cli.runs.groups import Group

TIMING_SECONDS = 4.0
"""Of work, on which to base a forecast."""
LONG_SECONDS = 60.0
"""A diagnosis that may take longer says so."""


class Seconds(NamedTuple):
    takeovers: float
    review: float


class GamesToCome(NamedTuple):
    sure: int
    """Those before the first look at the answer, which are reviewed."""
    possible: int
    """In all, if the answer never becomes clear."""


class Forecast:
    def __init__(self) -> None:
        self._games = Counter[Group]()
        self._takeovers = defaultdict[Group, float](float)
        self._reviews = defaultdict[Group, float](float)
        self._is_made = False

    def add(self, group: Group, seconds: Seconds) -> None:
        self._games[group] += 1
        self._takeovers[group] += seconds.takeovers
        self._reviews[group] += seconds.review

    def is_due(self, groups: list[Group]) -> bool:
        """It is made once, as soon as all these have been timed."""
        work = sum(self._takeovers.values()) + sum(self._reviews.values())
        return not self._is_made and work >= TIMING_SECONDS and all(self._games[group] for group in groups)

    def make(self, to_come: Mapping[Group, GamesToCome], workers: int) -> str | None:
        """None if the wait is too short to mention."""
        self._is_made = True
        least = most = 0.0
        for group, games in to_come.items():
            takeovers = self._takeovers[group] / self._games[group] / workers
            review = self._reviews[group] / self._games[group] / workers
            least += games.sure * (takeovers + review)
            most += games.possible * takeovers + games.sure * review
        if most < LONG_SECONDS:
            return None
        wait = f"about {wording.wait(least)} more"
        if wording.wait(most) != wording.wait(least):
            wait += f", or up to {wording.wait(most)} if the answer needs more games"
        return f"This will take {wait}. For less, lower --games, or pick groups with --group."
