"""Finds the group that a user means by a GROUP."""

import re
from collections.abc import Sequence

from crescent_cli.errors import InputError
from crescent_cli.policies.parameters import Spelling
from crescent_cli.reports.analysis.labels import OTHER_ROLE, Labels, RoleName, in_order, played_by
from crescent_cli.runs.groups import Group
from crescent_cli.runs.storage.reading import listed


def resolve_group(
    groups: Sequence[Group], text: str, labels: Labels | None = None, *, suggest_within: bool = False
) -> Group:
    """The group with this id or label, or else the only one with this policy, strategy, or pair of them."""
    text = text.strip()
    if matches := called(groups, text, labels or Labels(groups)):
        return only(matches, text)
    for role, other in OTHER_ROLE.items():
        if matches := fitting(groups, text, role):
            if suggest_within and len({played_by(group, other) for group in matches}) == len(matches):
                return only(matches, text, f"Add --within {other} for each {other}'s own, or give")
            return only(matches, text)
    policy, strategy, *_ = *re.split(" with | / ", text, maxsplit=1), ""
    if matches := fitting(fitting(groups, policy, "policy"), strategy, "strategy"):
        return only(matches, text)
    raise InputError(f"no group is called {text!r}. Give an id or a policy's name: {_listing(groups)}")


def called(groups: Sequence[Group], text: str, labels: Labels) -> list[Group]:
    """The groups with this id, or with this label of several parts, such as `expert / never`."""
    text = text.replace(" ", "")
    return [
        group
        for group in groups
        if text == group.id
        or ((label := labels[group.id]).text != label.policy and text == label.text.replace(" ", ""))
    ]


def fitting(groups: Sequence[Group], text: str, role: RoleName) -> list[Group]:
    """The groups whose policy, or strategy, has this name and whichever parameters are given."""
    given = Spelling.parse(text)

    def fits(spelling: Spelling) -> bool:
        values = {key: in_order(value) for key, value in spelling.parameters.items()}
        class_name = spelling.name.rpartition(":")[2]
        is_named = given.name in (spelling.name, class_name)
        return is_named and all(values.get(key) == in_order(value) for key, value in given.parameters.items())

    exact = [group for group in groups if played_by(group, role)[0] == text]
    return exact or [group for group in groups if fits(Spelling.parse(played_by(group, role)[0]))]


def only(matches: Sequence[Group], text: str, advice: str = "Give") -> Group:
    if len(matches) > 1:
        raise InputError(
            f"{text!r} fits {len(matches)} groups. {advice} one of their ids: {_listing(matches)}"
        )
    return matches[0]


def _listing(groups: Sequence[Group]) -> str:
    return listed([f"{group.id} ({group})" for group in groups]) or "there are none yet"
