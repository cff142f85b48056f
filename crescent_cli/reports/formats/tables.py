"""A report's tables as cells of text, which the terminal, Markdown and HTML each lay out in their own way."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import pandas as pd

from crescent_cli.reports import wording
from crescent_cli.reports.analysis.standings import rows, shown_pairs
from crescent_cli.reports.analysis.summary import Report

Cell = Callable[[Any], str]


class Table(NamedTuple):
    """The first column holds names, and the others numbers."""

    title: str
    headings: list[str]
    rows: list[list[str]]
    notes: list[str]


def facts(report: Report) -> dict[str, str]:
    """What holds for the whole report."""
    paths = ", ".join(wording.printable(str(run.path)) for run in report.runs)
    seeds = sorted({run.seed for run in report.runs})
    return {
        "Run" if len(report.runs) == 1 else "Runs": paths,
        "Seed" if len(seeds) == 1 else "Seeds": ", ".join(map(str, seeds)),
        **report.labels.common,
    }


def tables(report: Report) -> list[Table]:
    """Every table that has something to show."""
    if report.groups.empty:
        return []
    groups = report.groups
    found = [_wins(groups), _ends(groups), _averages(groups)]
    if not report.comparisons.empty:
        found.extend(_comparisons(report))
    return found


def _table(title: str, frame: pd.DataFrame, cells: Mapping[str, Cell], *notes: str) -> Table:
    body = [[row.label, *(cell(row) for cell in cells.values())] for row in rows(frame)]
    return Table(title, ["Group", *cells], body, [note for note in notes if note])


def _counts(column: str) -> Cell:
    return lambda row: f"{getattr(row, column):,}"


def _has_solver(groups: pd.DataFrame) -> bool:
    return bool(groups["mean_nodes"].notna().any())


def _wins(groups: pd.DataFrame) -> Table:
    cells: dict[str, Cell] = {
        "Id": lambda row: row.id,
        "Deals": _counts("deals"),
        "Wins": _counts("wins"),
        "Win rate": lambda row: wording.percent(row.win_rate, (row.ci_high - row.ci_low) / 2),
        "95% interval": lambda row: wording.percent_range(row.ci_low, row.ci_high),
    }
    unknown = (
        "Unknown deals count as losses for the rate and the lower bound, and as wins for the upper bound."
    )
    return _table("Win rates", groups, cells, unknown if groups["unknown"].any() else "")


def _ends(groups: pd.DataFrame) -> Table:
    columns = {"Won": "wins"}
    if groups["mean_nodes"].isna().any():
        columns |= {"Dead": "dead", "Stalled": "stalled"}
    if groups["move_limit"].any():
        columns["Move limit"] = "move_limit"
    if _has_solver(groups):
        columns |= {"Proved lost": "unwinnable", "Unknown": "unknown"}
    return _table("How games ended", groups, {heading: _counts(name) for heading, name in columns.items()})


def _averages(groups: pd.DataFrame) -> Table:
    cells: dict[str, Cell] = {
        "Cards left": lambda row: wording.mean(row.mean_cards_left, 3),
        "Moves": lambda row: wording.mean(row.mean_moves, 1),
        "Reshuffles used": lambda row: wording.mean(row.mean_reshuffles_used, 2),
    }
    note = ""
    if _has_solver(groups):
        cells["Nodes"] = lambda row: wording.mean(row.mean_nodes, 0)
        note = "The solver's cards, moves and reshuffles are those of its wins."
    return _table("An average game", groups, cells, note)


def _comparisons(report: Report) -> list[Table]:
    title, pairs = shown_pairs(report)
    total = len(report.comparisons)
    cells: dict[str, Cell] = {"Deals": _counts("deals")}
    if pairs["undecided"].any():
        cells["Undecided"] = _counts("undecided")
    cells |= {
        "Sole wins": lambda pair: f"{pair.only_a:,}:{pair.only_b:,}",
        "Points": lambda pair: wording.points(pair.difference, pair.ci_low, pair.ci_high)[0],
        "95% interval": lambda pair: wording.points(pair.difference, pair.ci_low, pair.ci_high)[1],
        "p": lambda pair: wording.p_value(pair.p_adjusted),
    }
    note = (
        "Points are percentage points of win rate, on shared deals. Sole wins are deals that only one side "
        "won. p is McNemar's exact test"
    )
    note += "." if total == 1 else f", with Holm's correction for {total:,} pairs."
    rest = (
        "--baseline GROUP compares with another group, and --format csv --table comparisons lists every pair."
    )
    found = [_table(f"Paired wins: {title}", pairs, cells, note, rest if len(pairs) < total else "")]
    with_cards = pairs.dropna(subset=["cards_difference"])
    if not with_cards.empty:
        found.append(_table(f"Paired cards left: {title}", with_cards, _CARDS_CELLS, "Fewer is better."))
    return found


def _cards(pair: Any) -> tuple[str, str]:
    return wording.estimate(pair.cards_difference, pair.cards_ci_low, pair.cards_ci_high)


_CARDS_CELLS: dict[str, Cell] = {
    "Cards": lambda pair: _cards(pair)[0],
    "95% interval": lambda pair: _cards(pair)[1],
    "p": lambda pair: wording.p_value(pair.cards_p_adjusted),
}
