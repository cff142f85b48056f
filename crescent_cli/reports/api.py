"""`crescent_cli.report`: the command's own code, giving data frames."""

import os
import warnings
from collections.abc import Iterable, Mapping
from functools import cached_property, partial
from typing import TYPE_CHECKING, Literal

import pandas as pd

from crescent_cli.arguments import name_or_none, texts
from crescent_cli.errors import InputError
from crescent_cli.reports.analysis.summary import Report, summarise
from crescent_cli.reports.formats.documents import html_report, written
from crescent_cli.reports.formats.pages import framed
from crescent_cli.reports.verdict.paragraphs import verdict
from crescent_cli.runs.groups import OTHER_ROLE
from crescent_cli.runs.lookup import split_label
from crescent_cli.runs.storage.latest import latest_run
from crescent_cli.text import quoted

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Findings:
    """A report with the fields of its JSON. It prints as the text, and a notebook shows it as the page."""

    def __init__(self, report: Report) -> None:
        self._report = report
        self.groups: pd.DataFrame = report.groups.copy()
        self.comparisons: pd.DataFrame = report.comparisons.copy()
        self.verdict: str = verdict(report)

    @cached_property
    def charts(self) -> dict[str, "Figure"]:
        """The figures that `--plots` saves, by the names of their files."""
        from crescent_cli.reports.charts.captioned import figures  # matplotlib is slow to import
        from crescent_cli.reports.charts.gallery import gallery

        return figures(partial(gallery, self._report))

    def __repr__(self) -> str:
        return written(self._report, "text").rstrip()

    def _repr_html_(self) -> str:
        return framed("Crescent report", html_report(self._report, framed=True))


def report(
    *runs: str | os.PathLike[str],
    baseline: str | None = None,
    within: Literal["policy", "strategy"] | None = None,
    group: str | Iterable[str] | None = None,
    label: Mapping[str, str] | str | Iterable[str] | None = None,
) -> Findings:
    """Compares the groups of some runs, as `crescent report` does. With none, the run last worked on.

    `within="policy"` compares strategies only under the same policy, and `baseline` then names a strategy.
    `within="strategy"` is the reverse. `group` is a name or a list of names to keep, and `label` maps
    groups' names to new ones. Raises `InputError` for a bad argument.
    """
    for run in runs:
        if not isinstance(run, str | os.PathLike):
            raise InputError(
                f"each run is a folder's path, not a {type(run).__name__}. The rows that `simulate` returns "
                'have theirs in attrs["run"]'
            )
    if within not in (None, *OTHER_ROLE):
        raise InputError(f'within must be "policy", "strategy" or None, not {quoted(within)}')
    baseline = name_or_none("baseline", baseline)
    if isinstance(label, Mapping):
        names = list(zip(texts("label", list(label)), texts("label", list(label.values())), strict=True))
    else:
        names = [split_label(text) for text in texts("label", label)]
    found = summarise(runs or [latest_run()], baseline, within, keep=texts("group", group), names=names)
    for warning in found.warnings:
        warnings.warn(warning, stacklevel=2)
    return Findings(found)
