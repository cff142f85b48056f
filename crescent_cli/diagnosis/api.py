"""`crescent_cli.diagnose`, and a diagnosis in each of the command's formats."""

import json
import os
import warnings
from collections.abc import Iterable
from typing import Any

import pandas as pd

from crescent_cli.arguments import texts, whole_number
from crescent_cli.diagnosis import GAMES, NODES, words
from crescent_cli.diagnosis.findings import HABITS, frames_of, with_names
from crescent_cli.diagnosis.running import Examined, examine_run
from crescent_cli.errors import InputError
from crescent_cli.reports.formats import documents
from crescent_cli.reports.formats.tables import source_facts
from crescent_cli.reports.pointers import Pointer
from crescent_cli.runs import MAX_WORKERS
from crescent_cli.solver.limits import MAX_NODES
from crescent_cli.text import printable
from crescent_cli.wording import in_points

_TITLE = "Crescent diagnosis"


class Diagnosis:
    """Its tables are data frames. It prints as the command's text, and a notebook shows it as the page."""

    def __init__(self, examined: Examined) -> None:
        self._examined = examined
        games, self.reshuffles, self.habits, self.losses, _ = frames_of(examined)
        self.games = with_names(games, examined.run)

    def __repr__(self) -> str:
        return written(self._examined, "text").rstrip()

    def _repr_html_(self) -> str:
        return documents.framed(_TITLE, written(self._examined, "html", framed=True))


def diagnose(
    run: str | os.PathLike[str] | None = None,
    group: str | Iterable[str] | None = None,
    games: int = GAMES,
    *,
    nodes: int = NODES,
    workers: int | None = None,
    trust_code: bool = False,
) -> Diagnosis:
    """Says where a run's players go wrong, as `crescent diagnose` does. With no run, the one last worked on.

    `group` is a name or a list of names. With `trust_code`, the run's own copy of a plug-in may play. Raises
    `InputError` for a bad argument, and `CrescentError` if a game does not replay as its row says.
    """
    if not isinstance(run, str | os.PathLike | None):
        raise InputError(f'run is a folder\'s path, such as rows.attrs["run"], not a {type(run).__name__}')
    games, nodes = whole_number("games", games, 1, MAX_NODES), whole_number("nodes", nodes, 1, MAX_NODES)
    workers = None if workers is None else whole_number("workers", workers, 1, MAX_WORKERS)
    examined = examine_run(run, texts("group", group), games, nodes, workers, trust_code is True)
    for warning in examined.warnings:
        warnings.warn(warning, stacklevel=2)
    return Diagnosis(examined)


def written(examined: Examined, form: str, *, width: int | None = None, framed: bool = False) -> str:
    run = examined.run
    frames = frames_of(examined)
    if form == "csv":
        return documents.csv_table(with_names(frames.games, run))
    summaries = {group: words.summary(examined, frames, group) for group in examined.games}
    if form == "json":
        groups = [
            {"id": group.id, "label": examined.labels[group.id].text, **group.columns()}
            | {"games": len(rows), "wins": sum(row["won"] for row in rows)}
            | {name: _own(getattr(frames, name), group.id) for name in ("reshuffles", "habits", "losses")}
            | summaries[group]._asdict()
            for group, rows in examined.games.items()
        ]
        scope = {
            "run": str(run.path),
            "seed": run.seed,
            "nodes": examined.nodes,
            "warnings": examined.warnings,
        }
        return json.dumps({"groups": groups, **scope}, indent=2, allow_nan=False) + "\n"
    facts = {"Run": printable(str(run.path)), **source_facts([run]), **examined.labels.common}
    verdict: list[str | Pointer] = []
    for text, command, move, cost in summaries.values():
        verdict.append(text)
        if command and cost:
            lead = f"In a typical game, move {move} gave away {in_points(cost)} points that way"
            verdict.append(Pointer(lead, command))
    page = documents.Page(_TITLE, facts, [], examined.warnings, verdict, list(words.tables(examined, frames)))
    if form == "text":
        return documents.text_page(page, width)
    return documents.html_page(page, _charts(examined, frames.habits), framed=framed)


def _own(frame: pd.DataFrame, group_id: str) -> list[dict[str, Any]]:
    return documents.records(frame[frame["group"] == group_id].drop(columns="group"))


def _charts(examined: Examined, habits: pd.DataFrame) -> list[Any]:
    from crescent_cli.reports.charts import plots
    from crescent_cli.reports.charts.gallery import Chart
    from crescent_cli.reports.charts.style import NARROW

    habits = habits[habits["share"] > 0].assign(label=habits["name"].map(HABITS).str.capitalize())
    longest = max([0.0, *habits["cost"], *habits["ci_high"].dropna()])
    caption = "The engine's estimates. All groups share a scale."
    return [
        Chart(f"habits-{group}", plots.costs(own, examined.labels[str(group)].text, longest, NARROW), caption)
        for group, own in habits.groupby("group", sort=False)
    ]
