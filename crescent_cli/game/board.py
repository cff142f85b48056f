"""The board: the rule book as code, and the judge of every other part of the package."""

from collections import Counter
from collections.abc import Container, Iterable
from dataclasses import replace
from itertools import chain, islice, takewhile
from operator import itemgetter
from typing import Any, Protocol, TypeVar

from crescent_cli.errors import IllegalMoveError, InputError
from crescent_cli.game.cards import ACE_TO_KING, NEIGHBOURS, SUITS, UNSEEN, Card
from crescent_cli.game.checks import TWO_DECKS, as_cards, as_unseen_counts, by_foundation, require_two_decks
from crescent_cli.game.moves import MOVES, PILE_NUMBERS, RESHUFFLE, Move, Place
from crescent_cli.game.rules import PILES, Rules, StatedRules, rule_lines
from crescent_cli.game.shuffle import dealt_piles
from crescent_cli.text import spelled

# By foundation, the cards that complete it.
_RUNS: dict[Place, tuple[Card, ...]] = {"up" + suit: run for suit, run in ACE_TO_KING.items()}
_RUNS |= {"down" + suit: run[::-1] for suit, run in ACE_TO_KING.items()}
_NEIGHBOURS = NEIGHBOURS | {UNSEEN: ()}
# By a place and its top card, the cards that it takes: a pile the neighbours, a foundation its run's next.
_TAKES: dict[Place, dict[Card, tuple[Card, ...]]] = dict.fromkeys(PILE_NUMBERS, _NEIGHBOURS)
_TAKES |= {name: {top: run[at + 1 : at + 2] for at, top in enumerate(run)} for name, run in _RUNS.items()}
# The same for `legal_moves`, which plug-ins call at every decision. Cards go by number, since hashing them
# would take most of its time. An entry has the place, the card that may leave it (None for a foundation's
# starting card), the two cards that it takes (or a spare number), and its moves by target.
_NUMBERS = {card: number for number, card in enumerate([*_NEIGHBOURS, None])}
_SPARE = len(_NUMBERS)
_TOPS: dict[Place, dict[Card, tuple[Any, ...]]] = {
    place: {
        top: (
            (place,),
            _NUMBERS[None if place in _RUNS and top == _RUNS[place][0] else top],
            *[*(_NUMBERS[card] for card in takes), _SPARE, _SPARE][:2],
            MOVES[place],
        )
        for top, takes in by_top.items()
    }
    for place, by_top in _TAKES.items()
}
_ALL_SEEN = (0,) * PILES
_PILES_IN = itemgetter(*PILE_NUMBERS)
_FOUNDATIONS_IN = itemgetter(*_RUNS)
_ALL_CARDS = TWO_DECKS.total()

Cards = dict[Place, tuple[Card, ...]]
"""Piles and then foundations. Each is a tuple, so that copies of a board can share it."""
AnyBoard = TypeVar("AnyBoard", bound="Board")


