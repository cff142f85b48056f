"""A report as one HTML page that needs no other file, no script and no network."""

from collections.abc import Sequence

import jinja2

from crescent_cli.reports.analysis.labels import describe_rules
from crescent_cli.reports.analysis.standings import rows
from crescent_cli.reports.analysis.summary import Report
from crescent_cli.reports.charts.gallery import Chart
from crescent_cli.reports.charts.style import svg
from crescent_cli.reports.formats.tables import facts, tables
from crescent_cli.reports.formats.verdict import verdict
from crescent_cli.version import __version__


def html_report(report: Report, charts: Sequence[Chart]) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    return environment.get_template("report.html").render(
        facts=facts(report),
        warnings=report.warnings,
        verdict=verdict(report),
        charts=[(chart, svg(chart.figure, chart.name)) for chart in charts],
        tables=tables(report),
        groups=rows(report.groups),
        runs=[(run, describe_rules(run.rules)) for run in report.runs],
        version=__version__,
    )
