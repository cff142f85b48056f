"""A page that draws a board, with its styles and scripts inside it."""

from collections.abc import Iterable
from importlib.resources import files
from importlib.resources.abc import Traversable
from typing import Any

from jinja2 import Environment

TEMPLATES = files(__package__) / "templates"


def board_page(folder: Traversable, scripts: Iterable[str], **values: Any) -> str:
    """Puts the folder's `page.html` in the frame. Its `page.css` and scripts come after the board's own."""
    board = TEMPLATES / "board"
    environment = Environment(autoescape=True, keep_trailing_newline=True)
    return environment.from_string(_text_of(folder / "page.html")).render(
        frame=environment.from_string(_text_of(board / "frame.html")),
        board=_text_of(board / "board.html"),
        style=_text_of(board / "board.css", folder / "page.css"),
        script=_text_of(board / "board.js", *(folder / name for name in scripts)),
        **values,
    )


def _text_of(*parts: Traversable) -> str:
    return "\n".join(part.read_text(encoding="utf-8") for part in parts)