class Board:
    """A position, the rules that apply to it, and the moves that led to it."""

    _pile_cards: Container[Card] = TWO_DECKS

    def __init__(
        self,
        piles: Iterable[Iterable[Card]],
        *,
        up: Iterable[Card] = (),
        down: Iterable[Card] = (),
        rules: Rules | None = None,
        unseen: Iterable[int] | None = None,
    ) -> None:
        """`up` and `down` hold foundations' top cards; `rules.reshuffles` is how many are left.

        Face down, only the piles' top cards have been seen, unless `unseen` gives other counts.
        Raises `InputError` unless there are 16 piles and, with the foundations, two of every card.
        """
        rules = rules or Rules()
        self.reshuffles = rules.reshuffles
        self.transfer = rules.transfer
        self.takeback = rules.takeback
        self.face_down = rules.face_down
        self._history: list[Move] = []
        stacks = [as_cards(pile, self._pile_cards) for pile in piles]
        if len(stacks) != PILES:
            raise InputError(f"a board has {PILES} piles, not {len(stacks)}")
        self._cards: Cards = dict(zip(PILE_NUMBERS, stacks, strict=True))
        tops = by_foundation("up", up) | by_foundation("down", down)
        for name, run in _RUNS.items():
            self._cards[name] = run[: run.index(tops.get(name, run[0])) + 1]
        require_two_decks(chain.from_iterable(self._cards.values()))
        counts: tuple[int, ...] = _ALL_SEEN
        if rules.face_down:
            counts = _under_the_tops(stacks) if unseen is None else as_unseen_counts(unseen, stacks)
        # `unseen` at the start and after each move that changed it, with the length of the history then.
        self._unseen_since: tuple[tuple[int, tuple[int, ...]], ...] = ((0, counts),)

    @classmethod
    def deal(cls, index: int, *, seed: int = 0, rules: Rules | None = None) -> "Board":
        """Deal number `index` of `seed`."""
        return cls(dealt_piles(seed, index), rules=rules)

    # ---- Board notation

    @classmethod
    def parse(cls, text: str, *, top_first: bool = False, bottom_first: bool = False) -> "Board":
        """Reads what `str` writes, and boards as people type them. Raises `InputError` for a wrong one.

        A board with `??` cards is a `View`.
        """
        # The reader builds boards, so it cannot be imported before this class exists.
        from crescent_cli.notation.boards import given_order, parse_board

        board = parse_board(text, given_order(top_first, bottom_first)).board
        if isinstance(board, (cls, View)):
            return board
        parsed = cls(board.piles, up=board.up, down=board.down, rules=board.rules)
        parsed._unseen_since = board._unseen_since
        return parsed

    def __str__(self) -> str:
        """The position and its rules as a board file."""
        lines = [f"reshuffles: {self.reshuffles}", f"up: {spelled(self.up)}", f"down: {spelled(self.down)}"]
        lines += [line for line in rule_lines(self.rules) if line not in lines]
        implied = self.unseen == _under_the_tops(self.piles) or UNSEEN in chain.from_iterable(self.piles)
        if self.face_down and not implied:
            lines.append(f"unseen: {spelled(self.unseen)}")
        lines += [f"{number}: {spelled(self._cards[number]) or '-'}" for number in PILE_NUMBERS]
        return "\n".join(lines)

    def __repr__(self) -> str:
        return f'{type(self).__name__}.parse("""\n{self}\n""")'

    # ---- What is on the table

    @property
    def piles(self) -> tuple[tuple[Card, ...], ...]:
        """Piles 1 to 16, each from bottom to top."""
        return _PILES_IN(self._cards)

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
        return _ALL_CARDS - sum(map(len, _FOUNDATIONS_IN(self._cards)))

    @property
    def won(self) -> bool:
        """No card is left on the piles."""
        return not any(islice(self._cards.values(), PILES))

    @property
    def dead(self) -> bool:
        """Not won, no reshuffle is left, and no pile's top card can move."""
        return not self.won and all(move.kind in ("takeback", "transfer") for move in self.legal_moves)

    @property
    def history(self) -> tuple[Move, ...]:
        """The moves played on this board and not undone."""
        return tuple(self._history)

    @property
    def unseen(self) -> tuple[int, ...]:
        """How many cards at the bottom of each pile have never been on top. Face up, none."""
        return self._unseen_since[-1][1]

    def view(self) -> "View":
        """What a player has seen: an independent board that holds no trace of the unseen cards."""
        hidden = zip(PILE_NUMBERS, self.unseen, strict=True)
        piles: Cards = {at: (UNSEEN,) * count + self._cards[at][count:] for at, count in hidden if count}
        return self._as(View, piles)

    def _as(self, kind: type[AnyBoard], piles: Cards) -> AnyBoard:
        """A board of another class with other cards in some piles. Only what is named here carries over."""
        board = object.__new__(kind)
        board._cards = self._cards | piles
        board._history = self._history.copy()
        board._unseen_since = self._unseen_since
        board.reshuffles = self.reshuffles
        board.face_down = self.face_down
        board.transfer, board.takeback = self.transfer, self.takeback
        return board

    # ---- The rules

    @property
    def rules(self) -> Rules:
        """The rules from here on: `reshuffles` is how many are left."""
        return Rules(self.reshuffles, self.transfer, self.takeback, self.face_down)

    def why_illegal(self, move: Move) -> str | None:
        """The rule that a move breaks, or None if it is legal."""
        if move == RESHUFFLE:
            if self.won:
                return "the game is already won"
            return None if self.reshuffles else "no reshuffle is left"
        cards = self._cards
        source, target = move
        for place in move:
            if place not in cards:
                return f"there is no pile or foundation {place!r}"
        if source == target:
            return "a card must move to another place"
        if not cards[source]:
            return f"pile {source} is empty"
        if source in _RUNS and (reason := self._why_it_cannot_leave_a_foundation(move)):
            return reason
        return _why_it_cannot_land(cards[source][-1], target, cards[target])

    def _why_it_cannot_leave_a_foundation(self, move: Move) -> str | None:
        if len(cards := self._cards[move.source]) == 1:
            return f"{cards[0]} started {move.source}, and a foundation's starting card never moves"
        if not self.transfer and move.kind == "transfer":
            return "transfers between foundations are switched off"
        if not self.takeback and move.kind == "takeback":
            return "take-backs from the foundations are switched off"
        return None

    @property
    def legal_moves(self) -> list[Move]:
        """Every legal move, by source and then by target: piles, up, down. The reshuffle is last."""
        tops = [_TOPS[place][cards[-1]] for place, cards in self._cards.items() if cards]
        places_for: list[tuple[Place, ...]] = [()] * (_SPARE + 1)
        for place, _, one, other, _ in tops:
            places_for[one] += place
            places_for[other] += place
        moves = [
            move_to[target]
            for _, card, _, _, move_to in tops
            if places_for[card]
            for target in places_for[card]
        ]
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
        self._play_unchecked(move)

    def _play_unchecked(self, move: Move) -> None:
        if move == RESHUFFLE:
            self.reshuffles -= 1
            self._rotate_piles(1)
        else:
            self._move_card(move.source, move.target)
        self._history.append(move)
        if self.face_down:
            self._turn_cards(lifted=1 if move == RESHUFFLE else 0)

    def _turn_cards(self, lifted: int) -> None:
        """A card is seen once it has been on top. So many were just `lifted` from each pile's bottom."""
        limits = zip(self.unseen, self.piles, strict=True)
        unseen = tuple(max(0, min(count - lifted, len(pile) - 1)) for count, pile in limits)
        if unseen != self.unseen:
            self._unseen_since += ((len(self._history), unseen),)

    def undo(self) -> Move:
        """Reverses the last move, a reshuffle too, and returns it. A card that it turned is unseen again."""
        if not self._history:
            raise IllegalMoveError("there is no move to undo")
        move = self._history.pop()
        if move == RESHUFFLE:
            self.reshuffles += 1
            self._rotate_piles(-1)
        else:
            self._move_card(move.target, move.source)
        if self.face_down and self._unseen_since[-1][0] > len(self._history):
            self._unseen_since = self._unseen_since[:-1]
        return move

    def _move_card(self, source: Place, target: Place) -> None:
        cards = self._cards
        cards[target] += cards[source][-1:]
        cards[source] = cards[source][:-1]

    def _rotate_piles(self, count: int) -> None:
        """Moves each pile's lowest `count` cards to its top."""
        cards = self._cards
        for number in PILE_NUMBERS:
            pile = cards[number]
            cards[number] = pile[count:] + pile[:count]

    def copy(self: AnyBoard) -> AnyBoard:
        """An independent board with the same position, rules and history."""
        cards = self._cards.copy()
        history = self._history.copy()
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        twin._cards = cards
        twin._history = history
        return twin

    def __copy__(self: AnyBoard) -> AnyBoard:
        return self.copy()

    def __eq__(self, other: object) -> bool:
        """The same position under the same rules, with the same cards seen, however it was reached."""
        if not isinstance(other, Board):
            return NotImplemented
        return self._cards == other._cards and self.rules == other.rules and self.unseen == other.unseen


