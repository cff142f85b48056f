"""Where a game was thrown away: the last position that could be won, and the move that lost it."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal

from crescent_cli.game.board import Board
from crescent_cli.game.moves import RESHUFFLE, Move
from crescent_cli.game.placed import Placed
from crescent_cli.game.playback import achievement, after, first_step, reverse, suits_moved, turning_points
from crescent_cli.notation.moves import describe, moves_in_a_sentence, numbered_moves
from crescent_cli.solver.game_solver import Bisection, GameSolver, reason_for, shared_fields, shorten
from crescent_cli.solver.limits import REVIEW_NODES, require_every_card
from crescent_cli.solver.mistakes import taken_away
from crescent_cli.solver.reasons import Reason
from crescent_cli.text import counted


@dataclass(frozen=True)
class Review:
    """A position's number is how many moves were played to reach it."""

    start: Board
    played: tuple[Move, ...]
    last_winnable: int | None
    first_lost: int | None
    reason: str
    """Why `first_lost` is lost. Without one, the limit that was reached, or that nothing is lost."""
    moves: list[Move]
    """A replayed win from `last_winnable`."""
    limit: str = ""
    """What left some positions undecided."""
    nodes: int = 0
    seconds: float = 0
    named: tuple[Placed, ...] = ()
    """The cards that the explanation names, where they lie at `first_lost`."""
    taken_away: str = ""
    """What the losing move took away, in sentences, if that move is known exactly."""
    cause: str | None = None

    @property
    def verdict(self) -> Literal["won", "winnable", "thrown_away", "unwinnable", "unknown"]:
        if self.last_winnable == len(self.played):
            return "winnable" if self.moves else "won"
        if self.first_lost == 0:
            return "unwinnable"
        return "unknown" if self.last_winnable is None or self.first_lost is None else "thrown_away"

    @property
    def undecided(self) -> range:
        first = 0 if self.last_winnable is None else self.last_winnable + 1
        return range(first, len(self.played) + 1 if self.first_lost is None else self.first_lost)

    @property
    def losing_move(self) -> int | None:
        """The number of the move that lost the game, if it is known exactly."""
        return self.first_lost if self.first_lost and not self.undecided else None

    def board_after(self, count: int) -> Board:
        return after(self.start, self.played[:count])

    def numbered_win(self) -> list[str]:
        played = self.last_winnable or 0
        return numbered_moves(self.board_after(played), self.moves, played + 1)

    def fields(self) -> dict[str, Any]:
        """Those of `review`'s JSON."""
        return {
            **asdict(self.start.rules),
            "verdict": self.verdict,
            "played": len(self.played),
            "last_winnable": self.last_winnable,
            "first_lost": self.first_lost,
            "exact": not self.undecided,
            "taken_away": self.taken_away,
            "moves_before": list(map(str, self.played[: self.last_winnable or 0])),
            **shared_fields(self),
        }


def review(start: Board, played: Sequence[Move], *, nodes: int | None = None, **limits: Any) -> Review:
    """Reviews legal moves within `GameSolver`'s limits. The board is left as it is."""
    require_every_card(start)
    nodes = nodes or (None if limits.get("timeout") else REVIEW_NODES)
    return review_with(lambda: GameSolver(nodes, **limits), start, played)


