"""Cards as people type them, and as other programs print them."""

import re
import unicodedata

from crescent_cli.game.cards import CARDS_BY_NAME, RANKS, UNSEEN, Card
from crescent_cli.notation.words import GARBLED_SYMBOL, SUIT_LETTERS, Line
from crescent_cli.text import quoted

NUMBER_WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
NO_CARD = re.compile(r"-+|\(?(?:empty|none)\)?", re.IGNORECASE)

_CARDS = CARDS_BY_NAME | {str(UNSEEN): UNSEEN}
_RANK = "(?:10|[2-9ATJQK])"
_CARD = re.compile(rf"{_RANK}[CDHS]|\?\?")
_SYMBOL_FIRST = re.compile(f"([♣♦♥♠])({_RANK})")
_SPACED_CARD = re.compile(rf"\b({_RANK}) ([CDHS♣♦♥♠])(?!\w)", re.IGNORECASE)
_MISTYPED_CARD = re.compile(r"[0-9]{1,2}(?!st|nd|rd|th)[^0-9]{1,2}|[ATJQK](?:[^\w]{1,2}|[A-Z])")

_RANK_WORDS = "ace", *NUMBER_WORDS[2:], "jack", "queen", "king"
_RANKS_CALLED = {
    name: letter
    for number, (letter, word) in enumerate(zip(RANKS, _RANK_WORDS, strict=True), start=1)
    for name in (letter.lower(), word, str(number), f"{number:02}")
}
_ANY_RANK = f"(?P<rank>{'|'.join(_RANKS_CALLED)})"
_SHORT_RANK = "(?P<rank>1[0-3]|0?[1-9]|[ATJQK])"
_SUIT_WORD = "(?P<suit>club|diamond|heart|spade)s?"
_SUIT_SIGN = "(?P<suit>[CDHS♣♦♥♠])"
_OTHER_SPELLINGS = [
    re.compile(rf"(?<!\w){pattern}(?!\w)", re.IGNORECASE)
    for pattern in (
        rf"{_ANY_RANK}(?:[ _-]?of)?[ _-]?{_SUIT_WORD}",
        rf"{_SUIT_WORD}[_-]?{_ANY_RANK}",
        rf"{_SUIT_SIGN}_?{_SHORT_RANK}",
        rf"{_SHORT_RANK}[_-]{_SUIT_SIGN}",
        rf"(?P<rank>0[1-9]|1[1-3]){_SUIT_SIGN}",  # a lone 1 is more often a slip for 10 than an Ace
    )
]
_PICTURE = re.compile("[\U0001f0a0-\U0001f0df]")
_OTHER_UNSEEN = re.compile(r"(?<![^ =])(?:\?|xx?)(?= |$)", re.IGNORECASE)


def join_cards(text: str) -> str:
    """Closes the gap in cards typed as `7 ♥` or `10 H`."""
    return _SPACED_CARD.sub(r"\1\2", text)


def respell_cards(text: str) -> str:
    """Also rewrites `H10`, `S12`, `ten of hearts` and the pictures of cards as `cards_in` reads them."""
    text = _PICTURE.sub(_picture_in_words, join_cards(text))
    for spelling in _OTHER_SPELLINGS:
        text = spelling.sub(_standard_name, text)
    return " ".join(_OTHER_UNSEEN.sub(str(UNSEEN), text).split())


def _picture_in_words(picture: re.Match[str]) -> str:
    name = unicodedata.name(picture[0], picture[0]).removeprefix("PLAYING CARD ")
    return f" {UNSEEN if name == 'BACK' else name} "


def _standard_name(card: re.Match[str]) -> str:
    rank = _RANKS_CALLED.get(card["rank"].lower())
    return rank + card["suit"][0].upper() if rank else card[0]


def cards_in(word: str) -> list[Card]:
    """The card that a word names, or the several of `7♥8♠`. Empty if it is anything else."""
    word = word.upper()
    if symbol_first := _SYMBOL_FIRST.fullmatch(word):
        word = symbol_first[2] + symbol_first[1]
    word = word.translate(SUIT_LETTERS)
    names = _CARD.findall(word)
    return [_CARDS[name.replace("10", "T")] for name in names] if "".join(names) == word else []


def looks_like_a_card(word: str) -> bool:
    """A card, or a mistyped one such as `7X`, `1H` or `K?`."""
    return bool(cards_in(word) or _MISTYPED_CARD.fullmatch(word))


def read_cards(line: Line, words: list[str]) -> list[Card]:
    """The cards that words name. Every word must be one."""
    cards: list[Card] = []
    for word in words:
        if not (named := cards_in(word)):
            remedy = "write a rank (A, 2 to 10, T, J, Q, K) and a suit (C, D, H, S), as in 7H"
            if "?" in word or "\ufffd" in word or GARBLED_SYMBOL.search(word):
                remedy = "if its suit symbol was lost in saving, save as UTF-8 or write C, D, H, S"
            elif cards and not looks_like_a_card(word):
                remedy += ", or start a note with #"
            raise line.error(f"{quoted(word)} is not a card: {remedy}")
        cards += named
    return cards
