"""The plain words that end a report: which is best and by how much, or what it would take to tell."""

import math
from collections.abc import Sequence
from typing import Any

import pandas as pd

from crescent_cli.notation.words import counted
from crescent_cli.reports import wording
from crescent_cli.reports.analysis.standings import against_others, flipped, is_clear, leader, rows
from crescent_cli.reports.analysis.statistics import LEVEL, deals_to_tell
from crescent_cli.reports.analysis.summary import Report

MAX_NAMED = 3


def verdict(report: Report) -> list[str]:
    """A few short paragraphs."""
    if report.groups.empty:
        return ["No deal is finished yet."]
    if report.comparisons.empty:
        return _uncompared(report)
    centre = report.baseline or leader(report)
    pairs = against_others(report.comparisons, centre)
    judge = _for_leader if report.baseline is None else _for_baseline
    strangers = report.groups[~report.groups["id"].isin([centre, *pairs["b"]])]["label"].tolist()
    paragraphs = judge(report, pairs)
    if strangers:
        name = report.labels[centre].text
        paragraphs.insert(0, f"Left out, for want of deals shared with {name}: {_names(strangers)}.")
    return paragraphs


def _uncompared(report: Report) -> list[str]:
    top = rows(report.groups)[0]
    rate = wording.percent(top.win_rate, (top.ci_high - top.ci_low) / 2)
    interval = wording.percent_range(top.ci_low, top.ci_high)
    deals = counted(top.deals, "deal")
    paragraphs = [f"{top.label} won {top.wins:,} of {deals}: {rate} (95% interval {interval})."]
    if top.unwinnable or top.unknown:
        paragraphs[0] += f" Proved lost: {top.unwinnable:,}. Still unknown: {top.unknown:,}."
    if len(report.groups) > 1:
        who = (
            "The groups share no deals" if report.baseline is None else "No group shares the baseline's deals"
        )
        paragraphs.append(f"{who}, so nothing is compared. Give them the same --seed and --start.")
    return paragraphs


def _for_leader(report: Report, frame: pd.DataFrame) -> list[str]:
    pairs = rows(frame)
    beaten = [pair for pair in pairs if is_clear(pair) and pair.difference > 0]
    rivals = [pair for pair in pairs if not (is_clear(pair) and pair.difference > 0)]
    name = pairs[0].a_label
    if not rivals:
        other = pairs[0].b_label if len(pairs) == 1 else f"the next best, {pairs[0].b_label}"
        return [f"{name} is best. It beats {other}{',' * (len(pairs) > 1)} by {_gap(pairs[0])}."]
    if is_clear(rivals[0]):
        return [f"No group is best on all the deals that it shares. {_outcome(rivals[0])}"]
    if not report.groups["wins"].any():
        opening = "No group won a deal, so the data can't tell which wins most."
    else:
        opening = (
            f"The data can't tell {name} from {_names([pair.b_label for pair in rivals], 'or')} on wins."
        )
    paragraphs = [f"{opening} {_doubt(report, rivals[0])}", *_by_cards(rivals[0])]
    if beaten:
        names = _names([pair.b_label for pair in beaten])
        closest = "" if len(beaten) == 1 else ", the closest of them"
        paragraphs.append(f"{name} clearly beats {names}{closest} by {_gap(beaten[0])}.")
    return paragraphs


def _for_baseline(report: Report, frame: pd.DataFrame) -> list[str]:
    pairs = rows(flipped(frame))
    better = [pair for pair in pairs if is_clear(pair) and pair.difference > 0]
    worse = [pair for pair in pairs if is_clear(pair) and pair.difference < 0]
    unclear = [pair for pair in pairs if not is_clear(pair)]
    name = pairs[0].b_label
    paragraphs = []
    if better:
        paragraphs.append(
            f"{better[0].a_label} does best against the baseline, {name}: ahead by {_gap(better[0])}."
        )
        if better[1:]:
            paragraphs[0] += f" Also clearly ahead: {_names([pair.a_label for pair in better[1:]])}."
    elif not unclear:
        paragraphs.append(f"The baseline, {name}, is best.")
    if unclear:
        names = _names([pair.a_label for pair in unclear], "or")
        paragraphs.append(
            f"The data can't tell {names} from the baseline on wins. {_doubt(report, unclear[0])}"
        )
        paragraphs.extend(_by_cards(unclear[0]))
    if worse:
        names = _names([pair.a_label for pair in worse])
        closest = "" if len(worse) == 1 else ", the closest of them"
        paragraphs.append(f"The baseline clearly beats {names}{closest} by {_gap(worse[0])}.")
    return paragraphs


