"""A worker's part: one game's charges, its reshuffles, and its losing move."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from crescent_cli.books.book import Source
from crescent_cli.diagnosis.forecast import Seconds
from crescent_cli.diagnosis.habits import NAMES
from crescent_cli.diagnosis.takeovers import Takeovers
from crescent_cli.engine.decisions import decisions_in, first_decisions
from crescent_cli.engine.native.events import when_compiling
from crescent_cli.game.board import Board, as_seen
from crescent_cli.game.moves import RESHUFFLE
from crescent_cli.game.playback import after, before_each
from crescent_cli.game.steps import find_step
from crescent_cli.policies.players import Player
from crescent_cli.runs.groups import Group
from crescent_cli.runs.recreating import Replay, as_row, checked


class Reshuffle(NamedTuple):
    cards_left: int
    step_possible: bool
    cleared: int
    """Before the next one, or the end."""


class Findings(NamedTuple):
    decisions: np.ndarray
    """Of `CHARGED`."""
    reshuffles: list[Reshuffle]
    allowed: int
    """The reshuffles that the game began with."""
    loss: dict[str, Any]
    """What a review found, if there was one."""
    seconds: Seconds | None
    """None if they would include compiling."""


@dataclass(frozen=True)
class GameExaminer:
    """The `Examiner` for one group."""

    group: Group
    player: Player
    baseline: Player
    nodes: int
    last_reviewed: int
    """A deal. Later ones get no review."""

    @property
    def has_plugin(self) -> bool:
        return self.player.has_plugin or self.baseline.has_plugin

    def prepare(self) -> None:
        self.player.prepare()
        self.baseline.prepare()
        first_decisions(decisions_in(Board.deal(0), []).views, [[]])

    def examine(self, source: Source, deal: int, begins: Callable[[bool], None]) -> tuple[Any, Findings]:
        is_timed = True

        def compiling() -> None:
            nonlocal is_timed
            is_timed = False

        with when_compiling(compiling):
            began = time.perf_counter()
            begins(self.player.has_plugin)
            recording = outcome, _ = self.player.record(source, deal, self.group.rules)
            game = checked(recording, source, self.group, as_row(outcome, deal))
            begins(False)
            playing = partial(begins, True) if self.baseline.has_plugin else None
            takeovers = Takeovers(self.baseline, source, deal, game, playing)
            decisions = takeovers.charged()
            begins(False)
            reshuffles = list(_reshuffles(game))
            charged = time.perf_counter()
            loss = _loss(game, takeovers, self.nodes) if self._reviews(deal, game) else {}
        seconds = Seconds(charged - began, time.perf_counter() - charged) if is_timed else None
        return outcome, Findings(decisions, reshuffles, game.start.reshuffles, loss, seconds)

    def _reviews(self, deal: int, game: Replay) -> bool:
        """Face down, the solver would blame a player for what it could not see."""
        return self.nodes > 0 and deal <= self.last_reviewed and not (game.final.won or game.start.face_down)


def _reshuffles(game: Replay) -> Iterator[Reshuffle]:
    played = before_each(game.start, game.moves)
    moments = [(at.cards_left, bool(find_step(as_seen(at)))) for move, at in played if move == RESHUFFLE]
    moments.append((game.final.cards_left, False))
    for (left, step_possible), (later, _) in pairwise(moments):
        yield Reshuffle(left, step_possible, left - later)


@cache
def _solver(nodes: int) -> Any:
    """Setting one up costs as much as an easy review."""
    from crescent_cli.solver.game_solver import GameSolver

    return GameSolver(nodes)


def _loss(game: Replay, takeovers: Takeovers, nodes: int) -> dict[str, Any]:
    from crescent_cli.solver.review import review_with

    found = review_with(lambda: _solver(nodes), game.start, game.moves, for_a_person=False)
    if not (number := found.losing_move):
        return {"finding": found.verdict if found.verdict in ("unwinnable", "winnable") else "not_exact"}
    before = found.board_after(number - 1)
    instead = "unwinnable"
    if before.reshuffles and game.moves[number - 1] != RESHUFFLE:
        instead = _solver(nodes).decide(after(before, [RESHUFFLE])).verdict
    return {
        "finding": "exact",
        "losing_move": number,
        "phase": before.history.count(RESHUFFLE),
        "habit": NAMES[takeovers.habit(takeovers.place_of(number))],
        "cause": found.cause,
        "reshuffle_instead": None if instead == "unknown" else instead == "winnable",
    }
