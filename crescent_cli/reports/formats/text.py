"""A report for the terminal, and in GitHub's Markdown."""

import re
import textwrap

from crescent_cli.reports.analysis.summary import Report
from crescent_cli.reports.formats.tables import facts, tables
from crescent_cli.reports.formats.verdict import verdict_paragraphs
from crescent_cli.reports.tabular import MIN_NAME_WIDTH, fold, markdown_table, text_table
from crescent_cli.text import printable

PROSE_WIDTH = 100
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
# Marks that mean something anywhere, and those that make a bare address into a link.
_INLINE_MARKS = re.compile(r"[\\`*\[\]|~$#@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")
_LIST_MARK = re.compile(r"^(\d*)([-+.)])(?=\s)")


def text_report(report: Report, width: int | None = None) -> str:
    """Long names fold to fit `width`. With no width each row and paragraph is one line, which suits grep."""

    def prose(*paragraphs: str) -> list[str]:
        return [line for text in paragraphs for line in ([text] if width is None else _wrap(text, width))]

    blocks = [prose(*(f"{name}: {text}" for name, text in facts(report).items()))]
    for title, headings, rows, notes in tables(report):
        blocks.append(
            [*prose(title), *text_table([headings, *rows], width=width, ruled=True), *prose(*notes)]
        )
    blocks += [prose(f"Warning: {warning}") for warning in report.warnings]
    return "\n\n".join("\n".join(block) for block in [*blocks, prose(*verdict_paragraphs(report))]) + "\n"


def _wrap(text: str, width: int) -> list[str]:
    lines = textwrap.wrap(text, min(width, PROSE_WIDTH), break_long_words=False, break_on_hyphens=False)
    return [part for line in lines for part in fold(line, max(width, MIN_NAME_WIDTH))]


def markdown_report(report: Report) -> str:
    blocks = ["# Crescent report"]
    blocks.append("\n".join(f"- {name}: {escape(text)}" for name, text in facts(report).items()))
    blocks += [f"> **Warning:** {escape(warning)}" for warning in report.warnings]
    for title, headings, rows, notes in tables(report):
        cells = ([escape(cell) for cell in row] for row in rows)
        blocks += [f"## {escape(title)}", markdown_table(headings, cells), *map(escape, notes)]
    return "\n\n".join([*blocks, "## Verdict", *map(escape, verdict_paragraphs(report))]) + "\n"


def escape(text: str) -> str:
    """Text that Markdown shows as it is."""
    text = _INLINE_MARKS.sub(r"\\\g<0>", printable(text).strip().translate(_ENTITIES))
    return _LIST_MARK.sub(r"\1\\\2", text)
