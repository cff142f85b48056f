"""Finds the groups that a user means by an id, a label, or the name of a policy or a strategy."""

import re
from collections.abc import Sequence

from crescent_cli.errors import InputError
from crescent_cli.policies.parameters import Spelling, in_order
from crescent_cli.runs.groups import OTHER_ROLE, Group, RoleName, divide, played_by
from crescent_cli.runs.labels import Labels
from crescent_cli.text import SWITCH_WORDS, listed, quoted


def resolve_group(labels: Labels, text: str, *, suggest_within: bool = False) -> Group:
    """The group with this id or label, or else the only one with this policy, strategy, or pair of them."""
    text = text.strip()
    matches = matching(labels, text)
    for role, other in OTHER_ROLE.items():
        one_for_each = len({played_by(group, other) for group in matches}) == len(matches)
        if suggest_within and one_for_each and _fitting(labels.groups, text, role) == matches:
            return _only(labels, matches, text, f"Add --within {other} for each {other}'s own, or give")
    return _only(labels, matches, text)


def baselines(labels: Labels, within: RoleName | None, text: str) -> set[Group]:
    """The group that `text` names in each division that has one. Within a policy, it names a strategy."""
    if within is None:
        return {resolve_group(labels, text, suggest_within=True)}
    role = OTHER_ROLE[within]
    # A group's id or label stands for its own strategy, or policy.
    text = next((played_by(group, role)[0] for group in _called(labels, text)), text.strip())
    bases = set()
    for rivals in divide(labels.groups, within):
        matches = [group for group in rivals if getattr(labels[group.id], role) == text]
        if matches := matches or _fitting(rivals, text, role):
            bases.add(_only(labels, matches, text))
    if not bases:
        known = [getattr(labels[group.id], role) or played_by(group, role)[0] for group in labels.groups]
        raise InputError(
            f"within each {within} the baseline is a {role}, and none is called {text!r}. "
            f"Give one of: {listed(list(dict.fromkeys(known)))}"
        )
    return bases


def matching(labels: Labels, text: str) -> list[Group]:
    """The groups with this id or label, or else all with this policy, strategy, or pair of them."""
    groups = labels.groups
    text = text.strip()
    matches = _called(labels, text) or _fitting(groups, text, "policy") or _fitting(groups, text, "strategy")
    pair = re.split(" with | / ", text, maxsplit=1)
    if not matches and len(pair) == 2:
        policy, strategy = pair
        matches = _fitting(_fitting(groups, policy, "policy"), strategy, "strategy")
    if matches:
        return matches
    raise InputError(f"no group is called {text!r}. Give an id or a policy's name: {labels.listing(groups)}")


def _called(labels: Labels, text: str) -> list[Group]:
    """The groups with this id, or with this label if it is more than a policy, such as `expert / never`."""
    text = text.replace(" ", "")
    own = {group: labels[group.id] for group in labels.groups}
    names = {group: label.text.replace(" ", "") for group, label in own.items() if label.text != label.policy}
    return [group for group in own if text in (group.id, names.get(group))]


def _fitting(groups: Sequence[Group], text: str, role: RoleName) -> list[Group]:
    """The groups whose policy, or strategy, has this name and whichever parameters are given."""
    given = Spelling.parse(text)

    def means(stored: str | None, typed: str) -> bool:
        if stored in ("true", "false"):
            return SWITCH_WORDS[stored] == SWITCH_WORDS.get(typed.lower())
        return stored is not None and in_order(stored) == in_order(typed)

    def fits(spelling: Spelling) -> bool:
        class_name = spelling.name.rpartition(":")[2]
        is_named = given.name in (spelling.name, class_name)
        return is_named and all(means(spelling.parameters.get(key), v) for key, v in given.parameters.items())

    exact = [group for group in groups if played_by(group, role)[0] == text]
    return exact or [group for group in groups if fits(Spelling.parse(played_by(group, role)[0]))]


def _only(labels: Labels, matches: Sequence[Group], text: str, advice: str = "Give") -> Group:
    if len(matches) > 1:
        raise InputError(
            f"{text!r} fits {len(matches)} groups. {advice} one of their ids: {labels.listing(matches)}"
        )
    return matches[0]


def split_label(text: str) -> tuple[str, str]:
    """`GROUP=NAME`. A group's parameters have equals signs too, so the name follows the last."""
    group, equals, name = text.rpartition("=")
    if not equals or not group.strip():
        raise InputError(f"a label is GROUP=NAME, such as beam:width=4=Narrow, not {quoted(text)}")
    return group, name
