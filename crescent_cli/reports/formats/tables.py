"""A report's tables as cells of text, which the terminal, Markdown and HTML each lay out in their own way."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from crescent_cli import wording
from crescent_cli.reports.analysis.comparisons import Comparison
from crescent_cli.reports.analysis.divisions import Division
from crescent_cli.reports.analysis.summary import Figures, Report
from crescent_cli.reports.analysis.sweeps import compared_lines
from crescent_cli.reports.formats.standings import in_columns, standing_cells
from crescent_cli.runs.groups import Group
from crescent_cli.runs.labels import SHOWN_DIGITS
from crescent_cli.runs.storage.reading import Run
from crescent_cli.text import counted, listed, printable

MAX_SHOWN_PAIRS = 10
"""With more pairs than this, tables keep to the leader's."""

_ENDS = {
    "Dead": "no reshuffle was left, and no pile's top card could move",
    "Stalled": "the game was not dead, but the policy wanted no move and did not reshuffle",
    "Move limit": "the game was stopped for being too long",
    "Unknown": "the solver spent its nodes without a win or a proof of loss",
}
_STOPPED = "wider than usual for groups played with --precision, so that they hold wherever play stopped"
_UNEVEN = (
    "Groups can differ in deals: --precision drops one that falls clearly behind, and stops the others "
    "once it knows enough."
)
_UNDECIDED = (
    "A deal that the solver left unknown counts as lost in a rate. A gap leaves it out, and has a wider "
    "interval, as the deal could go either way. The gap is unknown if such deals could wipe out the lead."
)
_UNKNOWN_IN_A_RATE = (
    "Unknown deals count as lost for the rate and the lower bound, and as won for the upper bound."
)
_SOLVERS_AVERAGES = "The solver's cards, moves and reshuffles are those of its wins."
_WITHHELD = "An interval is for its own pair alone, so it can miss zero though p is above 0.05."


class TitledTable(NamedTuple):
    """The first column holds names, and the others numbers."""

    title: str
    headings: list[str]
    rows: list[list[str]]
    notes: list[str]


def source_facts(runs: Sequence[Run]) -> dict[str, str]:
    """Where the games come from."""
    found = {}
    if seeds := sorted({run.seed for run in runs if run.seed is not None}):
        found["Seed" if len(seeds) == 1 else "Seeds"] = ", ".join(map(str, seeds))
    if chosen := [run for run in runs if run.seed is None]:
        where = (
            "" if len(chosen) == len(runs) else f" in {listed([printable(str(run.path)) for run in chosen])}"
        )
        found["Games"] = f"chosen{where}, not dealt in a seed's order"
    return found


def facts(report: Report) -> dict[str, str]:
    """What holds for the whole report."""
    paths = ", ".join(printable(str(run.path)) for run in report.runs)
    edits = (
        f"{printable(name)} {', then '.join(version[:SHOWN_DIGITS] for version in versions)} (the latest)"
        for name, versions in report.edits.items()
    )
    found = {
        "Run" if len(report.runs) == 1 else "Runs": paths,
        **source_facts(report.runs),
        **report.labels.common,
    }
    if "Rules" in found and any(
        run.book and not run.book.all_have(run.rules.reshuffles) for run in report.runs
    ):
        found["Rules"] += "; some games have another number of reshuffles"
    if report.edits:
        found["Versions"] = "; ".join(edits)
    if report.evidence.stopped:
        found["Intervals"] = _STOPPED
    return found


def standings_table(report: Report, intervals: bool = True) -> TitledTable:
    """The one table of the short report. A narrow terminal may have no room for its `intervals`."""
    shown = report.shown
    rival = "Baseline" if shown.has_baseline else "Leader"
    rows = [_standing(report, each, group, rival) for each in shown.divisions for group in each.order]
    order = ["Group", "Deals", "Unknown", "Won", rival, "Gap", "95% interval", "Standing", "In all"]
    if not intervals:
        order.remove("95% interval")
    headings, body = in_columns(order, rows)

    notes = []
    if shown.pairs:
        terms = f"A gap is in percentage points from {shown.centre}, on the deals that both played."
        if rival in headings:
            terms += f' "{rival}" is what that one won of them, if it played others too.'
        if "In all" in headings:
            terms += ' A row has just those deals, and "In all" is the rate on all that its group played.'
        notes.append(terms)
    if report.evidence.stopped and len({row["Deals"] for row in rows}) > 1:
        notes.append(_UNEVEN)
    if shown.withheld:
        notes.append(shown.withheld)
    if shown.pairs and "Unknown" in headings:
        notes.append(_UNDECIDED)
    return TitledTable("Standings", headings, body, notes)


def _standing(report: Report, division: Division, group: Group, rival: str) -> dict[str, str]:
    own = report.figures[group]
    row = {"Group": report.labels[group.id].text, "Deals": f"{own.deals:,}", "Won": own.rate_text}
    if own.unknown:
        row["Unknown"] = f"{own.unknown:,}"
    if not report.shown.pairs:
        return row | {"95% interval": own.interval_text}
    cells = standing_cells(division, group, report.evidence.counts, rival)
    if "Won" in cells:
        cells["In all"] = f"{own.rate_text} of {own.deals:,}"
    if group in report.dropped:
        cells["Standing"] += " (dropped)"
    return row | cells


def other_tables(report: Report) -> list[TitledTable]:
    """Those of the full report that have something to show."""
    by_group = [_win_rates(report), _endings(report), _averages(report)]
    return [*by_group, *_comparisons(report), *_neighbours(report)]


