"""Solving one game for a person: a short win, if asked with the fewest reshuffles, or why there is none."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import partial
from typing import Any, NamedTuple

from crescent_cli.game.board import Board, with_rules
from crescent_cli.game.moves import RESHUFFLE, Move
from crescent_cli.game.placed import Placed
from crescent_cli.game.rules import MAX_RESHUFFLES
from crescent_cli.solver.game_solver import (
    Answer,
    Bisection,
    GameSolver,
    Verdict,
    reason_for,
    shared_fields,
    shorten,
)
from crescent_cli.solver.shortening import THOROUGH
from crescent_cli.text import counted

STRICTER_NODES = 20_000
"""What a short win may spend on winning the same game without take-backs."""


class Fewest(NamedTuple):
    """Bounds on the reshuffles that a win needs, however many the game allows."""

    low: int
    """Any fewer are proved not to be enough."""
    high: int | None
    """A win was found with this many."""

    @property
    def proved(self) -> bool:
        return self.low == self.high or self.low > MAX_RESHUFFLES

    def in_words(self, allowed: int) -> str:
        low, high = self
        if high is None and low > MAX_RESHUFFLES:
            return f"Even {MAX_RESHUFFLES} reshuffles, the most that any rule allows, would not win it."
        if high is None:
            needs = f"It needs at least {counted(low, 'reshuffle')}. " if low else ""
            return f"{needs}No win was found with up to {MAX_RESHUFFLES} reshuffles."
        wins = "would win it" if high > allowed else "can win it"
        if high == 0:
            return "It needs no reshuffle."
        if low == high:
            return f"{counted(high, 'reshuffle')} {wins}, and it is proved that fewer cannot."
        doubt = f"{low}" if low == high - 1 else f"{low} to {high - 1}"
        return f"{counted(high, 'reshuffle')} {wins}, but that is not proved the fewest: {doubt} might too."


@dataclass(frozen=True)
class Solution:
    verdict: Verdict
    moves: list[Move]
    """Empty unless winnable. They have been replayed on the plain board."""
    reason: str
    nodes: int
    seconds: float
    fewest: Fewest | None = None
    named: tuple[Placed, ...] = ()
    """The cards that the reason for a loss names."""
    cause: str | None = None

    def fields(self, board: Board) -> dict[str, Any]:
        """Those of `solve`'s JSON."""
        fewest = dict(zip(("fewest_low", "fewest_high"), self.fewest or (), strict=False))
        return {**asdict(board.rules), "verdict": self.verdict, **shared_fields(self), **fewest}


def solve(board: Board, *, short: bool = False, fewest_reshuffles: bool = False, **limits: Any) -> Solution:
    """Wins a game, proves it lost, or reaches one of `GameSolver`'s limits. The board is left as it is."""
    solver = GameSolver(**limits)
    shorter = partial(_shortest, memory=limits.get("memory")) if short else shorten
    if fewest_reshuffles:
        answer, asked, fewest = _with_fewest_reshuffles(board, solver, shorter)
    else:
        answer = solver.decide(board)
        asked = board
        fewest = None
        answer = answer._replace(moves=shorter(board, answer.moves))
    moves = answer.moves
    named: tuple[Placed, ...] = ()
    cause = None
    if answer.verdict == "unwinnable":
        reason, _, named, cause = reason_for(asked, answer)
        reason = reason if asked == board else f"even with {counted(asked.reshuffles, 'reshuffle')}, {reason}"
    elif moves:
        reason = f"won in {counted(len(moves), 'move')}, with {counted(moves.count(RESHUFFLE), 'reshuffle')}"
    else:
        reason = "the game is already won" if answer.verdict == "winnable" else solver.limit_reached
    return Solution(answer.verdict, moves, reason, solver.nodes, solver.seconds, fewest, named, cause)


def _shortest(board: Board, win: list[Move], memory: int | None) -> list[Move]:
    """Take-backs tempt the beam into detours, so it also tries the game without them."""
    wins = [shorten(board, win, THOROUGH)]
    if win and board.takeback:
        stricter = with_rules(board, takeback=False)
        other = GameSolver(STRICTER_NODES, memory=memory).decide(stricter).moves
        if other:
            wins.append(shorten(stricter, other, THOROUGH))
    return min(wins, key=len)


def _with_fewest_reshuffles(
    board: Board, solver: GameSolver, shorter: Callable[..., list[Move]]
) -> tuple[Answer, Board, Fewest]:
    """The board is the one that the answer is for: a loss may have been proved only with more reshuffles."""
    counts = range(MAX_RESHUFFLES, -1, -1)
    own = counts.index(board.reshuffles)
    bisection = Bisection([with_rules(board, reshuffles=count) for count in counts], solver)
    bisection.narrow(first=own)
    low = len(counts) - bisection.first_lost
    wins = [answer.moves for answer in bisection.answers.values() if answer.verdict == "winnable"]
    win = min(wins, key=lambda moves: moves.count(RESHUFFLE), default=None)
    high = None if win is None else win.count(RESHUFFLE)
    if win is not None and high is not None and high <= board.reshuffles:
        win = shorter(with_rules(board, reshuffles=high), win)
        return Answer("winnable", win), board, Fewest(low, win.count(RESHUFFLE))
    if low <= board.reshuffles:
        return Answer("unknown", []), board, Fewest(low, high)
    proved = own if bisection.answers[own].verdict == "unwinnable" else bisection.first_lost
    return bisection.answers[proved], with_rules(board, reshuffles=counts[proved]), Fewest(low, high)