class Shuffler(Protocol):
    """A policy's generator, a `random.Random` or numpy's `Generator`."""

    def shuffle(self, cards: Any, /) -> None: ...


class View(Board):
    """A face-down board as its player knows it, with `UNSEEN` in place of each unseen card.

    A move or a reshuffle on it turns nothing: `UNSEEN` comes on top, and neither moves nor takes a card.
    """

    _pile_cards = _NEIGHBOURS

    def __init__(
        self,
        piles: Iterable[Iterable[Card]],
        *,
        up: Iterable[Card] = (),
        down: Iterable[Card] = (),
        rules: Rules | None = None,
    ) -> None:
        """As `Board`, but always face down. Raises `InputError` unless some deal agrees with it."""
        stacks = [tuple(pile) for pile in piles]
        unseen = [len(list(takewhile(lambda card: card == UNSEEN, pile[:-1]))) for pile in stacks]
        rules = replace(rules or Rules(), face_down=True)
        super().__init__(stacks, up=up, down=down, rules=rules, unseen=unseen)

    @property
    def unseen_cards(self) -> tuple[Card, ...]:
        """The cards that the `??` stand for, by suit and rank: an order that says nothing of their places."""
        return tuple((TWO_DECKS - Counter(chain.from_iterable(self._cards.values()))).elements())

    def sample(self, rng: Shuffler) -> Board:
        """A full board that agrees with all that has been seen. Each is as likely as the next."""
        cards = list(self.unseen_cards)
        rng.shuffle(cards)
        dealt: Cards = {
            number: tuple(cards.pop() if card == UNSEEN else card for card in self._cards[number])
            for number in PILE_NUMBERS
        }
        return self._as(Board, dealt)

    @property
    def dead(self) -> bool:
        """As on a `Board`, once every top card is known."""
        return not self.turned and super().dead

    def why_illegal(self, move: Move) -> str | None:
        """As on a `Board`. An unseen card neither moves nor takes one."""
        for place in move:
            if self._cards.get(place, ())[-1:] == (UNSEEN,):
                return f"the top card of pile {place} has not been seen"
        return super().why_illegal(move)

    # ---- Following a game that is played elsewhere

    @property
    def turned(self) -> tuple[int, ...]:
        """The piles whose top card is still to be named."""
        return tuple(number for number in PILE_NUMBERS if self.top(number) == UNSEEN)

    def reveal(self, pile: int, card: Card) -> None:
        """Names a pile's unseen top card. Raises `InputError`, and changes nothing, if it cannot be that."""
        if pile not in self.turned:
            raise InputError(f"pile {pile} has no unseen card on top")
        if as_cards([card])[0] not in self.unseen_cards:
            places = [place for place, cards in self._cards.items() for each in cards if each == card]
            named = dict.fromkeys(str(place) if place in _RUNS else f"pile {place}" for place in places)
            raise InputError(f"that would be a third {card}: both have been seen, on {' and '.join(named)}")
        self._cards[pile] = (*self._cards[pile][:-1], card)

    def conceal(self, pile: int) -> None:
        """Undoes `reveal`."""
        if pile not in PILE_NUMBERS or not self._cards[pile]:
            raise InputError(f"pile {pile} has no card on top")
        self._cards[pile] = (*self._cards[pile][:-1], UNSEEN)


