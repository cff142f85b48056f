"""Plug-ins with faults to find. A plug-in's whole module is checked for state, so this one is small."""

from crescent_cli import Policy, ReshuffleStrategy, steps
from crescent_cli.game.playback import after


class Strong(Policy):
    vice: str = "none"

    def choose(self, board, rng):
        if self.vice == "quits" and not board.reshuffles and board.cards_left < 30:
            return None
        found = [step.moves for step in steps(board)]
        if self.vice == "empties":
            open_piles = sum(map(bool, board.piles))
            found.sort(key=lambda moves: sum(map(bool, after(board, moves).piles)) == open_piles)
        return found[0] if found else None


class Patient(ReshuffleStrategy):
    """As in the README."""

    best, waited = 96, 0

    def should_reshuffle(self, board, stuck):
        self.waited = 0 if board.cards_left < self.best else self.waited + 1
        self.best = min(self.best, board.cards_left)
        return stuck or self.waited == 4


class OpensWithAReshuffle(ReshuffleStrategy):
    has_opened = False

    def should_reshuffle(self, board, stuck):
        opens = not self.has_opened
        self.has_opened = True
        return opens or stuck
