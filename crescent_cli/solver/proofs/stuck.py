"""The finisher rule with stuck cards: a finisher that needs a card to move in time, when it cannot, is none.

It holds under every rule option, and docs/solver.md has the argument. Phase k is the play after k of the
reshuffles that are left. Few deals get this far, so it is plain Python.
"""

from collections import Counter, defaultdict
from collections.abc import Container, Iterator
from itertools import combinations, product
from typing import NamedTuple

from crescent_cli.game.board import Board
from crescent_cli.game.cards import CARDS_BY_NAME, NEIGHBOURS, SUITS, Card
from crescent_cli.game.moves import FOUNDATIONS
from crescent_cli.game.placed import Placed, placed_piles
from crescent_cli.solver.proofs.chains import distance

_MOVABLE_COPIES = {card: 2 if distance(card) else 1 for card in CARDS_BY_NAME.values()}

Late = dict[Placed, int]
"""Cards that cannot move in phase 0, each with the first phase in which it might."""


class NoFinisher(NamedTuple):
    """These suits cannot all have a finisher."""

    suits: str
    blocked: dict[Placed, Placed]
    """Their Aces and Kings, each with a card of those suits that would be under it at the end."""
    contested: list[int]
    """The piles that could make a new finisher for some of them, but not for enough of them at once."""
    late: Late
    """The stuck cards that this rests on."""
    held: tuple[Placed, ...] = ()
    """Suits' only finishers, if it is their staying in place that makes those cards stuck."""


class Immovable(NamedTuple):
    """These cards can never move. Each is the highest such card of its pile."""

    cards: list[Placed]


def stuck_proof(board: Board) -> NoFinisher | Immovable | None:
    """Why the game is lost, if this rule shows it. It shows all that the plain finisher rule does."""
    piles = placed_piles(board)
    late = late_cards(board)
    if proof := _unfinishable(piles, board.reshuffles, late):
        return proof
    if highest := {each.pile: each for each, phase in late.items() if phase > board.reshuffles}:
        return Immovable(list(highest.values()))
    held = _Finishers(piles, board.reshuffles, late).sole()
    if held and (proof := _unfinishable(piles, board.reshuffles, late_cards(board, held))):
        return proof._replace(held=held)
    return None


def _unfinishable(piles: list[list[Placed]], reshuffles: int, late: Late) -> NoFinisher | None:
    present = [suit for suit in SUITS if any(each.card.suit == suit for pile in piles for each in pile)]
    finishers = _Finishers(piles, reshuffles, late)
    # The smallest set of suits is the easiest to check.
    return next(filter(None, map(finishers.lacking, subsets("".join(present)))), None)


def simplified(board: Board, proof: NoFinisher) -> NoFinisher:
    """Leaves out the stuck cards that a proof can do without. This takes longer than finding it."""
    piles = placed_piles(board)
    for each in proof.late:
        fewer = {other: phase for other, phase in proof.late.items() if other != each}
        simpler = _Finishers(piles, board.reshuffles, fewer).lacking(proof.suits)
        if simpler and simpler.contested == proof.contested:
            proof = simpler._replace(held=proof.held)
    return proof


def late_cards(board: Board, held: Container[Placed] = ()) -> Late:
    """A card that never moves gets the phase after the last. Real play is never earlier than this says.

    The cards that are `held` move only as the last of their suit.
    """
    piles = placed_piles(board)
    first: dict[Placed, int] = {}
    freed = {card for place in FOUNDATIONS for card in board.pile(place)[1:]}
    for phase in range(board.reshuffles + 1):
        shown = defaultdict[Card, set[int]](set)  # the piles that might show an unmoved card
        grown = True
        while grown:
            grown = False
            showing = (each for pile in piles for each in _showing(pile, phase, first))
            for each in (each for each in showing if each not in first):
                grown |= each.pile not in shown[each.card]
                shown[each.card].add(each.pile)
                if each in held and any(
                    other.card.suit == each.card.suit and other != each and other not in first
                    for pile in piles
                    for other in pile
                ):
                    continue
                # A 2 or a Queen might go on a foundation's starting card.
                if distance(each.card) == 1 or any(
                    other in freed or shown[other] - {each.pile} for other in NEIGHBOURS[each.card]
                ):
                    first[each] = phase
                    grown = True
                    freed.add(each.card)
    never = board.reshuffles + 1
    return {each: first.get(each, never) for pile in piles for each in pile if first.get(each, never)}


