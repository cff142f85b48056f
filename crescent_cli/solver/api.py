"""`crescent_cli.solve` and `crescent_cli.review`."""

from collections.abc import Iterable
from numbers import Real
from typing import Any

from crescent_cli.errors import IllegalMoveError, InputError
from crescent_cli.game.board import Board
from crescent_cli.game.checks import whole_number
from crescent_cli.game.moves import Move
from crescent_cli.game.steps import positions
from crescent_cli.notation.moves import parse_moves
from crescent_cli.solver import review as reviewing
from crescent_cli.solver import solve as solving
from crescent_cli.solver.limits import MAX_NODES
from crescent_cli.text import quoted


def solve(
    board: Board,
    *,
    short: bool = False,
    fewest_reshuffles: bool = False,
    nodes: int | None = None,
    timeout: float | None = None,
) -> dict[str, Any]:
    """What `crescent solve --format json` gives for a board, but for `game`. The board is left as it is."""
    limits = _limits(board, nodes, timeout)
    return solving.solve(board, short=short, fewest_reshuffles=fewest_reshuffles, **limits).fields(board)


def review(
    board: Board, moves: Iterable[Move | str], *, nodes: int | None = None, timeout: float | None = None
) -> dict[str, Any]:
    """What `crescent review --format json` gives for moves played from a board, but for `game`.

    Raises `IllegalMoveError` for a move that the rules forbid.
    """
    limits = _limits(board, nodes, timeout)
    if isinstance(moves, Move | bytes) or not isinstance(moves, Iterable):
        raise InputError(f"moves must be a list of moves, or the text of a move file, not {quoted(moves)}")
    words: Iterable[object] = (
        (each.move for each in parse_moves(moves)[0]) if isinstance(moves, str) else moves
    )
    played = [Move.parse(str(word)) for word in words]
    for number, (move, before) in enumerate(zip(played, positions(board, played), strict=False), start=1):
        if reason := before.why_illegal(move):
            raise IllegalMoveError(f"move {number} ({move}) is illegal: {reason}")
    return reviewing.review(board, played, **limits).fields()


def _limits(board: Board, nodes: int | None, timeout: float | None) -> dict[str, Any]:
    if not isinstance(board, Board):
        raise InputError(f"the solver needs a Board, such as Board.deal(17), not {quoted(board)}")
    if timeout is not None and not (isinstance(timeout, Real) and timeout > 0):
        raise InputError(f"timeout must be a number of seconds above 0, not {quoted(timeout)}")
    nodes = None if nodes is None else whole_number("nodes", nodes, 1, MAX_NODES)
    return {"nodes": nodes, "timeout": timeout}
