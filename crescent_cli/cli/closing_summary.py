"""What `simulate` prints when it is done."""

import json
import math
from collections.abc import Iterator
from typing import Any

from crescent_cli.game.rules import changed_rules
from crescent_cli.reports import wording
from crescent_cli.reports.analysis.comparisons import FIXED, SEQUENTIAL, Evidence
from crescent_cli.reports.analysis.divisions import Division, Standings, standings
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
    stops = {
        group: {"stopped": "behind" if group in contest.dropped else contest.reason, "leader": own.centre.id}
        for contest, own in _divisions(summary, _standings(summary))
        for group in contest.groups
    }
    reason = weakest(contest.reason for contest in summary.contests)
    return json.dumps(
        {
            "run": str(settings.folder),
            "seed": settings.seed,
            "start": settings.deals.start,
            "deals": len(settings.deals),
            **({"precision": settings.precision, "stopped": reason} if stops else {}),
            **_sources(summary),
            "seconds": round(summary.seconds, 3),
            **({"new_versions": summary.new_versions} if summary.new_versions else {}),
            "groups": [_fields(group, summary) | stops.get(group, {}) for group in summary.tallies],
        }
    )


def as_text(summary: Summary) -> str:
    settings = summary.settings
    deals, sources = settings.deals[: max(map(summary.reached, summary.tallies))], _sources(summary)
    rules = " ".join(changed_rules(settings.rules)) or "default rules"
    work = [f"Played {counted(sources['played'], 'row')} in {summary.seconds:,.1f} s"]
    work += [f"{verb} {sources[verb]:,}" for verb in ("reused", "copied") if sources[verb]]
    found = _standings(summary)
    lost = (each.deals > each.wins + each.unwinnable + each.unknown for each in summary.tallies.values())
    return "\n".join(
        [
            f"Deals {deals[0]:,} to {deals[-1]:,} of seed {settings.seed}, {rules}",
            "",
            *_table(summary),
            "",
            *(line for pair in _divisions(summary, found) for line in _answer(*pair, summary)),
            *filter(None, _notes(summary, found)),
            f"{', '.join(work)}. The run is in {printable(str(settings.folder))}",
            f"For more: crescent report {typed(settings.folder)}"
            + " --within policy" * bool(summary.contests[1:]),
            *map(str, wording.diagnose_pointer(settings.folder, settings.rules) if any(lost) else []),
        ]
    )


def _standings(summary: Summary) -> Standings:
    """As a report on the same rows has them."""
    if not summary.contests:
        return Standings(None, [])
    return standings(_evidence(summary), "policy" if summary.contests[1:] else None)


def _evidence(summary: Summary) -> Evidence:
    cards = {group: tally.mean_cards_left for group, tally in summary.tallies.items() if tally.deals}
    return Evidence(summary.contests[0].counts, summary.labels, set(cards), cards)


def _divisions(summary: Summary, found: Standings) -> Iterator[tuple[Contest, Division]]:
    for contest in summary.contests:
        own = (division for division in found.divisions if division.groups[0] in contest.groups)
        yield contest, next(own, Division(contest.groups, []))


def _notes(summary: Summary, found: Standings) -> Iterator[str]:
    yield from summary.new_versions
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
    tally, methods = summary.tallies[group], SEQUENTIAL if group in summary.stopped else FIXED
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
        "skipped": sorted(tally.skipped),
    }


def _cells(group: Group, summary: Summary) -> dict[str, str]:
    tally, label = summary.tallies[group], summary.labels[group.id]
    return {
        "Policy": label.policy,
        "Strategy": label.strategy or printable(group.reshuffle_strategy),
        "Deals": f"{tally.deals:,}",
        "Wins": f"{tally.wins:,}",
        "Proved lost": f"{tally.unwinnable:,}",
        "Unknown": f"{tally.unknown:,}",
        "Win rate": wording.percent(tally.wins / tally.deals) if tally.deals else wording.MISSING,
        "95% interval": wording.percent_range(*_interval(group, summary)) if tally.deals else wording.MISSING,
        "Cards left": wording.mean(tally.mean_cards_left, 3),
        "Time a deal": wording.duration(tally.seconds_per_deal),
    }


def _table(summary: Summary) -> list[str]:
    rows = [_cells(group, summary) for group in summary.tallies]
    shown = [name for name in rows[0] if name not in _SOLVER_COLUMNS or any(row[name] != "0" for row in rows)]
    return text_table([shown, *([row[name] for name in shown] for row in rows)], names=2)


def _answer(contest: Contest, division: Division, summary: Summary) -> list[str]:
    """Why a contest stopped, and each group's gap to its leader."""
    leader, precision, labels = division.centre, summary.settings.precision, summary.labels
    why = _WHY[contest.reason].format(
        what="every gap to the best is clear or" if contest.groups[1:] else "the win rate is",
        precision=f"{precision:g} point{'s' * (precision != 1)}",
    )
    start = f"Under {labels[leader.id].policy}, stopped" if summary.contests[1:] else "Stopped"
    lines = [f"{start} after {counted(max(map(summary.reached, contest.groups)), 'deal')}: {why}."]
    if contest.groups[1:]:
        heading = "Policy" if labels.apart(leader, contest.groups).policy else "Strategy"
        evidence, rows = _evidence(summary), []
        for group in dict.fromkeys([*division.order, *contest.groups]):
            row = {heading: labels.apart(group, contest.groups).text, "Standing": division.standing(group)}
            if pair := division.gaps.get(group):
                row |= evidence.on_shared_deals(pair, "Leader")
                row |= zip(("Gap", "95% interval"), pair.points(), strict=True)
            rows.append(row)
        shared = [name for name in ("Deals", "Won", "Leader") if any(name in row for row in rows)]
        headings = [heading, "Standing", *shared, "Gap", "95% interval"]
        grid = [headings, *([row.get(name, "") for name in headings] for row in rows)]
        lines += [f"  {line}" for line in text_table(grid, names=2)]
        if shared:
            lines.append("  A rate here is for the deals that both the group and the leader played.")
    return [*lines, ""]
