"""The chance of winning that hints and the coach give. It never depends on an unseen card.

With every card seen, it is the mean of two estimates that err in different places: the engine's score, and
the share of games that `master` wins when it plays on. Otherwise it is the face-down player's estimate.
"""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple, cast

from crescent_cli.advice.by_the_rules import tidying
from crescent_cli.background import imported, in_background
from crescent_cli.game.board import Board, View
from crescent_cli.game.moves import RESHUFFLE, Move
from crescent_cli.game.playback import after
from crescent_cli.policies.toolkit import score

REAL_COST = 0.08
"""A fall in the chance that is more than the estimates' noise."""


class Outlook(NamedTuple):
    """The better of two is the greater."""

    has_a_win: bool
    """Whether some game from here was won. If so, no search could prove the position lost."""
    chance: float


def count_unseen(board: Board) -> int:
    return len(board.unseen_cards) if isinstance(board, View) else 0


class Outlooks:
    """Remembers each position's, since the one after a move is the one before the next."""

    def __init__(self) -> None:
        self._known: dict[str, Outlook] = {}

    def at(self, board: Board) -> Outlook:
        if (text := str(board)) not in self._known:
            self._known[text] = _face_down(cast(View, board)) if count_unseen(board) else _face_up(board)
        return self._known[text]

    def after(self, board: Board, moves: Sequence[Move]) -> Outlook:
        """Only the last move may turn cards. What it turns is luck, and does not count."""
        end = after(board, moves)
        if not (isinstance(end, View) and count_unseen(end) and (end.turned or moves[-1] == RESHUFFLE)):
            return self.at(end)
        estimate = imported("crescent_cli.engine.face_down.sampler").chance_at_a_turn
        return Outlook(has_a_win=False, chance=in_background(partial(estimate, board.copy(), moves)))


def _face_up(board: Board) -> Outlook:
    chance = imported("crescent_cli.engine.network.evaluation").chance
    share_won = imported("crescent_cli.engine.master.playouts").share_won
    board = board.copy()  # the player may go on while a search that was cancelled still reads it
    tidied = after(board, tidying(board, anchors=[]))  # anchors and all, as the score has learned it
    scored = chance(in_background(lambda: max(score(board), score(tidied))))
    played = in_background(partial(share_won, board))
    return Outlook(has_a_win=played > 0, chance=(scored + played) / 2)


def _face_down(view: View) -> Outlook:
    advise = imported("crescent_cli.engine.face_down.sampler").advise
    return Outlook(has_a_win=False, chance=in_background(partial(advise, view.copy())).chance)
