"""Steps on the plain board: a suit's arrangements, and an exact search for any way forward.

That search tells a hard position from one that only goes in circles.

A move is *reversible* if it can be played straight back: a transfer, a take-back, or a move of a card
that lies on a neighbour, unless that card goes to a foundation with take-backs off. Any other move ends a
chain or leaves fewer cards for good, so no position before it can come again. Reversible moves neither
cover nor uncover a card of another suit, so each suit is searched alone, and with no cap.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from operator import attrgetter
from typing import NamedTuple

from crescent_cli.game.board import Board
from crescent_cli.game.cards import ACE, KING, SUITS
from crescent_cli.game.moves import PILE_NUMBERS, Move, Place
from crescent_cli.game.placed import Placed, base_of

Arrangement = tuple[bytes, ...]
"""The ranks in one suit's top chains, then in its up and its down foundation, each from the bottom."""

_ONE_APART = (1, KING - ACE)


class Option(NamedTuple):
    """A legal move between two stacks of an arrangement."""

    source: int
    target: int
    prepares: bool  # since the card is loose, or on a foundation
    reversible: bool


class Reached(NamedTuple):
    route: tuple[Move, ...]
    stacks: Arrangement
    options: list[Option]


class Suit:
    """The places where one suit's cards can move, and the rules between them."""

    def __init__(self, board: Board, suit: str, pinned: Iterable[Placed] = ()) -> None:
        """A `pinned` card is taken for a base, so no preparing move shifts it."""
        piles = [number for number in PILE_NUMBERS if (top := board.top(number)) and top.suit == suit]
        self.places: list[Place] = [*piles, "up" + suit, "down" + suit]
        self.heights = {place: base_of(board, place).height for place in piles}
        """Of the card that each pile's stack starts from."""
        for each in pinned:
            if each.pile in piles:
                self.heights[each.pile] = max(self.heights[each.pile], each.height)
        stacks = [board.pile(pile)[height:] for pile, height in self.heights.items()]
        stacks += map(board.pile, self.places[-2:])
        self.start = tuple(bytes(card.rank for card in stack) for stack in stacks)
        self._up, self._down = len(piles), len(piles) + 1
        self._transfer, self._takeback = board.transfer, board.takeback

    def options(self, stacks: Arrangement) -> Iterator[Option]:
        tops = [stack[-1] for stack in stacks]
        for source, rank in enumerate(tops):
            from_pile = source < self._up
            loose = len(stacks[source]) > 1
            if not from_pile and not loose:
                continue  # a foundation's starting card
            if from_pile or self._transfer:
                reversible = loose and (self._takeback or not from_pile)
                if rank == tops[self._up] + 1:
                    yield Option(source, self._up, loose, reversible)
                if rank == tops[self._down] - 1:
                    yield Option(source, self._down, loose, reversible)
            if from_pile or self._takeback:
                for target in range(self._up):
                    if abs(rank - tops[target]) in _ONE_APART:
                        yield Option(source, target, loose, loose)

    def move(self, option: Option) -> Move:
        return Move(self.places[option.source], self.places[option.target])

    def arrangements(self, may_make: Callable[[Option], bool]) -> Iterator[Reached]:
        """Those that such moves lead to, nearest first."""
        seen = {self.start}
        queue: deque[tuple[tuple[Move, ...], Arrangement]] = deque([((), self.start)])
        while queue:
            route, stacks = queue.popleft()
            options = list(self.options(stacks))
            yield Reached(route, stacks, options)
            for option in filter(may_make, options):
                if (after := _moved(stacks, option)) not in seen:
                    seen.add(after)
                    queue.append(((*route, self.move(option)), after))

    def ways_forward(self) -> Iterator[list[Move] | None]:
        """For each arrangement that reversible moves reach, a way forward through it, or None."""
        for route, _, options in self.arrangements(attrgetter("reversible")):
            last = next((option for option in options if not option.reversible), None)
            yield [*route, self.move(last)] if last else None


def _moved(stacks: Arrangement, option: Option) -> Arrangement:
    after = list(stacks)
    after[option.target] += stacks[option.source][-1:]
    after[option.source] = stacks[option.source][:-1]
    return tuple(after)


def find_step(board: Board) -> list[Move] | None:
    """Reversible moves and then one that is not, or None if there is no such step. Never a reshuffle."""
    # The suits take turns, so that one with very many arrangements cannot hide another's easy move.
    searches = deque(Suit(board, suit).ways_forward() for suit in SUITS)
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
