"""Finds the parameters that a report's groups sweep, and compares neighbouring values."""

import itertools
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import pandas as pd

from crescent_cli.policies.parameters import Spelling
from crescent_cli.reports.analysis.divisions import Shown
from crescent_cli.reports.analysis.summary import Report
from crescent_cli.runs.groups import Group
from crescent_cli.runs.labels import VERSION_MARK, Label, in_order
from crescent_cli.text import printable

RESHUFFLES = "reshuffles allowed"
MAX_LINES = 6
"""Of one sweep, in tables and charts."""


class Curve(NamedTuple):
    """Groups that differ in one parameter alone."""

    label: str
    """What they share."""
    values: dict[Group, str]
    """Ascending."""


class Sweep(NamedTuple):
    parameter: str
    lines: list[Curve]
    """The best first."""
    left_out: int
    """How many more lines there are."""

    @property
    def key(self) -> str:
        return self.parameter.partition(" of ")[0]


class _Setting(NamedTuple):
    parameter: str
    value: str
    rest: Any
    """Everything else that defines the group."""
    rest_label: Label


def sweeps(report: Report) -> list[Sweep]:
    """One for each parameter in which alone some groups differ."""
    found = defaultdict(list)
    for group in report.ranked:
        for setting in _settings(group, report.labels[group.id]):
            found[setting.parameter, setting.rest].append((group, setting))
    lines = defaultdict(list)
    for (parameter, _), members in found.items():
        if len(members) > 1:
            members.sort(key=lambda member: in_order(member[1].value))
            values = {group: printable(setting.value) for group, setting in members}
            lines[parameter].append(Curve(members[0][1].rest_label.text, values))
    return [Sweep(name, every[:MAX_LINES], len(every[MAX_LINES:])) for name, every in lines.items()]


def neighbours(report: Report) -> list[tuple[Sweep, Shown]]:
    """Each swept value against the one before, where the options let those be compared.

    Each pair has its `line`, its `value` and the `previous` one. All sweeps share one correction.
    """
    division_of = {name: division.name for division in report.asked.divisions for name in division.names}
    found = sweeps(report) if len(report.ranked) > 2 else []
    steps = {
        (later, earlier): (place, line.label, line.values[later], line.values[earlier])
        for place, sweep in enumerate(found)
        for line in sweep.lines
        for earlier, later in itertools.pairwise(line.values)
        if division_of[earlier.id] == division_of[later.id]
    }
    described = pd.DataFrame(
        [(later.id, earlier.id, *step) for (later, earlier), step in steps.items()],
        columns=["a", "b", "sweep", "line", "value", "previous"],
    )
    pairs = report.evidence.compare(steps).merge(described)
    shown = []
    for place, sweep in enumerate(found):
        if not (own := pairs[pairs["sweep"] == place]).empty:
            labels = (own["line"] + ": " + own["value"] + " vs " + own["previous"]).tolist()
            title = f"{sweep.parameter}, each minus the one before"
            shown.append((sweep, Shown.of(title, own, labels, len(pairs))))
    return shown


def _settings(group: Group, label: Label) -> Iterator[_Setting]:
    """Each number or switch of a group, with what remains of the group without it."""
    for part, field in (("policy", "policy"), ("strategy", "reshuffle_strategy")):
        spelling = Spelling.parse(getattr(group, field))
        short, _, version = getattr(label, part).partition(VERSION_MARK)
        for key, value in spelling.parameters.items():
            brief = Spelling.parse(short).without([key])
            text = f"{brief}{VERSION_MARK}{version}" if version else str(brief)
            without: dict[str, Any] = {field: str(spelling.without([key]))}
            rest = replace(group, **without)
            yield _Setting(f"{key} of {brief.name}", value, rest, label._replace(**{part: text}))
    switches = ", ".join(part for part in label.rules.split(", ") if "reshuffle" not in part)
    rest = replace(group, rules=replace(group.rules, reshuffles=0))
    yield _Setting(RESHUFFLES, str(group.rules.reshuffles), rest, label._replace(rules=switches))
