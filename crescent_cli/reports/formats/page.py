"""A report as one HTML page that needs no other file, no script and no network."""

import jinja2

from crescent_cli.reports.analysis.summary import Report
from crescent_cli.reports.charts.gallery import gallery
from crescent_cli.reports.charts.style import NARROW, svg
from crescent_cli.reports.formats.tables import facts, tables
from crescent_cli.reports.formats.verdict import verdict_paragraphs
from crescent_cli.runs.labels import describe_rules
from crescent_cli.version import __version__


def html_report(report: Report, *, framed: bool = False) -> str:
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
        facts=facts(report),
        verdict=verdict_paragraphs(report),
        charts=[(chart, svg(chart.figure, chart.name)) for chart in gallery(report, NARROW)],
        tables=tables(report),
        describe_rules=describe_rules,
        version=__version__,
        framed=framed,
    )


def framed_report(report: Report) -> str:
    """The page as an element of a notebook. A frame keeps each one's styles away from the other."""
    page = html_report(report, framed=True).replace("&", "&amp;").replace('"', "&quot;")
    style = "width: 100%; height: 45rem; border: 1px solid #ddd; resize: vertical"
    return f'<iframe title="Crescent report" sandbox style="{style}" srcdoc="{page}"></iframe>'
