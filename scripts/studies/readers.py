"""Two plain players, written from the text of docs/how-to-win.md. They use nothing of the engine's.

A quotation is a sentence of that guide, and the code under it does what the sentence says. Where the guide
leaves a tie, `pick` settles it. The options come in the order of the guide's fine print.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice
from random import Random
from typing import NamedTuple, TypeVar

from crescent_cli import Board, Policy
from crescent_cli.game.cards import ACE, KING, NEIGHBOURS, SUITS, Card
from crescent_cli.game.moves import PILE_NUMBERS, PLACES, Move, Place

Option = TypeVar("Option")
Table = dict[Place, tuple[Card, ...]]
Anchors = dict[Place, int]
"""For each pile that has an anchor, the height of its highest."""
Stacks = tuple[bytes, ...]
"""The ranks in each of a suit's places, from the lowest card that preparing moves can uncover."""
Route = tuple[Move, ...]

MOST_ARRANGEMENTS = 10_000
"""The one limit that the guide lacks. A rare suit has millions, which would take many minutes."""


class Suit(NamedTuple):
    """All that one suit's preparing moves depend on, so that its routes can be remembered."""

    places: tuple[Place, ...]  # its piles, and then its up and its down foundation
    stacks: Stacks
    takeback: bool
    transfer: bool


class Step(NamedTuple):
    suit: str
    pile: Place
    preparing: int
    moves: Route  # with the tidying after it
    gained: int
    moves_anchor: bool
    end: Table


class ShortReader(Policy):
    """The short version."""

    reach = 99  # the guide has no limit, and no step is as long as this

    def pick(self, tied: Sequence[Option]) -> Option:
        return self._rng.choice(tied)

    def choose(self, board: Board, rng: Random) -> list[Move] | None:
        self._rng = rng
        return list(self.decide(board)) or None

    def decide(self, board: Board) -> Route:
        table = {place: board.pile(place) for place in PLACES}
        # "Anchors can change, so find them afresh between steps."
        anchors = self.anchors(table, board.reshuffles)
        if moves := self.tidying(table, anchors) or self.gathering(board, table, anchors):
            return moves
        # "Compare every pile, and every shortest way to dig it, as things would stand once tidied."
        steps = [step for suit in SUITS for step in self.steps(board, table, anchors, suit)]
        if allowed := self.allowed(steps):
            return self.best(allowed)
        return self.last_resort(board, steps)

    def anchors(self, table: Table, reshuffles: int) -> Anchors:
        anchors: Anchors = {}
        for suit in SUITS:
            # "A suit's anchor is the Ace or King in the piles that covers none of that suit."
            # "Do not count its pile's lowest cards against it, one for each reshuffle that you have left."
            ends = [
                (height, pile)
                for height, pile in aces_and_kings(table, suit)
                if all(covered.suit != suit for covered in table[pile][reshuffles:height])
            ]
            # "If both qualify, it is the one with fewer cards under it."
            if ends:
                height, pile = self.pick([end for end in ends if end[0] == min(ends)[0]])
                anchors[pile] = max(height, anchors.get(pile, 0))
        return anchors

    def tidying(self, table: Table, anchors: Anchors) -> Route:
        # "Between steps, play to a foundation every top card that fits one and lies on a neighbour."
        loose = [pile for pile in PILE_NUMBERS if len(table[pile]) - 1 > lowest(table, anchors, pile)]
        moves = [Move(pile, target) for pile in loose for target in foundations_for(table, table[pile][-1])]
        if not moves:
            return ()
        move = self.pick(moves)
        return move, *self.tidying(moved(table, [move]), anchors)

    def gathering(self, board: Board, table: Table, anchors: Anchors) -> Route:
        # "If up to four preparing moves leave more cards on the foundations, make them before a step."
        suits = (suit_on(board, table, anchors, suit) for suit in SUITS)
        routes = [route for suit in suits for route in gaining_routes(suit, min(self.reach, 4))]
        return self.pick(routes) if routes else ()

    def steps(self, board: Board, table: Table, anchors: Anchors, suit: str) -> Iterator[Step]:
        cards = suit_on(board, table, anchors, suit)
        # "Never move an anchor": so a base cannot be freed if an anchor covers it.
        piles = tuple(pile for pile in cards.places[:-2] if anchors.get(pile, 0) <= base(table[pile]))
        for route in shortest_digs(cards, piles, self.reach):
            pile = route[-1].source
            dug = moved(table, route)
            tidying = self.tidying(dug, anchors)
            end = moved(dug, tidying)
            # "Never move an anchor, until it is the last card of its suit in the piles."
            is_last = all(card.suit != suit for number in PILE_NUMBERS for card in end[number])
            moves_anchor = anchors.get(pile) == len(dug[pile]) and not is_last
            gained = in_piles(table) - in_piles(end)
            yield Step(suit, pile, len(route) - 1, (*route, *tidying), gained, moves_anchor, end)

    def allowed(self, steps: list[Step]) -> list[Step]:
        # "Empty a pile only if the foundations gain, and only when no other step is allowed."
        steps = [step for step in steps if not step.moves_anchor]
        return [step for step in steps if step.end[step.pile]] or [step for step in steps if step.gained > 0]

    def last_resort(self, board: Board, steps: list[Step]) -> Route:
        # "When no step is allowed, reshuffle." A policy does that by offering no move.
        if board.reshuffles or not steps:
            return ()
        # "With no reshuffle left, take the best step anyway."
        return self.best(steps)

    def best(self, steps: list[Step]) -> Route:
        merits = list(map(self.merit, steps))
        tied = [step for step, merit in zip(steps, merits, strict=True) if merit == max(merits)]
        return self.pick(sorted(tied, key=lambda step: (step.preparing, step.pile))).moves

    def merit(self, step: Step) -> tuple[int, ...]:
        # "Take the step that leaves the most cards on the foundations."
        # "If that is a tie, leave the most piles whose top card has somewhere to go."
        # "If it is still a tie, leave the most cards in the pile that you dug."
        return step.gained, movable_tops(step.end), len(step.end[step.pile])


