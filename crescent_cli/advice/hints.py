"""Hints, whether a game can still be won, and where it was lost. None of them uses an unseen card.

The engine is imported and called in the background, so that Ctrl-C ends only the wait for it.
"""

from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from crescent_cli.advice.chances import Outlooks, count_unseen
from crescent_cli.advice.choosing import Advice, choose
from crescent_cli.background import imported
from crescent_cli.game.anchors import anchors_of
from crescent_cli.game.board import Board
from crescent_cli.game.moves import RESHUFFLE, Move
from crescent_cli.game.placed import top_of
from crescent_cli.game.playback import achievement, start_of
from crescent_cli.notation.log import Log
from crescent_cli.notation.moves import runs_of
from crescent_cli.text import counted, joined

_RUNS_IN_A_WINNING_HINT = 8
_LONGER = 4  # times the seconds that did not suffice
_FOLLOW = "Hints now follow that line, and hint all shows it."


class Hint(NamedTuple):
    """The moves to play next, and a sentence to go with them. It has no move only if the game has ended."""

    moves: list[Move]
    note: str = ""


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

    def hint(self, board: Board, *, whole: bool = False) -> Hint:
        """A step, or the next part of a win that has been found. With `whole`, all of that win."""
        rest, self._note, wins, lost = self._advice(board)
        if not self._rest_of_line(board):
            self._advise(board.history, rest, wins=wins)
        if lost:
            self._lost.append(board.history)
        if wins:
            runs = islice(runs_of(rest), None if whole else _RUNS_IN_A_WINNING_HINT)
            moves = rest[: sum(times for _, times in runs)]
            length = f"This line wins in {counted(len(rest), 'move')}."
            return Hint(moves, length if whole else f"{_purpose(board, moves)}{length}")
        return Hint(rest, _purpose(board, rest) + (self.warning(board) or self._note))

    def warning(self, board: Board) -> str:
        """Says that the game is lost, if that has been proved."""
        if count_unseen(board) or not any(board.history[: len(lost)] == lost for lost in self._lost):
            return ""
        return f"This game is proved lost, so no hint can win it.{self._way_back(board)}"

    def _way_back(self, board: Board) -> str:
        hopeless = not board.history or () in self._lost
        return "" if hopeless else " Type why to find the move that lost it."

    def verdict(self, board: Board, seconds: float) -> str:
        """Whether the game can still be won, in words. After a yes, hints follow the winning line."""
        solution = imported("crescent_cli.solver.solve").solve(board.copy(), timeout=seconds)
        if solution.verdict == "winnable":
            self._advise(board.history, list(solution.moves), wins=True)
            return (
                f"Winnable: this game can still be won, in {counted(len(solution.moves), 'move')}. {_FOLLOW}"
            )
        if solution.verdict == "unwinnable":
            self._lost.append(board.history)
            return f"Unwinnable: {solution.reason}.{self._way_back(board)}"
        return f"Unknown: {solution.reason}. Give it longer with: solve {seconds * _LONGER:g}"

    def why(self, log: Log, seconds: float) -> str:
        """Where the game was thrown away, in words. From the last winnable position, hints follow the win."""
        reviewing = imported("crescent_cli.solver.review")
        board = log.seen
        played = board.history
        found = reviewing.review(start_of(board), played, timeout=seconds)
        sentences = reviewing.explain(found)
        if found.first_lost is not None:
            self._lost.append(played[: found.first_lost])
        if found.last_winnable is not None and found.moves:
            back = log.back_to(found.last_winnable)
            kept = back.board.history  # a step is undone whole, so the line may begin with some of it
            self._advise(kept, [*played[len(kept) : found.last_winnable], *found.moves], wins=True)
            if not back.undone:
                sentences.append(_FOLLOW)
            elif board.face_down:
                sentences += found.numbered_win()
            else:
                sentences.append(
                    f"Type {undo_command(back)} to go back there. Hints will then follow that line."
                )
        if found.undecided:
            sentences.append(f"Give it longer with: why {seconds * _LONGER:g}")
        return "\n".join(sentences)


def undo_command(back: Log) -> str:
    """What to type to get to a game that `Log.back_to` gave."""
    return f"undo {len(back.undone)}" if len(back.undone) > 1 else "undo"


def _purpose(board: Board, moves: list[Move]) -> str:
    """What the moves achieve, and the anchors that could move now but that they leave alone."""
    spared = {move.source for move in board.legal_moves} - {move.source for move in moves}
    anchors = [
        str(anchor)
        for anchor in anchors_of(board).values()
        if anchor.pile in spared and anchor == top_of(board, anchor.pile)
    ]
    deeds = [] if moves in ([], [RESHUFFLE]) else [f"It {achievement(board, moves)}. "]
    if len(anchors) == 1:
        deeds.append(f"It protects the anchor {anchors[0]}. ")
    elif anchors:
        deeds.append(f"It protects the anchors {joined(anchors)}. ")
    return "".join(deeds)
