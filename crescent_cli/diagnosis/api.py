"""`crescent_cli.diagnose`: the command's own code, giving data frames."""

import os
import warnings
from collections.abc import Iterable
from functools import cached_property, partial
from typing import TYPE_CHECKING

import pandas as pd

from crescent_cli.arguments import name_or_none, texts
from crescent_cli.diagnosis import GAMES, NODES
from crescent_cli.diagnosis.findings import DECISION_COLUMNS, decision_frames, frames_of
from crescent_cli.diagnosis.formats import TITLE, written
from crescent_cli.diagnosis.request import make_request
from crescent_cli.diagnosis.running import Examined, examining
from crescent_cli.errors import InputError
from crescent_cli.reports.formats import pages

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Diagnosis:
    """Its tables are data frames. It prints as the command's text, and a notebook shows it as the page."""

    def __init__(self, examined: Examined) -> None:
        self._examined = examined
        self.games, self.gaps, self.habits, self.reshuffles, self.losses = frames_of(examined)

    @cached_property
    def decisions(self) -> pd.DataFrame:
        """A row for each decision, with its habit and its charge."""
        frames = list(decision_frames(self._examined))
        return pd.concat(frames, ignore_index=True) if frames else pd.DataFrame(columns=DECISION_COLUMNS)

    @cached_property
    def charts(self) -> dict[str, "Figure"]:
        """The figures that `--plots` saves, by the names of their files."""
        from crescent_cli.diagnosis.charts import charts_of  # matplotlib is slow to import
        from crescent_cli.reports.charts.captioned import figures

        return figures(partial(charts_of, self._examined))

    def __repr__(self) -> str:
        return written(self._examined, "text").rstrip()

    def _repr_html_(self) -> str:
        return pages.framed(TITLE, written(self._examined, "html", framed=True))


def diagnose(
    run: str | os.PathLike[str] | None = None,
    group: str | Iterable[str] | None = None,
    games: int = GAMES,
    *,
    baseline: str | None = None,
    nodes: int = NODES,
    workers: int | None = None,
    trust_code: bool = False,
) -> Diagnosis:
    """Measures why a run's groups win less than a baseline, as `crescent diagnose` does.

    With no run, it takes the one last worked on. `group` is a name or a list of names. With `trust_code`, the
    run's own copy of a plug-in may play. Raises `InputError` for a bad argument, and `CrescentError` if a
    game does not replay as its row says.
    """
    if not isinstance(run, str | os.PathLike | None):
        raise InputError(f'run is a folder\'s path, such as rows.attrs["run"], not a {type(run).__name__}')
    names = texts("group", group)
    baseline = name_or_none("baseline", baseline)
    request = make_request(names, baseline, games, nodes, workers, trust_code is True, keeps_decisions=True)
    with examining(run, request) as examined:
        for warning in examined.warnings:
            warnings.warn(warning, stacklevel=2)
        return Diagnosis(examined)
