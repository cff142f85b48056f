"""Board files. Any spelling of a board is read; a board that does not add up is never guessed at."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from crescent_cli.errors import InputError
from crescent_cli.game.board import Board
from crescent_cli.game.cards import ACE, KING, Card
from crescent_cli.game.deals import PACK
from crescent_cli.game.moves import PILE_NUMBERS
from crescent_cli.game.rules import PILE_SIZE, PILES, Rules
from crescent_cli.notation.settings import (
    FOUNDATION_SETTINGS,
    read_cards,
    read_setting,
    refuse_hidden_setting,
)
from crescent_cli.notation.words import (
    Line,
    counted,
    join_cards,
    lines_of,
    looks_like_a_card,
    quoted,
    split_lines,
)

_LABEL = re.compile(
    r"(?:- )?(?:(?:pile|column|col|stack|p)[ _-]?#?)?\(?(?P<number>[0-9]{1,3})(?: ?[:.)=-]+ ?| |$)", re.I
)
_NO_CARD = re.compile(r"-+|\(?(?:empty|none)\)?", re.IGNORECASE)
_HEADING = re.compile(r"(?:piles|tableau|foundations|rules) ?:?", re.IGNORECASE)
# Far more than any real board has. They bound the time spent on a file that is something else.
_MOST_TITLE_LINES = 20
_LONGEST_LINE = 2000
_CARDS_LOCATED = 3


@dataclass
class _Pile:
    line: Line
    label: int | None
    cards: list[Card]


@dataclass
class _Draft:
    """What the lines read so far have said."""

    piles: list[_Pile] = field(default_factory=list)
    settings: dict[str, Any] = field(default_factory=dict)
    titles: list[Line] = field(default_factory=list)
    awaiting_cards: bool = False  # the last line was a label alone

    def read(self, line: Line) -> None:
        if len(line.text) > _LONGEST_LINE:
            raise line.error("this is too long for a line of a board: write one pile on each line")
        if setting := read_setting(line):
            if self.settings.setdefault(setting.name, setting.value) != setting.value:
                raise line.error(f"'{setting.name}' was already given another value: keep one of the two")
        elif not _HEADING.fullmatch(line.text):
            self._read_pile_or_title(line)

    def _read_pile_or_title(self, line: Line) -> None:
        text = join_cards(line.text)
        match = _LABEL.match(text)
        label = int(match["number"]) if match else None
        words = text[match.end() if match else 0 :].split()
        names = [word.rstrip(".") or word for word in words if not _NO_CARD.fullmatch(word)]
        if not self.piles and len(self.titles) < _MOST_TITLE_LINES and _is_title(label, names):
            refuse_hidden_setting(line)
            self.titles.append(line)
            return
        if label is None and names and not any(map(looks_like_a_card, names)):
            raise line.error(f"{quoted(line.text)} is not a pile or a setting: start a comment with #")
        self._add_pile(_Pile(line, label, read_cards(line, names)))
        self.awaiting_cards = not words

    def _add_pile(self, pile: _Pile) -> None:
        if self.awaiting_cards and pile.label is None:
            pile.label = self.piles.pop().label
        if pile.label is not None and pile.label not in PILE_NUMBERS:
            raise pile.line.error(f"there is no pile {pile.label}: number the piles from 1 to {PILES}")
        for other in self.piles:
            if pile.label is not None and pile.label == other.label:
                raise pile.line.error(f"pile {pile.label} is already on line {other.line.number}")
        if len(self.piles) == PILES:
            first = self.piles[0].line.number
            raise pile.line.error(f"this makes {PILES + 1} piles since line {first}, but a board has {PILES}")
        self.piles.append(pile)


def _is_title(label: int | None, words: list[str]) -> bool:
    """A pile with a mistake in it is still mostly cards; a title or a row of column names is not."""
    if not words:
        return label is not None and label > PILES
    cards = sum(map(looks_like_a_card, words))
    return cards < len(words) / 2 or (cards == 1 and len(words) == 2 and label is None)


def parse_board(text: str, *, top_first: bool = False, **given_rules: Any) -> Board:
    """The board in a text. `given_rules`, which are fields of `Rules`, override the text's own."""
    draft = _Draft()
    for line in lines_of(text):
        draft.read(line)
    piles = [pile.cards[::-1] if top_first else pile.cards for pile in _in_order(draft)]
    options = dict(draft.settings)
    up, down = (options.pop(name, ()) for name in FOUNDATION_SETTINGS)
    rules = Rules(**options | given_rules)
    try:
        return Board(piles, up=up, down=down, rules=rules)
    except InputError as miscount:
        raise InputError(_explain_miscount(draft, str(miscount))) from None


