"""The rules of docs/how-to-win.md on the plain board, written to be read. Nothing comes from the engine."""

from dataclasses import dataclass, field
from typing import NamedTuple

from crescent_cli import RESHUFFLE, Board, Move
from crescent_cli.game.cards import ACE, KING, SUITS
from crescent_cli.game.moves import PILE_NUMBERS, PLACES
from crescent_cli.game.playback import after


class Step(NamedTuple):
    suit: str
    preparing: list[Move]
    base_move: Move
    tidying: list[Move]
    end: Board

    @property
    def pile(self):
        return self.base_move.source

    @property
    def moves(self):
        return [*self.preparing, self.base_move, *self.tidying]


@dataclass(frozen=True)
class Guide:
    """The fields are the parameters of `playbook`, but for the last two."""

    tidy: bool = True
    keep_anchors: bool = True
    keep_piles: bool = True
    gather: bool = True
    reshuffle_first: bool = True
    clear_cards: bool = True
    keep_moving: bool = True
    dig_deep: bool = True
    add_up: bool = True
    reach: int = 10
    most_arrangements: int = 2048
    remembered: dict = field(default_factory=dict)

    def decide(self, board):
        """The next moves, or none if the game ends here."""
        if moves := self.tidying(board):
            return moves
        steps = [step for suit in SUITS for step in self.steps(board, suit)]
        safe = [step for step in steps if not (self.keep_anchors and moves_the_anchor(board, step))]
        allowed = [step for step in safe if not self.keep_piles or step.end.pile(step.pile)]
        allowed = allowed or [step for step in safe if gain(board, step.end) > 0]
        if allowed:
            return self.best(board, allowed)
        if moves := self.gathering(board):
            return moves
        can_reshuffle = RESHUFFLE in board.legal_moves
        if steps and not (can_reshuffle and self.reshuffle_first):
            return self.best(board, steps)
        return [RESHUFFLE] if can_reshuffle else []

    def tidying(self, board):
        """Rule 1."""
        for move in board.legal_moves if self.tidy else []:
            if move.kind == "foundation" and lies_on_a_neighbour(board, move.source):
                return [move, *self.tidying(after(board, [move]))]
        return []

    def gathering(self, board):
        """Rule 4."""
        for suit in SUITS if self.gather else []:
            for route, end in self.arrangements(board, suit):
                if gain(board, end) > 0:
                    return route
        return []

    def best(self, board, steps):
        """Of steps that tie throughout, `max` keeps the first that was found."""
        return max(steps, key=lambda step: (self.score(board, step), -len(step.preparing), -step.pile)).moves

    def score(self, board, step):
        """Rules 6 to 8."""
        gained = gain(board, step.end) if self.clear_cards else 0
        movable = len(piles_that_can_move(step.end)) if self.keep_moving else 0
        left = step.end.pile(step.pile) if self.dig_deep else ()
        if not self.add_up:
            return gained, movable, len(left)
        return 3 * gained + 3 * movable + len(left) + 3 * any(card.suit == step.suit for card in left)

    def steps(self, board, suit):
        """A step leaves most suits alone, so their routes are remembered, only to save time."""
        key = board.rules, *((place, board.pile(place)) for place in places_of(board, suit))
        if key not in self.remembered:
            self.remembered[key] = list(self.shortest_routes(board, suit))
        for preparing, base_move in self.remembered[key]:
            moved = after(board, [*preparing, base_move])
            tidying = self.tidying(moved)
            yield Step(suit, preparing, base_move, tidying, after(moved, tidying))

    def shortest_routes(self, board, suit):
        """Every shortest way to free each base of the suit, with each move that the base may then make."""
        fewest = {}
        for route, here in self.arrangements(board, suit):
            for move in moves_in(here, suit):
                if is_preparing(here, move) or fewest.setdefault(move.source, len(route)) < len(route):
                    continue
                if move.kind == "foundation" or not fits_a_foundation(here, move.source):
                    yield route, move

    def arrangements(self, board, suit):
        """Each way that preparing moves can leave the suit, nearest first, with the first route to it."""
        places = places_of(board, suit)
        found, seen = [([], board)], {tuple(map(board.pile, places))}
        for route, here in found:
            yield route, here
            for move in moves_in(here, suit) if len(route) < self.reach else []:
                if is_preparing(here, move) and len(found) < self.most_arrangements:
                    there = after(here, [move])
                    if (cards := tuple(map(there.pile, places))) not in seen:
                        seen.add(cards)
                        found.append(([*route, move], there))


def places_of(board, suit):
    return [place for place in PLACES if board.top(place) and board.top(place).suit == suit]


def moves_in(board, suit):
    return [move for move in board.legal_moves if move != RESHUFFLE and board.top(move.source).suit == suit]


def is_preparing(board, move):
    return move.source not in PILE_NUMBERS or lies_on_a_neighbour(board, move.source)


def lies_on_a_neighbour(board, pile):
    cards = board.pile(pile)
    return len(cards) > 1 and cards[-1].is_neighbour(cards[-2])


def fits_a_foundation(board, pile):
    return any(move.source == pile and move.kind == "foundation" for move in board.legal_moves)


def piles_that_can_move(board):
    return {move.source for move in board.legal_moves if move.source in PILE_NUMBERS}


def gain(before, later):
    return before.cards_left - later.cards_left


def anchor(board, suit):
    """Its height and its pile, or None."""
    found = sorted(
        (height, pile)
        for pile, cards in zip(PILE_NUMBERS, board.piles, strict=True)
        for height, card in enumerate(cards)
        if card.suit == suit and card.rank in (ACE, KING)
        if all(covered.suit != suit for covered in cards[board.reshuffles : height])
    )
    level = len(found) == 2 and found[0][0] == found[1][0]
    return found[0] if found and not level else None


def moves_the_anchor(board, step):
    """Rule 2. The chain is all that has left the pile once its base has moved."""
    if not any(card.suit == step.suit for cards in step.end.piles for card in cards):
        return False
    stay = len(after(board, [*step.preparing, step.base_move]).pile(step.pile))
    return anchor(board, step.suit) in [
        (height, step.pile) for height in range(stay, len(board.pile(step.pile)))
    ]
