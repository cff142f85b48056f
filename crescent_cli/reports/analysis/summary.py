"""Turns runs into a `Report`: the numbers that every format shows."""

import math
import os
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from crescent_cli import wording
from crescent_cli.errors import InputError
from crescent_cli.game.rules import Rules, changed_rules
from crescent_cli.policies.strategies import WhenStuck
from crescent_cli.reports.analysis.comparisons import Cards, Evidence
from crescent_cli.reports.analysis.divisions import Division, Standings, among, standings
from crescent_cli.reports.analysis.tallies import AVERAGED, PairedTotals, tally
from crescent_cli.runs.formats import format_for
from crescent_cli.runs.groups import Group, RoleName, divide
from crescent_cli.runs.labels import Labels
from crescent_cli.runs.lookup import baselines, matching, resolve_group
from crescent_cli.runs.stopping import fields_of
from crescent_cli.runs.storage.reading import Run
from crescent_cli.runs.together import in_order_of_age, open_together

if TYPE_CHECKING:
    import pandas as pd

MAX_REPORTED_GROUPS = 512
"""Pairs grow with the square of this."""

LOSSES = ("dead", "stalled", "move_limit", "unwinnable")
WAITING = WhenStuck.name
_PAIR_COLUMNS = (
    *("a", "b", "a_label", "b_label", "deals", "undecided", "only_a", "only_b"),
    *("difference", "ci_low", "ci_high", "p_value", "p_adjusted"),
    *(f"cards_{name}" for name in Cards._fields),
)


class Figures(NamedTuple):
    """A group's own."""

    id: str
    deals: int
    wins: int
    unknown: int
    win_rate: float
    ci_low: float
    ci_high: float
    mean_cards_left: float
    mean_moves: float
    mean_reshuffles_used: float
    mean_nodes: float
    dead: int
    stalled: int
    move_limit: int
    unwinnable: int

    @property
    def rate_text(self) -> str:
        return wording.rate(self.win_rate, self.ci_low, self.ci_high)

    @property
    def interval_text(self) -> str:
        return wording.percent_range(self.ci_low, self.ci_high)