def review_with(
    get_solver: Callable[[], GameSolver], start: Board, played: Sequence[Move], for_a_person: bool = True
) -> Review:
    """Only a person gets a shortened win, and what the losing move took away."""
    played = tuple(played)
    boards = {0: start.copy(), **dict(turning_points(start, played))}
    numbers = list(boards)
    if boards[numbers[-1]].won:  # which needs no solver, and setting one up may mean compiling
        return Review(start.copy(), played, len(played), None, "the game was won", [])
    solver = get_solver()
    bisection = Bisection(list(boards.values()), solver)
    bisection.narrow()
    last_winnable = first_lost = None
    moves: list[Move] = []
    limit = solver.limit_reached if bisection.undecided else ""
    reason = Reason(limit or "the game can still be won")
    loss = ""
    if bisection.last_won >= 0:
        solved, following = [*numbers, len(played) + 1][bisection.last_won : bisection.last_won + 2]
        last_winnable = following - 1
        board = after(start, played[:last_winnable])
        back = [reverse(move) for move in reversed(played[solved:last_winnable])]
        moves = back + bisection.answers[bisection.last_won].moves
        moves = _first_step_first(board, shorten(board, moves)) if for_a_person else moves
    if bisection.first_lost < len(numbers):
        first_lost = numbers[bisection.first_lost]
        reason = reason_for(boards[first_lost], bisection.answers[bisection.first_lost])
        if for_a_person and moves and not limit:
            loss = taken_away(board, played[first_lost - 1], reason, moves, first_lost)
    return Review(
        start.copy(),
        played,
        last_winnable,
        first_lost,
        reason=reason.text,
        moves=moves,
        limit=limit,
        nodes=solver.nodes,
        seconds=solver.seconds,
        named=reason.named,
        taken_away=loss,
        cause=reason.cause,
    )


def _first_step_first(board: Board, win: list[Move]) -> list[Move]:
    """Other suits' preparing moves can wait until after the win's first step, unless that is a reshuffle."""
    length = len(first_step(board, win))
    if not length or win[length - 1] == RESHUFFLE:
        return win
    suits = suits_moved(board, win[:length])
    return [win[at] for at in sorted(range(length), key=lambda at: suits[at] != suits[-1])] + win[length:]


def explain(review: Review) -> list[str]:
    """The verdict, and then a short paragraph for each thing that is known. The whole win is left out."""
    sentences = [_verdict(review)]
    if review.first_lost is not None:
        reason = f"After move {review.first_lost}, {review.reason}" if review.first_lost else review.reason
        sentences.append(f"{reason[0].upper()}{reason[1:]}.")
    if review.taken_away:
        sentences.append(review.taken_away)
    if review.undecided:
        sentences.append(f"The solver could not decide {_positions(review.undecided)}: {review.limit}.")
    if review.last_winnable is not None and review.moves:
        lead = "The better" if review.losing_move else f"From {_position(review.last_winnable)}, a good"
        step = _first_step_in_words(review.board_after(review.last_winnable), review.moves)
        sentences.append(
            f"{lead} step is to {step}. It begins a win in {counted(len(review.moves), 'move')}."
        )
    if review.start.face_down and review.verdict != "won":
        sentences.append("The solver sees every card, so it may know what the player could not.")
    return sentences


def _first_step_in_words(board: Board, win: list[Move]) -> str:
    step = first_step(board, win)
    words = moves_in_a_sentence(board, step)
    return words if step[-1] == RESHUFFLE else f"{words}. That {achievement(board, step)}"


def _verdict(review: Review) -> str:
    total = counted(len(review.played), "move")
    won = review.last_winnable
    lost = review.first_lost
    if review.verdict == "won":
        return f"The game was won, in {total}."
    if review.verdict == "winnable":
        return f"The game can still be won after {total}."
    if lost == 0:
        return "The game could not be won from the start, so no move lost it."
    if lost is None and won is None:
        return "It is unknown whether the game could be won."
    if lost is None:
        return f"It is unknown whether the game can still be won after {total}."
    if won is None:
        return f"The game was lost by move {lost}, or could not be won from the start."
    if review.undecided:
        return f"One of moves {won + 1} to {lost} lost the game."
    move = review.played[won]
    named = "a reshuffle" if move == RESHUFFLE else f"{move} ({describe(review.board_after(won), move)})"
    return f"Move {lost} of {len(review.played)}, {named}, lost the game."


def _position(number: int) -> str:
    return f"the position after move {number}" if number else "the start"


def _positions(numbers: range) -> str:
    first, last = numbers[0], numbers[-1]
    if first == last:
        return _position(first)
    return f"the positions after moves {first} to {last}" if first else f"any position up to move {last}"
