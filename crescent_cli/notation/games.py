"""A GAME: a deal's number, a PySolFC game number or a board file, and any rules that follow it."""

import os
import re

from pysol_cards.random import LCRandom31, MTRandom

from crescent_cli.errors import InputError
from crescent_cli.game.board import Board
from crescent_cli.game.cards import ACE, KING, Card
from crescent_cli.game.rules import PILES, Rules, StatedRules, spelled_rules, unusual_rules
from crescent_cli.game.shuffle import MAX_NUMBER
from crescent_cli.notation.files import STANDARD_INPUT, source_name
from crescent_cli.notation.settings import add_settings, read_rule
from crescent_cli.notation.words import Line
from crescent_cli.text import quoted

_SEEDED = re.compile(r"(?:0*(?P<seed>[0-9]{1,40}):)?0*(?P<index>[0-9]{1,40})")
_PYSOL = re.compile(
    r"(?P<prefix>pysol(?:fc)?: ?)?#? ?(?P<ms>ms ?)?(?P<number>[0-9]{1,40}(?:[-_, ][0-9]{1,20}){0,20})", re.I
)
_FIRST_RULE = re.compile(r", ?(?=[\w -]+=)")
_PYSOL_DIGITS = 20
_FIRST_TWISTER_GAME = 32000
_PYSOL_DECK = [Card(rank, suit) for suit in "CSHD" for rank in range(ACE, KING + 1)]


def split_game(text: str) -> tuple[str, StatedRules]:
    """What a GAME such as `42:17,reshuffles=1` names, and the rules that it carries."""
    if _is_file(text) or not (comma := _FIRST_RULE.search(text)):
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


def numbered_game(text: str, rules: Rules) -> Board | None:
    """The deal that a GAME names, or None if it names a board file."""
    if match := _SEEDED.fullmatch(text.strip()):
        return Board.deal(int(match["index"]), seed=int(match["seed"] or 0), rules=rules)
    is_file = _is_file(text)
    match = _PYSOL.fullmatch(text.strip())
    if match and (match["prefix"] or (match["ms"] and not is_file)):
        piles = _pysol_piles(int(re.sub("[^0-9]", "", match["number"])), microsoft=bool(match["ms"]))
        return Board(piles, rules=rules)
    if is_file:
        return None
    raise InputError(_explain_unknown_game(text))


def _pysol_piles(number: int, *, microsoft: bool = False) -> list[list[Card]]:
    """The sixteen piles of a game number, each from bottom to top. `microsoft` is its prefix `ms`."""
    if microsoft and not 0 < number <= LCRandom31.MAX_SEED:
        raise InputError(f"a PySolFC game number after ms is from 1 to {LCRandom31.MAX_SEED}")
    if not 0 < number < 10**_PYSOL_DIGITS:
        raise InputError(f"a PySolFC game number is at least 1 and has at most {_PYSOL_DIGITS} digits")
    # The package's own `shuffle` function changes generator at another number than the game does.
    generator = LCRandom31(number) if microsoft or number < _FIRST_TWISTER_GAME else MTRandom(number)
    shuffled = generator.shuffle([(deck, card) for deck in (1, 2) for card in _PYSOL_DECK])
    dealt = [card for deck, card in reversed(shuffled) if deck == 2 or card.rank not in (ACE, KING)]
    return [dealt[pile::PILES] for pile in range(PILES)]


def _explain_unknown_game(text: str) -> str:
    if text.lower().startswith("pysol:"):
        return f"{quoted(text)} is not a game: after pysol: comes a game number, such as 123456 or ms123"
    if _PYSOL.fullmatch(text) and not text.isdecimal():
        return f"{quoted(text)} is not a game: write INDEX or SEED:INDEX, or pysol:NUMBER for PySolFC's"
    if re.fullmatch(r"[-+0-9:]+", text):
        return f"{quoted(text)} is not a game: write INDEX or SEED:INDEX, each from 0 to {MAX_NUMBER}"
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


def rules_in_a_name(rules: Rules) -> str:
    """What follows a deal's number, such as `,reshuffles=1`. Empty for the default rules."""
    return "".join(f",{rule}" for rule in spelled_rules(unusual_rules(rules), "="))
