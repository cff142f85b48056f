"""Move files: reading them as people type them, playing them, and writing moves out."""

import difflib
import re
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from crescent_cli.errors import IllegalMoveError, InputError
from crescent_cli.game.board import Board, View
from crescent_cli.game.cards import UNSEEN, Card
from crescent_cli.game.moves import PILE_NUMBERS, RESHUFFLE, Move
from crescent_cli.notation.cards import cards_in, respell_cards
from crescent_cli.notation.files import MOVE_FILE, naming_file, read_text
from crescent_cli.notation.layouts import without_notes
from crescent_cli.notation.words import SUIT_LETTERS, Line, counted, lines_of, quoted

_MOVES_PER_LINE = 10
_MOVE_WIDTH = len("downH-upH")
_LONGEST_RUN = 24  # all that a suit has, but for the two cards that start its foundations
_MOST_TITLE_LINES = 20
_SENTENCE_WORDS = 3
_CLOSE_SPELLING = 0.75

# Each rewrites another way of typing a move into the standard one, in this order.
_RESPELLINGS = [
    (re.compile(pattern, re.IGNORECASE), replacement)
    for pattern, replacement in [
        (r"^(?:- |moves ?:)", ""),
        (r"\( ?(?:[x\u00d7] ?([0-9]+)|([0-9]+) ?(?:[x\u00d7]|times)) ?\)", r" x\1\2"),
        (r"(?:(?<=[0-9CDHS])|(?<= ))[x\u00d7] ?(?=[0-9]+\b)", " x"),
        (r"\((?![^()]*(?:[-→>]|shuffle))[^()]*\)", " "),  # a note in brackets, unless it may hold a move
        (r"\b(?:re-?shuffle|shuffle|re-?deal)\b", "reshuffle"),
        (r"\b(up|down)[ _-]?([CDHS])\b", r"\1\2"),
        (r"\bpile ?(?=[0-9])", ""),
        (r"(?<=[0-9]) ?= ?(?!>)", "="),
        (r" ?(?:-{1,2}>|=>|[-→>]) ?| to ", "-"),
        (r"(?<![\w-])[0-9]+[.):]", " "),  # a move's number
        (r"\b0(?=[1-9]\b)", ""),
        (r"\.(?= |$)", ""),
    ]
]
_PLACE = "(?:[1-9]|1[0-6]|(?:up|down)[CDHS])"
_STANDARD_MOVES = re.compile(f"(?:(?:{_PLACE}-{_PLACE}|reshuffle)(?: |$))*+", re.IGNORECASE)
_TIMES = {f"x{times}": times for times in range(1, _LONGEST_RUN + 1)}
_LIKE_A_MOVE = re.compile(r"(?:[0-9]{1,2}|(?:up|down)\w?)-.*|.*-(?:up|down)\w?", re.IGNORECASE)
_LIKE_A_DATE = re.compile(r"[0-9]+-\w+-[0-9]{4}|[0-9]{4}-.*")
_FOUNDATION = re.compile(r"(?:up|down)\w?")
_REAL_WORD = re.compile(r"[^\W\d_]{3,}")


class Turn(NamedTuple):
    """The naming of a card that has been turned face up on a pile. Prints as `3=7H`."""

    pile: int
    card: Card

    @classmethod
    def parse(cls, word: str) -> "Turn":
        pile, _, name = word.partition("=")
        cards = cards_in(respell_cards(name))
        if pile not in map(str, PILE_NUMBERS) or len(cards) != 1 or UNSEEN in cards:
            raise InputError(f"{quoted(word)} is not a move, or a pile and its turned card such as 3=7H")
        return cls(int(pile), cards[0])

    def __str__(self) -> str:
        return f"{self.pile}={self.card}"


class WrittenMove(NamedTuple):
    """A move or a turned card, and the line of the file that it is on."""

    move: Move | Turn
    line: int


def move_words(text: str) -> list[str]:
    """The words of a tidied line, with each move in the standard notation and each run written out."""
    if _STANDARD_MOVES.fullmatch(text):
        return text.split()
    text = text.translate(SUIT_LETTERS)
    for pattern, replacement in _RESPELLINGS:
        text = pattern.sub(replacement, text)
    words: list[str] = []
    for before, word in pairwise(["", *text.split()]):
        words += [before] * (_TIMES[word] - 1) if word in _TIMES and "-" in before else [word]
    return words


