"""A diagnosis in each of the command's formats."""

import json
from typing import Any, TextIO

import pandas as pd

from crescent_cli.diagnosis.findings import DECISION_COLUMNS, Frames, decision_frames, frames_of
from crescent_cli.diagnosis.running import Examined
from crescent_cli.diagnosis.summary import summaries
from crescent_cli.diagnosis.tables import tables
from crescent_cli.reports.formats import documents, pages
from crescent_cli.reports.formats.tables import source_facts
from crescent_cli.reports.pointers import Pointer
from crescent_cli.text import printable

TITLE = "Crescent diagnosis"


def write(examined: Examined, form: str, stream: TextIO, *, table: str, width: int | None) -> None:
    """`table` is the one that CSV has. `width` is a terminal's, for text."""
    if table == "decisions":
        stream.write(documents.csv_table(pd.DataFrame(columns=DECISION_COLUMNS)))
        stream.writelines(documents.csv_table(frame, header=False) for frame in decision_frames(examined))
    else:
        stream.write(written(examined, form, width=width))


def written(examined: Examined, form: str, *, width: int | None = None, framed: bool = False) -> str:
    frames = frames_of(examined)
    if form == "csv":
        return documents.csv_table(frames.games)
    if form == "json":
        return json.dumps(_document(examined, frames), indent=2, allow_nan=False) + "\n"
    page = _page(examined, frames)
    if form == "text":
        return pages.text_page(page, width)
    if form == "markdown":
        return pages.markdown_page(page)
    from crescent_cli.diagnosis.charts import charts_of  # matplotlib is slow to import
    from crescent_cli.reports.charts.style import NARROW

    return pages.html_page(page, charts_of(examined, NARROW), framed=framed)


def _page(examined: Examined, frames: Frames) -> pages.Page:
    run = examined.run
    facts = {"Run": printable(str(run.path)), **source_facts([run]), **examined.labels.common}
    verdict: list[str | Pointer] = []
    for summary in summaries(examined).values():
        verdict.append(summary.text)
        if summary.example:
            verdict.append(summary.example)
    details = list(tables(examined, frames))
    return pages.Page(TITLE, facts, [], examined.warnings, verdict, details, verdict_first=True)


def _document(examined: Examined, frames: Frames) -> dict[str, Any]:
    said = summaries(examined)
    groups = []
    for group, tally in examined.tallies.items():
        gap = next(iter(_own(frames.gaps, group.id)), {})
        text, example, move = said[group]
        groups.append(
            {
                "id": group.id,
                "label": examined.labels[group.id].text,
                **group.columns(),
                "games": tally.games,
                "wins": tally.wins,
                **{name: gap.get(name) for name in frames.gaps.columns.drop("group")},
                **{
                    name: _own(getattr(frames, name), group.id) for name in ("habits", "reshuffles", "losses")
                },
                "summary": text,
                "command": example.command if example else None,
                "move": move,
                "move_cost": 1.0 if example else None,
            }
        )
    run = examined.run
    scope = {"run": str(run.path), "seed": run.seed, "nodes": examined.request.nodes}
    return {"groups": groups, **scope, "warnings": examined.warnings}


def _own(frame: pd.DataFrame, group_id: str) -> list[dict[str, Any]]:
    return documents.records(frame[frame["group"] == group_id].drop(columns="group"))
