"""What `simulate` prints when it is done."""

import json
import math
from collections.abc import Iterator
from typing import Any

from crescent_cli import wording
from crescent_cli.books.names import short_name
from crescent_cli.game.rules import changed_rules
from crescent_cli.reports.analysis.comparisons import FIXED, SEQUENTIAL, Evidence
from crescent_cli.reports.analysis.divisions import Division, Standings, standings
from crescent_cli.reports.formats.standings import in_columns, standing_cells
from crescent_cli.reports.pointers import CHOSEN, diagnose_pointer
from crescent_cli.reports.tabular import text_table
from crescent_cli.runs.groups import Group
from crescent_cli.runs.stopping import Contest, Reason, weakest
from crescent_cli.runs.summary import Summary
from crescent_cli.text import counted, printable, typed

_SOLVER_COLUMNS = ("Proved lost", "Unknown")
_WHY = {
    Reason.CLEAR: "every gap to the best is clear",
    Reason.PRECISE: "{what} known to within {precision}",
    Reason.UNDECIDED: "only the deals left unknown keep the answer from being known to within {precision}. "
    "Give the solver more nodes",
    Reason.CAP: "--deals allows no more. The answer is not yet known to within {precision}: "
    "raise --deals to go on",
}


def as_json(summary: Summary) -> str:
    settings = summary.settings
    document: dict[str, Any] = {
        "run": str(settings.folder),
        "seed": settings.seed,
        "start": None if settings.games else settings.deals.start,
        "deals": len(settings.deals),
    }
    if summary.contests:
        document["precision"] = settings.precision
        document["stopped"] = weakest(contest.reason for contest in summary.contests)
    document |= _sources(summary)
    document["seconds"] = round(summary.seconds, 3)
    if summary.new_versions:
        document["new_versions"] = summary.new_versions
    groups = {group: _fields(group, summary) for group in summary.tallies}
    for contest, division in _divisions(summary, _standings(summary)):
        for group in contest.groups:
            groups[group]["stopped"] = "behind" if group in contest.dropped else contest.reason
            groups[group]["leader"] = division.centre.id
    document["groups"] = list(groups.values())
    return json.dumps(document)


def as_text(summary: Summary) -> str:
    settings = summary.settings
    deals = settings.deals[: max(map(summary.reached, summary.tallies))]
    rules = " ".join(changed_rules(settings.rules)) or "default rules"
    what = f"Deals {deals[0]:,} to {deals[-1]:,} of seed {settings.seed}"
    if settings.games:
        what = counted(len(settings.games), "chosen game")
        if not settings.games.all_have(settings.rules.reshuffles):
            rules += ", but not all with the same number of reshuffles"
    lines = [f"{what}, {rules}", ""]
    lines += [*_table(summary), ""]
    found = _standings(summary)
    for contest, division in _divisions(summary, found):
        lines += [_why_it_stopped(contest, division, summary), *_gaps(contest, division, summary), ""]
    lines += _notes(summary, found)
    lines.append(f"{_work(summary)}. The run is in {printable(str(settings.folder))}")
    lines += _next_commands(summary)
    return "\n".join(lines)


def _work(summary: Summary) -> str:
    sources = _sources(summary)
    work = [f"Played {counted(sources['played'], 'row')} in {summary.seconds:,.1f} s"]
    work += [f"{verb} {sources[verb]:,}" for verb in ("reused", "copied") if sources[verb]]
    return ", ".join(work)


def _next_commands(summary: Summary) -> Iterator[str]:
    settings = summary.settings
    if len(summary.contests) > 1:
        yield f"For more: crescent report {typed(settings.folder)} --within policy"
    else:
        yield f"For more: crescent report {typed(settings.folder)}"
    if any(each.deals > each.wins + each.unwinnable + each.unknown for each in summary.tallies.values()):
        yield str(diagnose_pointer(settings.folder))


def _standings(summary: Summary) -> Standings:
    """As a report on the same rows has them."""
    if not summary.contests:
        return Standings(None, [])
    cards = {group: tally.mean_cards_left for group, tally in summary.tallies.items() if tally.deals}
    evidence = Evidence(summary.contests[0].counts, summary.labels, set(cards), cards)
    return standings(evidence, "policy" if len(summary.contests) > 1 else None)


def _divisions(summary: Summary, found: Standings) -> Iterator[tuple[Contest, Division]]:
    for contest in summary.contests:
        own = (division for division in found.divisions if division.groups[0] in contest.groups)
        yield contest, next(own, Division(contest.groups, []))