@dataclass(frozen=True)
class Report:
    """What some runs show."""

    runs: list[Run]
    totals: PairedTotals
    evidence: Evidence
    asked: Standings
    """The comparisons that the options ask for. In a pair, `b` is the baseline or else the lower ranked."""

    @property
    def labels(self) -> Labels:
        return self.evidence.labels

    @property
    def ranked(self) -> list[Group]:
        return self.evidence.ranked

    @cached_property
    def warnings(self) -> list[str]:
        return [warning for run in self.runs for warning in run.warnings]

    @cached_property
    def figures(self) -> dict[Group, Figures]:
        return {group: self._figures(group) for group in self.ranked}

    def _figures(self, group: Group) -> Figures:
        ends = self.totals.ends(group)
        deals = sum(ends.values())
        wins = ends["won"]
        unknown = ends["unknown"]
        rest: list[Any] = [*self.evidence.methods(group).rate_interval(wins, deals, unknown)]
        rest += [*(self.totals.mean(group, name) for name in AVERAGED), *(ends[end] for end in LOSSES)]
        return Figures(group.id, deals, wins, unknown, wins / deals, *rest)

    @cached_property
    def groups(self) -> "pd.DataFrame":
        """A row for each of `ranked`."""
        from crescent_cli.reports.analysis.parameters import parameter_columns  # which needs pandas

        stored = format_for(*(group.rules for group in self.ranked))
        rows = [
            {"label": self.labels[group.id].text} | group.columns(stored) | own._asdict()
            for group, own in self.figures.items()
        ]
        frame = _frame(rows, ["id", "label", *stored.group_columns, *Figures._fields[1:]])
        for name, column in parameter_columns(self.ranked, frame.columns).items():
            frame[name] = column
        return frame

    @cached_property
    def comparisons(self) -> "pd.DataFrame":
        """A row for each pair that was asked for."""
        rows = [
            (
                *(pair.a.id, pair.b.id, self.labels[pair.a.id].text, self.labels[pair.b.id].text),
                *(pair.gap.deals, pair.gap.undecided, pair.gap.only_a, pair.gap.only_b, pair.gap.difference),
                *(*pair.interval, pair.p_value, pair.p_adjusted),
                *(pair.cards or [math.nan] * len(Cards._fields)),
            )
            for pair in self.asked.pairs
        ]
        return _frame(rows, list(_PAIR_COLUMNS))

    @cached_property
    def by_policy(self) -> Standings | None:
        """The strategies under each policy, if the groups make a grid and `within` was not given."""
        if self.asked.within or len(divide(self.ranked, "policy")) < 2:
            return None
        return found if (found := standings(self.evidence, "policy")).pairs else None

    @cached_property
    def shown(self) -> Standings:
        """The comparisons that people see. Unless they asked for others, rules are priced for each player."""
        if self.asked.has_baseline or self.asked.within:
            return self.asked
        variants = [groups for groups in divide(self.ranked, "player") if len(groups) > 1]
        usual = {min(groups, key=_unusualness) for groups in variants}
        by_player = standings(self.evidence, "player", usual) if usual else None
        return by_player if by_player and by_player.pairs else self.by_policy or self.asked

    @cached_property
    def leaders(self) -> Division | None:
        """In a grid, each policy's best. They were picked from all groups, so all pairs count."""
        if self.shown is self.asked or self.shown is not self.by_policy:
            return None
        best = sorted((division.centre for division in self.shown.divisions), key=self.ranked.index)
        return Division(best, pairs) if (pairs := among(self.asked.pairs, best)) else None

    def reference(self, division: Division) -> Group:
        """What a person measures the others by: the baseline, else waiting until stuck, else the leader."""
        waiting = [group for group in division.groups if group.reshuffle_strategy == WAITING]
        is_usual = len(divide(division.groups, "policy")) == len(waiting) == 1 and waiting[0] in division.gaps
        return waiting[0] if is_usual and not division.baseline else division.centre

    @cached_property
    def dropped(self) -> set[Group]:
        """The groups that a precision cut short for being behind a rival in their own contest."""
        dropped: set[Group] = set()
        counts = self.evidence.counts
        for field in (field for run in self.runs for field in fields_of(list(run.stopped))):
            if rivals := [group for group in self.ranked if group in field]:
                longest = max(rivals, key=counts.deals)
                shorter = (group for group in rivals if counts.deals(group) < counts.deals(longest))
                dropped |= {
                    group for group in shorter if counts.wins(group, longest) < counts.wins(longest, group)
                }
        return dropped

    @cached_property
    def edits(self) -> dict[str, list[str]]:
        """Each plug-in that has several versions here, from the oldest, if the runs say which that is."""
        versions = defaultdict[str, set[str]](set)
        for name, version in (key for group in self.ranked for key in group.keys):
            versions[name].add(version)
        ages = {name: in_order_of_age(self.runs, name, own) for name, own in versions.items() if len(own) > 1}
        return {name: order for name, order in ages.items() if order}


def _frame(rows: list[Any], columns: list[str]) -> "pd.DataFrame":
    import pandas as pd  # that takes longer than all of a short report

    return pd.DataFrame(rows, columns=columns)


def _unusualness(group: Group) -> tuple[int, int]:
    return len(changed_rules(group.rules)), abs(group.rules.reshuffles - Rules.reshuffles)


def summarise(
    paths: Iterable[str | os.PathLike[str]],
    baseline: str | None = None,
    within: RoleName | None = None,
    *,
    keep: Iterable[str] = (),
    names: Iterable[tuple[str, str]] = (),
    progress: bool = False,
) -> Report:
    """Reads each row once. `keep` picks groups, and `names` pairs some with the user's labels."""
    runs = open_together(paths)
    groups = list(dict.fromkeys(group for run in runs for group in run.groups))
    defaults = {player: values for run in runs for player, values in run.defaults.items()}
    known = Labels(groups, defaults)
    if kept := {group for text in keep for group in matching(known, text)}:
        for run in runs:
            run.keep_only(kept)
        runs = [run for run in runs if run.groups]
        groups = [group for group in groups if group in kept]
        known = Labels(groups, defaults)
    if len(groups) > MAX_REPORTED_GROUPS:
        raise InputError(
            f"these runs hold {len(groups)} groups, and a report takes {MAX_REPORTED_GROUPS}: "
            "give fewer runs, or pick some with --group"
        )
    played = [group for group in groups if any(run.counted(group) for run in runs)]
    labels = Labels(played, defaults)
    given = {resolve_group(known, text): name for text, name in names}
    labels.give(given)
    known.give(given)
    bases = set() if baseline is None else baselines(known, within, baseline)
    if bases and bases.isdisjoint(played):
        raise InputError(f"the baseline {baseline} has no finished deals: finish its run or choose another")
    totals, evidence = tally(runs, played, labels, progress)
    return Report(runs, totals, evidence, standings(evidence, within, bases))
