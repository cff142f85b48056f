"""A board as it is read, a line at a time, and where to look when it does not add up."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, NamedTuple

from crescent_cli.errors import InputError
from crescent_cli.game.cards import ACE, KING, UNSEEN, Card
from crescent_cli.game.checks import TWO_DECKS
from crescent_cli.game.moves import PILE_NUMBERS
from crescent_cli.game.rules import PILE_SIZE, PILES
from crescent_cli.game.shuffle import PACK
from crescent_cli.notation.cards import (
    NO_CARD,
    cards_in,
    join_cards,
    looks_like_a_card,
    read_cards,
    respell_cards,
)
from crescent_cli.notation.layouts import without_notes
from crescent_cli.notation.settings import FOUNDATION_SETTINGS, add_settings, read_settings
from crescent_cli.notation.words import Line
from crescent_cli.text import counted, quoted

_LABEL = re.compile(
    r"(?:- )?(?:(?:pile|column|col|stack|p)[ _-]?#?)?\(?(?P<number>[0-9]{1,3})(?: ?[:.)=-]+ ?| |$)", re.I
)
_LABEL_LAST = re.compile(r" (?:pile ?#?)?\(?(?P<number>[0-9]{1,2})(?:\.0+)?\)?$", re.IGNORECASE)
_HEADING = re.compile(r"(?:piles|tableau|foundations|rules) ?:?", re.IGNORECASE)
# Piles that do not fit foundations at their start are refused later, with what to write instead.
_FOUNDATIONS = re.compile(r"(?:foundations?|aces|kings)[ :=]+(?:\S{2,3}(?: |$)){4,}", re.IGNORECASE)
# Far more than any real board has. They bound the time spent on a file that is something else.
_MOST_TITLE_LINES = 20
MOST_LINES = 200
LONGEST_LINE = 2000
_CARDS_LOCATED = 3


@dataclass
class _Pile:
    line: Line
    label: int | None
    cards: list[Card]


@dataclass
class Draft:
    """What the lines read so far have said."""

    # Whether most cards are spelled like `H10`, `ten of hearts` or `??`. If not, a title may have such words.
    respelled: bool
    piles: list[_Pile] = field(default_factory=list)
    settings: dict[str, Any] = field(default_factory=dict)
    titles: list[Line] = field(default_factory=list)
    awaiting_cards: bool = False  # the last line was a label alone

    def read(self, line: Line) -> None:
        if len(line.text) > LONGEST_LINE:
            raise line.error("this is too long for a line of a board: write one pile on each line")
        settings = read_settings(line)
        add_settings(self.settings, line, settings)
        if _FOUNDATIONS.fullmatch(respell_cards(line.text)):
            self.titles.append(line)
        elif not settings and not _HEADING.fullmatch(line.text):
            self._read_pile_or_title(without_notes(line, self.titles[-1] if self.titles else None))

    def _read_pile_or_title(self, line: Line) -> None:
        label, words = _label_and_words(respell_cards(line.text))
        if not self.piles and self._is_title(line):
            if len(self.titles) < _MOST_TITLE_LINES:
                self.titles.append(line)
                return
            _refuse_unread_piles(self)
        names = _names(words)
        if label is None and names and not any(map(looks_like_a_card, names)):
            raise line.error(f"{quoted(line.text)} is not a pile or a setting: start a comment with #")
        self._add_pile(_Pile(line, label, read_cards(line, names)))
        self.awaiting_cards = not words

    def _is_title(self, line: Line) -> bool:
        """A pile with a mistake in it is still mostly cards; a title or a row of column names is not."""
        label, words = _label_and_words(respell_cards(line.text))
        if not (self.respelled or (label is not None and all(map(cards_in, words)))):
            label, plain = _label_and_words(join_cards(line.text))
            words = [word for word in plain if word.strip("?-")]  # `?` may be a letter lost in saving
            if _names(plain) and not words:
                return True
        if not (names := _names(words)):
            return label is not None and label > PILES
        cards = sum(map(looks_like_a_card, names))
        return cards < len(names) / 2 or (cards == 1 and len(names) == 2 and label is None)

    def _add_pile(self, pile: _Pile) -> None:
        if self.awaiting_cards and pile.label is None:
            pile.label = self.piles.pop().label
        if pile.label is not None and pile.label > PILES:
            raise pile.line.error(f"there is no pile {pile.label}: number the piles from 1 to {PILES}")
        for other in self.piles:
            if pile.label is not None and pile.label == other.label:
                raise pile.line.error(f"pile {pile.label} is already on {other.line.place}")
        if len(self.piles) == PILES:
            first = self.piles[0].line.place
            raise pile.line.error(
                f"this makes {PILES + 1} piles since {first}, but a board has {PILES}. "
                "Foundations go after 'up:' and 'down:'"
            )
        self.piles.append(pile)


def _label_and_words(text: str) -> tuple[int | None, list[str]]:
    if match := _LABEL.match(text):
        return int(match["number"]), text[match.end() :].split()
    if match := _LABEL_LAST.search(text):
        words = text[: match.start()].split()
        if all(map(cards_in, _names(words))):
            return int(match["number"]), words
    return None, text.split()


def _names(words: list[str]) -> list[str]:
    return [word.rstrip(".") or word for word in words if not NO_CARD.fullmatch(word)]


def first_lines(lines: Iterable[Line]) -> list[Line]:
    """As many as any board needs, to look at together."""
    return [line for line in islice(lines, MOST_LINES) if len(line.text) <= LONGEST_LINE]


def new_draft(lines: list[Line]) -> Draft:
    """An empty draft, for a text that starts with these lines."""
    plain = [cards_in(word) for line in lines for word in join_cards(line.text).split()]
    every = [cards_in(word) for line in lines for word in respell_cards(line.text).split()]
    usual = sum(bool(cards) and UNSEEN not in cards for cards in plain)
    return Draft(respelled=sum(map(bool, every)) > 2 * usual)


def piles_of(draft: Draft, top_first: bool) -> list[list[Card]]:
    """Piles 1 to 16, each from bottom to top."""
    piles = []
    for pile in _by_number(draft):
        cards = pile.cards[::-1] if top_first else pile.cards
        if cards[-2:] == [UNSEEN, UNSEEN] and cards[0] != UNSEEN:
            remedy = "drop --top-first" if top_first else "add --top-first if the top card comes first"
            raise pile.line.error(f"{cards[0]} is buried by unseen cards: {remedy}")
        piles.append(cards)
    return piles


def _by_number(draft: Draft) -> list[_Pile]:
    piles = draft.piles
    if len(piles) != PILES:
        _refuse_unread_piles(draft)
        raise InputError(_explain_too_few_piles(draft))
    labels = {pile.label for pile in piles}
    if labels in ({*PILE_NUMBERS}, {*range(PILES)}):  # programs may count from 0
        return sorted(piles, key=lambda pile: pile.label or 0)
    for number, pile in enumerate(piles, start=1):
        if pile.label == 0:
            raise pile.line.error(f"there is no pile 0: number the piles from 1 to {PILES}")
        if pile.label not in (None, number) and None in labels:
            raise pile.line.error(
                f"this is labelled {pile.label} but comes as pile {number}: label every pile, or none"
            )
    return piles


def _refuse_unread_piles(draft: Draft) -> None:
    """Piles whose cards are all in an unknown spelling have passed for titles. Blames the first."""
    rows = [(line, *_label_and_words(respell_cards(line.text))) for line in draft.titles]
    labels = [label for _, label, _ in rows] + [pile.label for pile in draft.piles]
    sizes = Counter(len(words) for _, _, words in rows)
    for (line, label, words), following in zip(rows, labels[1:], strict=False):
        numbered = label is not None and following == label + 1
        if numbered or (label is None and not any(labels) and sizes[len(words)] >= PILES // 2):
            read_cards(line, _names(words))


def _explain_too_few_piles(draft: Draft) -> str:
    piles = draft.piles
    title = draft.titles[-1 if piles else 0] if draft.titles else None
    skipped = f"{title.place}, {quoted(title.text)}," if title else ""
    if not piles:
        nothing = "it has no piles" if draft.settings else "it is empty"
        found = f"{skipped} is not a pile" if skipped else nothing
        return f"{found}: a board has {PILES} piles, one on each line, such as '1: 8S KC 4H QS 8S 5H'"
    labels = {pile.label for pile in piles}
    if len(piles[0].cards) >= PILES:
        remedy = f"write each pile on a line of its own, or in one of {PILES} columns"
    elif None in labels:
        remedy = "write one pile on each line, and - for an empty one"
    else:
        missing = ", ".join(str(number) for number in PILE_NUMBERS if number not in labels)
        remedy = f"add pile {missing}, with - if it is empty"
    first, last = piles[0].line.number, piles[-1].line.number
    where = f"line {first}" if first == last else f"lines {first} to {last}"
    note = f" ({skipped} was read as a title)" if skipped else ""
    return f"{where}: found {counted(len(piles), 'pile')}, but a board has {PILES}: {remedy}{note}"


class Surplus(NamedTuple):
    card: Card
    copies: int
    lines: dict[int, Line]
    """Those that hold it, by their pile's number."""


