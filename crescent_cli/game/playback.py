"""Playing a list of moves back on the plain board, and what they do along the way."""

from collections.abc import Iterable, Iterator, Sequence

from crescent_cli.errors import IllegalMoveError
from crescent_cli.game.board import AnyBoard, Board
from crescent_cli.game.cards import UNSEEN
from crescent_cli.game.moves import RESHUFFLE, Move
from crescent_cli.text import counted, joined


def positions(start: AnyBoard, moves: Iterable[Move]) -> Iterator[AnyBoard]:
    """One board, before the first move and after each. An illegal move raises, with its number."""
    board = start.copy()
    yield board
    for number, move in enumerate(moves, start=1):
        try:
            board.play(move)
        except IllegalMoveError:
            raise IllegalMoveError(f"move {number} ({move}) is illegal: {board.why_illegal(move)}") from None
        yield board


def after(start: AnyBoard, moves: Iterable[Move]) -> AnyBoard:
    """A copy of the board, with the moves played on it."""
    *_, end = positions(start, moves)
    return end


def before_each(start: Board, moves: Sequence[Move]) -> Iterator[tuple[Move, Board]]:
    """Each move, with the board that it is about to be played on."""
    return zip(moves, positions(start, moves), strict=False)


def start_of(board: Board) -> Board:
    """A board with every move undone. The cards that were named along the way stay known."""
    start = board.copy()
    for _ in board.history:
        start.undo()
    return start


def reverse(move: Move) -> Move:
    return Move(move.target, move.source)


def turning_points(start: Board, moves: Sequence[Move]) -> Iterator[tuple[int, Board]]:
    """The moves that no move can undo, by number from 1, with the board after each. No other can lose."""
    boards = positions(start, moves)
    next(boards)
    for number, (move, board) in enumerate(zip(moves, boards, strict=True), start=1):
        if move == RESHUFFLE or board.why_illegal(reverse(move)):
            yield number, board.copy()


def first_step(start: Board, moves: Sequence[Move]) -> list[Move]:
    """The moves up to the first that no move can undo. None of them if there is no such move."""
    length, _ = next(turning_points(start, moves), (0, start))
    return list(moves[:length])


def suits_moved(start: Board, moves: Sequence[Move]) -> list[str]:
    """The suit of each move's card, or nothing for a reshuffle."""
    played = before_each(start, moves)
    return ["" if move == RESHUFFLE else board.pile(move.source)[-1].suit for move, board in played]


def achievement(board: Board, moves: Sequence[Move]) -> str:
    """What some moves do for good: `clears 2 cards and uncovers KD in pile 4`."""
    deeds = []
    gain = board.cards_left - after(board, moves).cards_left
    if gain > 0:
        deeds.append(f"clears {counted(gain, 'card')}")
    elif gain < 0:
        deeds.append(f"takes back {counted(-gain, 'card')}")
    for _, end in turning_points(board, moves):
        move = end.history[-1]
        if move == RESHUFFLE:
            deeds.append("uses a reshuffle")
        elif end.top(move.source) is None:
            deeds.append(f"empties pile {move.source}")
        elif end.top(move.source) == UNSEEN:
            deeds.append(f"turns a card in pile {move.source}")
        else:
            deeds.append(f"uncovers {end.top(move.source)} in pile {move.source}")
    return joined(deeds or ["rearranges a suit"])