def _by_group(
    title: str, report: Report, cells: Callable[[Figures], dict[str, str]], notes: list[str]
) -> TitledTable:
    rows = [{"Group": report.labels[group.id].text, **cells(own)} for group, own in report.figures.items()]
    return TitledTable(title, *in_columns(rows[0], rows), notes)


def _solvers(report: Report) -> list[Figures]:
    return [own for own in report.figures.values() if not math.isnan(own.mean_nodes)]


def _win_rates(report: Report) -> TitledTable:
    def cells(own: Figures) -> dict[str, str]:
        return {
            "Id": own.id,
            "Deals": f"{own.deals:,}",
            "Wins": f"{own.wins:,}",
            "Win rate": own.rate_text,
            "95% interval": own.interval_text,
        }

    has_unknown = any(own.unknown for own in report.figures.values())
    return _by_group("Win rates", report, cells, [_UNKNOWN_IN_A_RATE] if has_unknown else [])


def _endings(report: Report) -> TitledTable:
    fields = {"Won": "wins"}
    if len(_solvers(report)) < len(report.figures):
        fields |= {"Dead": "dead", "Stalled": "stalled"}
    if any(own.move_limit for own in report.figures.values()):
        fields["Move limit"] = "move_limit"
    if _solvers(report):
        fields |= {"Proved lost": "unwinnable", "Unknown": "unknown"}

    def cells(own: Figures) -> dict[str, str]:
        return {heading: f"{getattr(own, field):,}" for heading, field in fields.items()}

    note = " ".join(f"{heading}: {meaning}." for heading, meaning in _ENDS.items() if heading in fields)
    return _by_group("How games ended", report, cells, [note])


def _averages(report: Report) -> TitledTable:
    has_solver = bool(_solvers(report))

    def cells(own: Figures) -> dict[str, str]:
        row = {
            "Cards left": wording.mean(own.mean_cards_left, 3),
            "Moves": wording.mean(own.mean_moves, 1),
            "Reshuffles used": wording.mean(own.mean_reshuffles_used, 2),
        }
        if has_solver:
            row["Nodes"] = wording.mean(own.mean_nodes, 0)
        return row

    return _by_group("An average game", report, cells, [_SOLVERS_AVERAGES] if has_solver else [])


def _comparisons(report: Report) -> Iterator[TitledTable]:
    shown = report.shown
    if not shown.pairs:
        return
    title, rows = _rows(report, shown.compared, shown.centre, few=not (shown.within or shown.has_baseline))
    notes = ["Sole wins are deals that only one side won."]
    if len(rows) < len(shown.pairs):
        options = "--within policy --format csv" if shown is report.by_policy else "--format csv"
        notes.append(f"{options} --table comparisons lists every pair.")
    yield _paired(f"Paired wins: {title}", rows, notes)
    if cards := [(name, pair.cards) for name, pair in rows if pair.cards]:
        body = [[name, *own.in_words(), wording.p_value(own.p_adjusted)] for name, own in cards]
        headings = ["Group", "Cards", "95% interval", "p"]
        yield TitledTable(f"Paired cards left: {title}", headings, body, ["Fewer is better."])
    if report.leaders:
        title, rows = _rows(report, [report.leaders], "the leader", few=True)
        yield _paired(f"Each policy at its best: {title}", rows, [])


def _rows(
    report: Report, divisions: list[Division], centre: str, few: bool
) -> tuple[str, list[tuple[str, Comparison]]]:
    """A title and named pairs: all, if they are `few` enough, or else each group against its centre."""
    names = {group: report.labels[group.id].text for group in report.ranked}
    if few and len(pairs := divisions[0].pairs) <= MAX_SHOWN_PAIRS:
        return "the first group minus the second", [(f"{names[p.a]} vs {names[p.b]}", p) for p in pairs]
    return f"each group minus {centre}", [(names[g], p) for each in divisions for g, p in each.gaps.items()]


def _neighbours(report: Report) -> Iterator[TitledTable]:
    """Each swept value against the one before. All sweeps share one correction."""
    steps = {
        (later, earlier): (sweep, f"{line.label}: {line.values[later]} vs {line.values[earlier]}")
        for sweep, line in compared_lines(report)
        for earlier, later in itertools.pairwise(line.values)
    }
    for sweep, pairs in itertools.groupby(report.evidence.compare(steps), lambda p: steps[p.a, p.b][0]):
        notes = [f"This leaves out {counted(sweep.left_out, 'weaker line')}."] if sweep.left_out else []
        title = f"Neighbouring values: {sweep.parameter}, each minus the one before"
        yield _paired(title, [(steps[pair.a, pair.b][1], pair) for pair in pairs], notes)


def _paired(title: str, pairs: Sequence[tuple[str, Comparison]], notes: list[str]) -> TitledTable:
    has_undecided = any(pair.gap.undecided for _, pair in pairs)
    rows = []
    for name, pair in pairs:
        row = {"Group": name, "Deals": f"{pair.gap.deals:,}"}
        if has_undecided:
            row["Undecided"] = f"{pair.gap.undecided:,}"
        row["Sole wins"] = f"{pair.gap.only_a:,}:{pair.gap.only_b:,}"
        row["Points"], row["95% interval"] = pair.points()
        row["p"] = wording.p_value(pair.p_adjusted)
        rows.append(row)

    sentences = []
    if (tested := pairs[0][1].tested) > 1:
        sentences.append(f"p has Holm's correction for {tested:,} pairs.")
    if any(pair.withheld for _, pair in pairs):
        sentences.append(_WITHHELD)
    sentences += notes
    return TitledTable(title, *in_columns(rows[0], rows), [" ".join(sentences)] if sentences else [])
