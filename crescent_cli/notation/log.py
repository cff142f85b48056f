"""What has happened in a game, and what a player's next words mean there: which move `7H up` is."""

import re
from collections.abc import Iterable, Sequence

from crescent_cli.errors import CrescentError, IllegalMoveError, InputError
from crescent_cli.game.board import Board, View, as_seen
from crescent_cli.game.cards import UNSEEN
from crescent_cli.game.moves import FOUNDATIONS, PILE_NUMBERS, PLACES, RESHUFFLE, Move, Place
from crescent_cli.game.rules import PILES
from crescent_cli.notation.cards import cards_in, respell_cards
from crescent_cli.notation.moves import (
    PLACES_CALLED,
    RESHUFFLE_NAMES,
    Turn,
    WrittenMove,
    describe,
    is_typed_move,
    move_words,
)
from crescent_cli.notation.words import tidy
from crescent_cli.text import counted, quoted

Entry = tuple[Move | Turn, ...]
"""What one `undo` takes back: a move, a named card, or the moves of a whole step."""


class Log:
    """A board, and the entries that led to it from the start. Only a `View` has cards to be named."""

    def __init__(self, start: Board) -> None:
        self.start = start.copy()
        self.board = start.copy()
        self.entries: list[Entry] = []
        self.undone: list[Entry] = []
        """Those that `redo` would play again, with the next one last."""

    @property
    def written(self) -> list[Move | Turn]:
        """As a move file has them."""
        return [each for entry in self.entries for each in entry]

    @property
    def seen(self) -> Board:
        """Every message comes from this, so that none can give away an unseen card."""
        return as_seen(self.board)

    @property
    def turned(self) -> tuple[int, ...]:
        """The piles whose top card is still to be named."""
        return self.board.turned if isinstance(self.board, View) else ()

    def add(self, *entry: Move | Turn) -> None:
        """Several moves must all be legal. One that raises changes nothing, nor does naming a known card."""
        if made := tuple(each for each in entry if self._make(each)):
            self.entries.append(made)
            self.undone = self.undone[:-1] if self.undone[-1:] == [made] else []

    def _make(self, written: Move | Turn) -> bool:
        """Whether that changed the board."""
        if isinstance(written, Move):
            self.board.play(written)
            return True
        top = self.board.top(written.pile)
        if isinstance(self.board, View) and top == UNSEEN:
            self.board.reveal(*written)
        elif top != written.card:
            raise InputError(f"pile {written.pile} shows {top}" if top else f"pile {written.pile} is empty")
        return top == UNSEEN

    def undo(self) -> Entry:
        """Reverses the last entry, and returns it."""
        self.undone.append(self.entries.pop())
        for written in reversed(self.undone[-1]):
            if isinstance(written, Turn) and isinstance(self.board, View):
                self.board.conceal(written.pile)
            else:
                self.board.undo()
        return self.undone[-1]

    def redo(self) -> Entry:
        entry = self.undone[-1]
        self.add(*entry)
        return entry

    def copy(self) -> "Log":
        log = Log(self.start)
        log.board = self.board.copy()
        log.entries = self.entries.copy()
        log.undone = self.undone.copy()
        return log

    def back_to(self, moves: int) -> "Log":
        """A copy, undone until at most so many moves stand. Its `undone` has only what that took."""
        log = self.copy()
        log.undone = []
        while len(log.board.history) > moves:
            log.undo()
        return log

    def corrected(self, turn: Turn) -> "Log":
        """The same game, but with another name given to the card on top of a pile."""
        slip = (Turn(turn.pile, self.board.top(turn.pile) or UNSEEN),)
        if slip not in self.entries:
            raise InputError(
                f"you did not name the top card of pile {turn.pile} there: undo, or mend the board file"
            )
        last = len(self.entries) - 1 - self.entries[::-1].index(slip)
        try:
            return self.replayed([*self.entries[:last], (turn,), *self.entries[last + 1 :]])
        except CrescentError as error:
            raise InputError(f"{turn} does not fit this game: {error}") from None

    def replayed(self, entries: list[Entry]) -> "Log":
        log = Log(self.start)
        for entry in entries:
            log.add(*entry)
        return log


