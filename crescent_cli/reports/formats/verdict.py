"""The plain words that end a report."""

import itertools
from collections.abc import Iterator
from typing import Any

import pandas as pd

from crescent_cli.reports import wording
from crescent_cli.reports.analysis.divisions import (
    Division,
    Standings,
    between_leaders,
    from_centre,
    is_unknown,
    rows,
)
from crescent_cli.reports.analysis.summary import Report
from crescent_cli.reports.analysis.sweeps import neighbours
from crescent_cli.reports.formats import judgements
from crescent_cli.reports.formats.judgements import some_of
from crescent_cli.runs.labels import OTHER_ROLE
from crescent_cli.text import counted

MAX_TRENDS = 4
_STOPPED = "The intervals allow for play having stopped at a --precision."


def verdict(report: Report) -> str:
    """What programs get: the judgement of just the comparisons that were asked for."""
    paragraphs = _judge(report, report.asked, rates=False)
    return " ".join(paragraphs + [_STOPPED] * bool(report.evidence.stopped))


def verdict_paragraphs(report: Report) -> list[str]:
    """What people read. It adds the leaders' win rates, a grid's best strategies and a sweep's course."""
    grid = list(_each_division(report, report.by_policy)) if report.by_policy else []
    if report.shown is report.asked:
        paragraphs = [*_judge(report, report.asked), *grid]
    else:
        overall = _judge(report, between_leaders(report.asked, report.shown))
        paragraphs = [*grid, f"With each policy at its best: {' '.join(overall)}"]
    trends = itertools.islice(_trends(report), MAX_TRENDS)
    return [*paragraphs, *trends, *[_STOPPED] * bool(report.evidence.stopped)]


def _judge(report: Report, standings: Standings, rates: bool = True) -> list[str]:
    if not report.ranked:
        return ["No deal is finished yet."]
    if all(division.pairs.empty for division in standings.divisions):
        return _uncompared(report, standings)
    if not standings.within:
        return _in_full(report, standings, rates)
    paragraphs = list(_each_division(report, standings))
    if alone := [name for division in standings.divisions if division.pairs.empty for name in division.names]:
        lacking = "a baseline" if standings.has_baseline else f"another {OTHER_ROLE[standings.within]}"
        names = some_of([report.labels[name].text for name in alone])
        paragraphs.append(f"Left out, for want of {lacking} on the same deals: {names}.")
    return paragraphs


def _each_division(report: Report, standings: Standings) -> Iterator[str]:
    for division in standings.divisions:
        if not division.pairs.empty:
            pairs = _named_pairs(report, division, standings)
            best = _figures(report, _ahead(pairs))
            record = f"{_percent(best)} of {counted(best.deals, 'deal')}"
            word = "Under" if standings.within == "policy" else "With"
            brief = judgements.in_brief(pairs, bool(division.baseline), record)
            yield " ".join(
                [f"{word} {division.name or 'this strategy'}, {brief}", *_strangers(division, pairs)]
            )


def _in_full(report: Report, standings: Standings, rates: bool) -> list[str]:
    (division,) = standings.divisions
    pairs = _named_pairs(report, division, standings)
    if division.baseline:
        paragraphs = judgements.for_baseline(pairs)
    else:
        paragraphs = judgements.for_leader(pairs, has_wins=bool(report.groups["wins"].any()))
    if rates:
        paragraphs[0] += f" {_rate(report, _ahead(pairs) if division.baseline else division.centre)}"
    return [*_strangers(division, pairs), *paragraphs]


def _named_pairs(report: Report, division: Division, standings: Standings) -> pd.DataFrame:
    pairs = from_centre(division)
    return pairs.assign(
        a_label=pairs["a"].map(division.names),
        b_label=pairs["b"].map(division.names),
        tested=len(standings.pairs),
        stopped=pairs[["a", "b"]].isin([group.id for group in report.evidence.stopped]).any(axis=1),
    )


def _ahead(pairs: pd.DataFrame) -> str:
    closest = rows(pairs)[0]
    return closest.b if closest.difference < 0 and not is_unknown(closest) else closest.a


def _strangers(division: Division, pairs: pd.DataFrame) -> Iterator[str]:
    compared = {division.centre, *pairs["b"]}
    if names := [text for name, text in division.names.items() if name not in compared]:
        yield f"Left out, for want of deals shared with {division.names[division.centre]}: {some_of(names)}."


def _figures(report: Report, group_id: str) -> Any:
    return rows(report.groups[report.groups["id"] == group_id])[0]


def _percent(group: Any) -> str:
    return wording.percent(group.win_rate, (group.ci_high - group.ci_low) / 2)


def _rate(report: Report, group_id: str) -> str:
    group = _figures(report, group_id)
    rate = f"{_percent(group)} (95% interval {wording.percent_range(group.ci_low, group.ci_high)})"
    text = f"{group.label} won {group.wins:,} of {counted(group.deals, 'deal')}: {rate}."
    if group.unwinnable or group.unknown:
        text += f" Proved lost: {group.unwinnable:,}. Still unknown: {group.unknown:,}."
    return text


def _uncompared(report: Report, standings: Standings) -> list[str]:
    paragraphs = [_rate(report, report.ranked[0].id)]
    if standings.within and all(len(division.names) == 1 for division in standings.divisions):
        paragraphs.append(
            f"No two groups have the same {standings.within} and rules, so nothing is compared within one."
        )
    elif len(report.ranked) > 1:
        who = "The groups share no deals"
        if standings.has_baseline:
            who = "No group shares the baseline's deals"
        paragraphs.append(f"{who}, so nothing is compared. Give them the same --seed and --start.")
    return paragraphs


def _trends(report: Report) -> Iterator[str]:
    """How wins go along each line of a sweep that has three values or more."""
    for sweep, shown in neighbours(report):
        for line, frame in shown.pairs.groupby("line", sort=False):
            if len(frame) > 1 and frame["difference"].notna().all():
                courses = itertools.groupby(rows(frame), _course)
                words = ", then ".join(_span_of(course, *steps) for course, steps in courses)
                yield f"The wins of {line} " + words.replace(" from ", f" as {sweep.key} goes from ", 1) + "."


def _span_of(course: str, *steps: Any) -> str:
    return f"{course} from {steps[0].previous} to {steps[-1].value}"


def _course(pair: Any) -> str:
    return "take no clear step" if not pair.clear else "rise" if pair.difference > 0 else "fall"
