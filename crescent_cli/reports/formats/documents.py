"""A whole report in each format: text, Markdown, HTML, JSON and CSV."""

import json
from typing import TYPE_CHECKING, Any

from crescent_cli.reports.analysis.divisions import Standings
from crescent_cli.reports.analysis.summary import Report
from crescent_cli.reports.formats.pages import Page, html_page, markdown_page, text_page
from crescent_cli.reports.formats.tables import facts, other_tables, standings_table
from crescent_cli.reports.pointers import Pointer, diagnose_pointer
from crescent_cli.reports.tabular import text_table
from crescent_cli.reports.verdict.paragraphs import verdict, verdict_paragraphs
from crescent_cli.reports.verdict.rules import cautions

if TYPE_CHECKING:
    import pandas as pd


_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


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
