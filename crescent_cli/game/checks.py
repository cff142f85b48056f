"""What a new board is checked for. Each fault raises an `InputError` that names it."""

from collections import Counter
from collections.abc import Container, Iterable, Sequence

from crescent_cli.errors import InputError
from crescent_cli.game.cards import CARDS_BY_NAME, UNSEEN, Card
from crescent_cli.game.moves import Place
from crescent_cli.text import joined

TWO_DECKS = Counter(dict.fromkeys(CARDS_BY_NAME.values(), 2))
_COUNT_WORDS = {0: "no", 1: "only one", 3: "three", 4: "four"}
_MISCOUNTS_SHOWN = 8


def as_cards(items: Iterable[Card], allowed: Container[Card] = TWO_DECKS) -> tuple[Card, ...]:
    cards = tuple(items)
    for card in cards:
        if not isinstance(card, Card) or card not in allowed:
            if card is UNSEEN:
                raise InputError(f"{card} can only lie on a pile of a View")
            shown = tuple(card) if isinstance(card, Card) else card
            raise InputError(f"{shown!r} is not a card: give Card(7, 'H'), or read text with Board.parse")
    return cards


def by_foundation(direction: str, cards: Iterable[Card]) -> dict[Place, Card]:
    tops: dict[Place, Card] = {}
    for card in as_cards(cards):
        if other := tops.get(direction + card.suit):
            raise InputError(f"{direction} has both {other} and {card}: give one top card for each suit")
        tops[direction + card.suit] = card
    return tops


def require_two_decks(cards: Iterable[Card]) -> None:
    """Unseen cards may stand for any that are missing."""
    counts = Counter(cards)
    unseen = counts.pop(UNSEEN, 0)
    if wrong := [card for card in TWO_DECKS if counts[card] > 2 or (counts[card] < 2 and not unseen)]:
        wrong.sort(key=lambda card: -counts[card])
        phrases = [f"{_COUNT_WORDS.get(counts[card], counts[card])} {card}" for card in wrong]
        if len(phrases) > _MISCOUNTS_SHOWN:
            phrases[_MISCOUNTS_SHOWN - 1 :] = [f"{len(phrases) - _MISCOUNTS_SHOWN + 1} more wrong counts"]
        found = joined(phrases)
        raise InputError(f"the board has {found}, but its piles and foundations must hold two of each card")
    if unseen != (missing := TWO_DECKS.total() - counts.total()):
        raise InputError(
            f"the board has {unseen} {UNSEEN}, but the cards that it names leave {missing} unseen"
        )


def as_unseen_counts(counts: Iterable[int], piles: Sequence[Sequence[Card]]) -> tuple[int, ...]:
    counts = tuple(counts)
    if len(counts) != len(piles):
        raise InputError(f"unseen needs a number for each of the {len(piles)} piles, not {len(counts)}")
    for number, (count, pile) in enumerate(zip(counts, piles, strict=True), start=1):
        if count not in (possible := range(max(len(pile), 1))):
            raise InputError(f"pile {number} can have from 0 to {possible[-1]} unseen cards, not {count!r}")
    return tuple(map(int, counts))
