"""A policy for the face-down game, which guesses the unseen cards several times over.

crescent simulate --deals 20 --face-down --policy examples/face_down.py:Guesser:worlds=1/4
"""

from collections import Counter
from random import Random

from crescent_cli import Board, Move, Policy, View, parameter, steps


class Guesser(Policy):
    """Takes the step that is best in the most deals of the unseen cards."""

    worlds: int = parameter(4, "How many times the unseen cards are dealt at each decision.", low=1)

    def choose(self, board: Board, rng: Random) -> tuple[Move, ...] | None:
        view = board.view()  # face down, `board` is this already
        votes: Counter[tuple[Move, ...]] = Counter()
        for _ in range(self.worlds):
            for step in steps(view.sample(rng))[:1]:
                votes[sure_part(view, step.moves)] += 1
        return max(votes, key=votes.__getitem__, default=None)


def sure_part(view: View, moves: list[Move]) -> tuple[Move, ...]:
    """The moves up to the first that needs a guessed card."""
    trial = view.copy()
    for count, move in enumerate(moves):
        if trial.why_illegal(move):
            return tuple(moves[:count])
        trial.play(move)
    return tuple(moves)
