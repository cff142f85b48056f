"""A strong policy in ten lines, on the engine's steps and score.

crescent simulate --deals 100 --policy examples/two_steps.py:TwoSteps:candidates=1/4
"""

from random import Random

from crescent_cli import Board, Move, Policy, parameter, score, steps


class TwoSteps(Policy):
    """Takes the step whose best follow-up scores highest."""

    candidates: int = parameter(4, "How many of the best steps get a second look.", low=1)

    def choose(self, board: Board, rng: Random) -> list[Move] | None:
        best = max(steps(board)[: self.candidates], key=lambda s: promise(board, s.moves), default=None)
        return list(best.moves) if best else None


def promise(board: Board, moves: list[Move]) -> float:
    board = board.copy()
    for move in moves:
        board.play(move)
    return max((step.score for step in steps(board)), default=score(board))
