"""A strong policy in ten lines, on the engine's steps and score.

crescent simulate --deals 100 --policy examples/two_steps.py:TwoSteps:candidates=1/4
"""

from random import Random

from crescent_cli import Board, Policy, Step, parameter, score, steps


class TwoSteps(Policy):
    """Takes the step whose best follow-up scores highest."""

    candidates: int = parameter(4, "How many of the best steps get a second look.", low=1)

    def choose(self, board: Board, rng: Random) -> Step | None:
        return max(steps(board)[: self.candidates], key=lambda step: promise(board, step), default=None)


def promise(board: Board, step: Step) -> float:
    board = board.copy()
    for move in step.moves:
        board.play(move)
    return max((later.score for later in steps(board)), default=score(board))
