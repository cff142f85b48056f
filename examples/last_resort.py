"""A reshuffle strategy with a parameter.

crescent simulate --deals 100 --reshuffle-strategy examples/last_resort.py:LastResort:keep=0/1
"""

from crescent_cli import Board, ReshuffleStrategy, parameter


class LastResort(ReshuffleStrategy):
    """Spends reshuffles as soon as few top cards can move, but keeps the last ones for when stuck."""

    few: int = parameter(2, "Reshuffle early when at most this many top cards can move.", low=0, high=16)
    keep: int = parameter(1, "Reshuffles kept for when the policy is stuck.", low=0, high=9)

    def should_reshuffle(self, board: Board, stuck: bool) -> bool:
        movable = {move.source for move in board.legal_moves if move.kind in ("pile", "foundation")}
        return stuck or (board.reshuffles > self.keep and len(movable) <= self.few)
