"""What a player's words mean on a board: which move `7H up` is, and which piles some turned cards are on."""

import re
from collections.abc import Sequence

from crescent_cli.errors import IllegalMoveError, InputError
from crescent_cli.game.board import Board
from crescent_cli.game.cards import UNSEEN
from crescent_cli.game.moves import FOUNDATIONS, PILE_NUMBERS, PLACES, RESHUFFLE, Move, Place
from crescent_cli.game.rules import PILES
from crescent_cli.notation.cards import cards_in, respell_cards
from crescent_cli.notation.moves import (
    PLACES_CALLED,
    RESHUFFLE_NAMES,
    Turn,
    describe,
    is_typed_move,
    move_words,
)
from crescent_cli.notation.words import tidy
from crescent_cli.text import counted, quoted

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
    return [word for word in words if "=" in word] + [
        str(Turn(*each)) for each in zip(piles, cards, strict=False)
    ]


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
        raise IllegalMoveError(_why_stuck(board, sources[0]))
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


def _why_stuck(board: Board, place: Place) -> str:
    card = board.top(place)
    if card is None:
        return f"pile {place} is empty"
    if place in FOUNDATIONS:
        for move in (Move(place, target) for target in PLACES):
            if (top := board.top(move.target)) and card.is_neighbour(top):
                return f"{move} is illegal: {board.why_illegal(move)}"
    return f"{card} cannot move: no foundation takes it next, and no pile shows its suit one rank away"
