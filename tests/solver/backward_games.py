"""Games played backwards from the won position, so that each start is winnable and has its line."""

from itertools import product
from typing import NamedTuple

from crescent_cli import RESHUFFLE, Board, Card, Move, Rules
from crescent_cli.game.cards import ACE_TO_KING, SUITS
from crescent_cli.game.placed import Placed, placed_piles
from crescent_cli.game.rules import PILES


def backward_game(rng, rules):
    """A start with few piles, where cards are often stuck, and a line that wins it."""
    piles = range(1, rng.randint(2, 5) + 1)
    suits = rng.sample(SUITS, rng.randint(1, 3))
    places = {pile: [] for pile in piles}
    for suit in suits:
        places[f"up{suit}"], places[f"down{suit}"] = list(ACE_TO_KING[suit]), list(ACE_TO_KING[suit][::-1])
    length, line = rng.randint(5, 40 * len(suits)), []
    # Lines matter most where the reshuffles are near their end.
    reshuffle_at = sorted(rng.randint(1, rng.choice([length // 4, length])) for _ in range(rules.reshuffles))
    for made in range(1, length + 1):
        if not (moves := list(_last_moves(places, rules))):
            break
        (move,) = rng.choices(moves, [_weight(places, move) for move in moves])
        places[move.source].append(places[move.target].pop())
        line.append(move)
        for _ in range(reshuffle_at.count(made) if any(places[pile] for pile in piles) else 0):
            places |= {pile: places[pile][-1:] + places[pile][:-1] for pile in piles}
            line.append(RESHUFFLE)
    tops = {
        side: [places.get(side + suit, [Card(last, suit)])[-1] for suit in SUITS]
        for side, last in (("up", 13), ("down", 1))
    }
    own = Rules(line.count(RESHUFFLE), rules.transfer, rules.takeback)
    return Board([places.get(pile, []) for pile in range(1, PILES + 1)], **tops, rules=own), line[::-1]


def _last_moves(places, rules):
    """The moves that could have led here."""
    for source, target in product(places, places):
        there = places[target]
        if source == target or len(there) < 2 or not there[-1].is_neighbour(there[-2]):
            continue
        if isinstance(source, str):
            step = 1 if source.startswith("up") else -1
            allowed = rules.transfer if isinstance(target, str) else rules.takeback
            if not allowed or places[source][-1] != Card(there[-1].rank - step, there[-1].suit):
                continue
        yield Move(source, target)


def _weight(places, move):
    """A card that came off a neighbour can be moved again, which makes for Aces and Kings that travel."""
    below = places[move.source][-1:]
    return 6 if below and below[0].is_neighbour(places[move.target][-1]) else 1


class Moment(NamedTuple):
    phase: int
    move: int


class Ending(NamedTuple):
    """A suit's last card, as it leaves the piles."""

    finisher: Placed | None  # None if it had moved before
    pile: int
    under: list


class Story:
    """What a line does with each card that starts on a pile."""

    def __init__(self, board, line):
        self.first_move, self.endings, self.cleared = {}, {}, {}
        start, board, phase = placed_piles(board), board.copy(), 0
        piles = dict(enumerate(map(list, start), start=1))  # None for a card that has moved
        for number, move in enumerate(line):
            if move == RESHUFFLE:
                for pile, cards in enumerate(start, start=1):
                    if all(each in self.first_move for each in cards[phase + 1 :]):
                        self.cleared.setdefault(pile, phase)
                piles, phase = {pile: cards[1:] + cards[:1] for pile, cards in piles.items()}, phase + 1
            if move.source in piles:
                if card := piles[move.source].pop():
                    self.first_move[card] = Moment(phase, number)
                self.endings[board.top(move.source).suit] = Ending(card, move.source, piles[move.source][:])
            if move.target in piles:
                piles[move.target].append(None)
            board.play(move)
        assert board.won
