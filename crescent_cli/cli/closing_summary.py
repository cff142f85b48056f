"""What `simulate` prints when it is done."""

import json
import math
import shlex
from collections.abc import Iterator
from typing import Any

from crescent_cli.game.rules import changed_rules
from crescent_cli.reports import wording
from crescent_cli.reports.analysis.statistics import wilson
from crescent_cli.reports.tabular import text_table
from crescent_cli.runs.groups import Group
from crescent_cli.runs.labels import Label, Labels
from crescent_cli.runs.sequential import gap_interval, rate_interval
from crescent_cli.runs.settings import Settings
from crescent_cli.runs.simulation import Summary
from crescent_cli.runs.stopping import Contest, Reason, weakest
from crescent_cli.text import counted, printable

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
    stops = {group: _stop(contest, group) for contest in summary.contests for group in contest.groups}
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
            "groups": [_fields(group, summary) | stops.get(group, {}) for group in summary.tallies],
        }
    )


def as_text(summary: Summary) -> str:
    settings = summary.settings
    deals, sources = settings.deals[: max(map(summary.reached, summary.tallies))], _sources(summary)
    rules = " ".join(changed_rules(settings.rules)) or "default rules"
    work = [f"Played {counted(sources['played'], 'row')} in {summary.seconds:,.1f} s"]
    work += [f"{verb} {sources[verb]:,}" for verb in ("reused", "copied") if sources[verb]]
    path = printable(str(settings.folder))
    labels = Labels(list(summary.tallies), settings.defaults)
    within = " --within policy" if len(summary.contests) > 1 else ""
    lost = (each.deals > each.wins + each.unwinnable + each.unknown for each in summary.tallies.values())
    blameable = any(lost) and not settings.rules.face_down
    return "\n".join(
        [
            f"Deals {deals[0]:,} to {deals[-1]:,} of seed {settings.seed}, {rules}",
            "",
            *_table(summary, labels),
            "",
            *(line for contest in summary.contests for line in _answer(contest, settings, summary, labels)),
            *_notes(summary),
            f"{', '.join(work)}. The run is in {path}",
            f"For more: crescent report {shlex.quote(path)}{within}",
            *[f"To see why games were lost: crescent diagnose {shlex.quote(path)}"] * blameable,
        ]
    )


def _notes(summary: Summary) -> Iterator[str]:
    if summary.stopped & set(summary.tallies):
        yield "The intervals allow for stopping at a --precision, which makes them wider."
    if summary.contests and (pairs := summary.contests[0].pairs) > 1:
        yield f"To be clear a gap must also allow for all {pairs:,} pairs, so missing zero is not enough."


def _sources(summary: Summary) -> dict[str, int]:
    tallies = summary.tallies.values()
    return {name: sum(getattr(tally, name) for tally in tallies) for name in ("played", "reused", "copied")}


def _interval(group: Group, summary: Summary) -> tuple[float, float]:
    tally = summary.tallies[group]
    return (rate_interval if group in summary.stopped else wilson)(tally.wins, tally.deals, tally.unknown)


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
        "mean_cards_left": tally.mean_cards_left,
        "seconds_per_deal": tally.seconds_per_deal,
        "played": tally.played,
        "reused": tally.reused,
        "copied": tally.copied,
        "skipped": sorted(tally.skipped),
    }


def _stop(contest: Contest, group: Group) -> dict[str, Any]:
    return {"stopped": "behind" if group in contest.dropped else contest.reason, "leader": contest.leader.id}


def _cells(group: Group, summary: Summary, label: Label) -> dict[str, str]:
    tally = summary.tallies[group]
    rate = interval = wording.MISSING
    if tally.deals:
        rate = wording.percent(tally.wins / tally.deals)
        interval = wording.percent_range(*_interval(group, summary))
    cards_left = tally.mean_cards_left
    return {
        "Policy": label.policy,
        "Strategy": label.strategy or printable(group.reshuffle_strategy),
        "Deals": f"{tally.deals:,}",
        "Wins": f"{tally.wins:,}",
        "Proved lost": f"{tally.unwinnable:,}",
        "Unknown": f"{tally.unknown:,}",
        "Win rate": rate,
        "95% interval": interval,
        "Cards left": wording.mean(math.nan if cards_left is None else cards_left, 3),
        "Time a deal": wording.duration(tally.seconds_per_deal),
    }


def _table(summary: Summary, labels: Labels) -> list[str]:
    rows = [_cells(group, summary, labels[group.id]) for group in summary.tallies]
    shown = [name for name in rows[0] if name not in _SOLVER_COLUMNS or any(row[name] != "0" for row in rows)]
    return text_table([shown, *([row[name] for name in shown] for row in rows)], names=2)


def _answer(contest: Contest, settings: Settings, summary: Summary, labels: Labels) -> list[str]:
    """Why a contest stopped, and each group's gap to its leader."""
    leader, several = contest.leader, len(contest.groups) > 1
    why = _WHY[contest.reason].format(
        what="every gap to the best is clear or" if several else "the win rate is",
        precision=f"{settings.precision:g} point{'s' * (settings.precision != 1)}",
    )
    start = f"Under {labels[leader.id].policy}, stopped" if len(summary.contests) > 1 else "Stopped"
    lines = [f"{start} after {counted(summary.reached(leader), 'deal')}: {why}."]
    if several:
        one_policy = len({(group.policy, group.policy_version) for group in contest.groups}) == 1
        names = {
            group: getattr(labels[group.id], "strategy" if one_policy else "policy")
            for group in contest.groups
        }
        others = sorted(set(contest.groups) - {leader}, key=lambda group: _standing(contest, group))
        grid = [
            ["Strategy" if one_policy else "Policy", "Standing", "Points from the best", "95% interval"],
            [names[leader], "best" if contest.reason == Reason.CLEAR else "leads", "", ""],
            *([names[group], *_gap_cells(contest, group, names)] for group in others),
        ]
        lines += [f"  {line}" for line in text_table(grid, names=2)]
    return [*lines, ""]


def _standing(contest: Contest, group: Group) -> tuple[bool, float, int]:
    gap = contest.gap(contest.leader, group)
    return (
        group in contest.dropped,
        (gap.only_a - gap.only_b) / max(gap.deals, 1),
        contest.groups.index(group),
    )


def _gap_cells(contest: Contest, group: Group, names: dict[Group, str]) -> list[str]:
    gap = contest.gap(group, contest.leader)
    standing = "not clear"
    if ahead := contest.dropped.get(group):
        standing = "clearly behind" if ahead == contest.leader else f"clearly behind {names[ahead]}"
    if not gap.deals:
        return [standing, wording.MISSING, wording.MISSING]
    return [standing, *wording.points((gap.only_a - gap.only_b) / gap.deals, *gap_interval(*gap))]
