"""The built-in `greedy`, written on the public board.

crescent simulate --deals 100 --policy examples/plain_greedy.py:PlainGreedy --policy greedy
"""

from random import Random

from crescent_cli import Board, Move, Policy


class PlainGreedy(Policy):
    """Plays to a foundation if it can, else moves a card that does not yet lie on a neighbour."""

    def choose(self, board: Board, rng: Random) -> Move | None:
        moves = board.legal_moves  # by source and then by target, so the first that fits is the lowest
        for move in moves:
            if move.kind == "foundation":
                return move
        for move in moves:
            pile = board.pile(move.source) if move.kind == "pile" else ()
            if len(pile) >= 2 and not pile[-1].is_neighbour(pile[-2]):
                return move
        return None
