"""An exact search for any way forward, which tells a hard position from one that only goes in circles.

A move is *reversible* if it can be played straight back: a transfer, a take-back, or a move of a card
that lies on a neighbour, unless that card goes to a foundation with take-backs off. Any other move ends a
chain or leaves fewer cards for good, so no position before it can come again. Reversible moves neither
cover nor uncover a card of another suit, so each suit is searched alone, and with no cap.
"""

from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from crescent_cli.game.board import Board
from crescent_cli.game.cards import ACE, KING, SUITS, Card
from crescent_cli.game.moves import PILE_NUMBERS, Move, Place

Arrangement = tuple[bytes, ...]
"""The ranks in one suit's top chains, then in its up and its down foundation, each from the bottom."""

_ONE_APART = (1, KING - ACE)


class _Option(NamedTuple):
    """A legal move between two stacks of an arrangement."""

    source: int
    target: int
    reversible: bool


class _Suit:
    """The places where one suit's cards can move, and the rules between them."""

    def __init__(self, board: Board, suit: str) -> None:
        piles = [number for number in PILE_NUMBERS if (top := board.top(number)) and top.suit == suit]
        self.places: list[Place] = [*piles, "up" + suit, "down" + suit]
        self.start = tuple(_top_chain(board.pile(place)) for place in self.places)
        self._up, self._down = len(piles), len(piles) + 1
        self._transfer, self._takeback = board.transfer, board.takeback

    def options(self, stacks: Arrangement) -> Iterator[_Option]:
        tops = [stack[-1] for stack in stacks]
        for source, rank in enumerate(tops):
            from_pile = source < self._up
            loose = len(stacks[source]) > 1
            if not from_pile and not loose:
                continue  # a foundation's starting card
            if from_pile or self._transfer:
                reversible = loose and (self._takeback or not from_pile)
                if rank == tops[self._up] + 1:
                    yield _Option(source, self._up, reversible)
                if rank == tops[self._down] - 1:
                    yield _Option(source, self._down, reversible)
            if from_pile or self._takeback:
                for target in range(self._up):
                    if abs(rank - tops[target]) in _ONE_APART:
                        yield _Option(source, target, loose)

    def search(self) -> Iterator[list[Move] | None]:
        """Breadth first. Yields None for each arrangement that has no way forward, or else that way."""
        reached: dict[Arrangement, tuple[Arrangement, _Option] | None] = {self.start: None}
        queue = deque([self.start])
        while queue:
            stacks = queue.popleft()
            for option in self.options(stacks):
                if not option.reversible:
                    path = [option]
                    while before := reached[stacks]:
                        stacks, option = before
                        path.append(option)
                    yield [Move(self.places[o.source], self.places[o.target]) for o in reversed(path)]
                    return
                if (after := _moved(stacks, option)) not in reached:
                    reached[after] = stacks, option
                    queue.append(after)
            yield None


def _top_chain(cards: tuple[Card, ...]) -> bytes:
    first = len(cards) - 1
    while first and cards[first].is_neighbour(cards[first - 1]):
        first -= 1
    return bytes(card.rank for card in cards[first:])


def _moved(stacks: Arrangement, option: _Option) -> Arrangement:
    after = list(stacks)
    after[option.target] += stacks[option.source][-1:]
    after[option.source] = stacks[option.source][:-1]
    return tuple(after)


def find_step(board: Board) -> list[Move] | None:
    """Reversible moves and then one that is not, or None if there is no such step. Never a reshuffle."""
    # The suits take turns, so that one with very many arrangements cannot hide another's easy move.
    searches = deque(_Suit(board, suit).search() for suit in SUITS)
    while searches:
        search = searches.popleft()
        for step in search:
            if step:
                return step
            searches.append(search)
            break
    return None


def is_over(board: Board) -> bool:
    """Not won, no reshuffle is left, and every move that remains goes round in circles."""
    return not board.won and not board.reshuffles and find_step(board) is None