class FullReader(ShortReader):
    """The eight rules. The first five are the short version's."""

    def merit(self, step: Step) -> tuple[int, ...]:
        # "Add them up, and take the allowed step with the most."
        return (self.for_clearing(step) + self.for_moving(step) + self.for_digging(step),)

    def for_clearing(self, step: Step) -> int:
        # "Score 3 for each card that the foundations gain, and -3 for each that they lose."
        return 3 * step.gained

    def for_moving(self, step: Step) -> int:
        # "Score 3 for each pile whose top card can then move."
        return 3 * movable_tops(step.end)

    def for_digging(self, step: Step) -> int:
        # "Score 1 for each card left in the pile you dug, and 3 more if any is of the moved suit."
        left = step.end[step.pile]
        return len(left) + 3 * any(card.suit == step.suit for card in left)


# ---- The table


def aces_and_kings(table: Table, suit: str) -> list[tuple[int, Place]]:
    """The height and the pile of each."""
    ends = Card(KING, suit), Card(ACE, suit)
    return [(table[pile].index(end), pile) for end in ends for pile in PILE_NUMBERS if end in table[pile]]


def base(pile: tuple[Card, ...]) -> int:
    # "A pile's base is its topmost card that does not lie on a neighbour."
    height = len(pile) - 1
    while height > 0 and pile[height] in NEIGHBOURS[pile[height - 1]]:
        height -= 1
    return height


def lowest(table: Table, anchors: Anchors, pile: Place) -> int:
    """The height of a pile's highest card that neither tidying nor a preparing move may shift."""
    return max(base(table[pile]), anchors.get(pile, 0))


def moved(table: Table, moves: Sequence[Move]) -> Table:
    table = table.copy()
    for source, target in moves:
        table[target] += table[source][-1:]
        table[source] = table[source][:-1]
    return table


def in_piles(table: Table) -> int:
    return sum(len(table[pile]) for pile in PILE_NUMBERS)


def foundations_for(table: Table, card: Card) -> list[Place]:
    steps = (("up" + card.suit, 1), ("down" + card.suit, -1))
    return [place for place, step in steps if table[place][-1].rank + step == card.rank]