class MiscountError(InputError):
    """A board does not have two of each card."""

    def __init__(self, message: str, missing: Iterable[Card] = (), surplus: Iterable[Surplus] = ()) -> None:
        super().__init__(message)
        self.missing = list(missing)
        """Empty if unseen cards may stand for them."""
        self.surplus = list(surplus)


def miscount_error(draft: Draft, complaint: str) -> MiscountError:
    """Adds the likely cause, and the lines to look at, to the board's own complaint."""
    on_piles = Counter(card for pile in draft.piles for card in pile.cards)
    unseen = on_piles.pop(UNSEEN, 0)
    expected = Counter(PACK) - _played_to_foundations(draft)
    surplus = []
    for card, extra in (on_piles - expected).items():
        piles = enumerate(_by_number(draft), start=1)
        lines = {number: pile.line for number, pile in piles if card in pile.cards}
        surplus.append(Surplus(card, TWO_DECKS[card] + extra, lines))
    missing = list((expected - on_piles).elements())
    if surplus:
        places = [f"{card} is on {_lines_holding(draft, card)}" for card, _, _ in surplus[:_CARDS_LOCATED]]
        message = f"{complaint}: {'; '.join(places)}"
    else:
        message = _explain_shortage(draft, complaint, missing)
    return MiscountError(message, [] if unseen else missing, surplus)


