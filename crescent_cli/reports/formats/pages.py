"""Lays out a report, a diagnosis or a tuning: as text, in Markdown, or as a page that needs no script."""

import re
import textwrap
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from crescent_cli.reports.analysis.summary import Report
from crescent_cli.reports.formats.tables import TitledTable
from crescent_cli.reports.pointers import Pointer
from crescent_cli.reports.tabular import MIN_NAME_WIDTH, fold, markdown_table, text_table
from crescent_cli.runs.labels import describe_rules
from crescent_cli.text import printable
from crescent_cli.version import __version__

if TYPE_CHECKING:
    from crescent_cli.reports.charts.captioned import Chart

PROSE_WIDTH = 100
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
# Marks that mean something anywhere, and those that make a bare address into a link.
_INLINE_MARKS = re.compile(r"[\\`*\[\]|~$#@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")
_LIST_MARK = re.compile(r"^(\d*)([-+.)])(?=\s)")
_SIMULATE = "`crescent simulate`"
"""The one command that warnings name. Other backticks may be a user's."""


class Page(NamedTuple):
    """What the text and the page both have."""

    title: str
    facts: dict[str, str]
    tables: list[TitledTable]
    warnings: list[str]
    verdict: Sequence[str | Pointer]
    details: Sequence[TitledTable] = ()
    """The page has these after its charts."""
    verdict_first: bool = False


def text_page(page: Page, width: int | None) -> str:
    """Long names fold to fit `width`. With no width each row and paragraph is one line, which suits grep."""

    def prose(*paragraphs: str | Pointer) -> list[str]:
        return [
            line for text in paragraphs for line in ([str(text)] if width is None else _wrap(text, width))
        ]

    blocks = [prose(*(f"{name}: {text}" for name, text in page.facts.items()))]
    for title, headings, rows, notes in [*page.tables, *page.details]:
        blocks.append([*prose(title), *text_table(headings, rows, width=width, ruled=True), *prose(*notes)])
    blocks += [prose(f"Warning: {warning}") for warning in page.warnings]
    if page.verdict_first:
        blocks = [*map(prose, page.verdict), *blocks]
    else:
        blocks.append(prose(*page.verdict))
    return "\n\n".join("\n".join(block) for block in blocks) + "\n"


def _wrap(text: str | Pointer, width: int) -> list[str]:
    if isinstance(text, Pointer):  # a command is never broken, so that it can be pasted
        return [str(text)] if len(str(text)) <= width else [*_wrap(f"{text.lead}:", width), text.command]
    lines = textwrap.wrap(text, min(width, PROSE_WIDTH), break_long_words=False, break_on_hyphens=False)
    return [part for line in lines for part in fold(line, max(width, MIN_NAME_WIDTH))]


def markdown_page(page: Page, commands: Sequence[str] = ()) -> str:
    verdict = []
    for paragraph in page.verdict:
        if isinstance(paragraph, Pointer):
            verdict += [f"{escape(paragraph.lead)}:", _code_block([paragraph.command])]
        else:
            verdict.append(escape(paragraph))
    blocks = ["\n".join(f"- {name}: {escape(text)}" for name, text in page.facts.items())]
    for warning in page.warnings:
        blocks.append(f"> **Warning:** {escape(warning).replace(escape(_SIMULATE), _SIMULATE)}")
    for title, headings, rows, notes in [*page.tables, *page.details]:
        cells = ([escape(cell) for cell in row] for row in rows)
        blocks += [
            f"## {escape(title)}",
            markdown_table(list(map(escape, headings)), cells),
            *map(escape, notes),
        ]
    blocks = [*verdict, *blocks] if page.verdict_first else [*blocks, "## Verdict", *verdict]
    if commands:
        blocks += ["## Commands", _code_block(commands)]
    return "\n\n".join([f"# {page.title}", *blocks]) + "\n"


def _code_block(commands: Sequence[str]) -> str:
    """Its fence is longer than any that a name holds."""
    text = "\n".join(map(printable, commands))
    fence = "```" + max(re.findall("`+", text), key=len, default="")
    return f"{fence}\n{text}\n{fence}"


def escape(text: str) -> str:
    """Text that Markdown shows as it is."""
    text = _INLINE_MARKS.sub(r"\\\g<0>", printable(text).strip().translate(_ENTITIES))
    return _LIST_MARK.sub(r"\1\\\2", text)


def html_page(
    page: Page, charts: Iterable["Chart"], *, framed: bool, report: Report | None = None, folded: bool = False
) -> str:
    """With a `report`, the page ends with its settings. Those and the details can be `folded` away."""
    import jinja2  # only the page needs this, or matplotlib, and both are slow to import

    from crescent_cli.reports.charts.style import svg

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    return environment.get_template("report.html").render(
        report=report,
        **page._asdict(),
        charts=[(chart, svg(chart.figure, chart.name)) for chart in charts],
        describe_rules=describe_rules,
        simulate=_SIMULATE,
        version=__version__,
        framed=framed,
        folded=folded,
    )


def framed(title: str, page: str) -> str:
    """A page as an element of a notebook. A frame keeps each one's styles away from the other."""
    page = page.replace("&", "&amp;").replace('"', "&quot;")
    style = "width: 100%; height: 45rem; border: 1px solid #ddd; resize: vertical"
    return f'<iframe title="{title}" sandbox style="{style}" srcdoc="{page}"></iframe>'
