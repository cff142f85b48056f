"""Short names for groups, and finding the group that a user means.

A label leaves out defaults, and whatever all the groups have in common.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any, Literal, NamedTuple

from crescent_cli.errors import InputError
from crescent_cli.game.rules import SWITCHES, Rules
from crescent_cli.policies.parameters import Spelling, spell
from crescent_cli.policies.registry import POLICY, STRATEGY, Role
from crescent_cli.policies.strategies import Own
from crescent_cli.runs.groups import Defaults, Group
from crescent_cli.text import SWITCH_WORDS, counted, listed, printable, quoted

RoleName = Literal["policy", "strategy"]
OTHER_ROLE: dict[RoleName, RoleName] = {"policy": "strategy", "strategy": "policy"}

Within = RoleName | Literal["player"] | None
"""What the groups that are compared have in common. A player is a policy with a strategy."""

SWITCH_VALUES = (spell(False), spell(True))
SHOWN_DIGITS = 6  # of a version


class Name(NamedTuple):
    """A policy's or a strategy's short name."""

    spelling: Spelling
    version: str
    digits: int = 0
    """Of the version, that are shown."""

    @property
    def settings(self) -> str:
        return printable(str(self.spelling)[len(self.spelling.name) + 1 :])

    def __str__(self) -> str:
        return printable(f"{self.spelling}" + f" (version {self.version[: self.digits]})" * bool(self.digits))


class Label(NamedTuple):
    """The parts of a group's short name. A part that all groups share is empty."""

    policy: str
    strategy: str
    reshuffles: str
    switches: str
    given: str = ""
    """The user's own name for it."""

    @property
    def text(self) -> str:
        rules = ", ".join(filter(None, [self.reshuffles, self.switches]))
        return self.given or " / ".join(filter(None, [self.policy, self.strategy, rules]))


class Labels:
    """A distinct label for each of some groups, by id."""

    def __init__(self, groups: Sequence[Group], defaults: Defaults | None = None) -> None:
        self.groups = groups
        policies = _shorten({played_by(group, "policy") for group in groups}, POLICY, defaults or {})
        strategies = _shorten({played_by(group, "strategy") for group in groups}, STRATEGY, defaults or {})
        self._players = {"policy": policies, "strategy": strategies}
        chosen = [name for name, _ in strategies if name != Own.name]
        variants = {group.rules for group in groups}
        self._labels = {
            group.id: Label(
                str(self.player(group, "policy")),
                str(self.player(group, "strategy"))
                * (len(chosen) > 1 and group.reshuffle_strategy != Own.name),
                *_rules_apart(group.rules, variants),
            )
            for group in groups
        }
        self.common: dict[str, str] = {}
        """What the labels leave out, as headings and their text."""
        if len(variants) == 1:
            self.common["Rules"] = describe_rules(*variants)
        elif variants:
            self.common["Rules"] = f"{describe_rules(_usual_rules(variants))}, unless a name says otherwise"
        if len(chosen) == 1:
            self.common["Reshuffle strategy"] = printable(chosen[0])
        shown = [*policies.items(), *(strategies.items() if len(chosen) > 1 else ())]
        if any(str(short.spelling) != full for (full, _), short in shown):
            self.common["Parameters"] = "at their defaults, unless a name says otherwise"

    def __getitem__(self, group_id: str) -> Label:
        return self._labels[group_id]

    def listing(self, groups: Iterable[Group]) -> str:
        return listed([f"{group.id} ({self[group.id].text})" for group in groups]) or "there are none yet"

    def own(self, group: Group) -> Label:
        """Without any name that the user gave."""
        return self[group.id]._replace(given="")

    def give(self, names: Mapping[Group, str]) -> None:
        """The user's own names for some groups."""
        for group in (group for group in names if group.id in self._labels):
            if not names[group].strip():
                raise InputError(f"the label for {self[group.id].text} is empty")
            self._labels[group.id] = self[group.id]._replace(given=printable(names[group].strip()))
        users = Counter(label.text for label in self._labels.values())
        if twice := [label.given for label in self._labels.values() if users[label.given] > 1]:
            raise InputError(f"two groups would be called {quoted(twice[0])}: give each its own label")

    def player(self, group: Group, role: RoleName) -> Name:
        return self._players[role][played_by(group, role)]

    def without_file(self, name: Name) -> Name:
        """A plug-in by its class alone, unless another player is called that too."""
        short = name.spelling.name.rpartition(":")[2]
        every = {each.spelling.name for names in self._players.values() for each in names.values()}
        namesakes = [other for other in every if other.rpartition(":")[2] == short]
        return name if namesakes[1:] else name._replace(spelling=name.spelling._replace(name=short))

    def shared(self, groups: Sequence[Group]) -> Label:
        """The parts that some of the groups all have."""
        parts = zip(*map(self.own, groups), strict=True)
        return Label(*(first * (set(others) <= {first}) for first, *others in parts))

    def apart(self, group: Group, rivals: Sequence[Group]) -> Label:
        """The parts that set one of some groups apart."""
        parts = zip(self[group.id], self.shared(rivals), strict=True)
        return Label(*(own * (not shared) for own, shared in parts))


