"""The board: the rule book as code, and the judge of every other part of the package."""

from collections import Counter
from collections.abc import Iterable
from itertools import chain

from crescent_cli.errors import IllegalMoveError, InputError
from crescent_cli.game.cards import ACE, CARDS_BY_NAME, KING, SUITS, Card
from crescent_cli.game.deals import dealt_piles
from crescent_cli.game.moves import MOVES, PILE_NUMBERS, RESHUFFLE, Move, Place
from crescent_cli.game.rules import PILES, Rules, unusual_switches

_TWO_DECKS = dict.fromkeys(CARDS_BY_NAME.values(), 2)
_ACE_TO_KING = {suit: tuple(Card(rank, suit) for rank in range(ACE, KING + 1)) for suit in SUITS}
# By foundation, the cards that complete it.
_RUNS: dict[Place, tuple[Card, ...]] = {"up" + suit: run for suit, run in _ACE_TO_KING.items()}
_RUNS |= {"down" + suit: run[::-1] for suit, run in _ACE_TO_KING.items()}
_NEIGHBOURS = {card: tuple(filter(card.is_neighbour, _TWO_DECKS)) for card in _TWO_DECKS}
# By a place and its top card, the cards that it takes: a pile the neighbours, a foundation its run's next.
_TAKES: dict[Place, dict[Card, tuple[Card, ...]]] = dict.fromkeys(PILE_NUMBERS, _NEIGHBOURS)
_TAKES |= {name: {top: run[at + 1 : at + 2] for at, top in enumerate(run)} for name, run in _RUNS.items()}
# The same for `legal_moves`, which plug-ins call at every decision. Cards go by number, since hashing them
# would take most of its time. An entry has the place, the card that may leave it (None for a foundation's
# starting card), the cards that it takes, and its moves by target.
_NUMBERS = {card: number for number, card in enumerate([*_TWO_DECKS, None])}
_TOPS = {
    place: {
        top: (
            (place,),
            _NUMBERS[None if place in _RUNS and top == _RUNS[place][0] else top],
            [_NUMBERS[card] for card in takes],
            MOVES[place],
        )
        for top, takes in by_top.items()
    }
    for place, by_top in _TAKES.items()
}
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
        # Piles and then foundations. Each is a tuple, so that copies of the board can share it.
        self._cards: dict[Place, tuple[Card, ...]] = dict(zip(PILE_NUMBERS, stacks, strict=True))
        self._cards_left = sum(map(len, stacks))
        tops = _by_foundation("up", up) | _by_foundation("down", down)
        for name, run in _RUNS.items():
            self._cards[name] = run[: run.index(tops.get(name, run[0])) + 1]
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
        return tuple(self._cards.values())[:PILES]

    def pile(self, place: Place) -> tuple[Card, ...]:
        """The cards on a pile or a foundation, from bottom to top."""
        return self._cards[place]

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
        return self._cards_left

    @property
    def won(self) -> bool:
        """No card is left on the piles."""
        return self._cards_left == 0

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
        source, target = move
        for place in move:
            if place not in self._cards:
                return f"there is no pile or foundation {place!r}"
        if source == target:
            return "a card must move to another place"
        if not self._cards[source]:
            return f"pile {source} is empty"
        if source in _RUNS and (reason := self._why_it_cannot_leave_a_foundation(move)):
            return reason
        return self._why_it_cannot_land(self._cards[source][-1], target)

    def _why_it_cannot_leave_a_foundation(self, move: Move) -> str | None:
        if len(cards := self._cards[move.source]) == 1:
            return f"{cards[0]} started {move.source}, and a foundation's starting card never moves"
        if not self.transfer and move.kind == "transfer":
            return "transfers between foundations are switched off"
        if not self.takeback and move.kind == "takeback":
            return "take-backs from the foundations are switched off"
        return None

    def _why_it_cannot_land(self, card: Card, target: Place) -> str | None:
        if not self._cards[target]:
            return f"pile {target} is empty, and an empty pile takes no card"
        top = self._cards[target][-1]
        wanted = _TAKES[target][top]
        if card in wanted:
            return None
        if target not in _RUNS:
            return f"{card} cannot go on {top}: a pile takes the same suit, one rank higher or lower"
        if not wanted:
            return f"{target} is complete, and foundations never wrap"
        return f"{target} takes {_names(wanted)} next, not {card}"

    @property
    def legal_moves(self) -> list[Move]:
        """Every legal move, by source and then by target: piles, up, down. The reshuffle is last."""
        tops = [_TOPS[place][cards[-1]] for place, cards in self._cards.items() if cards]
        places_for: list[tuple[Place, ...]] = [()] * len(_NUMBERS)
        for target, _, takes, _ in tops:
            for card in takes:
                places_for[card] += target
        moves = [move_to[target] for _, card, _, move_to in tops for target in places_for[card]]
        if not (self.transfer and self.takeback):
            moves = [move for move in moves if move.source not in _RUNS or not self.why_illegal(move)]
        return moves if self.why_illegal(RESHUFFLE) else [*moves, RESHUFFLE]

    # ---- Playing

    def play(self, move: Move | str) -> None:
        """Makes a move. Raises `IllegalMoveError`, and changes nothing, if the rules forbid it."""
        if isinstance(move, str):
            move = Move.parse(move)
        if reason := self.why_illegal(move):
            raise IllegalMoveError(f"{move} is illegal: {reason}")
        if move == RESHUFFLE:
            self.reshuffles -= 1
            self._rotate_piles(1)
        else:
            self._move_card(move.source, move.target)
        self._history.append(move)

    def undo(self) -> Move:
        """Reverses the last move, a reshuffle too, and returns it."""
        if not self._history:
            raise IllegalMoveError("there is no move to undo")
        move = self._history.pop()
        if move == RESHUFFLE:
            self.reshuffles += 1
            self._rotate_piles(-1)
        else:
            self._move_card(move.target, move.source)
        return move

    def _move_card(self, source: Place, target: Place) -> None:
        cards = self._cards
        cards[target] += cards[source][-1:]
        cards[source] = cards[source][:-1]
        self._cards_left += (source in _RUNS) - (target in _RUNS)

    def _rotate_piles(self, count: int) -> None:
        """Moves each pile's lowest `count` cards to its top."""
        cards = self._cards
        for number in PILE_NUMBERS:
            pile = cards[number]
            cards[number] = pile[count:] + pile[:count]

    def copy(self) -> "Board":
        """An independent board with the same position, rules and history."""
        cards, history = self._cards.copy(), self._history.copy()
        twin = object.__new__(type(self))
        twin.__dict__ = self.__dict__.copy()
        twin._cards, twin._history = cards, history
        return twin

    def __eq__(self, other: object) -> bool:
        """The same position under the same rules, however it was reached."""
        if not isinstance(other, Board):
            return NotImplemented
        return self._cards == other._cards and self.rules == other.rules


