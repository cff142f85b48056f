"""Where a row of positions turns from winnable to lost: along a game, or as reshuffles are taken away."""

from collections.abc import Sequence

from crescent_cli.game.board import Board
from crescent_cli.solver.inquiry import Answer, Inquiry

FIRST_NODES, GROWTH = 1_000, 8
"""Far from the turn a position is easy, so a large budget is spent only on what small ones leave open."""


class Bisection:
    """Over boards of which each can be won if the next can."""

    def __init__(self, boards: Sequence[Board], inquiry: Inquiry) -> None:
        self._boards, self._inquiry = boards, inquiry
        self._spent: dict[int, int] = {}  # the largest budget that each board has had
        self.answers: dict[int, Answer] = {}
        self.last_won, self.first_lost = -1, len(boards)
        """Each is just outside the row until it is known. The boards between them are undecided."""

    @property
    def undecided(self) -> range:
        return range(self.last_won + 1, self.first_lost)

    def narrow(self, first: int | None = None) -> None:
        """Decides what the limits allow. It asks about the board `first` before any other."""
        nodes = 0
        while self.undecided and nodes < self._inquiry.most_nodes:
            nodes = min(nodes * GROWTH or FIRST_NODES, self._inquiry.most_nodes)
            while question := self._next_question(nodes, first):
                index, self._spent[index] = question
                self.answers[index] = answer = self._inquiry.decide(self._boards[index], self._spent[index])
                if answer.verdict == "winnable":
                    self.last_won = index
                elif answer.verdict == "unwinnable":
                    self.first_lost = index
                elif self._inquiry.out_of_time:
                    return

    def _next_question(self, nodes: int, first: int | None) -> tuple[int, int] | None:
        """A board and its budget. A hard board is mostly lost, so the earliest gets the whole of `nodes`."""
        whole, share = self.undecided, min(nodes, max(nodes // GROWTH, FIRST_NODES))
        if first is not None and first in whole and self._spent.get(first, 0) < nodes:
            return first, nodes
        # The boards between two unknown ones are no easier than they are.
        unknown = [index for index in whole if self._spent.get(index, 0) >= share]
        gaps = [range(whole.start, unknown[0]), range(unknown[-1] + 1, whole.stop)] if unknown else [whole]
        if gap := max(gaps, key=len):
            return gap[len(gap) // 2], share
        return (whole.start, nodes) if whole and self._spent[whole.start] < nodes else None