def _gap(pair: Any) -> str:
    """The size of a difference, seen from the side that is ahead."""
    bounds = (pair.ci_low, pair.ci_high) if pair.difference >= 0 else (-pair.ci_high, -pair.ci_low)
    size, interval = wording.points(abs(pair.difference), *bounds, sign="-")
    return f"{size} percentage points (95% interval {interval})"


def _outcome(pair: Any) -> str:
    ahead, behind = (pair.a_label, pair.b_label) if pair.difference > 0 else (pair.b_label, pair.a_label)
    return f"{ahead} leads {behind} by {_gap(pair)}."


def _doubt(report: Report, pair: Any) -> str:
    """What is known of an unclear pair, and what would settle it."""
    lead = pair.only_a - pair.only_b
    if pair.undecided and pair.undecided >= abs(lead):
        return (
            f"On the decided deals, {pair.a_label} alone won {pair.only_a:,} and {pair.b_label} alone won "
            f"{pair.only_b:,}. But the solver left {pair.undecided:,} of the {pair.deals:,} shared deals "
            "unknown, and the interval lets those go either way. Give it more nodes before more deals."
        )
    discordance = (pair.only_a + pair.only_b) / pair.deals
    if lead:
        gap = (abs(lead) - pair.undecided) / pair.deals
        needed = _deals_needed(report, pair, gap, discordance)
        settle = f"If that gap is real, about {needed:,} deals of a fresh seed would show it."
        if pair.ci_low <= 0 <= pair.ci_high:
            return f"{_outcome(pair)} {settle}"
        among = f" among {len(report.comparisons):,} pairs" if pair.p_value < LEVEL else ""
        return f"{_outcome(pair)} Chance alone could do that{among}. {settle}"
    gap = pair.ci_high / 2
    size, _ = wording.points(pair.ci_high, 0, pair.ci_high, sign="-")
    return (
        f"{pair.a_label} and {pair.b_label} are level, to within {size} percentage points. "
        f"About {_deals_needed(report, pair, gap, discordance):,} deals of a fresh seed would show a gap of "
        "half that."
    )


def _deals_needed(report: Report, pair: Any, gap: float, discordance: float) -> int:
    return wording.about(max(pair.deals, deals_to_tell(gap, discordance, len(report.comparisons))))


def _by_cards(pair: Any) -> list[str]:
    """What cards left say about a pair that wins do not separate."""
    if math.isnan(pair.cards_difference):
        return []
    if pair.cards_p_adjusted >= LEVEL:
        return ["Cards left don't separate the two either."]
    fewer, more = (pair.a_label, pair.b_label) if pair.cards_difference < 0 else (pair.b_label, pair.a_label)
    bounds = sorted([abs(pair.cards_ci_low), abs(pair.cards_ci_high)])
    size, interval = wording.estimate(abs(pair.cards_difference), bounds[0], bounds[1], sign="-")
    return [
        f"By cards left, {fewer} is better: it leaves {size} fewer than {more} (95% interval {interval})."
    ]


def _names(labels: Sequence[str], joint: str = "and") -> str:
    if len(labels) > MAX_NAMED:
        labels = [*labels[: MAX_NAMED - 1], f"{len(labels) - MAX_NAMED + 1} other groups"]
    return labels[0] if len(labels) == 1 else f"{', '.join(labels[:-1])} {joint} {labels[-1]}"
