"""Finds the parameters that a report's groups sweep."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import pandas as pd

from crescent_cli.policies.parameters import Spelling
from crescent_cli.reports.analysis.labels import VERSION_MARK, Label
from crescent_cli.reports.analysis.standings import rows
from crescent_cli.reports.analysis.summary import DEFINING_COLUMNS, Report
from crescent_cli.reports.wording import printable

RESHUFFLES = "reshuffles allowed"


class Sweep(NamedTuple):
    """`points` has `label`, `value`, `win_rate`, `ci_low` and `ci_high`: a line for each label."""

    parameter: str
    points: pd.DataFrame


class _Point(NamedTuple):
    label: str
    value: str
    win_rate: float
    ci_low: float
    ci_high: float


class _Setting(NamedTuple):
    parameter: str
    value: str
    rest: tuple[Any, ...]
    """Everything else that defines the group."""
    rest_label: Label


def sweeps(report: Report) -> list[Sweep]:
    """One for each parameter in which alone some groups differ. The best line comes first."""
    lines = defaultdict(list)
    for group in rows(report.groups):
        for setting in _settings(group, report.labels[group.id]):
            lines[setting.parameter, setting.rest].append((setting, group))
    points: dict[str, list[_Point]] = defaultdict(list)
    for (parameter, _), members in lines.items():
        if len(members) > 1:
            label = members[0][0].rest_label.text
            points[parameter] += [
                _Point(label, setting.value, group.win_rate, group.ci_low, group.ci_high)
                for setting, group in members
            ]
    return [Sweep(parameter, _frame(found)) for parameter, found in points.items()]


def _settings(group: Any, label: Label) -> Iterator[_Setting]:
    """Each number or switch of a group, with what remains of the group without it."""
    definition = {column: getattr(group, column) for column in DEFINING_COLUMNS}

    def rest(column: str, remainder: Any) -> tuple[Any, ...]:
        return tuple((definition | {column: remainder}).values())

    for column, part in (("policy", "policy"), ("reshuffle_strategy", "strategy")):
        spelling = Spelling.parse(definition[column])
        short, _, version = getattr(label, part).partition(VERSION_MARK)
        for key, value in spelling.parameters.items():
            brief = Spelling.parse(short).without([key])
            text = f"{brief}{VERSION_MARK}{version}" if version else str(brief)
            remainder = rest(column, str(spelling.without([key])))
            yield _Setting(
                f"{key} of {brief.name}", printable(value), remainder, label._replace(**{part: text})
            )
    switches = ", ".join(part for part in label.rules.split(", ") if "reshuffle" not in part)
    remainder = rest("reshuffles_allowed", None)
    yield _Setting(RESHUFFLES, str(group.reshuffles_allowed), remainder, label._replace(rules=switches))


def _frame(points: list[_Point]) -> pd.DataFrame:
    frame = pd.DataFrame(points)
    numbers = pd.to_numeric(frame["value"], errors="coerce")
    return frame.assign(value=numbers) if numbers.notna().all() else frame