def split_after_board(text: str) -> tuple[str, list[str]]:
    """The text of a board, and the lines that follow it."""
    draft, lines = _Draft(), split_lines(text)
    for line in lines_of(text):
        if len(draft.piles) == PILES and not draft.awaiting_cards and not read_setting(line):
            return "\n".join(lines[: line.number - 1]), lines[line.number - 1 :]
        draft.read(line)
    return text, []


def _in_order(draft: _Draft) -> list[_Pile]:
    piles = draft.piles
    if len(piles) != PILES:
        raise InputError(_explain_too_few_piles(draft))
    if all(pile.label for pile in piles):
        return sorted(piles, key=lambda pile: pile.label or 0)
    for number, pile in enumerate(piles, start=1):
        if pile.label not in (None, number):
            raise pile.line.error(
                f"this is labelled {pile.label} but comes as pile {number}: label every pile, or none"
            )
    return piles


def _explain_too_few_piles(draft: _Draft) -> str:
    piles = draft.piles
    skipped = f"line {draft.titles[-1].number}, {quoted(draft.titles[-1].text)}," if draft.titles else ""
    if not piles:
        found = (
            f"{skipped} is not a pile" if skipped else "it has no piles" if draft.settings else "it is empty"
        )
        return f"{found}: a board has {PILES} piles, one on each line, such as '1: 8S KC 4H QS 8S 5H'"
    labels = {pile.label for pile in piles}
    if len(piles[0].cards) >= PILES:
        remedy = "write each pile on a line of its own, not in a column"
    elif None in labels:
        remedy = "write one pile on each line, and - for an empty one"
    else:
        missing = ", ".join(str(number) for number in PILE_NUMBERS if number not in labels)
        remedy = f"add pile {missing}, with - if it is empty"
    first, last = piles[0].line.number, piles[-1].line.number
    where = f"line {first}" if first == last else f"lines {first} to {last}"
    note = f" ({skipped} was read as a title)" if skipped else ""
    return f"{where}: found {counted(len(piles), 'pile')}, but a board has {PILES}: {remedy}{note}"


def _explain_miscount(draft: _Draft, miscount: str) -> str:
    """Adds the likely cause, and the lines to look at, to the board's own complaint."""
    on_piles = Counter(card for pile in draft.piles for card in pile.cards)
    expected = Counter(PACK) - _played_to_foundations(draft)
    if surplus := on_piles - expected:
        places = [f"{card} is on {_lines_holding(draft, card)}" for card in list(surplus)[:_CARDS_LOCATED]]
        return f"{miscount}: {'; '.join(places)}"
    missing = list(map(str, (expected - on_piles).elements()))
    lack = f"the board lacks {', '.join(missing[:_CARDS_LOCATED])}"
    if len(missing) > _CARDS_LOCATED:
        lack += f" and {len(missing) - _CARDS_LOCATED} more"
    absent = " and ".join(f"'{name}:'" for name in FOUNDATION_SETTINGS if name not in draft.settings)
    if not absent:
        return f"{lack}: check the piles, and the foundations' top cards"
    advice = f"A part-played board needs its foundations' top cards, after {absent}"
    short = [pile for pile in draft.piles if len(pile.cards) != PILE_SIZE]
    if len(short) == 1:
        size = f"line {short[0].line.number} has {counted(len(short[0].cards), 'card')}"
        return f"{size}: {lack}. {advice}"
    return f"the piles hold only {on_piles.total()} of a deal's {len(PACK)} cards. {advice}"


def _played_to_foundations(draft: _Draft) -> Counter[Card]:
    climbed = [
        Card(r, top.suit) for top in draft.settings.get("up", ()) for r in range(ACE + 1, top.rank + 1)
    ]
    descended = [Card(r, top.suit) for top in draft.settings.get("down", ()) for r in range(top.rank, KING)]
    return Counter(climbed + descended)


def _lines_holding(draft: _Draft, card: Card) -> str:
    numbers = [str(pile.line.number) for pile in draft.piles if card in pile.cards]
    on_foundation = card.rank in (ACE, KING) or card in _played_to_foundations(draft)
    lines = f"line{'s' if len(numbers) > 1 else ''} {', '.join(numbers)}"
    return f"{lines} and in a foundation" if on_foundation else lines
