"""The points on which published rules differ."""

from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from crescent_cli.errors import InputError

PILES = 16
PILE_SIZE = 6
CARDS = PILES * PILE_SIZE  # on the piles of a deal
MAX_RESHUFFLES = 9

StatedRules = dict[str, Any]
"""Those fields of `Rules` that an option, a name or a file sets."""


@dataclass(frozen=True)
class Rules:
    """How many reshuffles a game starts with, which moves are allowed, and whether cards lie face down."""

    reshuffles: int = 3
    transfer: bool = True
    takeback: bool = True
    face_down: bool = False

    def __post_init__(self) -> None:
        if self.reshuffles not in range(MAX_RESHUFFLES + 1):
            raise InputError(f"reshuffles must be from 0 to {MAX_RESHUFFLES}, not {self.reshuffles!r}")
        if type(self.reshuffles) is not int:  # such as numpy's
            object.__setattr__(self, "reshuffles", int(self.reshuffles))
        for name in ("transfer", "takeback", "face_down"):
            if type(value := getattr(self, name)) is not bool:
                if value not in (True, False):
                    raise InputError(f"{name} must be True or False, not {value!r}")
                object.__setattr__(self, name, bool(value))


class Switch(NamedTuple):
    """A rule that is on or off. Flags, board files and labels are all spelled from these."""

    field: str  # of `Rules`
    noun: str
    help: str
    opposite: str = ""  # the phrase for it when off, where "no" and the noun will not do

    @property
    def option(self) -> str:
        return self.field.replace("_", "-")

    def is_on(self, rules: Rules) -> bool:
        return bool(getattr(rules, self.field))

    def flag(self, rules: Rules) -> str:
        return f"--{self.option}" if self.is_on(rules) else f"--no-{self.option}"

    def phrase(self, rules: Rules) -> str:
        return self.noun if self.is_on(rules) else self.opposite or f"no {self.noun}"


SWITCHES = (
    Switch("transfer", "transfer", "Allow moves between a suit's two foundations."),
    Switch("takeback", "take-back", "Allow moves from a foundation back to a pile."),
    Switch("face_down", "face down", "Hide each card until it has been on top of its pile.", "face up"),
)


def unusual_switches(rules: Rules) -> list[Switch]:
    """The switches that are not at their defaults."""
    return [switch for switch in SWITCHES if switch.is_on(rules) != switch.is_on(Rules())]


def unusual_rules(rules: Rules) -> StatedRules:
    """The rules that are not at their defaults."""
    return {name: value for name, value in asdict(rules).items() if value != getattr(Rules, name)}


def spelled_rules(rules: StatedRules, sign: str = ": ") -> list[str]:
    """As a file's lines: `reshuffles: 1`, `face-down: yes`."""
    return [f"{name.replace('_', '-')}{sign}{_spelled(value)}" for name, value in rules.items()]


def rule_lines(rules: Rules) -> list[str]:
    """What a move file must say, for its moves to be read under these rules."""
    return spelled_rules(unusual_rules(rules))


def _spelled(value: int) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return str(value)


def unusual_phrases(rules: Rules) -> list[str]:
    return [switch.phrase(rules) for switch in unusual_switches(rules)]


def rule_flags(rules: Rules) -> list[str]:
    return [f"--reshuffles {rules.reshuffles}", *(switch.flag(rules) for switch in SWITCHES)]


def changed_rules(rules: Rules) -> list[str]:
    return [flag for flag in rule_flags(rules) if flag not in rule_flags(Rules())]


def rule_words(rules: Rules) -> list[str]:
    """The same, as the words of a command."""
    return " ".join(changed_rules(rules)).split()