def movable_tops(table: Table) -> int:
    tops = [table[pile][-1] for pile in PILE_NUMBERS if table[pile]]
    taken = {neighbour for top in tops for neighbour in NEIGHBOURS[top]}
    return sum(top in taken or bool(foundations_for(table, top)) for top in tops)


# ---- One suit's routes


def suit_on(board: Board, table: Table, anchors: Anchors, suit: str) -> Suit:
    piles = [pile for pile in PILE_NUMBERS if table[pile] and table[pile][-1].suit == suit]
    foundations = ["up" + suit, "down" + suit]
    stacks = [table[pile][lowest(table, anchors, pile) :] for pile in piles]
    stacks += [table[place] for place in foundations]
    ranks = tuple(bytes(card.rank for card in stack) for stack in stacks)
    return Suit((*piles, *foundations), ranks, board.takeback, board.transfer)


@lru_cache(maxsize=100_000)
def targets(tops: bytes, rank: int) -> tuple[int, ...]:
    """The places, in a suit's order, that take a card of this rank."""
    up, down = len(tops) - 2, len(tops) - 1
    piles = [pile for pile in range(up) if abs(tops[pile] - rank) in (1, KING - ACE)]
    return (*piles, *(place for place, step in ((up, 1), (down, -1)) if tops[place] + step == rank))


def arrangements(suit: Suit, reach: int) -> Iterator[tuple[Route, Stacks, bytes]]:
    """Each way that preparing moves can leave a suit, nearest first: a route, the stacks and their tops."""
    up = len(suit.places) - 2
    found: list[tuple[Route, Stacks]] = [((), suit.stacks)]
    seen = {suit.stacks}
    for route, stacks in islice(found, MOST_ARRANGEMENTS):
        tops = bytes([stack[-1] for stack in stacks])
        yield route, stacks, tops
        # "A preparing move shifts a card that lies on a neighbour, or a foundation's top card."
        for source, stack in enumerate(stacks):
            for target in targets(tops, stack[-1]) if len(stack) > 1 and len(route) < reach else ():
                # "So you may take cards back from the foundations, and transfer them from one to the other."
                if source >= up and not (suit.transfer if target >= up else suit.takeback):
                    continue
                changed = list(stacks)
                changed[source] = stack[:-1]
                changed[target] += stack[-1:]
                if (later := tuple(changed)) not in seen:
                    seen.add(later)
                    found.append(((*route, Move(suit.places[source], suit.places[target])), later))


@lru_cache(maxsize=64)
def gaining_routes(suit: Suit, reach: int) -> list[Route]:
    founded = sum(map(len, suit.stacks[-2:]))
    return [route for route, stacks, _ in arrangements(suit, reach) if sum(map(len, stacks[-2:])) > founded]


@lru_cache(maxsize=64)
def shortest_digs(suit: Suit, piles: tuple[Place, ...], reach: int) -> list[Route]:
    # "A step is as few preparing moves as will do, all in one suit, and then the move of a base."
    up = len(suit.places) - 2
    waiting = [place for place in map(suit.places.index, piles) if might_move(suit, place)]
    fewest: dict[int, int] = {}
    digs = []
    for route, stacks, tops in arrangements(suit, reach):
        if len(fewest) == len(waiting) and len(route) > max(fewest.values(), default=-1):
            break
        for source in waiting:
            places = targets(tops, tops[source]) if len(stacks[source]) == 1 else ()
            if places and fewest.setdefault(source, len(route)) == len(route):
                # "The base goes to a foundation if it fits one."
                places = tuple(place for place in places if place >= up) or places
                digs += [(*route, Move(suit.places[source], suit.places[place])) for place in places]
    return digs


def might_move(suit: Suit, place: int) -> bool:
    """Only to save time: a base with no neighbour in play, that no foundation takes next, never can."""
    *piles, up, down = suit.stacks
    rank = piles[place][0]
    in_play = b"".join([*piles, up[1:], down[1:]])
    return rank in (up[-1] + 1, down[-1] - 1) or any(
        abs(other - rank) in (1, KING - ACE) for other in in_play
    )
