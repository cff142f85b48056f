"""Short names for groups. A label leaves out defaults, and whatever all the groups have in common."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from typing import NamedTuple

from crescent_cli.game.rules import SWITCHES, Rules
from crescent_cli.notation.words import counted
from crescent_cli.policies.parameters import Spelling, spell
from crescent_cli.policies.registry import POLICY, STRATEGY, Role
from crescent_cli.policies.strategies import Own
from crescent_cli.reports.wording import printable
from crescent_cli.runs.groups import Group, find_group

SWITCH_VALUES = (spell(False), spell(True))
VERSION_MARK = " (version "
_VERSION_DIGITS = 6


class Label(NamedTuple):
    """The parts of a group's short name. A part that all groups share is empty."""

    policy: str
    strategy: str
    rules: str

    @property
    def text(self) -> str:
        return " / ".join(filter(None, self))


class Labels:
    """A distinct label for each of some groups, by id."""

    def __init__(self, groups: Sequence[Group]) -> None:
        policies = _shorten({(group.policy, group.policy_version) for group in groups}, POLICY)
        strategies = _shorten(
            {(group.reshuffle_strategy, group.strategy_version) for group in groups}, STRATEGY
        )
        chosen = [name for name, _ in strategies if name != Own.name]
        variants = {group.rules for group in groups}
        self._labels = {
            group.id: Label(
                policies[group.policy, group.policy_version],
                strategies[group.reshuffle_strategy, group.strategy_version]
                if len(chosen) > 1 and group.reshuffle_strategy != Own.name
                else "",
                _rules_apart(group.rules, variants),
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
        if any(short.count("=") < full.count("=") for (full, _), short in shown):
            self.common["Parameters"] = "at their defaults, unless a name says otherwise"

    def __getitem__(self, group_id: str) -> Label:
        return self._labels[group_id]


def resolve_group(groups: Sequence[Group], text: str) -> Group:
    """The group that a GROUP names. A label of several parts, such as `expert / never`, also does."""
    labels = Labels(groups)
    for group in groups:
        label = labels[group.id]
        if label.text != label.policy and label.text.replace(" ", "") == text.replace(" ", ""):
            return group
    return find_group(groups, text)


def describe_rules(rules: Rules) -> str:
    """Such as `3 reshuffles, transfer on, take-back off`. A rule that is seldom on is named only if it is."""
    named = (switch for switch in SWITCHES if switch.is_on(rules) or switch.is_on(Rules()))
    states = (f"{switch.noun} {'on' if switch.is_on(rules) else 'off'}" for switch in named)
    return ", ".join([counted(rules.reshuffles, "reshuffle"), *states])


def _usual_rules(variants: set[Rules]) -> Rules:
    """The rules that all variants share, and the default ones where they differ."""
    first = asdict(next(iter(variants)))
    return Rules(**{key: first[key] for key in first if len({getattr(each, key) for each in variants}) == 1})


def _rules_apart(rules: Rules, variants: set[Rules]) -> str:
    usual = _usual_rules(variants)
    counts = [counted(rules.reshuffles, "reshuffle")] * (len({each.reshuffles for each in variants}) > 1)
    turned = (switch.phrase(rules) for switch in SWITCHES if switch.is_on(rules) != switch.is_on(usual))
    return ", ".join([*counts, *turned])


def _shorten(versions: set[tuple[str, str]], role: Role) -> dict[tuple[str, str], str]:
    """A short text for each full spelling and version. The version shows only where two would clash."""
    spellings = {text: Spelling.parse(text) for text, _ in versions}
    candidates = {}
    for text, version in versions:
        spelling = spellings[text]
        family = [other for other in spellings.values() if other.name == spelling.name]
        brief = spelling.without(_needless(spelling, family, role))
        candidates[text, version] = [
            str(brief),
            f"{brief}{VERSION_MARK}{version[:_VERSION_DIGITS]})",
            f"{text}{VERSION_MARK}{version})",
        ]
    users = Counter(text for texts in candidates.values() for text in set(texts))
    return {
        key: printable(next((text for text in texts if users[text] == 1), texts[-1]))
        for key, texts in candidates.items()
    }


def _needless(spelling: Spelling, family: Sequence[Spelling], role: Role) -> list[str]:
    """The parameters at their defaults, except a number that is being swept."""
    # Of a plug-in's defaults, only those that it inherits are known without running it.
    owner = role.builtins().get(spelling.name, role.base)
    return [
        key
        for key, value in spelling.parameters.items()
        if hasattr(owner, key)
        and value == spell(getattr(owner, key))
        and (value in SWITCH_VALUES or all(other.parameters.get(key) == value for other in family))
    ]