def _notes(summary: Summary, found: Standings) -> Iterator[str]:
    yield from summary.new_versions
    if summary.settings.games:
        yield CHOSEN
    if found.withheld:
        yield found.withheld
    if summary.stopped & set(summary.tallies):
        yield "The intervals allow for stopping at a --precision, which makes them wider."
    if found.pairs and summary.others:
        groups = " ".join(f"--group {group.id}" for group in summary.tallies)
        yield (
            f"These standings allow for {counted(len(found.pairs), 'pair')}. The run has more groups, so its "
            "report allows for more, and may differ. For just these: "
            f"crescent report {typed(summary.settings.folder)} {groups}"
        )


def _sources(summary: Summary) -> dict[str, int]:
    tallies = summary.tallies.values()
    return {name: sum(getattr(tally, name) for tally in tallies) for name in ("played", "reused", "copied")}


def _interval(group: Group, summary: Summary) -> tuple[float, float]:
    tally = summary.tallies[group]
    methods = SEQUENTIAL if group in summary.stopped else FIXED
    return methods.rate_interval(tally.wins, tally.deals, tally.unknown)


def _fields(group: Group, summary: Summary) -> dict[str, Any]:
    tally = summary.tallies[group]
    low, high = _interval(group, summary) if tally.deals else (None, None)
    return {
        "id": group.id,
        **group.columns(),
        "deals": tally.deals,
        "wins": tally.wins,
        "unwinnable": tally.unwinnable,
        "unknown": tally.unknown,
        "win_rate": tally.wins / tally.deals if tally.deals else None,
        "ci_low": low,
        "ci_high": high,
        "mean_cards_left": None if math.isnan(tally.mean_cards_left) else tally.mean_cards_left,
        "seconds_per_deal": tally.seconds_per_deal,
        "played": tally.played,
        "reused": tally.reused,
        "copied": tally.copied,
        "skipped": [short_name(summary.source, deal) for deal in sorted(tally.skipped)],
    }


def _cells(group: Group, summary: Summary) -> dict[str, str]:
    tally = summary.tallies[group]
    label = summary.labels[group.id]
    rate = interval = wording.MISSING
    if tally.deals:
        low, high = _interval(group, summary)
        rate = wording.rate(tally.wins / tally.deals, low, high)
        interval = wording.percent_range(low, high)
    return {
        "Policy": label.policy,
        "Strategy": label.strategy or printable(group.reshuffle_strategy),
        "Deals": f"{tally.deals:,}",
        "Wins": f"{tally.wins:,}",
        "Proved lost": f"{tally.unwinnable:,}",
        "Unknown": f"{tally.unknown:,}",
        "Win rate": rate,
        "95% interval": interval,
        "Cards left": wording.mean(tally.mean_cards_left, 3),
        "Time a deal": wording.duration(tally.seconds_per_deal),
    }


def _table(summary: Summary) -> list[str]:
    rows = [_cells(group, summary) for group in summary.tallies]
    shown = [name for name in rows[0] if name not in _SOLVER_COLUMNS or any(row[name] != "0" for row in rows)]
    return text_table(*in_columns(shown, rows), names=2)


def _why_it_stopped(contest: Contest, division: Division, summary: Summary) -> str:
    precision = summary.settings.precision
    why = _WHY[contest.reason].format(
        what="every gap to the best is clear or" if len(contest.groups) > 1 else "the win rate is",
        precision="1 point" if precision == 1 else f"{precision:g} points",
    )
    deals = counted(max(map(summary.reached, contest.groups)), "deal")
    if len(summary.contests) > 1:
        return f"Under {summary.labels[division.centre.id].policy}, stopped after {deals}: {why}."
    return f"Stopped after {deals}: {why}."


def _gaps(contest: Contest, division: Division, summary: Summary) -> list[str]:
    """Each group's gap to its contest's leader."""
    if len(contest.groups) == 1:
        return []
    names = {group: summary.labels.apart(group, contest.groups) for group in contest.groups}
    heading = "Policy" if names[division.centre].policy else "Strategy"
    rows = [
        {heading: names[group].text, **standing_cells(division, group, contest.counts, "Leader")}
        for group in dict.fromkeys([*division.order, *contest.groups])
    ]
    headings, body = in_columns([heading, "Standing", "Deals", "Won", "Leader", "Gap", "95% interval"], rows)
    lines = text_table(headings, body, names=2)
    if "Won" in headings or "Leader" in headings:
        lines.append("A rate here is for the deals that both the group and the leader played.")
    return [f"  {line}" for line in lines]
