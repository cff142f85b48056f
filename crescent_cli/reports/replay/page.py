"""One self-contained page that steps through games, forward and back."""

from collections.abc import Iterable
from importlib.resources import files
from typing import Any

from jinja2 import Environment

from crescent_cli.game.board import Board
from crescent_cli.game.moves import PLACES, Move
from crescent_cli.notation.moves import describe

Game = tuple[str, Board, Iterable[Move], str]
"""A title, the position before the first move, the moves, and a note."""


def replay_page(games: Iterable[Game]) -> str:
    """The page's HTML. Every move is checked here, so the page's script needs no rules."""
    assets = files(__package__) / "assets"
    page, style, script = (
        (assets / name).read_text(encoding="utf-8") for name in ("page.html", "page.css", "page.js")
    )
    template = Environment(autoescape=True, keep_trailing_newline=True).from_string(page)
    return template.render(games=[_game_data(*game) for game in games], style=style, script=script)


def _game_data(title: str, board: Board, moves: Iterable[Move], note: str) -> dict[str, Any]:
    data = {
        "title": title.encode("utf-8", "replace").decode(),  # a file's name need not be Unicode
        "note": note or "",
        "reshuffles": board.reshuffles,
        "transfer": board.transfer,
        "takeback": board.takeback,
        "places": {str(place): list(map(str, board.pile(place))) for place in PLACES},
    }
    board, described = board.copy(), []
    for move in moves:
        described.append([str(move), describe(board, move)])
        board.play(move)
    return data | {"moves": described}
