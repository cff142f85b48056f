"""The guide to winning, as HTML that needs no other file."""

import base64
import re
from functools import cache
from importlib.resources import files

from markdown_it import MarkdownIt

_FOLDER = "crescent_cli_guide"  # where pyproject.toml installs the manual's page, with its pictures
_PICTURE = re.compile(r"(?<=\]\()pictures/[\w.]+")
_LINK_TO_THE_MANUAL = re.compile(r"(?<!!)\[([^]]+)\]\([^)]+\)")


@cache
def guide() -> str:
    text = (files(_FOLDER) / "how-to-win.md").read_text(encoding="utf-8")
    text = _PICTURE.sub(_inline, _LINK_TO_THE_MANUAL.sub(r"\1", text))
    return MarkdownIt().enable("table").render(text)


def _inline(picture: re.Match[str]) -> str:
    return f"data:image/png;base64,{base64.b64encode((files(_FOLDER) / picture[0]).read_bytes()).decode()}"
