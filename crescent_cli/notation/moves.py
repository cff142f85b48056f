"""Move files: reading them as people type them, and writing moves out."""

import difflib
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from crescent_cli.errors import InputError
from crescent_cli.game.board import Board
from crescent_cli.game.cards import SUITS, UNSEEN, Card
from crescent_cli.game.moves import FOUNDATIONS, PILE_NUMBERS, PLACES, RESHUFFLE, Move, Place
from crescent_cli.game.playback import after
from crescent_cli.game.rules import Rules, StatedRules, rule_lines
from crescent_cli.notation.cards import cards_in, respell_cards
from crescent_cli.notation.layouts import without_notes
from crescent_cli.notation.printed import moves_part
from crescent_cli.notation.settings import add_settings, read_rule
from crescent_cli.notation.words import (
    GARBLED_SYMBOL,
    SUIT_LETTERS,
    Line,
    lines_of,
    split_comment,
    split_lines,
    tidy,
)
from crescent_cli.text import counted, quoted, spelled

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
_FILLER = re.compile(r"\b(?:move|play|put|the) ", re.IGNORECASE)
_ONTO = re.compile(r" on(?:to)? (?![^()]*\))", re.IGNORECASE)
RESHUFFLE_NAMES = ("reshuffle", "r")
PLACES_CALLED: dict[str, tuple[Place, ...]] = {
    **{str(place).lower(): (place,) for place in PLACES},
    **{direction: tuple(direction + suit for suit in SUITS) for direction in ("up", "down")},
    **dict.fromkeys(("foundation", "foundations", "f"), FOUNDATIONS),
}
_IN_BRACKETS = re.compile(r"\[[^\[\]]*\]?")
_HAS_A_MOVE = re.compile(r"\w ?[-=>→]+ ?\w|\w (?:to|on|onto) \w|shuffle|re-?deal|^r$|^\S{1,3} \S+$", re.I)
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
    """A move or a turned card, and its line of the file. Text is a move that only the board can spell out."""

    move: Move | Turn | str
    line: int


class MoveFile(NamedTuple):
    moves: list[WrittenMove]
    rules: StatedRules
    """Those that it states."""
    titles: list[Line]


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


def typed_moves(text: str) -> list[str]:
    """As `move_words`, where cards may stand for places. Two bare words, such as `7H 8H`, are one move."""
    words = move_words(_ONTO.sub(" to ", _FILLER.sub("", respell_cards(text))).lower())
    if len(words) == 2 and not any("-" in word or "=" in word or word in RESHUFFLE_NAMES for word in words):
        return ["-".join(words)]
    return words


def is_typed_move(word: str) -> bool:
    """Whether it is a place or a card, or two of those with a dash between them, or the reshuffle."""
    names = [name for name in word.split("-", 1) if name not in PLACES_CALLED]
    return word in RESHUFFLE_NAMES or all(len(cards_in(name)) == 1 and "?" not in name for name in names)


def parse_moves(text: str) -> MoveFile:
    """The moves and rules in a text, and the titles before the first move. Anything else is refused."""
    text = moves_part(text)
    refuse_side_lines(text)
    moves: list[WrittenMove] = []
    rules: StatedRules = {}
    titles: list[Line] = []
    for line in lines_of(text):
        if rule := rule_among_moves(line):
            add_settings(rules, line, rule.items())
            continue
        plain = without_notes(line, titles[-1] if titles else None).text
        words = _unnumbered(move_words(plain), len(moves) + 1)
        typed = [] if _STANDARD_MOVES.fullmatch(" ".join(words)) else _typed_in_a_file(plain, len(moves) + 1)
        # A card or a place alone may be a title: "Queen of Hearts", "Foundation".
        if not moves and len(titles) < _MOST_TITLE_LINES and "-" not in "".join(typed) and _is_title(words):
            titles.append(line)
            continue
        try:
            moves += [WrittenMove(_parse_word(word, bool(typed)), line.number) for word in typed or words]
        except InputError as error:
            raise line.error(f"{error}. Start a comment with #") from None
    if titles and not moves:
        raise titles[0].error(f"{quoted(titles[0].text)} is not a move: write moves such as 3-7 or 3-upH")
    return MoveFile(moves, rules, titles)


def rule_among_moves(line: Line) -> StatedRules:
    """The rule that a line sets. The word `reshuffle` on its own is a move, whatever follows it."""
    if line.text[:1].isdigit() or str(RESHUFFLE) in move_words(line.text.lower()):
        return {}
    return read_rule(line)


def refuse_side_lines(text: str) -> None:
    """Square brackets may hold a whole list of moves. Beside other moves, they may hold one not played."""
    if "[" not in text:
        return
    text = "\n".join(split_comment(line)[0] for line in split_lines(text))
    outside = _IN_BRACKETS.sub("\n", text)
    if any(_HAS_A_MOVE.search(line.text) and _has_only_moves(line) for line in lines_of(outside)):
        for bracket in _IN_BRACKETS.finditer(text):
            inside = respell_cards(tidy(bracket[0].replace("\n", " ")))
            if _HAS_A_MOVE.search(inside) or cards_in(inside):
                number = text.count("\n", 0, bracket.start()) + 1
                raise InputError(
                    f"line {number}: {quoted(bracket[0])} is in brackets, so it may not have been played: "
                    "delete the brackets if it was, or else put # before them"
                )


def _has_only_moves(line: Line) -> bool:
    """Unlike a title or a rule."""
    return all(is_typed_move(word.partition("=")[0]) for word in typed_moves(line.text))


