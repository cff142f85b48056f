"""The engine's steps and score, for policies written in plain Python."""

from typing import NamedTuple

from crescent_cli.game.board import Board
from crescent_cli.game.moves import Move


class Step(NamedTuple):
    """Moves that remove one chain for good, and the score of the board after them."""

    moves: list[Move]
    score: float


def steps(board: Board) -> list[Step]:
    """The steps that `expert` would choose among, best first. One of very many moves may be missed."""
    from crescent_cli.engine.advice import scored_steps

    return sorted(map(Step._make, scored_steps(board)), key=lambda step: -step.score)


def score(board: Board) -> float:
    """The estimated log-odds of winning: 1000 once won, below -1000 if the anchor rule loses the game."""
    from crescent_cli.engine.advice import score_of

    return score_of(board)