def parse_moves(text: str) -> list[WrittenMove]:
    """The moves in a text. Titles may come before the first; anything else that is no move is refused."""
    moves: list[WrittenMove] = []
    titles: list[Line] = []
    for line in lines_of(text):
        words = move_words(without_notes(line, titles[-1] if titles else None).text)
        if not moves and len(titles) < _MOST_TITLE_LINES and _is_title(words):
            titles.append(line)
            continue
        if len(words) > 1 and words[0] == str(len(moves) + 1):
            del words[0]  # a spreadsheet's column of move numbers
        try:
            moves += [WrittenMove((Turn if "=" in word else Move).parse(word), line.number) for word in words]
        except InputError as error:
            raise line.error(f"{error}. Start a comment with #") from None
    if titles and not moves:
        raise titles[0].error(f"{quoted(titles[0].text)} is not a move: write moves such as 3-7 or 3-upH")
    return moves


def _is_title(words: list[str]) -> bool:
    """A sentence with no card's move in it, or a few words of which none could be even a mistyped move."""
    real = [word.lower() for word in _REAL_WORD.findall(" ".join(words))]
    prose = [word for word in real if not _FOUNDATION.fullmatch(word) and word != str(RESHUFFLE)]
    if len(prose) >= _SENTENCE_WORDS:
        return not any("-" in word and _STANDARD_MOVES.fullmatch(word) for word in words)
    if any(_LIKE_A_MOVE.fullmatch(word) and not _LIKE_A_DATE.fullmatch(word) for word in words):
        return False
    return bool(prose) and not difflib.get_close_matches(str(RESHUFFLE), real, cutoff=_CLOSE_SPELLING)


def read_moves(path: str) -> list[WrittenMove]:
    """The moves in a file, or on standard input for `-`."""
    text = read_text(path, MOVE_FILE)
    with naming_file(path):
        return parse_moves(text)


def play_written(board: Board, moves: Iterable[WrittenMove]) -> None:
    """Plays a file's moves. The first illegal one raises `IllegalMoveError`, with its number and line."""
    number = 0
    for move, line in moves:
        if isinstance(move, Turn):
            try:
                turn_card(board, move)
            except InputError as error:
                raise IllegalMoveError(f"{move}, on line {line}, is wrong: {error}") from None
            continue
        number += 1
        if reason := board.why_illegal(move):
            raise IllegalMoveError(f"move {number} ({move}, on line {line}) is illegal: {reason}")
        board.play(move)


def turn_card(board: Board, turn: Turn) -> None:
    """Names a pile's top card. If the board knows that card already, they must agree."""
    top = board.top(turn.pile)
    if isinstance(board, View) and top == UNSEEN:
        board.reveal(*turn)
    elif top != turn.card:
        raise InputError(f"pile {turn.pile} shows {top}" if top else f"pile {turn.pile} is empty")


def describe(board: Board, move: Move, times: int = 1) -> str:
    """What a move that is about to be played does, naming the cards."""
    if move == RESHUFFLE:
        return f"{counted(board.reshuffles - 1, 'reshuffle')} left"
    cards = " ".join(map(str, board.pile(move.source)[::-1][:times]))
    kind = {"takeback": "take-back", "transfer": "transfer"}.get(move.kind)
    note = "" if kind is None else f", a {kind}" if times == 1 else f", {kind}s"
    return f"{cards} onto {board.top(move.target)}{note}"


def numbered_moves(board: Board, moves: Iterable[Move], first: int = 1) -> list[str]:
    """The moves from this position, which is left as it is, as lines that read back as a move file.

    A run of cards between the same two places shares a line, which has the number of its first move.
    """
    board, number, rows = board.copy(), first, []
    for move, times in runs_of(moves):
        rows.append((number, f"{move} x{times}" if times > 1 else str(move), describe(board, move, times)))
        number += times
        for _ in range(times):
            board.play(move)
    digits = len(str(number - 1))
    width = max([_MOVE_WIDTH, *(len(run) for _, run, _ in rows)])
    return [f"{number:>{digits}}. {run:<{width}}  # {cards}" for number, run, cards in rows]


def runs_of(moves: Iterable[Move]) -> Iterator[tuple[Move, int]]:
    """Each move, with how many cards in a row make it."""
    for move, same in groupby(moves):
        times = len(list(same))
        yield from [(move, 1)] * times if move == RESHUFFLE else [(move, times)]


def format_moves(moves: Iterable[Move | Turn]) -> str:
    """The text of a move file, with no line end after the last move."""
    words = list(map(str, moves))
    starts = range(0, len(words), _MOVES_PER_LINE)
    return "\n".join(" ".join(words[start : start + _MOVES_PER_LINE]) for start in starts)
