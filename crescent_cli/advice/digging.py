"""What a player means by naming a card that cannot move yet: the shortest route that moves it."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from operator import attrgetter

from crescent_cli.advice.by_the_rules import judge
from crescent_cli.errors import IllegalMoveError, InputError
from crescent_cli.game.anchors import anchors_of
from crescent_cli.game.board import Board
from crescent_cli.game.cards import Card
from crescent_cli.game.moves import FOUNDATIONS, PILE_NUMBERS, Move, Place
from crescent_cli.game.placed import Placed, base_of, placed_piles
from crescent_cli.game.steps import Suit
from crescent_cli.notation.cards import cards_in
from crescent_cli.notation.log import resolve
from crescent_cli.notation.moves import PLACES_CALLED, RESHUFFLE_NAMES, is_typed_move
from crescent_cli.text import joined

MOST_ARRANGEMENTS = 20_000
"""Of a suit, in one search. That takes under a second, and is ten times what `playbook` looks at."""

Accepts = Callable[[Place, Card], bool]
"""Whether the player meant this place, with this card on top."""


def typed_step(board: Board, word: str) -> list[Move]:
    """The move that a word means, or else the step that moves the card that it names."""
    source, _, target = word.partition("-")
    try:
        return [resolve(board, word)]
    except IllegalMoveError as error:
        if source in PLACES_CALLED or word in RESHUFFLE_NAMES:
            raise
        why_not = error
    (card,) = cards_in(source)
    copies = [each for pile in placed_piles(board) for each in pile if each.card == card]
    bases = [each for each in copies if each == base_of(board, each.pile)]
    loose = [each for each in copies if each.height > base_of(board, each.pile).height]
    steps = {base: step for base in bases if (step := shortest_step(board, base, _accepting(target)))}
    if len(steps) > 1:
        choices = joined((f"dig {base.pile}" for base in steps), "or")
        raise InputError(f"both copies of {card} can be dug out: type {choices}")
    routes = [*steps.values()] or [shortest_step(board, each, _accepting(target)) for each in loose]
    if any(routes):
        return min(filter(None, routes), key=len)
    if bases or loose:
        raise IllegalMoveError(f"{why_not}. No route was found that changes that")
    raise why_not


def dig(board: Board, pile: str, target: str) -> list[Move]:
    """The step that moves a pile's base. Both arguments are as typed, and the target may be empty."""
    if pile not in map(str, PILE_NUMBERS) or (target and not is_typed_move(f"{pile}-{target}")):
        raise InputError("dig takes a pile's number, and perhaps a target, as in dig 3 or dig 3 8H")
    if not board.pile(int(pile)):
        raise IllegalMoveError(f"pile {pile} is empty")
    base = base_of(board, int(pile))
    if step := shortest_step(board, base, _accepting(target)):
        return step
    raise IllegalMoveError(f"no route was found that moves the base {base}{' there' if target else ''}")


def _accepting(target: str) -> Accepts:
    if target in PLACES_CALLED:
        return lambda place, _: place in PLACES_CALLED[target]
    return lambda _, top: not target or [top] == cards_in(target)


def shortest_step(board: Board, card: Placed, accepts: Accepts) -> list[Move]:
    """For a card in a top chain. Of several routes, the one that scores best. Empty if none is found.

    No preparing move shifts an anchor, unless there is no other way.
    """
    routes = []
    anchor = anchors_of(board).get(card.card.suit)
    if anchor and anchor.height > base_of(board, anchor.pile).height:
        routes = list(_shortest_routes(board, card, [card, anchor], accepts))
    routes = routes or list(_shortest_routes(board, card, [card], accepts))
    return max(routes, key=lambda moves: sum(judge(board, moves).points), default=[])


def _shortest_routes(
    board: Board, card: Placed, pinned: Sequence[Placed], accepts: Accepts
) -> Iterator[list[Move]]:
    suit = Suit(board, card.card.suit, pinned)
    if suit.heights[card.pile] != card.height:
        return  # an anchor covers it
    source = suit.places.index(card.pile)
    fewest = None
    for route, stacks, options in islice(suit.arrangements(attrgetter("prepares")), MOST_ARRANGEMENTS):
        if fewest is not None and len(route) > fewest:
            return
        moves = [
            suit.move(option)
            for option in options
            if option.source == source and not option.prepares
            if accepts(suit.places[option.target], Card(stacks[option.target][-1], card.card.suit))
        ]
        for move in [move for move in moves if move.target in FOUNDATIONS] or moves:
            fewest = len(route)
            yield [*route, move]