def play_written(start: Board, moves: Iterable[WrittenMove]) -> Log:
    """Plays a file's moves on a copy. An illegal one raises `IllegalMoveError`, with its number and line."""
    log = Log(start)
    number = 0
    for written, line in moves:
        if isinstance(written, Turn):
            try:
                log.add(written)
            except InputError as error:
                raise IllegalMoveError(f"{written}, on line {line}, is wrong: {error}") from None
            continue
        number += 1
        try:
            move = resolve(log.seen, written) if isinstance(written, str) else written
        except (IllegalMoveError, InputError) as error:
            raise type(error)(f"move {number}, on line {line}: {error}") from None
        if reason := log.board.why_illegal(move):
            raise IllegalMoveError(f"move {number} ({move}, on line {line}) is illegal: {reason}")
        log.add(move)
    return log


_LABELLED_CARD = re.compile(r"(?<![\w-])([0-9]{1,2})[ :.)]+(?=(?:10|[2-9ATJQK])[CDHS♣♦♥♠])", re.IGNORECASE)


def typed_cards(line: str, turned: Sequence[int]) -> list[str]:
    """The words of a line that answers which cards were turned, with each card given its pile: `3=7H`."""
    words = move_words(_LABELLED_CARD.sub(r"\1=", respell_cards(tidy(line))))
    if not all("=" in word or cards_in(word) for word in words):
        return [word.lower() for word in words]
    named = [Turn.parse(word).pile for word in words if "=" in word]
    piles = [pile for pile in turned if pile not in named]
    cards = [card for word in words for card in cards_in(word)]
    if UNSEEN in cards:
        raise InputError("a pile's top card lies face up: name it, as in 7H")
    if len(cards) > len(piles):
        raise InputError(f"that is {counted(len(cards), 'card')} for {counted(len(piles), 'pile')}")
    turns = [str(Turn(pile, card)) for pile, card in zip(piles, cards, strict=False)]
    return [word for word in words if "=" in word] + turns


def resolve(board: Board, word: str) -> Move:
    """The one legal move that a word can mean. Otherwise the error gives the broken rule, or the choices."""
    if word in RESHUFFLE_NAMES:
        return _only_legal(board, word, [RESHUFFLE])
    source, dash, target = word.partition("-")
    for name in (source, target):
        if name.isdecimal() and name not in PLACES_CALLED:
            raise InputError(f"there is no pile {name[:20]}: the piles are 1 to {PILES}")
    if not is_typed_move(word):
        raise InputError(f"{quoted(word)} is not a move, a card or a command: type help for the list")
    sources = _places(board, source)
    targets = _places(board, target) if dash else PLACES
    moves = [Move(origin, place) for origin in sources for place in targets]
    if not dash and all(map(board.why_illegal, moves)):
        raise IllegalMoveError(why_stuck(board, sources[0]))
    return _only_legal(board, word, moves)


def _places(board: Board, name: str) -> tuple[Place, ...]:
    if name in PLACES_CALLED:
        return PLACES_CALLED[name]
    (card,) = cards_in(name)
    if places := tuple(place for place in PLACES if board.top(place) == card):
        return places
    holders = [f"pile {number}" for number in PILE_NUMBERS if card in board.pile(number)]
    if not holders and not any(card in board.pile(name) for name in FOUNDATIONS):
        raise IllegalMoveError(f"no {card} has been seen, and only top cards are in play")
    where = " and ".join(holders) or "the foundations"
    raise IllegalMoveError(f"{card} is covered in {where}, and only top cards are in play")


def _only_legal(board: Board, word: str, moves: list[Move]) -> Move:
    legal = [move for move in moves if not board.why_illegal(move)]
    if len(legal) > 1:
        choices = ", ".join(f"{move} ({describe(board, move)})" for move in legal)
        raise InputError(f"{word.upper()} can mean more than one move. Type one of: {choices}")
    if legal:
        return legal[0]
    # Of several illegal readings, one within a suit is the likeliest to be what was meant.
    meant = moves[0] if len(moves) == 1 else max(moves, key=lambda move: _within_a_suit(board, move))
    raise IllegalMoveError(f"{meant} is illegal: {board.why_illegal(meant)}")


def _within_a_suit(board: Board, move: Move) -> bool:
    card, top = board.top(move.source), board.top(move.target)
    return bool(card and top and card.suit == top.suit and move.source != move.target)


def why_stuck(board: Board, place: Place) -> str:
    card = board.top(place)
    if card is None:
        return f"pile {place} is empty"
    if place in FOUNDATIONS:
        for move in (Move(place, target) for target in PLACES):
            if (top := board.top(move.target)) and card.is_neighbour(top):
                return f"{move} is illegal: {board.why_illegal(move)}"
    return f"{card} cannot move: no foundation takes it next, and no pile shows its suit one rank away"
