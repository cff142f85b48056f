"""One game, with a baseline that plays it out from each decision.

A decision is charged 1 if the baseline wins from before it and loses from after it, and -1 the other way
round. So a game's charges add up to the baseline's result less the player's, whichever takeovers are played.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from crescent_cli.books.book import Book, Source
from crescent_cli.diagnosis.habits import NOT_EXAMINED, habits_of
from crescent_cli.engine.decisions import decisions_in, first_decisions
from crescent_cli.game.moves import Move
from crescent_cli.game.outcomes import NULL, WON
from crescent_cli.policies.builtin import Beam, Sampler, Solver
from crescent_cli.policies.players.base import Midgame, Player
from crescent_cli.policies.strategies import Lookahead
from crescent_cli.runs.recreating import Replay

CHARGED = np.dtype(
    [("move", np.int32), ("phase", np.int8), ("cards_left", np.int8), ("habit", np.int8), ("charge", np.int8)]
)
LONGEST_STRIDE = 16
"""In decisions, between a slow baseline's takeovers."""


class Line(NamedTuple):
    """How the baseline goes on from a position."""

    won: bool
    moves: list[Move]


def is_slow(baseline: Player) -> bool:
    """By its kind and not by the clock, so that the findings are the same on every machine."""
    searches = baseline.policy_choice.origin in (Beam, Sampler, Solver)
    return baseline.has_plugin or searches or baseline.strategy_choice.origin is Lookahead


class Takeovers:
    """Decisions go by their place in the game. `playing` is called before the baseline plays."""

    def __init__(
        self,
        baseline: Player,
        source: Source,
        deal: int,
        game: Replay,
        playing: Callable[[], None] | None = None,
    ) -> None:
        self._baseline = baseline
        self._source = source
        self._deal = deal
        self._game = game
        self._playing = playing
        self._moves = list(game.moves)
        self.decisions, starts, self._views = decisions_in(game.start, self._moves)
        self._firsts = self.decisions["first"].tolist()
        self._ends = self.decisions["end"].tolist()
        unnamed = np.full(len(starts), NULL)
        self._positions = Book(np.arange(len(starts)), unnamed, starts, unnamed, unnamed)
        self._lines = {len(starts): Line(game.final.won, [])}

    def charged(self) -> np.ndarray:
        """Plays the takeovers, and gives each decision as `CHARGED`."""
        count = len(self.decisions)
        if is_slow(self._baseline):
            self._take_over_where_it_matters()
        else:
            for place in range(count):
                self.line(place)
        *examined, _ = places = sorted(self._lines)
        wins = np.array([self._lines[place].won for place in places], np.int8)
        starts = self._positions.starts
        rows = np.zeros(count, CHARGED)
        rows["move"] = self.decisions["move"]
        rows["phase"] = self._game.start.reshuffles - starts["reshuffles"]
        rows["cards_left"] = starts["heights"].sum(axis=1)
        rows["habit"] = self._habits()
        rows["charge"][examined] = wins[:-1] - wins[1:]
        return rows

    def line(self, place: int) -> Line:
        """The baseline's, from just before a decision."""
        if place not in self._lines:
            self._take_over(place)
        return self._lines[place]

    def choices(self, places: Sequence[int]) -> np.ndarray:
        """The decision that the baseline makes in place of each of these."""
        return first_decisions(self._views[places], [self.line(place).moves for place in places])

    def habit(self, place: int) -> int:
        self.line(place)
        return int(self._habits()[place])

    def _habits(self) -> np.ndarray:
        *examined, _ = sorted(self._lines)
        passed_up_a_reshuffle = self._game.end == "stalled" and self._game.final.reshuffles > 0
        habits = np.full(len(self.decisions), NOT_EXAMINED)
        habits[examined] = habits_of(self.decisions[examined], self.choices(examined), passed_up_a_reshuffle)
        return habits

    def place_of(self, move: int) -> int:
        """Of the decision that a move, numbered from 1, is part of."""
        return int(np.searchsorted(self._firsts, move - 1, side="right")) - 1

    def _take_over(self, place: int) -> None:
        """While the player does just as the baseline does, the baseline's game goes on, memory and all."""
        made = self._moves[: self._firsts[place]]
        midgame = Midgame(
            self._source, self._deal, self._game.start, made, self._firsts[:place], self._positions
        )
        if self._playing:
            self._playing()
        outcome, moves = self._baseline.take_over(midgame, self._baseline.prepared_for)
        won = bool(outcome["end"] == WON)
        for later in range(place, len(self.decisions)):
            self._lines[later] = Line(won, moves)
            own = self._moves[self._firsts[later] : self._ends[later]]
            if moves[: len(own)] != own:
                break
            moves = moves[len(own) :]

    def _take_over_where_it_matters(self) -> None:
        """Strides grow while the result stays the same. When it changes, the stride is filled in."""
        count = len(self.decisions)
        place = 0
        steady = 0  # takeovers in a row with the same result
        while place < count:
            won = self.line(place).won
            if place + 1 in self._lines:
                place += 1
                continue
            ahead = min(place + min(1 + steady // 2, LONGEST_STRIDE), count)
            if self.line(ahead).won == won:
                steady += 1
            else:
                steady = 0
                for skipped in range(place + 1, ahead):
                    self.line(skipped)
            place = ahead
