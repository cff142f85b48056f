"""A report's tables as cells of text, which the terminal, Markdown and HTML each lay out in their own way."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

import pandas as pd

from crescent_cli.reports import wording
from crescent_cli.reports.analysis.divisions import Shown, between_leaders, rows, shown_pairs
from crescent_cli.reports.analysis.summary import Report
from crescent_cli.reports.analysis.sweeps import neighbours
from crescent_cli.text import counted, printable

Cell = Callable[[Any], str]

_ENDS = {
    "Dead": "no reshuffle was left, and no pile's top card could move",
    "Stalled": "the game was not dead, but the policy wanted no move and did not reshuffle",
    "Move limit": "the game was stopped for being too long",
    "Unknown": "the solver spent its nodes without a win or a proof of loss",
}
_STOPPED = "wider than usual for groups played with --precision, so that they hold wherever play stopped"
_TERMS = "Points are percentage points of win rate, on shared deals. Sole wins are deals only one side won."
_UNDECIDED = (
    "A deal is undecided if the solver left it unknown. It could go either way, so it widens the interval, "
    "while sole wins, points and p leave it out. That is why a gap can differ from the one between the win "
    "rates. It is unknown where such deals could wipe out the lead."
)
_WITHHELD = (
    "An interval is for its own pair alone, while p allows for them all. So an interval can miss zero though "
    "p is above 0.05, and that gap is not clear."
)


class TitledTable(NamedTuple):
    """The first column holds names, and the others numbers."""

    title: str
    headings: list[str]
    rows: list[list[str]]
    notes: list[str]


def facts(report: Report) -> dict[str, str]:
    """What holds for the whole report."""
    paths = ", ".join(printable(str(run.path)) for run in report.runs)
    seeds = sorted({run.seed for run in report.runs})
    return {
        "Run" if len(report.runs) == 1 else "Runs": paths,
        "Seed" if len(seeds) == 1 else "Seeds": ", ".join(map(str, seeds)),
        **report.labels.common,
        **({"Intervals": _STOPPED} if report.evidence.stopped else {}),
    }


def tables(report: Report) -> list[TitledTable]:
    """Every table that has something to show. A long explanation stands under the first that needs it."""
    if report.groups.empty:
        return []
    groups = report.groups
    found = [_wins(report), _ends(groups), _averages(groups), *_comparisons(report), *_sweeps(report)]
    said: set[str] = set()
    for table in found:
        table.notes[:] = [note for note in table.notes if note not in said]
        said.update({_WITHHELD, _UNDECIDED}.intersection(table.notes))
    return found


def _table(title: str, frame: pd.DataFrame, cells: Mapping[str, Cell], *notes: str) -> TitledTable:
    body = [[row.label, *(cell(row) for cell in cells.values())] for row in rows(frame)]
    return TitledTable(title, ["Group", *cells], body, [note for note in notes if note])


def _counts(column: str) -> Cell:
    return lambda row: f"{getattr(row, column):,}"


def _has_solver(groups: pd.DataFrame) -> bool:
    return bool(groups["mean_nodes"].notna().any())


def _wins(report: Report) -> TitledTable:
    groups = report.groups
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
    dropped = "A group that stopped early is ranked by its gap to the others on the deals that they share."
    is_uneven = bool(report.evidence.stopped) and groups["deals"].nunique() > 1
    return _table("Win rates", groups, cells, unknown * bool(groups["unknown"].any()), dropped * is_uneven)


def _ends(groups: pd.DataFrame) -> TitledTable:
    columns = {"Won": "wins"}
    if groups["mean_nodes"].isna().any():
        columns |= {"Dead": "dead", "Stalled": "stalled"}
    if groups["move_limit"].any():
        columns["Move limit"] = "move_limit"
    if _has_solver(groups):
        columns |= {"Proved lost": "unwinnable", "Unknown": "unknown"}
    note = " ".join(f"{heading}: {meaning}." for heading, meaning in _ENDS.items() if heading in columns)
    cells = {heading: _counts(name) for heading, name in columns.items()}
    return _table("How games ended", groups, cells, note)


def _averages(groups: pd.DataFrame) -> TitledTable:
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


def _comparisons(report: Report) -> Iterator[TitledTable]:
    if report.shown.pairs.empty:
        return
    shown = shown_pairs(report.shown)
    within = f"--within {report.shown.within} " * (report.shown is not report.asked)
    rest = (
        f"{within}--baseline compares with another group, and {within}--format csv --table comparisons "
        "lists every pair."
    )
    yield _paired(report, "Paired wins", shown, _TERMS, rest * (len(shown.pairs) < shown.corrected_for))
    with_cards = shown.pairs.dropna(subset=["cards_difference"])
    if not with_cards.empty:
        yield _table(f"Paired cards left: {shown.title}", with_cards, _CARDS_CELLS, "Fewer is better.")
    if report.shown is not report.asked:
        leaders = between_leaders(report.asked, report.shown)
        if not leaders.divisions[0].pairs.empty:
            yield _paired(report, "Each policy at its best", shown_pairs(leaders))


def _sweeps(report: Report) -> Iterator[TitledTable]:
    for sweep, shown in neighbours(report):
        rest = f"This leaves out {counted(sweep.left_out, 'weaker line')} of the sweep."
        yield _paired(report, "Neighbouring values", shown, rest=rest * bool(sweep.left_out))


def _paired(report: Report, heading: str, shown: Shown, terms: str = "", rest: str = "") -> TitledTable:
    undecided = bool(shown.pairs["undecided"].any())
    cells: dict[str, Cell] = {"Deals": _counts("deals")}
    if undecided:
        cells["Undecided"] = _counts("undecided")
    cells |= {
        "Sole wins": lambda pair: f"{pair.only_a:,}:{pair.only_b:,}",
        "Points": lambda pair: wording.points(pair.difference, pair.ci_low, pair.ci_high)[0],
        "95% interval": lambda pair: wording.points(pair.difference, pair.ci_low, pair.ci_high)[1],
        "p": lambda pair: wording.p_value(pair.p_adjusted),
    }
    test = "a test that holds wherever play stopped" if report.evidence.stopped else "McNemar's exact test"
    if shown.corrected_for > 1:
        test += f", with Holm's correction for {shown.corrected_for:,} pairs"
    notes = (
        shown.note,
        f"{terms} p is {test}.".strip(),
        _WITHHELD * shown.withheld,
        _UNDECIDED * undecided,
        rest,
    )
    return _table(f"{heading}: {shown.title}", shown.pairs, cells, *notes)


def _cards(pair: Any) -> tuple[str, str]:
    return wording.estimate(pair.cards_difference, pair.cards_ci_low, pair.cards_ci_high)


_CARDS_CELLS: dict[str, Cell] = {
    "Cards": lambda pair: _cards(pair)[0],
    "95% interval": lambda pair: _cards(pair)[1],
    "p": lambda pair: wording.p_value(pair.cards_p_adjusted),
}
