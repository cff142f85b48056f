"""Finds the parameters that a report's groups sweep."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from crescent_cli.policies.parameters import Spelling, in_order
from crescent_cli.reports.analysis.summary import Report
from crescent_cli.runs.groups import OTHER_ROLE, Group, played_by
from crescent_cli.runs.labels import Labels
from crescent_cli.text import printable

MAX_LINES = 6
"""Of one sweep, in tables and charts."""


class Curve(NamedTuple):
    """Groups that differ in one parameter alone."""

    label: str
    """What they share."""
    values: dict[Group, str]
    """Ascending."""


class Sweep(NamedTuple):
    key: str
    owner: str
    """The policy or strategy that has this parameter. Empty for a rule."""
    lines: list[Curve]
    """The best first."""
    left_out: int
    """How many more lines there are."""

    @property
    def parameter(self) -> str:
        return f"{self.key} of {self.owner}" if self.owner else self.key


_Setting = tuple[str, str, Group, str]
"""A parameter's key and owner, everything else that defines a group, and the label for that."""


def sweeps(report: Report) -> list[Sweep]:
    """One for each parameter in which alone some groups differ."""
    found = defaultdict[_Setting, dict[Group, str]](dict)
    for group in report.ranked:
        for setting, value in _settings(group, report.labels):
            found[setting][group] = printable(value)
    lines = defaultdict(list)
    for (key, owner, _, label), values in found.items():
        if len(values) > 1:
            ascending = dict(sorted(values.items(), key=lambda item: in_order(item[1])))
            lines[key, owner].append(Curve(label, ascending))
    return [Sweep(*name, every[:MAX_LINES], len(every[MAX_LINES:])) for name, every in lines.items()]


def compared_lines(report: Report) -> Iterator[tuple[Sweep, Curve]]:
    """Those whose groups the options let be compared."""
    if len(report.ranked) <= 2:
        return
    for sweep in sweeps(report):
        for line in sweep.lines:
            if any(line.values.keys() <= set(division.groups) for division in report.asked.divisions):
                yield sweep, line


def _settings(group: Group, labels: Labels) -> Iterator[tuple[_Setting, str]]:
    """Each number or switch of a group, and its value."""
    label = labels.own(group)
    for role in OTHER_ROLE:
        spelling = Spelling.parse(played_by(group, role)[0])
        name = labels.player(group, role)
        for key, value in spelling.parameters.items():
            full = str(spelling.without([key]))
            rest = (
                replace(group, policy=full) if role == "policy" else replace(group, reshuffle_strategy=full)
            )
            brief = label._replace(**{role: str(name._replace(spelling=name.spelling.without([key])))})
            yield (key, printable(spelling.name), rest, brief.text), value
    rest = replace(group, rules=replace(group.rules, reshuffles=0))
    yield ("reshuffles allowed", "", rest, label._replace(reshuffles="").text), str(group.rules.reshuffles)
