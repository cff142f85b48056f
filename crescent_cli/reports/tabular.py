"""Lays out cells of text as a table, for a terminal or in Markdown. Names come first, and then numbers.

rich's tables break a long name in the middle of a parameter, and pandas's do not fold it at all.
"""

import re
from collections.abc import Iterable, Sequence

from rich.cells import cell_len, chop_cells, set_cell_size

GUTTER = "  "
MIN_NAME_WIDTH = 20
# A name may break after a space, a colon or a comma.
_PIECES = re.compile(r"[^ ,:]+[ ,:]*|[ ,:]+")

Row = Sequence[str]


def text_table(
    headings: Row, rows: Sequence[Row], *, names: int = 1, width: int | None = None, ruled: bool = False
) -> list[str]:
    """The table's lines. It opens with `names` columns of text, and the first folds to fit `width`."""
    sizes = [max(map(cell_len, column)) for column in zip(headings, *rows, strict=True)]
    if width is not None:
        room = width - sum(len(GUTTER) + size for size in sizes[1:])
        sizes[0] = min(sizes[0], max(room, MIN_NAME_WIDTH))
    if ruled:
        rows = [["-" * size for size in sizes], *rows]
    lines = []
    for name, *others in [headings, *rows]:
        first, *rest = fold(name, sizes[0])
        cells = (
            set_cell_size(cell, size) if place < names else cell.rjust(size)
            for place, (cell, size) in enumerate(zip([first, *others], sizes, strict=True))
        )
        lines += [GUTTER.join(cells).rstrip(), *rest]
    return lines


def fold(name: str, width: int, indent: str = GUTTER) -> list[str]:
    """A name on as many lines as it needs, all but the first indented."""
    if cell_len(name) <= width:
        return [name]
    lines = [""]
    for piece in _PIECES.findall(name):
        for part in chop_cells(piece, width - len(indent)):
            if cell_len(lines[-1] + part.rstrip()) > width:
                lines.append(indent)
            lines[-1] += part
    return [line.rstrip() for line in lines]


def markdown_table(headings: Row, rows: Iterable[Row] = ()) -> str:
    return "\n".join(map(_markdown_row, [headings, [":--", *["--:"] * (len(headings) - 1)], *rows]))


def _markdown_row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"
