"""Hints, whether a game can still be won, and where it was lost. None of them uses an unseen card.

The engine is imported and called in the background, so that Ctrl-C ends only the wait for it.
"""

from collections.abc import Sequence
from functools import partial
from itertools import islice
from typing import NamedTuple

from crescent_cli import wording
from crescent_cli.background import imported, in_background
from crescent_cli.game.board import Board, View
from crescent_cli.game.cards import UNSEEN
from crescent_cli.game.moves import PILE_NUMBERS, RESHUFFLE, Move
from crescent_cli.game.playback import achievement, after, positions, start_of
from crescent_cli.game.steps import find_step
from crescent_cli.notation.moves import runs_of
from crescent_cli.policies.toolkit import score
from crescent_cli.solver.proofs.chains import is_anchor, placed_piles, top_of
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

    def _rest_of_line(self, board: Board) -> list[Move]:
        played = board.history
        on_the_line = len(played) >= self._advised_from and self._line[: len(played)] == played
        peeks = self._line_wins and count_unseen(board)
        return list(self._line[len(played) :]) if on_the_line and not peeks else []

    def _advise(self, played: Sequence[Move], moves: list[Move], *, wins: bool) -> None:
        self._line = (*played, *moves)
        self._advised_from = len(played)
        self._line_wins = wins

    def hint(self, board: Board, *, whole: bool = False) -> Hint:
        """A step, or the next part of a win that has been found. With `whole`, all of that win."""
        rest = self._rest_of_line(board)
        if rest and self._line_wins:
            runs = islice(runs_of(rest), None if whole else _RUNS_IN_A_WINNING_HINT)
            moves = rest[: sum(times for _, times in runs)]
            wins = f"This line wins in {counted(len(rest), 'move')}."
            return Hint(moves, wins if whole else f"{_purpose(board, moves)}{wins}")
        if not rest:
            rest, self._note = _hint_from_view(board) if isinstance(board, View) else _best_play(board)
            self._advise(board.history, rest, wins=False)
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

    def why(self, board: Board, seconds: float) -> str:
        """Where the game was thrown away, in words. From the last winnable position, hints follow the win."""
        reviewing = imported("crescent_cli.solver.review")
        played = board.history
        found = reviewing.review(start_of(board), played, timeout=seconds)
        sentences = reviewing.explain(found)
        if found.first_lost is not None:
            self._lost.append(played[: found.first_lost])
        if found.last_winnable is not None and found.moves:
            self._advise(played[: found.last_winnable], found.moves, wins=True)
            if not (back := len(played) - found.last_winnable):
                sentences.append(_FOLLOW)
            elif board.face_down:
                sentences += found.numbered_win()
            else:
                sentences.append(f"Type undo {back} to go back there. Hints will then follow that line.")
        if found.undecided:
            sentences.append(f"Give it longer with: why {seconds * _LONGER:g}")
        return "\n".join(sentences)


def count_unseen(board: Board) -> int:
    return len(board.unseen_cards) if isinstance(board, View) else 0


def _purpose(board: Board, moves: list[Move]) -> str:
    """What the moves achieve, and the anchors that could move now but that they leave alone."""
    spared = {move.source for move in board.legal_moves} - {move.source for move in moves}
    tops = (top_of(board, pile) for pile in PILE_NUMBERS if pile in spared and UNSEEN not in board.pile(pile))
    anchors = [str(top) for top in tops if is_anchor(board, top)]
    deeds = [] if moves in ([], [RESHUFFLE]) else [f"It {achievement(board, moves)}. "]
    if len(anchors) == 1:
        deeds.append(f"It protects the anchor {anchors[0]}. ")
    elif anchors:
        deeds.append(f"It protects the anchors {joined(anchors)}. ")
    return "".join(deeds)


def _best_play(board: Board) -> Hint:
    step = find_step(board)
    moves = step or _last_resort(board)
    if step:
        advise = imported("crescent_cli.engine.master.policy").advise
        moves = in_background(partial(advise, board.copy())) or step  # the engine may miss the only step
    if not moves:
        return Hint([])
    if after(board, moves).won:
        return Hint(moves, "That wins the game.")
    estimate = f"The engine {_estimates(_chance(after(board, moves)))}."
    if moves != [RESHUFFLE]:
        return Hint(moves, estimate)
    why = "That looks better than playing on." if step else "No move of a card leads anywhere."
    return Hint(moves, f"{why} {estimate}")


def _chance(board: Board) -> float:
    return imported("crescent_cli.engine.network.evaluation").chance(in_background(partial(score, board)))


def _estimates(chance: float) -> str:
    return f"estimates its chance of winning at {wording.chance(chance)}"


def _last_resort(board: Board) -> list[Move]:
    return [] if board.why_illegal(RESHUFFLE) else [RESHUFFLE]


def _hint_from_view(view: View) -> Hint:
    step = find_step(view)
    if step is None and not _last_resort(view):
        return Hint([])
    advice = in_background(partial(imported("crescent_cli.engine.face_down.sampler").advise, view.copy()))
    note = f"From the cards seen, the engine {_estimates(advice.chance)}."
    if ignored := _under_unseen_cards(view):
        note += f" It does not use the cards that unseen ones cover: {ignored}."
    return Hint(_until_a_card_turns(view, advice.moves or step or [RESHUFFLE]), note)


def _under_unseen_cards(view: View) -> str:
    seen = (each for pile in placed_piles(view) for each in pile if each.card != UNSEEN)
    return ", ".join(str(each) for each in seen if UNSEEN in view.pile(each.pile)[each.height :])


def _until_a_card_turns(view: View, moves: list[Move]) -> list[Move]:
    """What should follow may depend on that card."""
    turning = (count for count, later in enumerate(positions(view, moves)) if later.turned)
    return moves[: next(turning, None)]
