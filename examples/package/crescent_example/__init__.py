"""An installable plug-in package. Its pyproject.toml gives these classes their short names.

pip install ./examples/package
crescent simulate --deals 100 --policy tallest --reshuffle-strategy coin:chance=0.01/0.1
"""

from random import Random

from crescent_cli import Board, Move, Policy, ReshuffleStrategy, parameter


class Tallest(Policy):
    """Plays to the foundations from the tallest pile, breaking ties at random."""

    def choose(self, board: Board, rng: Random) -> Move | None:
        moves = [move for move in board.legal_moves if move.kind == "foundation"]
        rng.shuffle(moves)
        return max(moves, key=lambda move: len(board.pile(move.source)), default=None)


class Coin(ReshuffleStrategy):
    """Reshuffles when stuck, and now and then for no reason."""

    chance: float = parameter(0.02, "The chance of reshuffling before each decision.", low=0, high=1)

    def should_reshuffle(self, board: Board, stuck: bool) -> bool:
        return stuck or self.rng.random() < self.chance
