"""The engine's steps and score, for policies written in plain Python."""

from functools import cache
from operator import attrgetter
from types import ModuleType
from typing import NamedTuple

from crescent_cli.game.board import Board
from crescent_cli.game.moves import Move

_SCORE = attrgetter("score")


class Step(NamedTuple):
    """Moves that remove one chain for good, and the score of the board after them."""

    moves: list[Move]
    score: float


def steps(board: Board) -> list[Step]:
    """The steps that `expert` would choose among, best first. One of very many moves may be missed."""
    return sorted(map(Step._make, _queries().scored_steps(board)), key=_SCORE, reverse=True)


def score(board: Board) -> float:
    """The estimated log-odds of winning: 1000 once won, below -1000 if the finisher rule loses it."""
    return _queries().score_of(board)


@cache
def _queries() -> ModuleType:
    """The engine's side, which loads numba. An import statement at each call would take a tenth longer."""
    from crescent_cli.engine import queries

    return queries
