"""The bounds on one game's search, and on the boards that it takes. Light to import."""

from crescent_cli.errors import InputError
from crescent_cli.game.board import Board, View

MEGABYTE = 2**20
DEFAULT_NODES = 1_000_000
MAX_NODES = 10**15
REVIEW_NODES = 200_000
"""The default for each position of a review, which may meet several hard ones."""
DEFAULT_MEMORY = 1024 * MEGABYTE
MIN_MEMORY = 32 * MEGABYTE
MAX_MEMORY = 2**20 * MEGABYTE


def require_every_card(board: Board) -> None:
    if isinstance(board, View) and board.unseen_cards:
        raise InputError(
            f"the solver needs every card, and this board has {len(board.unseen_cards)} unseen (??). "
            "Fill them in, or let `crescent play` advise you as they are turned"
        )
