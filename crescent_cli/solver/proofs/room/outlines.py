"""Outlines: the ways in which a win could get and use its finishers.

Chains are numbered as in `chains_of`, and a set of them is a mask.
"""

from collections.abc import Container, Iterator, Sequence
from functools import cache
from itertools import permutations, product
from typing import NamedTuple

from crescent_cli.game.anchors import may_finish
from crescent_cli.game.board import Board
from crescent_cli.game.cards import SUITS
from crescent_cli.game.placed import placed_piles
from crescent_cli.solver.proofs.chains import Chain, distance, low_cards

LAST_RESHUFFLES = 1
"""With no more left than this, the finishers are settled in the present phase."""


class Outline(NamedTuple):
    """What one choice of finishers asks of the play before the next reshuffle, or the end."""

    held: int
    """The chains that leave only as the last of their suit."""
    due: int
    """The chains that have to go."""
    shows_after: list[int]
    """By chain, those that must have gone before it shows. If it is among them, it never does."""
    leaves_after: list[int]


def members(chains: int) -> list[int]:
    return [number for number in range(chains.bit_length()) if chains & (1 << number)]


def outlines_of(board: Board, chains: Sequence[Chain]) -> list[Outline]:
    """Every win fits one of these. Those with the fewest chains due come first."""
    suits = {chain.base.card.suit for chain in chains}
    choices = set()
    for choice in _choices(board, chains, suits):
        held = due = 0
        for one_held, one_due in choice:
            held = held | one_held
            due = due | one_due
        choices.add((held, due))
    found = {(each.held, each.due): each for each in (outline(chains, *choice) for choice in choices)}
    return sorted(found.values(), key=lambda each: (each.due.bit_count(), each.due, each.held))


def _choices(board: Board, chains: Sequence[Chain], suits: set[str]) -> Iterator[Sequence[tuple[int, int]]]:
    """In each choice, every suit has its chain held and its chains due."""
    if board.reshuffles > LAST_RESHUFFLES:
        yield from product(*([(0, due) for due in _first_digs(board, chains, suit)] for suit in suits))
        return
    finishers = cache(lambda suit, later: list(_finishers(board, chains, suit, later)))
    for order in permutations(suits):
        yield from product(*(finishers(suit, frozenset(order[at + 1 :])) for at, suit in enumerate(order)))


def _first_digs(board: Board, chains: Sequence[Chain], suit: str) -> Iterator[int]:
    """The chains due, for each way in which a suit might still pass the finisher rule after the reshuffle."""
    lows = low_cards(board, suit)
    own = (each for pile in placed_piles(board) for each in pile[1:] if each.card.suit == suit)
    if any(each in lows or may_finish(board, each) for each in own):
        yield 0
        return
    # Only bottom cards are left. Once on top, one must be low enough, or be a finisher.
    for bottom in lows:
        ranks = distance(bottom.card)
        yield sum(
            1 << number
            for number, (base, _, _) in enumerate(chains)
            if base.pile == bottom.pile
            and base.height >= max(board.reshuffles - ranks, 1)
            and (ranks or base.card.suit == suit)
        )


def _finishers(
    board: Board, chains: Sequence[Chain], suit: str, later: Container[str]
) -> Iterator[tuple[int, int]]:
    """The chain held and the chains due, for each way to end a suit before the `later` ones."""
    for number, (base, loose, _) in enumerate(chains):
        if base.card.suit != suit:
            continue
        chain = 1 << number
        cards = board.pile(base.pile)
        if base.height >= board.reshuffles:
            under = cards[board.reshuffles : base.height]
            if not distance(base.card) and all(card.suit in later for card in under):
                yield chain, 0 if board.reshuffles else chain
        elif loose and not distance(loose[0]):
            yield 0, 0  # the reshuffle will make it the bottom card
        elif not distance(base.card):
            # The reshuffle will put it on whatever is left in its pile.
            above = (at for at in range(number) if chains[at].base.pile == base.pile)
            in_the_way = sum(1 << at for at in above if chains[at].base.card.suit not in later)
            yield chain, in_the_way | (_cover(chains, number) if loose else 0)
        elif distance(base.card) == 1:
            yield chain, _digging(chains, number)


def _cover(chains: Sequence[Chain], number: int) -> int:
    return 1 << (number - 1) if chains[number].covered else 0


def _digging(chains: Sequence[Chain], number: int) -> int:
    """What has to go to bare a chain's base and, if it is a 2 or a Queen, to put the Ace or King on it."""
    target = chains[number].base.card
    due = _cover(chains, number)
    for at, (base, loose, _) in enumerate(chains):
        for card in (base.card, *loose):
            if distance(target) and not distance(card) and card.is_neighbour(target):
                due |= 1 << at if card == base.card else _cover(chains, at)
    return due


def outline(chains: Sequence[Chain], held: int, due: int) -> Outline:
    """Works out the order: a chain leaves after those above it, and a held one after all its suit."""
    shows_after = [0] * len(chains)
    leaves_after = [0] * len(chains)
    to_finish = dict.fromkeys(SUITS, 0)
    before = None
    while to_finish != before:
        before = dict(to_finish)
        above = 0
        for number, (base, _, covered) in enumerate(chains):
            chain = 1 << number
            shows_after[number] = above = above if covered else 0
            if held & chain:
                above |= to_finish[base.card.suit] & ~chain
            leaves_after[number] = above
            above |= chain
            to_finish[base.card.suit] |= above
    for number in members(due):
        due |= leaves_after[number]
    return Outline(held, due, shows_after, leaves_after)
