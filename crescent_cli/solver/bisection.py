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
        self.answers: dict[int, Answer] = {}
        self.last_won, self.first_lost = -1, len(boards)
        """Each is just outside the row until it is known. The boards between them are undecided."""

    @property
    def undecided(self) -> range:
        return range(self.last_won + 1, self.first_lost)

    def narrow(self, first: int | None = None) -> None:
        """Decides all that the limits allow. It asks about the board `first` before any other."""
        nodes = FIRST_NODES
        while True:
            self._bisect(nodes, first)
            if not self.undecided or self._inquiry.out_of_time or nodes >= self._inquiry.most_nodes:
                return
            nodes *= GROWTH

    def _bisect(self, nodes: int, first: int | None) -> None:
        unknown: list[int] = []
        while span := self._widest_gap(unknown):
            index = first if first is not None and first in span else span[len(span) // 2]
            self.answers[index] = answer = self._inquiry.decide(self._boards[index], nodes)
            if answer.verdict == "winnable":
                self.last_won = index
            elif answer.verdict == "unwinnable":
                self.first_lost = index
            elif self._inquiry.out_of_time:
                return
            else:
                unknown.append(index)

    def _widest_gap(self, unknown: list[int]) -> range:
        """The boards before the first unknown one or after the last. Those in between are no easier."""
        whole = self.undecided
        inside = [index for index in unknown if index in whole]
        if not inside:
            return whole
        return max(range(whole.start, min(inside)), range(max(inside) + 1, whole.stop), key=len)
