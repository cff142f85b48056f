"""Positions for tests: laid out by hand, or drawn at random."""

import random
from collections import Counter

from hypothesis import strategies as st
from support import cards, vectors

from crescent_cli import Board, Card, Move, Rules
from crescent_cli.game.cards import SUITS
from crescent_cli.game.shuffle import PACK

RULES = st.builds(Rules, st.integers(0, 9), st.booleans(), st.booleans())


def off_foundations(up, down):
    """The cards that are on the piles when the foundations show these."""
    climbed = [Card(rank, top.suit) for top in up for rank in range(2, top.rank + 1)]
    descended = [Card(rank, top.suit) for top in down for rank in range(top.rank, 13)]
    return Counter(PACK) - Counter(climbed + descended)


def layout(*piles, up="", down="", **rules):
    """These piles first. The other cards go in pile 16, under a spade, which the tests leave alone."""
    stacks, up, down = [cards(pile.split()) for pile in piles], cards(up.split()), cards(down.split())
    rest = off_foundations(up, down) - Counter(card for stack in stacks for card in stack)
    last = sorted(rest.elements(), key=lambda card: card == Card(7, "S"))
    return Board([*stacks, *[[]] * (15 - len(stacks)), last], up=up, down=down, rules=Rules(**rules))


def endgame(*piles, up="", down="", **rules):
    """These piles and no other card. Foundations that are not named are complete."""
    stacks = [cards(pile.split()) for pile in piles]
    tops = [
        {suit: Card(last, suit) for suit in SUITS} | {card.suit: card for card in cards(named.split())}
        for named, last in ((up, 13), (down, 1))
    ]
    empty = [[]] * (16 - len(stacks))
    return Board(stacks + empty, up=tops[0].values(), down=tops[1].values(), rules=Rules(**rules))


def scattered(seed, rules, *, most=12, suits=SUITS, piles=16):
    """Each foundation of `suits` lacks up to `most` cards, which lie anywhere on the first `piles`."""
    rng = random.Random(seed)
    up = [Card(13 - rng.randint(0, most) * (suit in suits), suit) for suit in SUITS]
    down = [Card(1 + rng.randint(0, most) * (suit in suits), suit) for suit in SUITS]
    loose = list(off_foundations(up, down).elements())
    rng.shuffle(loose)
    stacks = [[] for _ in range(16)]
    for card in loose:
        stacks[rng.randrange(piles)].append(card)
    return Board(stacks, up=up, down=down, rules=rules)


def any_position():
    """From a full table to a won one, under any rules."""
    return st.builds(
        scattered, st.integers(1000, 10**9), RULES, most=st.integers(0, 12), piles=st.integers(1, 16)
    )


def known_win():
    """A GAME, and the moves with which PySolFC saw it won."""
    vector = next(vector for vector in vectors("pysolfc_deals") if vector.get("win"))
    return vector["game"], [Move.parse(word) for word in vector["win"].split()]
