"""How wins change along a line of a sweep."""

import itertools
import math

from crescent_cli.reports.analysis.divisions import among
from crescent_cli.reports.analysis.summary import Report
from crescent_cli.reports.analysis.sweeps import Curve, Sweep
from crescent_cli.runs.groups import Group


def trend(report: Report, sweep: Sweep, line: Curve) -> str:
    """From one end of a line to the other. Empty if there is no clear trend."""
    groups = list(line.values)
    first, *inner, last = groups
    if not inner:
        return ""
    beats = _clear_wins(report, groups)
    best = min(inner, key=report.ranked.index)
    worst = max(inner, key=report.ranked.index)
    opening = f"As {sweep.key} goes from {line.values[first]} to {line.values[last]}"
    if (best, first) in beats and (best, last) in beats:
        return f"{opening}, the wins of {line.label} rise to a peak at {line.values[best]}, and then fall."
    if (first, worst) in beats and (last, worst) in beats:
        return f"{opening}, the wins of {line.label} fall to a low at {line.values[worst]}, and then rise."
    if (last, first) in beats:
        return f"{opening}, the wins of {line.label} rise."
    if (first, last) in beats:
        return f"{opening}, the wins of {line.label} fall."
    return ""


def _clear_wins(report: Report, groups: list[Group]) -> set[tuple[Group, Group]]:
    """Each winner and its loser. The verdict's own pairs come first, so that the two cannot disagree."""
    for standings in (report.shown, report.asked):
        pairs = among(standings.pairs, groups)
        if len(pairs) == math.comb(len(groups), 2):
            break
    else:
        pairs = report.evidence.compare(itertools.combinations(groups, 2))
    clear = [pair for pair in pairs if pair.clear]
    return {(pair.a, pair.b) if pair.gap.difference > 0 else (pair.b, pair.a) for pair in clear}
