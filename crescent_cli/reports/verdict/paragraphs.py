"""A report's verdict: a paragraph for each division, and for each line of a sweep."""

import itertools
from collections.abc import Iterator

from crescent_cli.reports.analysis.divisions import Division, Standings
from crescent_cli.reports.analysis.summary import Report
from crescent_cli.reports.analysis.sweeps import compared_lines
from crescent_cli.reports.pointers import CHOSEN
from crescent_cli.reports.verdict.names import labels_of, shared_name
from crescent_cli.reports.verdict.rivals import Rivals
from crescent_cli.reports.verdict.rules import cautions, worth_of_rules, worth_of_sight
from crescent_cli.reports.verdict.trends import trend
from crescent_cli.runs.groups import Group
from crescent_cli.text import counted

MAX_TRENDS = 4
_OWN_WORDS = "no group ", "no setting ", "the data ", "the newer ", "the older ", "waiting until "
"""A sentence that opens with these takes a capital. One that opens with a name does not."""


def verdict(report: Report) -> str:
    """What programs get: the judgement of the comparisons that were asked for, or else a rule's worth."""
    standings = report.shown if report.shown.within == "player" else report.asked
    sentences = [
        *_judge(report, standings),
        *worth_of_sight(report),
        *cautions(report),
        *on_chosen_games(report),
    ]
    if report.evidence.stopped:
        sentences.append("The intervals allow for play having stopped at a --precision.")
    return " ".join(sentences)


def verdict_paragraphs(report: Report, full: bool = False) -> list[str]:
    """What people read. A grid's trends wait for the `full` report."""
    paragraphs = _judge(report, report.shown)
    if report.leaders:
        paragraphs.append(f"With each policy at its best, {Rivals(report, report.leaders).verdict()}")
    elif report.by_policy and report.shown is report.asked:
        paragraphs += _judge(report, report.by_policy)
    paragraphs += worth_of_sight(report)
    if full or not report.shown.within:
        trends = (trend(report, sweep, line) for sweep, line in compared_lines(report))
        paragraphs += itertools.islice(filter(None, trends), MAX_TRENDS)
    return [*paragraphs, *on_chosen_games(report)]


def on_chosen_games(report: Report) -> Iterator[str]:
    chosen = [run for run in report.runs if run.seed is None]
    groups = [group for group in report.ranked if any(run.counted(group) for run in chosen)]
    if groups and len(chosen) == len(report.runs):
        yield CHOSEN
    elif groups:
        yield (
            f"Games were chosen for {labels_of(report, groups)}, so those rates, and gaps on those games, "
            "are not the odds of a fresh deal."
        )


def _judge(report: Report, standings: Standings) -> list[str]:
    if not report.ranked:
        return ["No deal is finished yet."]
    if not standings.pairs:
        return [_rate(report, report.ranked[0]), *_why_uncompared(report, standings)]
    paragraphs = [_paragraph(report, standings, division) for division in standings.compared]
    return [*paragraphs, *_left_out(report, standings)]


def _paragraph(report: Report, standings: Standings, division: Division) -> str:
    if standings.within == "player":
        return worth_of_rules(report, division)
    text = Rivals(report, division, in_full=len(standings.divisions) == 1).verdict()
    if standings.within == "policy":
        return f"Under {shared_name(report, division)}, {text}"
    if standings.within == "strategy":
        return f"With {shared_name(report, division)}, {text}"
    return text[0].upper() + text[1:] if text.startswith(_OWN_WORDS) else text


def _left_out(report: Report, standings: Standings) -> Iterator[str]:
    compared = {group for division in standings.compared for group in (division.centre, *division.gaps)}
    groups = [group for group in report.ranked if group not in compared]
    if not groups:
        return
    names = labels_of(report, groups)
    if standings.within == "player":
        yield f"Left out, for want of the same player under other rules, on the same deals: {names}."
    elif standings.has_baseline:
        yield f"Left out, for want of a baseline on the same deals: {names}."
    elif standings is report.asked:
        yield f"Left out, for want of a rival on the same deals: {names}."


def _rate(report: Report, group: Group) -> str:
    own = report.figures[group]
    rate = f"{own.rate_text} (95% interval {own.interval_text})"
    text = f"{report.labels[group.id].text} won {own.wins:,} of {counted(own.deals, 'deal')}: {rate}."
    if own.unwinnable or own.unknown:
        text += f" Proved lost: {own.unwinnable:,}. Still unknown: {own.unknown:,}."
    return text


def _why_uncompared(report: Report, standings: Standings) -> Iterator[str]:
    if standings.within and all(len(division.groups) == 1 for division in standings.divisions):
        yield f"No two groups have the same {standings.within} and rules, so nothing is compared within one."
    elif len(report.ranked) > 1:
        whose = "the baseline's" if standings.has_baseline else "another's"
        same = "games" if any(run.seed is None for run in report.runs) else "--seed and --start"
        yield f"No group shares {whose} deals, so nothing is compared. Give them the same {same}."
