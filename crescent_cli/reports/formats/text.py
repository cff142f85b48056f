"""A report for the terminal."""

import re
import textwrap

from rich.cells import cell_len, chop_cells

from crescent_cli.reports.analysis.summary import Report
from crescent_cli.reports.formats.tables import Table, facts, tables
from crescent_cli.reports.formats.verdict import verdict

GUTTER = "  "
PROSE_WIDTH = 100
MIN_NAME_WIDTH = 20
# A name may break after a space, a colon or a comma.
_PIECES = re.compile(r"[^ ,:]+[ ,:]*|[ ,:]+")


def text_report(report: Report, width: int | None = None) -> str:
    """Long names fold to fit `width`. With no width each row and paragraph is one line, which suits grep."""
    blocks = [[line for name, text in facts(report).items() for line in _prose(f"{name}: {text}", width)]]
    blocks += [_table(table, width) for table in tables(report)]
    blocks += [_prose(f"Warning: {warning}", width) for warning in report.warnings]
    blocks.append([line for paragraph in verdict(report) for line in _prose(paragraph, width)])
    return "\n\n".join("\n".join(block) for block in blocks) + "\n"


def _prose(text: str, width: int | None) -> list[str]:
    if width is None:
        return [text]
    lines = textwrap.wrap(text, min(width, PROSE_WIDTH), break_long_words=False, break_on_hyphens=False)
    return [part for line in lines for part in _fold(line, max(width, MIN_NAME_WIDTH))]


def _table(table: Table, width: int | None) -> list[str]:
    grid = [table.headings, *table.rows]
    name_width, *widths = (max(map(cell_len, column)) for column in zip(*grid, strict=True))
    if width is not None:
        room = width - sum(len(GUTTER) + size for size in widths)
        name_width = min(name_width, max(room, MIN_NAME_WIDTH))
    grid.insert(1, ["-" * size for size in (name_width, *widths)])
    lines = _prose(table.title, width)
    for name, *numbers in grid:
        first, *rest = _fold(name, name_width)
        cells = (number.rjust(size) for number, size in zip(numbers, widths, strict=True))
        lines += [GUTTER.join([first + " " * (name_width - cell_len(first)), *cells]), *rest]
    return lines + [line for note in table.notes for line in _prose(note, width)]


def _fold(name: str, width: int) -> list[str]:
    """A name on as many lines as it needs, all but the first indented."""
    if cell_len(name) <= width:
        return [name]
    lines = [""]
    for piece in _PIECES.findall(name):
        for part in chop_cells(piece, width - len(GUTTER)):
            if cell_len(lines[-1] + part.rstrip()) > width:
                lines.append(GUTTER)
            lines[-1] += part
    return [line.rstrip() for line in lines]
