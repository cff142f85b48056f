"""What a sentence calls groups."""

from collections.abc import Sequence
from typing import NamedTuple

from crescent_cli.reports.analysis.divisions import Division
from crescent_cli.reports.analysis.summary import WAITING, Report
from crescent_cli.runs.groups import OTHER_ROLE, Group, divide
from crescent_cli.runs.labels import Label, Name
from crescent_cli.text import joined

MAX_NAMED = 3


def name_among(report: Report, group: Group, rivals: Sequence[Group]) -> str:
    """What sets a group apart from its rivals, as a person would say it."""
    return _spoken(report, group, report.labels.apart(group, rivals))


def shared_name(report: Report, division: Division) -> str:
    """What the groups of a division have in common."""
    return _spoken(report, division.centre, report.labels.shared(division.groups))


def _spoken(report: Report, group: Group, label: Label) -> str:
    roles = [role for role in OTHER_ROLE if getattr(label, role)]
    if roles == ["strategy"] and label.strategy == WAITING:
        return label._replace(strategy="waiting until stuck").text
    players = {role: _player(report, report.labels.player(group, role)) for role in roles}
    return label._replace(**players).text or report.labels[group.id].text


def _player(report: Report, name: Name) -> str:
    versions = report.edits.get(name.spelling.name, [])
    short = report.labels.without_file(name)
    if len(versions) != 2:
        return str(short)
    age = "older" if name.version == versions[0] else "newer"
    return f"the {age} {short._replace(digits=0)}"


class Family(NamedTuple):
    """Several settings of one policy or strategy."""

    name: str
    settings: dict[Group, str]


def family_of(report: Report, rivals: list[Group], reference: Group) -> Family | None:
    """If the rivals are all settings of a player that the reference is not, and differ in nothing else."""
    if len(rivals) < 2:
        return None
    for role, other_role in OTHER_ROLE.items():
        names = {group: report.labels.player(group, role) for group in rivals}
        first = names[rivals[0]]
        is_one_player = len({(name.spelling.name, name.version) for name in names.values()}) == 1
        is_another = report.labels.player(reference, role).spelling.name != first.spelling.name
        if is_one_player and is_another and len(divide([reference, *rivals], other_role)) == 1:
            bare = first._replace(spelling=first.spelling._replace(parameters={}))
            settings = {
                group: report.labels[group.id].given or name.settings or "the default"
                for group, name in names.items()
            }
            return Family(_player(report, bare), settings)
    return None


def labels_of(report: Report, groups: Sequence[Group]) -> str:
    return some_of([report.labels[group.id].text for group in groups])


def some_of(labels: Sequence[str], joint: str = "and") -> str:
    if len(labels) > MAX_NAMED:
        labels = [*labels[: MAX_NAMED - 1], f"{len(labels) - MAX_NAMED + 1} other groups"]
    return joined(labels, joint)
