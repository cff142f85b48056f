"""A whole report in each format: text, Markdown, JSON, CSV, and a page that needs no script or network."""

import json
import re
import textwrap
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from crescent_cli.reports.analysis.divisions import Standings
from crescent_cli.reports.analysis.summary import Report
from crescent_cli.reports.formats.tables import TitledTable, facts, other_tables, standings_table
from crescent_cli.reports.pointers import Pointer, diagnose_pointer
from crescent_cli.reports.tabular import MIN_NAME_WIDTH, fold, markdown_table, text_table
from crescent_cli.reports.verdict.paragraphs import verdict, verdict_paragraphs
from crescent_cli.reports.verdict.rules import cautions
from crescent_cli.runs.labels import describe_rules
from crescent_cli.text import printable
from crescent_cli.version import __version__

if TYPE_CHECKING:
    import pandas as pd

    from crescent_cli.reports.charts.gallery import Chart

PROSE_WIDTH = 100
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
# Marks that mean something anywhere, and those that make a bare address into a link.
_INLINE_MARKS = re.compile(r"[\\`*\[\]|~$#@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")
_LIST_MARK = re.compile(r"^(\d*)([-+.)])(?=\s)")
_SIMULATE = "`crescent simulate`"
"""The one command that warnings name. Other backticks may be a user's."""
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


class Page(NamedTuple):
    """What the text and the page of a report, or of a diagnosis, both have."""

    title: str
    facts: dict[str, str]
    tables: list[TitledTable]
    warnings: list[str]
    verdict: Sequence[str | Pointer]
    details: Sequence[TitledTable] = ()
    """The page has these after its charts."""
    verdict_first: bool = False


def written(
    report: Report, form: str, *, full: bool = False, width: int | None = None, table: str = "groups"
) -> str:
    """`width` is a terminal's, for text. `table` is the one that CSV has."""
    if form == "json":
        return _json_report(report)
    if form == "csv":
        return csv_table(getattr(report, table))
    if form == "html":
        return html_report(report, full)
    if form == "markdown":
        commands = [command for run in report.runs for command in run.commands]
        return markdown_page(_page(report, full, details=full), commands)
    page = _page(report, full, details=full)
    if width and any(len(text_table(t.headings, t.rows, width=width)[0]) > width for t in page.tables):
        page = page._replace(tables=[standings_table(report, intervals=False)])
    return text_page(page, width)


def _page(report: Report, full: bool, details: bool) -> Page:
    """A `full` report has every sentence."""
    verdict: list[str | Pointer] = [*verdict_paragraphs(report, full)]
    run, *others = report.runs
    lost = any(own.dead or own.stalled or own.move_limit for own in report.figures.values())
    if lost and not others:
        verdict.append(diagnose_pointer(run.path))
    if report.ranked and not details:
        verdict.append("For the groups' ids and the other tables, add --full.")
    tables = [standings_table(report)] if report.ranked else []
    warnings = [*report.warnings, *cautions(report)]
    more = other_tables(report) if tables and details else []
    return Page("Crescent report", facts(report), tables, warnings, verdict, more)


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


def _json_report(report: Report) -> str:
    document = {
        "groups": records(report.groups),
        "comparisons": records(report.comparisons),
        **_scope(report.asked),
        "verdict": verdict(report),
        "warnings": report.warnings,
        "runs": [{"path": str(run.path), "seed": run.seed, "commands": run.commands} for run in report.runs],
    }
    return json.dumps(document, indent=2, allow_nan=False) + "\n"


def _scope(asked: Standings) -> dict[str, Any]:
    bases = [division.baseline.id for division in asked.divisions if division.baseline]
    if asked.within:
        return {"baseline": None, "within": asked.within, "baselines": bases}
    return {"baseline": bases[0] if bases else None}


def records(frame: "pd.DataFrame") -> list[dict[Any, Any]]:
    return frame.astype(object).where(frame.notna(), None).to_dict("records")


def csv_table(frame: "pd.DataFrame", *, header: bool = True) -> str:
    return frame.map(inert).to_csv(index=False, header=header, lineterminator="\n")


def inert(cell: Any) -> Any:
    """A cell that no spreadsheet will run as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell


def html_report(report: Report, full: bool = False, *, framed: bool = False) -> str:
    from crescent_cli.reports.charts.gallery import gallery
    from crescent_cli.reports.charts.style import NARROW

    page = _page(report, full, details=True)
    return html_page(page, gallery(report, NARROW), framed=framed, report=report, folded=not full)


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