def _names(cards: Iterable[Card]) -> str:
    return " ".join(map(str, cards))


def _as_cards(items: Iterable[Card]) -> tuple[Card, ...]:
    cards = tuple(items)
    for card in cards:
        if not isinstance(card, Card) or card not in _TWO_DECKS:
            shown = tuple(card) if isinstance(card, Card) else card
            raise InputError(f"{shown!r} is not a card: give Card(7, 'H'), or read text with Board.parse")
    return cards


def _by_foundation(direction: str, cards: Iterable[Card]) -> dict[Place, Card]:
    tops: dict[Place, Card] = {}
    for card in _as_cards(cards):
        if other := tops.get(direction + card.suit):
            raise InputError(f"{direction} has both {other} and {card}: give one top card for each suit")
        tops[direction + card.suit] = card
    return tops


def _require_two_decks(counts: Counter[Card]) -> None:
    if counts == _TWO_DECKS:
        return
    wrong = sorted((card for card in _TWO_DECKS if counts[card] != 2), key=lambda card: -counts[card])
    phrases = [f"{_COUNT_WORDS.get(counts[card], counts[card])} {card}" for card in wrong]
    if len(phrases) > _MISCOUNTS_SHOWN:
        phrases[_MISCOUNTS_SHOWN - 1 :] = [f"{len(phrases) - _MISCOUNTS_SHOWN + 1} more wrong counts"]
    listed = " and ".join(filter(None, [", ".join(phrases[:-1]), phrases[-1]]))
    raise InputError(f"the board has {listed}, but its piles and foundations must hold two of each card")
