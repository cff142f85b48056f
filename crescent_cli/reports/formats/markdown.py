"""A report in GitHub's Markdown."""

import re

from crescent_cli.reports.analysis.summary import Report
from crescent_cli.reports.formats.tables import Table, facts, tables
from crescent_cli.reports.formats.verdict import verdict
from crescent_cli.reports.wording import printable

_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
# Marks that mean something anywhere, and those that make a bare address into a link.
_INLINE_MARKS = re.compile(r"[\\`*\[\]|~$#@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")
_LIST_MARK = re.compile(r"^(\d*)([-+.)])(?=\s)")


def markdown_report(report: Report) -> str:
    blocks = ["# Crescent report"]
    blocks.append("\n".join(f"- {name}: {escape(text)}" for name, text in facts(report).items()))
    blocks += [f"> **Warning:** {escape(warning)}" for warning in report.warnings]
    for table in tables(report):
        blocks += [f"## {escape(table.title)}", markdown_table(table), *map(escape, table.notes)]
    blocks += ["## Verdict", *map(escape, verdict(report))]
    return "\n\n".join(blocks) + "\n"


def markdown_table(table: Table) -> str:
    """The table alone, without its title and notes."""
    headings, *body = ([escape(cell) for cell in row] for row in (table.headings, *table.rows))
    alignments = [":--", *["--:"] * (len(headings) - 1)]
    return "\n".join(f"| {' | '.join(row)} |" for row in (headings, alignments, *body))


def escape(text: str) -> str:
    """Text that Markdown shows as it is."""
    text = _INLINE_MARKS.sub(r"\\\g<0>", printable(text).strip().translate(_ENTITIES))
    return _LIST_MARK.sub(r"\1\\\2", text)
