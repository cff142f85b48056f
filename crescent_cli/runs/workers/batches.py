"""Batches of deals: what goes to a worker and comes back, how they are cut, and what if one is lost."""

import heapq
import logging
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Protocol

import numpy as np

from crescent_cli.books.book import Source
from crescent_cli.errors import CrescentError
from crescent_cli.game.outcomes import OUTCOME
from crescent_cli.policies.plugins.loaded import Observed
from crescent_cli.runs.groups import Group
from crescent_cli.runs.ranges import Ranges

BATCH_SECONDS = 0.4
"""What a batch should take: long enough to hide its overhead, and little to lose in a crash."""


Purpose = Literal["rows", "check", "trial", "findings"]


class Examiner(Protocol):
    """Plays a group's games again, to find out more about each than its outcome."""

    @property
    def has_plugin(self) -> bool: ...

    def prepare(self) -> None:
        """As a `Player` does."""

    def examine(self, source: Source, deal: int, begins: Callable[[bool], None]) -> tuple[Any, Any]:
        """A game's outcome and its findings. `begins` is told whether each stage is a plug-in's."""


@dataclass(frozen=True)
class Batch:
    player: bytes
    """A pickled `Player`, or for findings an `Examiner`. Only the worker unpickles it, and only once."""
    source: Source
    """A book has only these deals."""
    group: Group
    deals: Sequence[int]
    log_level: int
    prepared: bool
    """Whether the kernels have been compiled on the worker's machine."""
    purpose: Purpose = "rows"
    """In a check or a trial, a slow plug-in plays only the first few deals. A trial plays them twice."""


class Call(NamedTuple):
    """Other work for a worker: a pickled function, whose answer is the `value` of the result."""

    function: bytes


class InHand(NamedTuple):
    """What a worker has been playing for `seconds`: a slice of a batch, or one deal of a plug-in."""

    group: Group
    games: str
    """In words."""
    seconds: float = 0.0
    place: str | None = None
    """Where in a plug-in's source it is."""
    may_hang: bool = True
    """False if the work is known not to be a plug-in's."""

    def __str__(self) -> str:
        details = [f"{self.seconds:,.0f} s so far"] if self.seconds >= 1 else []
        if self.place:
            details.append(f"at {self.place}")
        if details:
            return f"{self.games} of {self.group} ({', '.join(details)})"
        return f"{self.games} of {self.group}"


@dataclass
class Result:
    """The outcomes of a batch's first deals. A worker hands back the rest when the batch runs long."""

    outcomes: np.ndarray = field(default_factory=lambda: np.zeros(0, OUTCOME))
    seconds: float = 0.0
    records: list[logging.LogRecord] = field(default_factory=list)
    failure: str | None = None
    """Why the next deal could not be played. Trying again would not help."""
    refused: bool = False
    """Whether the failure is that a plug-in's play does not repeat."""
    observed: list[Observed] = field(default_factory=list)
    """For each of the player's plug-ins."""
    death: str | None = None
    """How the worker died, if it did."""
    value: Any = None
    """A call's answer, or a list with the findings for each outcome."""


MAX_BATCH = 1 << 17
GROWTH = 8
"""A batch is at most this many times the largest that has finished."""
SHORTEST_SECONDS = 0.02
MEMORY = 0.8
"""The weight that earlier batches keep in a group's pace."""
TURN_SECONDS = 5.0
"""Groups take turns, so that an unfinished run can compare them. Long turns make for large parts."""

DEATHS_BEFORE_SKIP = 3
SPLIT_AFTER_DEATH = 16
MAX_SKIPPED = 1000
MAX_SKIPPED_WITHOUT_SUCCESS = 5


class _Backlog:
    """One group's waiting deals, lowest first, and its pace."""

    def __init__(self) -> None:
        self._heap: list[tuple[int, int]] = []
        self.waiting = 0
        self.largest_finished = 0
        self.deaths: Counter[int] = Counter()
        self.skipped = 0
        self._seconds = self._deals = 0.0

    @property
    def seconds_per_deal(self) -> float:
        return max(self._seconds / self._deals, 1e-9) if self._deals else math.inf

    def take(self, slots: int) -> range:
        # Near the end batches shrink, so that all workers finish together.
        fair_share = max(self.waiting / (2 * slots), SHORTEST_SECONDS / self.seconds_per_deal)
        largest = min(GROWTH * self.largest_finished, MAX_BATCH)
        size = min(BATCH_SECONDS / self.seconds_per_deal, fair_share, largest)
        deals = range(*heapq.heappop(self._heap))
        self.waiting -= len(deals)
        taken = deals[: max(1, int(size))]
        self.put_back(deals[len(taken) :])
        return taken

    def put_back(self, deals: range) -> None:
        if deals:
            heapq.heappush(self._heap, (deals.start, deals.stop))
            self.waiting += len(deals)

    def time(self, deals: int, seconds: float) -> None:
        self._seconds = MEMORY * self._seconds + seconds
        self._deals = MEMORY * self._deals + deals
        self.largest_finished = max(self.largest_finished, deals)


class Scheduler:
    """Cuts the missing deals into batches, and retries lost ones. It knows no processes."""

    def __init__(self) -> None:
        self._backlogs: dict[Group, _Backlog] = defaultdict(_Backlog)
        self._turn: Group
        self._turn_seconds = 0.0

    def add(self, missing: dict[Group, Ranges]) -> None:
        for group, waiting in missing.items():
            for deals in waiting:
                self._backlogs[group].put_back(deals)

    @property
    def waiting(self) -> bool:
        return any(backlog.waiting for backlog in self._backlogs.values())

    def seconds_per_deal(self, group: Group) -> float:
        """Infinite until a batch has finished."""
        return self._backlogs[group].seconds_per_deal

    def take(self, slots: int) -> tuple[Group, range]:
        """The next batch, when `slots` batches can be played at once. Some deals must be waiting."""
        if self._turn_seconds <= 0 or not self._backlogs[self._turn].waiting:
            self._turn = max(self._backlogs, key=lambda group: self._backlogs[group].waiting)
            self._turn_seconds = TURN_SECONDS
        backlog = self._backlogs[self._turn]
        deals = backlog.take(slots)
        self._turn_seconds -= len(deals) * backlog.seconds_per_deal
        return self._turn, deals

    def finished(self, group: Group, deals: range, played: int, seconds: float) -> None:
        """The first `played` of a batch's deals are done."""
        self._backlogs[group].time(played, seconds)
        self._backlogs[group].put_back(deals[played:])

    def lost(self, group: Group, deals: range, death: str) -> int | None:
        """A batch's worker died. It is retried in ever smaller pieces; returns a deal that is given up.

        `death` says on what, and how.
        """
        backlog = self._backlogs[group]
        if len(deals) == 1:
            backlog.deaths[deals.start] += 1
            if backlog.deaths[deals.start] == DEATHS_BEFORE_SKIP:
                backlog.skipped += 1
                _check_hope(group, backlog, death)
                return deals.start
        piece = math.ceil(len(deals) / SPLIT_AFTER_DEATH)
        for offset in range(0, len(deals), piece):
            backlog.put_back(deals[offset : offset + piece])
        return None


def _check_hope(group: Group, backlog: _Backlog, death: str) -> None:
    if backlog.skipped > (MAX_SKIPPED if backlog.largest_finished else MAX_SKIPPED_WITHOUT_SUCCESS):
        raise CrescentError(
            f"workers keep dying under {group}: on {backlog.skipped:,} deals so far, the last being "
            f"{death}. Check the policy, and that there is memory for this many --workers"
        )