def divide(groups: Sequence[Group], within: Within) -> list[list[Group]]:
    """The groups that are compared, in order. Those within a policy or a strategy share their rules too."""
    rivals = defaultdict[object, list[Group]](list)
    for group in groups:
        if within == "player":
            rivals[replace(group, rules=Rules())].append(group)
        else:
            rivals[within and (group.rules, played_by(group, within))].append(group)
    return list(rivals.values())


def played_by(group: Group, role: RoleName) -> tuple[str, str]:
    """The full spelling and the version of a group's policy, or of its strategy."""
    if role == "policy":
        return group.policy, group.policy_version
    return group.reshuffle_strategy, group.strategy_version


def in_order(value: str) -> tuple[float, str]:
    """A key that sorts a parameter's values, numbers by their size. `1` and `1.0` get the same."""
    try:
        return (number, "") if math.isfinite(number := float(value)) else (math.inf, value)
    except ValueError:
        return math.inf, value


def describe_rules(rules: Rules) -> str:
    """Such as `3 reshuffles, transfer on, take-back off`. A rule that is seldom on is named only if it is."""
    parts = [counted(rules.reshuffles, "reshuffle")]
    for switch in SWITCHES:
        if switch.is_on(Rules()):
            parts.append(f"{switch.noun} {'on' if switch.is_on(rules) else 'off'}")
        elif switch.is_on(rules):
            parts.append(switch.noun)
    return ", ".join(parts)


def _usual_rules(variants: set[Rules]) -> Rules:
    """The rules that all variants share, and the default ones where they differ."""
    first = asdict(next(iter(variants)))
    return Rules(**{key: first[key] for key in first if len({getattr(each, key) for each in variants}) == 1})


def _rules_apart(rules: Rules, variants: set[Rules]) -> tuple[str, str]:
    parts = []
    for switch in SWITCHES:
        # `face up` has a name of its own, while `transfer` goes without saying.
        if len(set(map(switch.is_on, variants))) > 1 and (switch.opposite or not switch.is_on(rules)):
            parts.append(switch.phrase(rules))
    varies = len({each.reshuffles for each in variants}) > 1
    return counted(rules.reshuffles, "reshuffle") * varies, ", ".join(parts)


def _shorten(versions: set[tuple[str, str]], role: Role, defaults: Defaults) -> dict[tuple[str, str], Name]:
    """A short text for each full spelling and version. The version shows only where two would clash."""
    spellings = {text: Spelling.parse(text) for text, _ in versions}
    candidates = {}
    for text, version in versions:
        spelling = spellings[text]
        family = [other for other in spellings.values() if other.name == spelling.name]
        stored = defaults.get((spelling.name, version), {})
        brief = Name(spelling.without(_needless(spelling, family, role, stored)), version)
        full = Name(spelling, version, len(version))
        candidates[text, version] = [brief, brief._replace(digits=SHOWN_DIGITS), full]
    users = Counter(text for names in candidates.values() for text in set(map(str, names)))
    return {
        key: next((name for name in names if users[str(name)] == 1), names[-1])
        for key, names in candidates.items()
    }


