"""`crescent_cli.solve` and `crescent_cli.review`."""

import os
from collections.abc import Iterable
from numbers import Real
from typing import Any

from crescent_cli.arguments import whole_number
from crescent_cli.errors import InputError
from crescent_cli.game.board import Board, under
from crescent_cli.game.moves import Move
from crescent_cli.game.playback import after
from crescent_cli.game.rules import unusual_rules
from crescent_cli.notation import files
from crescent_cli.notation.log import play_written
from crescent_cli.notation.moves import parse_moves
from crescent_cli.notation.settings import require_agreement
from crescent_cli.notation.titles import refuse_unsettled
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
    board: Board,
    moves: Iterable[Move | str] | os.PathLike[str],
    *,
    nodes: int | None = None,
    timeout: float | None = None,
) -> dict[str, Any]:
    """What `crescent review --format json` gives for moves played from a board, but for `game`.

    `moves` is a list, or a move file's text or `Path`. Raises `IllegalMoveError` for a move that the rules
    forbid.
    """
    limits = _limits(board, nodes, timeout)
    if isinstance(moves, os.PathLike):
        moves = files.read_text(os.fspath(moves), files.MOVE_FILE)
    if isinstance(moves, str):
        board, played = _played_in(files.without_control_codes(moves), board)
    else:
        played = _listed(moves, board)
    return reviewing.review(board, played, **limits).fields()


def _played_in(text: str, board: Board) -> tuple[Board, list[Move]]:
    """The board under a move file's rules, with any cards that the file names, and the file's moves."""
    found = parse_moves(text)
    own_rules = unusual_rules(board.rules)
    require_agreement(found.rules, "the move file", own_rules, "the board")
    refuse_unsettled(found.titles, {"order", *found.rules, *own_rules})
    end = play_written(under(found.rules, board), found.moves)
    played = [each for each in end.written if isinstance(each, Move)]
    for _ in played:
        end.board.undo()
    return end.board, played


def _listed(moves: object, board: Board) -> list[Move]:
    if isinstance(moves, Move | bytes) or not isinstance(moves, Iterable):
        raise InputError(f"moves must be a list of moves, or the text of a move file, not {quoted(moves)}")
    played = [Move.parse(str(word)) for word in moves]
    after(board, played)  # raises for an illegal one
    return played


def _limits(board: Board, nodes: int | None, timeout: float | None) -> dict[str, Any]:
    if not isinstance(board, Board):
        raise InputError(f"the solver needs a Board, such as Board.deal(17), not {quoted(board)}")
    if timeout is not None and not (isinstance(timeout, Real) and timeout > 0):
        raise InputError(f"timeout must be a number of seconds above 0, not {quoted(timeout)}")
    nodes = None if nodes is None else whole_number("nodes", nodes, 1, MAX_NODES)
    return {"nodes": nodes, "timeout": timeout}
