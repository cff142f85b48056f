"""Short names for groups. A label leaves out defaults, and whatever all the groups have in common."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from typing import NamedTuple

from crescent_cli.errors import InputError
from crescent_cli.game.rules import SWITCHES, Rules
from crescent_cli.policies.builtin import EARLIER_VERSIONS
from crescent_cli.policies.parameters import Spelling, spell
from crescent_cli.policies.registry import POLICY, STRATEGY, Role
from crescent_cli.policies.strategies import Own
from crescent_cli.runs.groups import Defaults, Group, RoleName, played_by
from crescent_cli.text import counted, listed, printable, quoted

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
        if self.digits:
            return printable(f"{self.spelling} (version {self.version[: self.digits]})")
        return printable(str(self.spelling))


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
        self._labels: dict[str, Label] = {}
        for group in groups:
            policy = str(self.player(group, "policy"))
            names_its_strategy = len(chosen) > 1 and group.reshuffle_strategy != Own.name
            strategy = str(self.player(group, "strategy")) if names_its_strategy else ""
            self._labels[group.id] = Label(policy, strategy, *_rules_apart(group.rules, variants))
        self.common: dict[str, str] = {}
        """What the labels leave out, as headings and their text."""
        if len(variants) == 1:
            self.common["Rules"] = describe_rules(*variants)
        elif variants:
            self.common["Rules"] = f"{describe_rules(_usual_rules(variants))}, unless a name says otherwise"
        if len(chosen) == 1:
            self.common["Reshuffle strategy"] = printable(chosen[0])
        shown = list(policies.items())
        if len(chosen) > 1:
            shown += strategies.items()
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
        if len(namesakes) > 1:
            return name
        return name._replace(spelling=name.spelling._replace(name=short))

    def shared(self, groups: Sequence[Group]) -> Label:
        """The parts that some of the groups all have."""
        parts = zip(*map(self.own, groups), strict=True)
        return Label(*(texts[0] if len(set(texts)) == 1 else "" for texts in parts))

    def apart(self, group: Group, rivals: Sequence[Group]) -> Label:
        """The parts that set one of some groups apart."""
        parts = zip(self[group.id], self.shared(rivals), strict=True)
        return Label(*("" if shared else own for own, shared in parts))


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
    reshuffles = counted(rules.reshuffles, "reshuffle") if varies else ""
    return reshuffles, ", ".join(parts)


def _shorten(versions: set[tuple[str, str]], role: Role, defaults: Defaults) -> dict[tuple[str, str], Name]:
    """A short text for each full spelling and version. The version shows only where two would clash."""
    spellings = {text: Spelling.parse(text) for text, _ in versions}
    candidates = {}
    for text, version in versions:
        spelling = spellings[text]
        # A built-in's versions play differently whatever their parameters, so they are no sweep.
        kin = [other for other, its in versions if its == version or spelling.name not in role.builtins()]
        family = [spellings[other] for other in kin if spellings[other].name == spelling.name]
        earlier = EARLIER_VERSIONS.get((spelling.name, version))
        stored = earlier.defaults if earlier else defaults.get((spelling.name, version), {})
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