def _unnumbered(words: list[str], number: int) -> list[str]:
    """A spreadsheet may have a column of move numbers."""
    return words[1:] if len(words) > 1 and words[0] == str(number) else words


def _typed_in_a_file(text: str, number: int) -> list[str]:
    """The line's moves, if it has nothing else. A bare number may be a pile's or a move's."""
    words = _unnumbered(typed_moves(text), number)
    doubtful = any(map(str.isdecimal, words)) and (len(words) > 1 or words == [str(number)])
    return words if not doubtful and all(is_typed_move(word.partition("=")[0]) for word in words) else []


def _parse_word(word: str, typed: bool) -> Move | Turn | str:
    if "=" in word:
        return Turn.parse(word)
    return word if typed and not _STANDARD_MOVES.fullmatch(word) else Move.parse(word)


def _is_title(words: list[str]) -> bool:
    """A sentence with no card's move in it, or a few words of which none could be even a mistyped move."""
    if any(map(GARBLED_SYMBOL.search, words)):
        return False
    real = [word.lower() for word in _REAL_WORD.findall(" ".join(words))]
    prose = [word for word in real if not _FOUNDATION.fullmatch(word) and word != str(RESHUFFLE)]
    if len(prose) >= _SENTENCE_WORDS:
        return not any("-" in word and _STANDARD_MOVES.fullmatch(word) for word in words)
    if any(_LIKE_A_MOVE.fullmatch(word) and not _LIKE_A_DATE.fullmatch(word) for word in words):
        return False
    return bool(prose) and not difflib.get_close_matches(str(RESHUFFLE), real, cutoff=_CLOSE_SPELLING)


def describe(board: Board, move: Move, times: int = 1) -> str:
    """What a move that is about to be played does, naming the cards."""
    if move == RESHUFFLE:
        return f"{counted(board.reshuffles - 1, 'reshuffle')} left"
    landing = f"{_cards_moved(board, move, times)} onto {board.top(move.target)}"
    kind = {"takeback": "take-back", "transfer": "transfer"}.get(move.kind)
    if kind is None:
        return landing
    return f"{landing}, a {kind}" if times == 1 else f"{landing}, {kind}s"


def _cards_moved(board: Board, move: Move, times: int) -> str:
    return spelled(reversed(board.pile(move.source)[-times:]))


def place_in_words(place: Place) -> str:
    """`pile 3` or `the up foundation`. The card that goes with it gives the suit."""
    if place in PILE_NUMBERS:
        return f"pile {place}"
    return "the up foundation" if str(place).startswith("up") else "the down foundation"


def moves_in_words(board: Board, moves: Iterable[Move]) -> list[str]:
    """Each run of card moves from this position: `6H 5H from pile 3 onto 7H in pile 9`."""
    phrases = []
    for move, times, before in runs_played(board, moves):
        cards = f"{_cards_moved(before, move, times)} from {place_in_words(move.source)}"
        if move.target in PILE_NUMBERS:
            phrases.append(f"{cards} onto {before.top(move.target)} in {place_in_words(move.target)}")
        else:
            phrases.append(f"{cards} to {place_in_words(move.target)}")
    return phrases


def moves_in_a_sentence(board: Board, moves: Sequence[Move]) -> str:
    """Such as `move 5H from pile 3 to the up foundation, and then reshuffle`. Only the last may be that."""
    *preparing, last = moves
    if last != RESHUFFLE:
        return f"move {', then '.join(moves_in_words(board, moves))}"
    return f"{moves_in_a_sentence(board, preparing)}, and then reshuffle" if preparing else "reshuffle"


def numbered_moves(board: Board, moves: Iterable[Move], first: int = 1) -> list[str]:
    """The moves from this position, which is left as it is, as lines that read back as a move file.

    A run of cards between the same two places shares a line, which has the number of its first move.
    """
    rows = []
    number = first
    for move, times, before in runs_played(board, moves):
        rows.append((number, in_runs([move] * times), describe(before, move, times)))
        number += times
    digits = len(str(number - 1))
    width = max([_MOVE_WIDTH, *(len(run) for _, run, _ in rows)])
    return [f"{number:>{digits}}. {run:<{width}}  # {cards}" for number, run, cards in rows]


def runs_played(board: Board, moves: Iterable[Move]) -> Iterator[tuple[Move, int, Board]]:
    """As `runs_of`, with the board before each run."""
    for move, times in runs_of(moves):
        yield move, times, board
        board = after(board, [move] * times)


def runs_of(moves: Iterable[Move]) -> Iterator[tuple[Move, int]]:
    """Each move, with how many cards in a row make it."""
    for move, same in groupby(moves):
        times = len(list(same))
        yield from [(move, 1)] * times if move == RESHUFFLE else [(move, times)]


def in_runs(moves: Iterable[Move]) -> str:
    """`3-7 9-upH x4`, as a player may type it."""
    return " ".join(f"{move} x{times}" if times > 1 else str(move) for move, times in runs_of(moves))


def move_file(rules: Rules, moves: Iterable[Move | Turn]) -> str:
    """The text of a move file for a game that starts with these rules, with no last line end."""
    return "\n".join([*rule_lines(rules), *format_moves(moves).splitlines()])


def format_moves(moves: Iterable[Move | Turn]) -> str:
    """Several moves to a line, with no line end after the last."""
    words = list(map(str, moves))
    starts = range(0, len(words), _MOVES_PER_LINE)
    return "\n".join(" ".join(words[start : start + _MOVES_PER_LINE]) for start in starts)
