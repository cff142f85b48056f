"""A report's tables as cells of text, which the terminal, Markdown and HTML each lay out in their own way."""

import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from crescent_cli.reports import wording
from crescent_cli.reports.analysis.comparisons import Comparison
from crescent_cli.reports.analysis.divisions import Division
from crescent_cli.reports.analysis.summary import Figures, Report
from crescent_cli.reports.analysis.sweeps import compared_lines
from crescent_cli.runs.groups import Group
from crescent_cli.runs.labels import SHOWN_DIGITS
from crescent_cli.text import counted, printable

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
_WITHHELD = "An interval is for its own pair alone, so it can miss zero though p is above 0.05."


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
    edits = (
        f"{printable(name)} {', then '.join(version[:SHOWN_DIGITS] for version in versions)} (the latest)"
        for name, versions in report.edits.items()
    )
    return {
        "Run" if len(report.runs) == 1 else "Runs": paths,
        "Seed" if len(seeds) == 1 else "Seeds": ", ".join(map(str, seeds)),
        **report.labels.common,
        **({"Versions": "; ".join(edits)} if report.edits else {}),
        **({"Intervals": _STOPPED} if report.evidence.stopped else {}),
    }


def standings_table(report: Report, intervals: bool = True) -> TitledTable:
    """The one table of the short report. A narrow terminal may have no room for its `intervals`."""
    shown = report.shown
    rival = "Baseline" if shown.has_baseline else "Leader"

    def cells(division: Division, group: Group) -> dict[str, str]:
        own, pair = report.figures[group], division.gaps.get(group)
        row = {"Group": report.labels[group.id].text, "Deals": f"{own.deals:,}", "Won": own.rate_text}
        row |= {"Unknown": f"{own.unknown:,}"} if own.unknown else {}
        if not shown.pairs:
            return row | {"95% interval": wording.percent_range(own.ci_low, own.ci_high)}
        if pair:
            row |= report.evidence.on_shared_deals(pair, rival)
            if pair.gap.deals < own.deals:
                row["In all"] = f"{own.rate_text} of {own.deals:,}"
        row |= zip(("Gap", "95% interval"), pair.points() if pair else (), strict=False)
        return row | {"Standing": division.standing(group) + " (dropped)" * (group in report.dropped)}

    rows = [cells(division, group) for division in shown.divisions for group in division.order]
    order = (
        "Group",
        "Deals",
        "Unknown",
        "Won",
        rival,
        "Gap",
        *["95% interval"] * intervals,
        "Standing",
        "In all",
    )
    headings = [name for name in order if any(name in row for row in rows)]
    terms = f"A gap is in percentage points from {shown.centre}, on the deals that both played."
    if rival in headings:
        terms += f' "{rival}" is what that one won of them, if it played others too.'
    if "In all" in headings:
        terms += ' A row has just those deals, and "In all" is the rate on all that its group played.'
    uneven = bool(report.evidence.stopped) and len({row["Deals"] for row in rows}) > 1
    notes = [terms * bool(shown.pairs), _UNEVEN * uneven, shown.withheld]
    notes.append(_UNDECIDED * ("Unknown" in headings and bool(shown.pairs)))
    body = [[row.get(name, "") for name in headings] for row in rows]
    return TitledTable("Standings", headings, body, list(filter(None, notes)))


def other_tables(report: Report) -> list[TitledTable]:
    """Those of the full report that have something to show."""
    return [*_by_group(report), *_comparisons(report), *_neighbours(report)]


