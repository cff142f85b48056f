"""The plug-ins that the benchmark times, besides examples/plain_greedy.py. Any release can load them.

The strategies stand for three depths of looking at the board. Each is timed under the default policy.
"""

from random import Random

from crescent_cli import RESHUFFLE, Board, Policy, ReshuffleStrategy, Step, score, steps


class Counts(ReshuffleStrategy):
    """Reads `stuck`, `cards_left` and `reshuffles`."""

    def should_reshuffle(self, board: Board, stuck: bool) -> bool:
        return stuck or (board.cards_left <= 20 and board.reshuffles == 3)


class Moves(ReshuffleStrategy):
    """Also reads `legal_moves` at every decision."""

    def should_reshuffle(self, board: Board, stuck: bool) -> bool:
        choices = sum(move.kind in ("pile", "foundation") for move in board.legal_moves)
        return stuck or (choices <= 1 and board.cards_left > 40 and board.reshuffles > 1)


class Scores(ReshuffleStrategy):
    """Calls `score` before and after a trial reshuffle."""

    def should_reshuffle(self, board: Board, stuck: bool) -> bool:
        before = score(board)
        board.play(RESHUFFLE)
        return stuck or score(board) - before > 1


class BestStep(Policy):
    """Picks among `steps(board)`."""

    def choose(self, board: Board, rng: Random) -> Step | None:
        return max(steps(board), key=lambda step: step.score, default=None)