def _why_it_cannot_land(card: Card, target: Place, there: tuple[Card, ...]) -> str | None:
    if not there:
        return f"pile {target} is empty, and an empty pile takes no card"
    top = there[-1]
    wanted = _TAKES[target][top]
    if card in wanted:
        return None
    if target not in _RUNS:
        return f"{card} cannot go on {top}: a pile takes the same suit, one rank higher or lower"
    if not wanted:
        return f"{target} is complete, and foundations never wrap"
    return f"{target} takes {spelled(wanted)} next, not {card}"


def with_rules(board: Board, **changes: int) -> Board:
    """A copy of the board with another number of `reshuffles`, or `transfer` or `takeback` switched."""
    board = board.copy()
    vars(board).update(changes)
    return board


def under(rules: StatedRules, board: Board) -> Board:
    """The same for any rules. A board that is turned face down has no history."""
    if board.face_down or not rules.get("face_down"):
        return with_rules(board, **rules)
    return Board(board.piles, up=board.up, down=board.down, rules=replace(board.rules, **rules))


def as_seen(board: Board) -> Board:
    """All that a player may be shown: face down, the view."""
    return board.view() if board.face_down else board


def _under_the_tops(piles: Iterable[tuple[Card, ...]]) -> tuple[int, ...]:
    return tuple(len(pile[:-1]) for pile in piles)
