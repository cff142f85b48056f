"""Turns runs into a `Report`: the numbers that every format shows."""

import math
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd
from tqdm import tqdm

from crescent_cli.errors import InputError
from crescent_cli.game.outcomes import NULL
from crescent_cli.policies.parameters import Spelling
from crescent_cli.reports.analysis.comparisons import Evidence
from crescent_cli.reports.analysis.divisions import Standings, baselines, divide, standings
from crescent_cli.reports.analysis.tallies import AVERAGED, PairedTotals, windows
from crescent_cli.runs.formats import format_for
from crescent_cli.runs.groups import Group
from crescent_cli.runs.labels import Labels, RoleName
from crescent_cli.runs.reuse import merge_twins
from crescent_cli.runs.storage.reading import Run, open_run

MAX_REPORTED_GROUPS = 512
"""Pairs grow with the square of this."""

LOSSES = ("dead", "stalled", "move_limit", "unwinnable")
_FIGURES = (
    *("deals", "wins", "unknown", "win_rate", "ci_low", "ci_high"),
    *(f"mean_{name}" for name in AVERAGED),
    *LOSSES,
)


@dataclass(frozen=True)
class Report:
    """What some runs show."""

    runs: list[Run]
    evidence: Evidence
    ranked: list[Group]
    """The groups that have played, best first."""
    asked: Standings
    """The comparisons that the options ask for. In a pair, `b` is the baseline or else the lower ranked."""

    @property
    def labels(self) -> Labels:
        return self.evidence.labels

    @property
    def comparisons(self) -> pd.DataFrame:
        return self.asked.pairs

    @property
    def warnings(self) -> list[str]:
        return [warning for run in self.runs for warning in run.warnings]

    @cached_property
    def groups(self) -> pd.DataFrame:
        """A row for each of `ranked`."""
        stored = format_for(*(group.rules for group in self.ranked))
        rows = [
            {"id": group.id, "label": self.labels[group.id].text}
            | group.columns(stored)
            | _figures(group, self.evidence)
            for group in self.ranked
        ]
        return pd.DataFrame(rows, columns=["id", "label", *stored.group_columns, *_FIGURES])

    @cached_property
    def by_policy(self) -> Standings | None:
        """The strategies under each policy, if the groups make a grid and `within` was not given."""
        if self.asked.within or len(divide(self.ranked, "policy")) < 2:
            return None
        found = standings(self.evidence, self.ranked, "policy")
        return None if found.pairs.empty else found

    @property
    def shown(self) -> Standings:
        """The comparisons that people see in tables and charts."""
        return self.asked if self.asked.has_baseline else self.by_policy or self.asked


def summarise(
    paths: Iterable[str | os.PathLike[str]],
    baseline: str | None = None,
    within: RoleName | None = None,
    *,
    progress: bool = False,
) -> Report:
    """Reads each row of the runs once. `progress` shows a bar on a terminal."""
    distinct = {Path(path).resolve(): path for path in paths}
    runs = [open_run(path) for path in distinct.values()]
    for twin, group in merge_twins(runs).items():
        baseline = dict(zip(_names(twin), _names(group), strict=True)).get(baseline, baseline)
    return summarise_runs(runs, baseline, within, progress=progress)


def _names(group: Group) -> list[str | None]:
    spelled = group.policy, group.reshuffle_strategy
    return [group.id, *spelled, *(Spelling.parse(text).name for text in spelled)]


def summarise_runs(
    runs: list[Run], baseline: str | None = None, within: RoleName | None = None, *, progress: bool = False
) -> Report:
    """As `summarise`, for runs that are already open."""
    groups = list(dict.fromkeys(group for run in runs for group in run.groups))
    if len(groups) > MAX_REPORTED_GROUPS:
        raise InputError(
            f"these runs hold {len(groups)} groups, and a report takes {MAX_REPORTED_GROUPS}: give fewer"
        )
    played = [group for group in groups if any(run.counted(group) for run in runs)]
    defaults = {player: values for run in runs for player, values in run.defaults.items()}
    labels = Labels(played, defaults)
    bases = set() if baseline is None else baselines(groups, Labels(groups, defaults), within, baseline)
    if bases and bases.isdisjoint(played):
        raise InputError(f"the baseline {baseline} has no finished deals: finish its run or choose another")
    stopped = {group for run in runs for group in run.stopped}.intersection(played)
    evidence = Evidence(_tally(runs, played, progress), labels, stopped)
    ranked = _ranked(played, evidence)
    return Report(runs, evidence, ranked, standings(evidence, ranked, within, bases))


def _tally(runs: Sequence[Run], groups: Sequence[Group], progress: bool) -> PairedTotals:
    totals = PairedTotals(groups)
    rows = sum(len(deals) for run in runs for group in run.groups for deals in run.counted(group))
    hidden = None if progress else True  # None hides it off a terminal
    with tqdm(total=rows, unit=" rows", unit_scale=True, delay=1, leave=False, disable=hidden) as bar:
        for window in windows(runs, groups):
            totals.add(window)
            bar.update(int((window.columns["end"] != NULL).sum()))
    return totals


def _figures(group: Group, evidence: Evidence) -> dict[str, Any]:
    ends = evidence.totals.ends(group)
    deals, wins, unknown = sum(ends.values()), ends["won"], ends["unknown"]
    interval = evidence.methods(group).rate_interval(wins, deals, unknown)
    means = (evidence.totals.mean(group, name) for name in AVERAGED)
    values = deals, wins, unknown, wins / deals, *interval, *means, *(ends[end] for end in LOSSES)
    return dict(zip(_FIGURES, values, strict=True))


def _ranked(groups: Sequence[Group], evidence: Evidence) -> list[Group]:
    """By win rate, then by cards left.

    A group that was dropped early met other deals than its rivals, perhaps easier ones. So it is placed by
    its gap, on their shared deals, to the rival that played most.
    """
    figures = {group: _figures(group, evidence) for group in groups}
    rates = {group: figures[group]["win_rate"] for group in groups}
    for rivals in divide(groups, "policy"):
        longest = max(rivals if len(rivals) > 1 else groups, key=lambda group: figures[group]["deals"])
        for group in evidence.stopped & set(rivals):
            pair = evidence.totals.pair(group, longest)
            if 0 < pair.deals < figures[longest]["deals"]:
                rates[group] = figures[longest]["win_rate"] + pair.difference

    def rank(group: Group) -> tuple[float, float, str]:
        cards = figures[group]["mean_cards_left"]
        return -rates[group], math.inf if math.isnan(cards) else cards, evidence.labels[group.id].text

    return sorted(groups, key=rank)