def _needless(
    spelling: Spelling, family: Sequence[Spelling], role: Role, stored: Mapping[str, str]
) -> list[str]:
    """The parameters at their defaults, except a number that is being swept."""
    # A report runs no plug-in. Unless its run stored its defaults, only those that it inherits are known.
    owner = role.builtins().get(spelling.name, role.base)
    inherited = {key: spell(getattr(owner, key)) for key in spelling.parameters if hasattr(owner, key)}
    return [
        key
        for key, value in spelling.parameters.items()
        if value == stored.get(key, inherited.get(key))
        and (value in SWITCH_VALUES or all(other.parameters.get(key) == value for other in family))
    ]


def resolve_group(labels: Labels, text: str, *, suggest_within: bool = False) -> Group:
    """The group with this id or label, or else the only one with this policy, strategy, or pair of them."""
    matches = matching(labels, text := text.strip())
    for role, other in OTHER_ROLE.items() if suggest_within else ():
        one_for_each = len({played_by(group, other) for group in matches}) == len(matches)
        if one_for_each and fitting(labels.groups, text, role) == matches:
            return only(labels, matches, text, f"Add --within {other} for each {other}'s own, or give")
    return only(labels, matches, text)


def baselines(labels: Labels, within: RoleName | None, text: str) -> set[Group]:
    """The group that `text` names in each division that has one. Within a policy, it names a strategy."""
    if within is None:
        return {resolve_group(labels, text, suggest_within=True)}
    role = OTHER_ROLE[within]
    # A group's id or label stands for its own strategy, or policy.
    text = next((played_by(group, role)[0] for group in called(labels, text)), text.strip())
    bases = set()
    for rivals in divide(labels.groups, within):
        matches = [group for group in rivals if getattr(labels[group.id], role) == text]
        if matches := matches or fitting(rivals, text, role):
            bases.add(only(labels, matches, text))
    if not bases:
        known = [getattr(labels[group.id], role) or played_by(group, role)[0] for group in labels.groups]
        raise InputError(
            f"within each {within} the baseline is a {role}, and none is called {text!r}. "
            f"Give one of: {listed(list(dict.fromkeys(known)))}"
        )
    return bases


def matching(labels: Labels, text: str) -> list[Group]:
    """The groups with this id or label, or else all with this policy, strategy, or pair of them."""
    groups, text = labels.groups, text.strip()
    policy, strategy, *_ = *re.split(" with | / ", text, maxsplit=1), ""
    matches = called(labels, text) or fitting(groups, text, "policy") or fitting(groups, text, "strategy")
    if matches := matches or fitting(fitting(groups, policy, "policy"), strategy, "strategy"):
        return matches
    raise InputError(f"no group is called {text!r}. Give an id or a policy's name: {labels.listing(groups)}")


def called(labels: Labels, text: str) -> list[Group]:
    """The groups with this id, or with this label if it is more than a policy, such as `expert / never`."""
    text, own = text.replace(" ", ""), {group: labels[group.id] for group in labels.groups}
    names = {group: label.text.replace(" ", "") for group, label in own.items() if label.text != label.policy}
    return [group for group in own if text in (group.id, names.get(group))]


def fitting(groups: Sequence[Group], text: str, role: RoleName) -> list[Group]:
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


def only(labels: Labels, matches: Sequence[Group], text: str, advice: str = "Give") -> Group:
    if matches[1:]:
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


def as_list(given: Any) -> list[Any]:
    """An argument from Python that stands for an option which may be repeated."""
    if given is None:
        return []
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str | bytes) else [given]


def texts(argument: str, given: object) -> list[str]:
    items = as_list(given)
    if wrong := [item for item in items if not isinstance(item, str)]:
        raise InputError(f"{argument} must be a name or a list of names, not {quoted(wrong[0])}")
    return items
