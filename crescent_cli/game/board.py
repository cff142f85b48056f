"""The board: the rule book as code, and the judge of every other part of the package."""

import copy
from collections import Counter
from collections.abc import Iterable
from itertools import chain

from crescent_cli.errors import IllegalMoveError, InputError
from crescent_cli.game.cards import ACE, CARDS_BY_NAME, KING, SUITS, Card
from crescent_cli.game.deals import dealt_piles
from crescent_cli.game.moves import FOUNDATIONS, PILE_NUMBERS, PLACES, RESHUFFLE, Move, Place
from crescent_cli.game.rules import PILES, Rules, unusual_switches

_TWO_DECKS = dict.fromkeys(CARDS_BY_NAME.values(), 2)
_ACE_TO_KING = {suit: [Card(rank, suit) for rank in range(ACE, KING + 1)] for suit in SUITS}
_COUNT_WORDS = {0: "no", 1: "only one", 3: "three", 4: "four"}
_MISCOUNTS_SHOWN = 8


class Board:
    """A position, the rules that apply to it, and the moves that led to it."""

    def __init__(
        self,
        piles: Iterable[Iterable[Card]],
        *,
        up: Iterable[Card] = (),
        down: Iterable[Card] = (),
        rules: Rules | None = None,
    ) -> None:
        """`up` and `down` hold foundations' top cards; `rules.reshuffles` is how many are left.

        Raises `InputError` unless there are 16 piles and, with the foundations, two of every card.
        """
        rules = rules or Rules()
        self.reshuffles = rules.reshuffles
        self.transfer = rules.transfer
        self.takeback = rules.takeback
        self._history: list[Move] = []
        stacks = [_as_cards(pile) for pile in piles]
        if len(stacks) != PILES:
            raise InputError(f"a board has {PILES} piles, not {len(stacks)}")
        self._cards: dict[Place, list[Card]] = dict(zip(PILE_NUMBERS, stacks, strict=True))
        up_ranks, down_ranks = _top_ranks("up", up), _top_ranks("down", down)
        for suit, run in _ACE_TO_KING.items():
            self._cards["up" + suit] = run[: up_ranks.get(suit, ACE)]
            self._cards["down" + suit] = run[down_ranks.get(suit, KING) - ACE :][::-1]
        _require_two_decks(Counter(chain.from_iterable(self._cards.values())))

    @classmethod
    def deal(cls, index: int, *, seed: int = 0, rules: Rules | None = None) -> "Board":
        """Deal number `index` of `seed`."""
        return cls(dealt_piles(seed, index), rules=rules)

    # ---- Board notation

    @classmethod
    def parse(cls, text: str, *, top_first: bool = False) -> "Board":
        """Reads what `str` writes, and boards as people type them. Raises `InputError` for a wrong one."""
        # The reader builds boards, so it cannot be imported before this class exists.
        from crescent_cli.notation.boards import parse_board

        board = parse_board(text, top_first=top_first)
        return cls(board.piles, up=board.up, down=board.down, rules=board.rules)

    def __str__(self) -> str:
        """The position and its rules as a board file."""
        lines = [f"reshuffles: {self.reshuffles}", f"up: {_names(self.up)}", f"down: {_names(self.down)}"]
        for switch in unusual_switches(self.rules):
            lines.append(f"{switch.option}: {'yes' if switch.is_on(self.rules) else 'no'}")
        lines += [f"{number}: {_names(self._cards[number]) or '-'}" for number in PILE_NUMBERS]
        return "\n".join(lines)

    def __repr__(self) -> str:
        return f'{type(self).__name__}.parse("""\n{self}\n""")'

    # ---- What is on the table

    @property
    def piles(self) -> tuple[tuple[Card, ...], ...]:
        """Piles 1 to 16, each from bottom to top."""
        return tuple(self.pile(number) for number in PILE_NUMBERS)

    def pile(self, place: Place) -> tuple[Card, ...]:
        """The cards on a pile or a foundation, from bottom to top."""
        return tuple(self._cards[place])

    def top(self, place: Place) -> Card | None:
        """The top card of a pile or a foundation; None for an empty pile."""
        cards = self._cards[place]
        return cards[-1] if cards else None

    @property
    def up(self) -> tuple[Card, ...]:
        """The top cards of the up foundations, in suit order C D H S."""
        return tuple(self._cards["up" + suit][-1] for suit in SUITS)

    @property
    def down(self) -> tuple[Card, ...]:
        """The top cards of the down foundations, in suit order C D H S."""
        return tuple(self._cards["down" + suit][-1] for suit in SUITS)

    @property
    def cards_left(self) -> int:
        """How many cards are still on the piles."""
        return sum(len(self._cards[number]) for number in PILE_NUMBERS)

    @property
    def won(self) -> bool:
        """No card is left on the piles."""
        return not any(self._cards[number] for number in PILE_NUMBERS)

    @property
    def dead(self) -> bool:
        """Not won, no reshuffle is left, and no pile's top card can move."""
        return not self.won and all(move.kind in ("takeback", "transfer") for move in self.legal_moves)

    @property
    def history(self) -> tuple[Move, ...]:
        """The moves played on this board and not undone."""
        return tuple(self._history)

    # ---- The rules

    @property
    def rules(self) -> Rules:
        """The rules from here on: `reshuffles` is how many are left."""
        return Rules(self.reshuffles, self.transfer, self.takeback)

    def why_illegal(self, move: Move) -> str | None:
        """The rule that a move breaks, or None if it is legal."""
        if move == RESHUFFLE:
            if self.won:
                return "the game is already won"
            return None if self.reshuffles else "no reshuffle is left"
        for place in move:
            if place not in self._cards:
                return f"there is no pile or foundation {place!r}"
        if move.source == move.target:
            return "a card must move to another place"
        card = self.top(move.source)
        if card is None:
            return f"pile {move.source} is empty"
        return self._why_it_cannot_leave(card, move) or self._why_it_cannot_land(card, move.target)

    def _why_it_cannot_leave(self, card: Card, move: Move) -> str | None:
        if move.source not in FOUNDATIONS:
            return None
        if len(self._cards[move.source]) == 1:
            return f"{card} started {move.source}, and a foundation's starting card never moves"
        if move.kind == "transfer" and not self.transfer:
            return "transfers between foundations are switched off"
        if move.kind == "takeback" and not self.takeback:
            return "take-backs from the foundations are switched off"
        return None

    def _why_it_cannot_land(self, card: Card, target: Place) -> str | None:
        top = self.top(target)
        if top is None:
            return f"pile {target} is empty, and an empty pile takes no card"
        if not isinstance(target, str):
            if card.is_neighbour(top):
                return None
            return f"{card} cannot go on {top}: a pile takes the same suit, one rank higher or lower"
        next_rank = top.rank + 1 if target.startswith("up") else top.rank - 1
        if not ACE <= next_rank <= KING:
            return f"{target} is complete, and foundations never wrap"
        wanted = Card(next_rank, top.suit)
        return None if card == wanted else f"{target} takes {wanted} next, not {card}"

    @property
    def legal_moves(self) -> list[Move]:
        """Every legal move, by source and then by target: piles, up, down. The reshuffle is last."""
        tops = {place: card for place in PLACES if (card := self.top(place))}
        # Every legal move joins two neighbours, so only those pairs need the full rules.
        candidates = [
            Move(source, target)
            for source, card in tops.items()
            for target, top in tops.items()
            if card.suit == top.suit and card.is_neighbour(top)
        ]
        return [move for move in [*candidates, RESHUFFLE] if self.why_illegal(move) is None]

    # ---- Playing

    def play(self, move: Move | str) -> None:
        """Makes a move. Raises `IllegalMoveError`, and changes nothing, if the rules forbid it."""
        if isinstance(move, str):
            move = Move.parse(move)
        if reason := self.why_illegal(move):
            raise IllegalMoveError(f"{move} is illegal: {reason}")
        if move == RESHUFFLE:
            self.reshuffles -= 1
            for pile in self._piles_with_cards():
                pile.append(pile.pop(0))
        else:
            self._cards[move.target].append(self._cards[move.source].pop())
        self._history.append(move)

    def undo(self) -> Move:
        """Reverses the last move, a reshuffle too, and returns it."""
        if not self._history:
            raise IllegalMoveError("there is no move to undo")
        move = self._history.pop()
        if move == RESHUFFLE:
            self.reshuffles += 1
            for pile in self._piles_with_cards():
                pile.insert(0, pile.pop())
        else:
            self._cards[move.source].append(self._cards[move.target].pop())
        return move

    def _piles_with_cards(self) -> list[list[Card]]:
        return [pile for number in PILE_NUMBERS if (pile := self._cards[number])]

    def copy(self) -> "Board":
        """An independent board with the same position, rules and history."""
        twin = copy.copy(self)
        twin._history = self._history.copy()
        twin._cards = {place: cards.copy() for place, cards in self._cards.items()}
        return twin

    def __eq__(self, other: object) -> bool:
        """The same position under the same rules, however it was reached."""
        if not isinstance(other, Board):
            return NotImplemented
        return self._cards == other._cards and self.rules == other.rules


