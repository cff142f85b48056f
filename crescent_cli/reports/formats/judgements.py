"""Puts one division into words: which group is best and by how much, or what it would take to tell.

Each function takes the pairs of the leader or baseline, with that group as `a` and the closest rival first.
They also say how many pairs were `tested` together, and whether either side's play `stopped` on its results.
"""

import math
from collections.abc import Sequence
from typing import Any

import pandas as pd

from crescent_cli.reports import wording
from crescent_cli.reports.analysis.divisions import flipped, is_clear, is_unknown, rows
from crescent_cli.reports.analysis.statistics import deals_to_tell
from crescent_cli.runs.sequential import LEVEL
from crescent_cli.text import joined

MAX_NAMED = 3


def for_leader(frame: pd.DataFrame, has_wins: bool) -> list[str]:
    pairs = rows(frame)
    beaten, rivals = _beaten_and_rivals(pairs)
    name = pairs[0].a_label
    if not rivals:
        return [f"{name} is best. {_beats_all(pairs)}"]
    if is_clear(rivals[0]):
        return [f"No group is best on all the deals that it shares. {_outcome(rivals[0])}"]
    if not has_wins:
        headline = "No group won a deal, so the data can't tell which wins most."
    else:
        headline = (
            f"The data can't tell {name} from {some_of([pair.b_label for pair in rivals], 'or')} on wins."
        )
    paragraphs = [f"{headline} {_doubt(rivals[0])}", *_by_cards(rivals[0])]
    if beaten:
        paragraphs.append(_beats(name, beaten))
    return paragraphs


def for_baseline(frame: pd.DataFrame) -> list[str]:
    pairs = rows(flipped(frame))
    better = [pair for pair in pairs if is_clear(pair) and pair.difference > 0]
    worse, _ = _beaten_and_rivals(rows(frame))
    unclear = [pair for pair in pairs if not is_clear(pair)]
    name = pairs[0].b_label
    paragraphs = []
    if better:
        paragraphs.append(
            f"{better[0].a_label} does best against the baseline, {name}: ahead by {_gap(better[0])}."
        )
        if better[1:]:
            paragraphs[0] += f" Also clearly ahead: {some_of([pair.a_label for pair in better[1:]])}."
    elif not unclear:
        paragraphs.append(f"The baseline, {name}, is best.")
    if unclear:
        names = some_of([pair.a_label for pair in unclear], "or")
        paragraphs.append(f"The data can't tell {names} from the baseline on wins. {_doubt(unclear[0])}")
        paragraphs.extend(_by_cards(unclear[0]))
    if worse:
        paragraphs.append(_beats("The baseline", worse))
    return paragraphs


def in_brief(frame: pd.DataFrame, is_baseline: bool, record: str) -> str:
    """One of several divisions, in a paragraph. `record` is the win rate of the group that is ahead."""
    pairs = rows(frame)
    beaten, rivals = _beaten_and_rivals(pairs)
    name = f"the baseline, {pairs[0].a_label}," if is_baseline else pairs[0].a_label
    if not rivals:
        return f"{name} is best, winning {record}. {_beats_all(pairs)}"
    closest, unclear = rivals[0], [pair.b_label for pair in rivals if not is_clear(pair)]
    if closest.difference < 0 and not is_unknown(closest):
        ahead = f"ahead of {name} by {_gap(closest)}"
        ahead = f"clearly {ahead}" if is_clear(closest) else f"{ahead}, which could be chance"
        lead = f"{closest.b_label} leads, winning {record}. It is {ahead}."
        better = [pair.b_label for pair in rivals[1:] if is_clear(pair)]
        return f"{lead} Others clearly ahead of {closest.a_label}: {some_of(better)}." if better else lead
    lead = f"leads, winning {record}, but" if closest.difference > 0 else f"wins {record}, and"
    sentences = [f"{name} {lead} the data can't tell it from {some_of(unclear, 'or')}."]
    sentences.append(_doubt(closest) if is_unknown(closest) else f"The closest gap is {_gap(closest)}.")
    sentences += [_beats("It", beaten)] if beaten else []
    return " ".join(sentences + (_by_cards(closest) if closest.cards_p_adjusted < LEVEL else []))


def _beaten_and_rivals(pairs: list[Any]) -> tuple[list[Any], list[Any]]:
    beaten = [pair for pair in pairs if is_clear(pair) and pair.difference > 0]
    return beaten, [pair for pair in pairs if not (is_clear(pair) and pair.difference > 0)]


def _beats_all(pairs: list[Any]) -> str:
    other = pairs[0].b_label if len(pairs) == 1 else f"the next best, {pairs[0].b_label},"
    return f"It beats {other} by {_gap(pairs[0])}."


def _beats(name: str, beaten: list[Any]) -> str:
    names = some_of([pair.b_label for pair in beaten]) + ", the closest of them" * (len(beaten) > 1)
    return f"{name} clearly beats {names} by {_gap(beaten[0])}."


def _gap(pair: Any) -> str:
    """The size of a difference, seen from the side that is ahead."""
    bounds = (pair.ci_low, pair.ci_high) if pair.difference >= 0 else (-pair.ci_high, -pair.ci_low)
    size, interval = wording.points(abs(pair.difference), *bounds, sign="-")
    return f"{size} percentage points (95% interval {interval})"


def _outcome(pair: Any) -> str:
    ahead, behind = (pair.a_label, pair.b_label) if pair.difference > 0 else (pair.b_label, pair.a_label)
    return f"{ahead} leads {behind} by {_gap(pair)}."


def _doubt(pair: Any) -> str:
    """What is known of an unclear pair, and what would settle it."""
    if is_unknown(pair):
        return (
            f"On the decided deals, {pair.a_label} alone won {pair.only_a:,} and {pair.b_label} alone won "
            f"{pair.only_b:,}. But the solver left {pair.undecided:,} of the {pair.deals:,} shared deals "
            "unknown, and the interval lets those go either way. Give it more nodes before more deals."
        )
    if lead := abs(pair.only_a - pair.only_b):
        known = _outcome(pair)
        if not pair.ci_low <= 0 <= pair.ci_high:
            among = f" among {pair.tested:,} pairs" if pair.p_value < LEVEL else ""
            known += f" Chance alone could do that{among}."
        needed = _deals_needed(pair, (lead - pair.undecided) / pair.deals)
        settle = f"If that gap is real, about {needed:,} deals of a fresh seed would show it."
    else:
        size, _ = wording.points(pair.ci_high, 0, pair.ci_high, sign="-")
        known = f"{pair.a_label} and {pair.b_label} are level, to within {size} percentage points."
        needed = _deals_needed(pair, pair.ci_high / 2)
        settle = f"About {needed:,} deals of a fresh seed would show a gap of half that."
    if pair.stopped:
        settle = "To know more, play on with a smaller --precision, or with more --deals."
    return f"{known} {settle}"


def _deals_needed(pair: Any, gap: float) -> int:
    discordance = (pair.only_a + pair.only_b) / pair.deals
    return wording.about(max(pair.deals, deals_to_tell(gap, discordance, pair.tested)))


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


def some_of(labels: Sequence[str], joint: str = "and") -> str:
    if len(labels) > MAX_NAMED:
        labels = [*labels[: MAX_NAMED - 1], f"{len(labels) - MAX_NAMED + 1} other groups"]
    return joined(labels, joint)