def _explain_shortage(draft: Draft, complaint: str, missing: list[Card]) -> str:
    if all(len(pile.cards) == 1 for pile in draft.piles) and len(missing) > PILES:
        return "each pile has only one card: write ?? for each hidden one, as in '1: ?? ?? ?? ?? ?? 7H'"
    cards = [card for pile in draft.piles for card in pile.cards]
    unseen = UNSEEN in cards
    lack = f"the board lacks {', '.join(map(str, missing[:_CARDS_LOCATED]))}"
    if len(missing) > _CARDS_LOCATED:
        lack += f" and {len(missing) - _CARDS_LOCATED} more"
    if unseen:
        lack = complaint
    absent = " and ".join(f"'{name}:'" for name in FOUNDATION_SETTINGS if name not in draft.settings)
    short = [pile for pile in draft.piles if len(pile.cards) != PILE_SIZE]
    if len(short) == 1:
        lack = f"{short[0].line.place} has {counted(len(short[0].cards), 'card')}: {lack}"
    if not absent:
        return f"{lack}: check the piles, and the foundations' top cards"
    advice = f"A part-played board needs its foundations' top cards, after {absent}"
    if unseen or len(short) == 1:
        return f"{lack}. {advice}"
    return f"the piles hold only {len(cards)} of a deal's {len(PACK)} cards. {advice}"


def _played_to_foundations(draft: Draft) -> Counter[Card]:
    up, down = (draft.settings.get(name, ()) for name in FOUNDATION_SETTINGS)
    climbed = [Card(rank, top.suit) for top in up for rank in range(ACE + 1, top.rank + 1)]
    return Counter(climbed + [Card(rank, top.suit) for top in down for rank in range(top.rank, KING)])


def _lines_holding(draft: Draft, card: Card) -> str:
    kind = draft.piles[0].line.place.split()[0]  # line, column or pile
    numbers = [pile.line.place.partition(" ")[2] for pile in draft.piles if card in pile.cards]
    on_foundation = card.rank in (ACE, KING) or card in _played_to_foundations(draft)
    lines = f"{kind}{'s' if len(numbers) > 1 else ''} {', '.join(numbers)}"
    return f"{lines} and in a foundation" if on_foundation else lines