def _showing(pile: list[Placed], phase: int, moved: Container[Placed]) -> Iterator[Placed]:
    yield from pile[:phase]  # reshuffles have put these on top
    if all(each in moved for each in pile[:phase]):
        for each in reversed(pile[phase:]):
            yield each
            if each not in moved:
                return


class _Finishers:
    """Every way in which a suit might end."""

    def __init__(self, piles: list[list[Placed]], reshuffles: int, late: Late) -> None:
        self._reshuffles = reshuffles
        self._late = late
        self._late_copies = Counter(
            (each.card, phase) for each, first in late.items() for phase in range(first)
        )
        self._under = {
            each: self._kept_under(each, pile) for pile in piles for each in pile if not distance(each.card)
        }
        # By suit, the piles that might make it a new finisher, and the phase in which they must be cleared.
        self._new: dict[str, set[tuple[int, int]]] = {suit: set() for suit in SUITS}
        for pile in piles:
            for phase in range(min(reshuffles, len(pile))):
                for card in self._new_bottoms(pile, phase):
                    if not distance(card):
                        self._new[card.suit].add((pile[0].pile, phase))

    def lacking(self, suits: str) -> NoFinisher | None:
        """A proof, if some of these suits block each other whichever of them get new finishers."""
        knots = {some: blocked for some in subsets(suits) if (blocked := self._blocked(some)) is not None}
        if not all(any(not set(knot) & served for knot in knots) for served in self._served(suits)):
            return None
        blocked = {finisher: card for knot in reversed(knots.values()) for finisher, card in knot.items()}
        contested = sorted({pile for suit in suits for pile, _ in self._new[suit]})
        return NoFinisher(suits, blocked, contested, self._late)

    def sole(self) -> tuple[Placed, ...]:
        """The Aces and Kings that are the only way to end their suits."""
        usable = [
            finisher
            for finisher, under in self._under.items()
            if not self._new[finisher.card.suit]
            and all(each.card.suit != finisher.card.suit for each in under)
        ]
        counts = Counter(finisher.card.suit for finisher in usable)
        return tuple(finisher for finisher in usable if counts[finisher.card.suit] == 1)

    def _served(self, suits: str) -> Iterator[set[str]]:
        """The sets of suits that might get new finishers together. A pile is first cleared only once."""
        yield set()
        for some in subsets(suits):
            choices = product(*(self._new[suit] for suit in some))
            if any(len(set(choice)) == len(dict(choice)) for choice in choices):
                yield set(some)

    def _blocked(self, suits: str) -> dict[Placed, Placed] | None:
        """A card of these suits under each of their Aces and Kings, if there is one."""
        blockers = {
            finisher: [each for each in under if each.card.suit in suits]
            for finisher, under in self._under.items()
            if finisher.card.suit in suits
        }
        return (
            {finisher: under[-1] for finisher, under in blockers.items()} if all(blockers.values()) else None
        )

    def _kept_under(self, finisher: Placed, pile: list[Placed]) -> list[Placed]:
        if finisher.height >= self._reshuffles:
            return pile[self._reshuffles : finisher.height]
        # A reshuffle puts it on whatever has not left by the phase in which it is the bottom card.
        return [each for each in pile[self._reshuffles :] if self._late.get(each, 0) > finisher.height]

    def _new_bottoms(self, pile: list[Placed], cleared: int) -> set[Card]:
        """The later bottom cards of a pile whose cards above the bottom have first all left in this phase."""
        bottoms = [{each.card} for each in pile[: cleared + 1]]  # by phase
        for phase in range(cleared, self._reshuffles):
            # The card that would be the next bottom has to leave before another can take its place.
            leaves = self._late.get(pile[phase + 1], 0) if phase + 1 < len(pile) else 0
            if leaves > phase:
                return set()
            neighbours = {other for card in bottoms[phase] for other in NEIGHBOURS[card]}
            put_on = {card for card in neighbours if self._late_copies[card, phase] < _MOVABLE_COPIES[card]}
            bottoms.append(put_on.union(*bottoms[leaves:]))
        return set[Card]().union(*bottoms[cleared + 1 :])


def subsets(suits: str) -> list[str]:
    """The smallest first."""
    return ["".join(some) for size in range(1, len(suits) + 1) for some in combinations(suits, size)]
