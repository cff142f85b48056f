"""Hints, whether a game can still be won, and where it was lost. None of them uses an unseen card.

The engine is imported and called in the background, so that Ctrl-C ends only the wait for it.
"""

from collections.abc import Sequence
from itertools import islice
from typing import TYPE_CHECKING, Literal, NamedTuple

from crescent_cli.advice.chances import Outlooks, count_unseen
from crescent_cli.advice.choosing import Advice, choose
from crescent_cli.background import imported
from crescent_cli.game.anchors import anchors_of
from crescent_cli.game.board import Board
from crescent_cli.game.moves import RESHUFFLE, Move
from crescent_cli.game.placed import top_of
from crescent_cli.game.playback import achievement, first_step, start_of
from crescent_cli.notation.log import Log
from crescent_cli.notation.moves import runs_of
from crescent_cli.text import counted, joined

if TYPE_CHECKING:
    from crescent_cli.solver.review import Review

WinPart = Literal["step", "some", "all"]
_RUNS_IN_A_WINNING_HINT = 8


class Hint(NamedTuple):
    """The moves to play next, and a sentence to go with them. It has no move only if the game has ended."""

    moves: list[Move]
    note: str = ""


class Prospect(NamedTuple):
    """Whether a game can still be won."""

    verdict: str
    sentence: str


class Explanation(NamedTuple):
    """Where a game was thrown away."""

    review: "Review"
    sentences: list[str]
    back: Log | None
    """The game, undone until it is known to be winnable. None if there is no win to play."""


class Adviser:
    """Remembers the line that it last advised, so that a player who follows it is never led in a circle.

    It also remembers which positions were proved lost. Face down it is given the view, and while a card is
    unseen it uses nothing that the solver has found.
    """

    def __init__(self) -> None:
        self._line: tuple[Move, ...] = ()  # from the start of the game
        self._advised_from = 0
        self._line_wins = False
        self._note = ""
        self._lost: list[tuple[Move, ...]] = []
        self._outlooks = Outlooks()

    def _rest_of_line(self, board: Board) -> list[Move]:
        played = board.history
        on_the_line = len(played) >= self._advised_from and self._line[: len(played)] == played
        peeks = self._line_wins and count_unseen(board)
        return list(self._line[len(played) :]) if on_the_line and not peeks else []

    def _advice(self, board: Board) -> Advice:
        """What a hint would be made from. Asking changes no later hint."""
        if rest := self._rest_of_line(board):
            return Advice(rest, self._note, self._line_wins)
        return choose(board, self._outlooks)

    def _advise(self, played: Sequence[Move], moves: list[Move], *, wins: bool) -> None:
        self._line = (*played, *moves)
        self._advised_from = len(played)
        self._line_wins = wins

    def hint(self, board: Board, *, part: WinPart = "some") -> Hint:
        """A step, or the next `part` of a win that has been found."""
        rest, self._note, wins, lost = self._advice(board)
        if not self._rest_of_line(board):
            self._advise(board.history, rest, wins=wins)
        if lost:
            self._lost.append(board.history)
        if wins:
            moves = _part_of_a_win(board, rest, part)
            length = f"This line wins in {counted(len(rest), 'move')}."
            return Hint(moves, length if part == "all" else f"{_purpose(board, moves)}{length}")
        return Hint(rest, _purpose(board, rest) + (self.warning(board) or self._note))

    def _is_proved_lost(self, board: Board) -> bool:
        return not count_unseen(board) and any(board.history[: len(lost)] == lost for lost in self._lost)

    def warning(self, board: Board) -> str:
        """Says that the game is lost, if that has been proved."""
        return "This game is proved lost, so no hint can win it." if self._is_proved_lost(board) else ""

    def may_have_a_losing_move(self, board: Board) -> bool:
        """The game is proved lost, but its start is not."""
        return self._is_proved_lost(board) and () not in self._lost

    def prospect(self, board: Board, seconds: float) -> Prospect:
        """After a yes, hints follow the winning line."""
        solution = imported("crescent_cli.solver.solve").solve(board.copy(), timeout=seconds)
        finding = solution.reason
        if solution.verdict == "winnable":
            self._advise(board.history, list(solution.moves), wins=True)
            finding = f"this game can still be won, in {counted(len(solution.moves), 'move')}"
        elif solution.verdict == "unwinnable":
            self._lost.append(board.history)
        return Prospect(solution.verdict, f"{solution.verdict.capitalize()}: {finding}.")

    def why(self, log: Log, seconds: float) -> Explanation:
        """From the last winnable position, hints then follow the win."""
        reviewing = imported("crescent_cli.solver.review")
        played = log.board.history
        found = reviewing.review(start_of(log.seen), played, timeout=seconds)
        if found.first_lost is not None:
            self._lost.append(played[: found.first_lost])
        back = None
        if found.last_winnable is not None and found.moves:
            back = log.back_to(found.last_winnable)
            kept = back.board.history  # a step is undone whole, so the line may begin with some of it
            self._advise(kept, [*played[len(kept) : found.last_winnable], *found.moves], wins=True)
        return Explanation(found, reviewing.explain(found), back)


def _part_of_a_win(board: Board, win: list[Move], part: WinPart) -> list[Move]:
    if part == "step":
        return first_step(board, win)
    if part == "some":
        return win[: sum(times for _, times in islice(runs_of(win), _RUNS_IN_A_WINNING_HINT))]
    return win


def _purpose(board: Board, moves: list[Move]) -> str:
    """What the moves achieve, and the anchors that could move now but that they leave alone."""
    spared = {move.source for move in board.legal_moves} - {move.source for move in moves}
    anchors = [
        str(anchor)
        for anchor in anchors_of(board).values()
        if anchor.pile in spared and anchor == top_of(board, anchor.pile)
    ]
    deeds = [] if moves in ([], [RESHUFFLE]) else [f"This {achievement(board, moves)}. "]
    if len(anchors) == 1:
        deeds.append(f"It protects the anchor {anchors[0]}. ")
    elif anchors:
        deeds.append(f"It protects the anchors {joined(anchors)}. ")
    return "".join(deeds)