def _by_group(report: Report) -> Iterator[TitledTable]:
    def table(title: str, cells: Mapping[str, Callable[[Figures], str]], note: str) -> TitledTable:
        body = [
            [report.labels[group.id].text, *(cell(own) for cell in cells.values())]
            for group, own in report.figures.items()
        ]
        return TitledTable(title, ["Group", *cells], body, [note] * bool(note))

    def count(field: str) -> Callable[[Figures], str]:
        return lambda own: f"{getattr(own, field):,}"

    def mean(field: str, decimals: int) -> Callable[[Figures], str]:
        return lambda own: wording.mean(getattr(own, f"mean_{field}"), decimals)

    groups, solves = report.groups, report.groups["mean_nodes"].notna()
    rates = {"Id": lambda own: own.id, "Deals": count("deals"), "Wins": count("wins")}
    rates["Win rate"] = lambda own: own.rate_text
    rates["95% interval"] = lambda own: wording.percent_range(own.ci_low, own.ci_high)
    unknown = "Unknown deals count as lost for the rate and the lower bound, and as won for the upper bound."
    yield table("Win rates", rates, unknown * bool(groups["unknown"].any()))

    ends = {"Won": "wins"} | ({} if solves.all() else {"Dead": "dead", "Stalled": "stalled"})
    ends |= {"Move limit": "move_limit"} if groups["move_limit"].any() else {}
    ends |= {"Proved lost": "unwinnable", "Unknown": "unknown"} if solves.any() else {}
    note = " ".join(f"{heading}: {meaning}." for heading, meaning in _ENDS.items() if heading in ends)
    yield table("How games ended", {heading: count(field) for heading, field in ends.items()}, note)

    means = {"Cards left": mean("cards_left", 3), "Moves": mean("moves", 1)}
    means["Reshuffles used"] = mean("reshuffles_used", 2)
    means |= {"Nodes": mean("nodes", 0)} if solves.any() else {}
    note = "The solver's cards, moves and reshuffles are those of its wins." * bool(solves.any())
    yield table("An average game", means, note)


def _comparisons(report: Report) -> Iterator[TitledTable]:
    if not (shown := report.shown).pairs:
        return
    title, rows = _rows(report, shown.compared, shown.centre, few=not (shown.within or shown.has_baseline))
    within = "--within policy " * (shown is report.by_policy)
    rest = f"{within}--format csv --table comparisons lists every pair." * (len(rows) < len(shown.pairs))
    yield _paired(f"Paired wins: {title}", rows, "Sole wins are deals that only one side won.", rest)
    if cards := [(name, pair.cards) for name, pair in rows if pair.cards]:
        body = [[name, *own.in_words(), wording.p_value(own.p_adjusted)] for name, own in cards]
        headings = ["Group", "Cards", "95% interval", "p"]
        yield TitledTable(f"Paired cards left: {title}", headings, body, ["Fewer is better."])
    if report.leaders:
        title, rows = _rows(report, [report.leaders], "the leader", few=True)
        yield _paired(f"Each policy at its best: {title}", rows)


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
        rest = f"This leaves out {counted(sweep.left_out, 'weaker line')}." * bool(sweep.left_out)
        title = f"Neighbouring values: {sweep.parameter}, each minus the one before"
        yield _paired(title, [(steps[pair.a, pair.b][1], pair) for pair in pairs], rest)


def _paired(title: str, rows: Sequence[tuple[str, Comparison]], *notes: str) -> TitledTable:
    undecided, tested = any(pair.gap.undecided for _, pair in rows), rows[0][1].tested
    headings = ["Group", "Deals", *["Undecided"] * undecided, "Sole wins", "Points", "95% interval", "p"]
    body = [
        [
            *(name, f"{pair.gap.deals:,}", *[f"{pair.gap.undecided:,}"] * undecided),
            *(f"{pair.gap.only_a:,}:{pair.gap.only_b:,}", *pair.points(), wording.p_value(pair.p_adjusted)),
        ]
        for name, pair in rows
    ]
    correction = f"p has Holm's correction for {tested:,} pairs." * (tested > 1)
    note = " ".join(filter(None, [correction, _WITHHELD * any(pair.withheld for _, pair in rows), *notes]))
    return TitledTable(title, headings, body, [note] * bool(note))
