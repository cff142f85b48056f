"""`crescent_cli.report`: the command's own code, giving data frames."""

import os
import warnings
from typing import Literal

import pandas as pd

from crescent_cli.errors import InputError
from crescent_cli.reports.analysis.summary import Report, summarise
from crescent_cli.reports.formats.documents import framed, html_report, text_report
from crescent_cli.reports.formats.verdict import verdict
from crescent_cli.runs.labels import OTHER_ROLE
from crescent_cli.runs.storage.reading import latest_run
from crescent_cli.text import quoted


class Findings:
    """A report with the fields of its JSON. It prints as the text, and a notebook shows it as the page."""

    def __init__(self, report: Report) -> None:
        self._report = report
        self.groups: pd.DataFrame = report.groups.copy()
        self.comparisons: pd.DataFrame = report.comparisons.copy()
        self.verdict: str = verdict(report)

    def __repr__(self) -> str:
        return text_report(self._report).rstrip()

    def _repr_html_(self) -> str:
        return framed("Crescent report", html_report(self._report, framed=True))


def report(
    *runs: str | os.PathLike[str],
    baseline: str | None = None,
    within: Literal["policy", "strategy"] | None = None,
) -> Findings:
    """Compares the groups of some runs, as `crescent report` does. With none, the run last worked on.

    `within="policy"` compares strategies only under the same policy, and `baseline` then names a strategy.
    `within="strategy"` is the reverse. Raises `InputError` for a bad argument.
    """
    for run in runs:
        if not isinstance(run, str | os.PathLike):
            raise InputError(
                f"each run is a folder's path, not a {type(run).__name__}. The rows that `simulate` returns "
                'have theirs in attrs["run"]'
            )
    if within not in (None, *OTHER_ROLE):
        raise InputError(f'within must be "policy", "strategy" or None, not {quoted(within)}')
    if not isinstance(baseline, str | None):
        raise InputError(f"baseline must be a name or a group's id, not {quoted(baseline)}")
    found = summarise(runs or [latest_run()], baseline, within)
    for warning in found.warnings:
        warnings.warn(warning, stacklevel=2)
    return Findings(found)