def _names(cards: Iterable[Card]) -> str:
    return " ".join(map(str, cards))


def _as_cards(items: Iterable[Card]) -> list[Card]:
    cards = list(items)
    for card in cards:
        if not isinstance(card, Card) or card not in _TWO_DECKS:
            shown = tuple(card) if isinstance(card, Card) else card
            raise InputError(f"{shown!r} is not a card: give Card(7, 'H'), or read text with Board.parse")
    return cards


def _top_ranks(direction: str, tops: Iterable[Card]) -> dict[str, int]:
    ranks: dict[str, int] = {}
    for card in _as_cards(tops):
        if card.suit in ranks:
            other = Card(ranks[card.suit], card.suit)
            raise InputError(f"{direction} has both {other} and {card}: give one top card for each suit")
        ranks[card.suit] = card.rank
    return ranks


def _require_two_decks(counts: Counter[Card]) -> None:
    if counts == _TWO_DECKS:
        return
    wrong = sorted((card for card in _TWO_DECKS if counts[card] != 2), key=lambda card: -counts[card])
    phrases = [f"{_COUNT_WORDS.get(counts[card], counts[card])} {card}" for card in wrong]
    if len(phrases) > _MISCOUNTS_SHOWN:
        phrases[_MISCOUNTS_SHOWN - 1 :] = [f"{len(phrases) - _MISCOUNTS_SHOWN + 1} more wrong counts"]
    listed = " and ".join(filter(None, [", ".join(phrases[:-1]), phrases[-1]]))
    raise InputError(f"the board has {listed}, but its piles and foundations must hold two of each card")
