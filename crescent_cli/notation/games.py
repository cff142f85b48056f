"""A GAME: a deal's number, a PySolFC game number, a range of either, or a board file; and its rules."""

import os
import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Literal, NamedTuple

from pysol_cards.random import LCRandom31, MTRandom

from crescent_cli.errors import InputError
from crescent_cli.game.board import Board
from crescent_cli.game.cards import ACE, KING, Card
from crescent_cli.game.rules import PILES, Rules, StatedRules, spelled_rules, unusual_rules
from crescent_cli.game.shuffle import MAX_NUMBER, require_a_deal
from crescent_cli.notation.files import STANDARD_INPUT, source_name
from crescent_cli.notation.settings import add_settings, read_rule
from crescent_cli.notation.words import Line
from crescent_cli.text import quoted

MAX_GAMES = 2_000_000
"""That a command names, and that a run of chosen games holds."""
FIRST_TWISTER_GAME = 32000
PYSOL_DECK = [Card(rank, suit) for suit in "CSHD" for rank in range(ACE, KING + 1)]

Series = int | Literal["pysol", "ms"]
"""What deals a number's cards: a seed, PySolFC, or PySolFC with Microsoft's generator."""

_NUMBER = "[0-9]{1,40}"
_SEEDED = re.compile(rf"(?:0*(?P<seed>{_NUMBER}):)?0*(?P<index>{_NUMBER})")
_PYSOL = re.compile(
    rf"(?P<prefix>pysol(?:fc)?: ?)?#? ?(?P<ms>ms ?)?(?P<number>{_NUMBER}(?:[-_, ][0-9]{{1,20}}){{0,20}})",
    re.I,
)
_RANGE = re.compile(
    rf"(?P<prefix>(?:{_NUMBER}:|pysol(?:fc)?: ?(?:ms)?|ms)?)(?P<first>{_NUMBER}) ?[-\u2013] ?"
    rf"(?P=prefix)?(?P<last>{_NUMBER})",
    re.I,
)
_FIRST_RULE = re.compile(r", ?(?=[\w -]+=)")
_PYSOL_DIGITS = 20


class UnknownGameError(InputError):
    """A GAME names neither a deal nor a file."""


class Dealt(NamedTuple):
    """Games that have numbers, in one series and under one set of rules."""

    series: Series
    numbers: Sequence[int]
    rules: Rules
    prefix: str = ""
    suffix: str = ""
    """What stands before and after the number in each one's name."""
    name: str = ""
    """As it was typed, if there is just one."""

    def names(self) -> list[str]:
        return (
            [self.name] if self.name else [f"{self.prefix}{number}{self.suffix}" for number in self.numbers]
        )

    def boards(self) -> Iterator[Board]:
        for number in self.numbers:
            if isinstance(self.series, int):
                yield Board.deal(number, seed=self.series, rules=self.rules)
            else:
                yield Board(_pysol_piles(number, microsoft=self.series == "ms"), rules=self.rules)


class Given(NamedTuple):
    """A game that is given card by card. Without a name, it is named after its position."""

    name: str
    board: Board


def split_game(text: str) -> tuple[str, StatedRules]:
    """What a GAME such as `42:17,reshuffles=1` names, and the rules that it carries."""
    if not (comma := _FIRST_RULE.search(text)) or _is_file(text):
        return text, {}
    rules: StatedRules = {}
    for setting in text[comma.end() :].split(","):
        line = Line(0, setting.strip(), name=f"the game {quoted(text, longest=200)}")
        if not (rule := read_rule(line)):
            raise line.error(
                f"{quoted(setting)} is not a rule: write reshuffles=N, or transfer, takeback or face-down "
                "with =yes or =no"
            )
        add_settings(rules, line, rule.items())
    return text[: comma.start()], rules


def _is_file(text: str) -> bool:
    return text == STANDARD_INPUT or os.path.exists(os.path.expanduser(text))


def dealt_games(text: str, rules: Rules) -> Dealt | None:
    """The deals that a GAME without rules names, or None if it names a board file."""
    if match := _SEEDED.fullmatch(text.strip()):
        seed, index = require_a_deal(int(match["seed"] or 0), int(match["index"]))
        return Dealt(seed, [index], rules)
    is_file = _is_file(text)
    if not is_file and (match := _RANGE.fullmatch(text.strip())):
        return _range(match, rules)
    match = _PYSOL.fullmatch(text.strip())
    if match and (match["prefix"] or (match["ms"] and not is_file)):
        return _pysol_game(int(re.sub("[^0-9]", "", match["number"])), bool(match["ms"]), rules)
    if is_file:
        return None
    raise UnknownGameError(_explain_unknown_game(text))


def _range(match: re.Match[str], rules: Rules) -> Dealt:
    prefix = match["prefix"]
    first, last = int(match["first"]), int(match["last"])
    hint = ". For one PySolFC game, leave out the dash" if prefix.lower().startswith("pysol") else ""
    if first > last:
        raise InputError(f"the range {quoted(match[0])} runs backwards: write the lower number first{hint}")
    if (count := last - first + 1) > MAX_GAMES:
        raise InputError(
            f"the range {quoted(match[0])} has {count:,} games; the limit is {MAX_GAMES:,}{hint}"
        )
    ends = [dealt_games(f"{prefix}{number}", rules) for number in (first, last)]  # which checks them
    series: Series = next((end.series for end in ends if end), "ms")  # no other name gives way to a file's
    return Dealt(series, range(first, last + 1), rules, prefix)


def _pysol_game(number: int, microsoft: bool, rules: Rules) -> Dealt:
    if microsoft and not 0 < number <= LCRandom31.MAX_SEED:
        raise InputError(f"a PySolFC game number after ms is from 1 to {LCRandom31.MAX_SEED}")
    if not 0 < number < 10**_PYSOL_DIGITS:
        raise InputError(f"a PySolFC game number is at least 1 and has at most {_PYSOL_DIGITS} digits")
    return Dealt("ms" if microsoft else "pysol", [number], rules)


def _pysol_piles(number: int, *, microsoft: bool) -> list[list[Card]]:
    """The sixteen piles of a game number, each from bottom to top. `microsoft` is its prefix `ms`."""
    # The package's own `shuffle` function changes generator at another number than the game does.
    generator = LCRandom31(number) if microsoft or number < FIRST_TWISTER_GAME else MTRandom(number)
    shuffled = generator.shuffle([(deck, card) for deck in (1, 2) for card in PYSOL_DECK])
    dealt = [card for deck, card in reversed(shuffled) if deck == 2 or card.rank not in (ACE, KING)]
    return [dealt[pile::PILES] for pile in range(PILES)]


def is_dealt_name(text: str) -> bool:
    """Whether a GAME names one deal by its number, and so needs no file."""
    name = _FIRST_RULE.split(text, maxsplit=1)[0].strip()
    match = _PYSOL.fullmatch(name)
    return bool(_SEEDED.fullmatch(name) or (match and (match["prefix"] or match["ms"])))


def _explain_unknown_game(text: str) -> str:
    if text.lower().startswith("pysol:"):
        return f"{quoted(text)} is not a game: after pysol: comes a game number, such as 123456 or ms123"
    if _PYSOL.fullmatch(text) and not text.isdecimal():
        return f"{quoted(text)} is not a game: write INDEX or SEED:INDEX, or pysol:NUMBER for PySolFC's"
    if re.fullmatch(r"[-+0-9:]+", text):
        return (
            f"{quoted(text)} is not a game: write INDEX or SEED:INDEX, each from 0 to {MAX_NUMBER}, "
            "or a range such as 1-500"
        )
    return (
        f"there is no file or game {text[:200]!r}: give a deal (17 or 42:17), a PySolFC game "
        "(pysol:123456), the path of a board file, or - for standard input"
    )


def game_title(text: str) -> str:
    """A heading for a GAME."""
    return "Your board" if text == STANDARD_INPUT else f"Game {source_name(text)}"


def game_name(seed: int, index: int, rules: Rules) -> str:
    """The shortest GAME for a deal."""
    return (f"{seed}:{index}" if seed else str(index)) + rules_in_a_name(rules)


@cache
def rules_in_a_name(rules: Rules) -> str:
    """What follows a deal's number, such as `,reshuffles=1`. Empty for the default rules."""
    return "".join(f",{rule}" for rule in spelled_rules(unusual_rules(rules), "="))
