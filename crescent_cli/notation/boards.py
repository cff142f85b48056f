"""Board files. Any spelling of a board is read; a board that does not add up is never guessed at."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain, islice
from typing import Any, NamedTuple

from crescent_cli.errors import InputError
from crescent_cli.game.board import Board, View
from crescent_cli.game.cards import UNSEEN, Card
from crescent_cli.game.rules import PILES, Rules, StatedRules, unusual_phrases
from crescent_cli.notation.draft import (
    LONGEST_LINE,
    MOST_LINES,
    Draft,
    first_lines,
    miscount_error,
    new_draft,
    piles_of,
)
from crescent_cli.notation.layouts import column_lines, json_length, json_lines
from crescent_cli.notation.printed import board_part
from crescent_cli.notation.settings import (
    FOUNDATION_SETTINGS,
    RULE_SETTINGS,
    Order,
    read_settings,
    sealed_line,
)
from crescent_cli.notation.titles import refuse_top_first, refuse_unsettled
from crescent_cli.notation.words import Line, lines_of, split_comment, split_lines
from crescent_cli.text import counted


class BoardFile(NamedTuple):
    board: Board
    """A `View` if it has `??`."""
    rules: StatedRules
    """Those that the text itself states."""
    order: Order | None
    """None if nothing says, so that the bottom card came first."""
    titles: list[Line]

    @property
    def reading(self) -> list[str]:
        """How it was read, in phrases: the order of the cards, and the rules."""
        first = "top" if self.order == "top-first" else "bottom"
        reshuffles = counted(self.board.reshuffles, "reshuffle")
        return [f"{first} card first", reshuffles, *unusual_phrases(self.board.rules)]


def given_order(top_first: bool, bottom_first: bool) -> Order | None:
    if top_first and bottom_first:
        raise InputError("--top-first and --bottom-first contradict each other: give one")
    if top_first:
        return "top-first"
    return "bottom-first" if bottom_first else None


def parse_board(text: str, order: Order | None = None, **given_rules: Any) -> BoardFile:
    """The board in a text. `given_rules`, which are fields of `Rules`, override the text's own."""
    text = board_part(text)
    if length := json_length(text):
        if rest := next(lines_of(text[length:]), None):
            number = len(split_lines(text[:length])) + rest.number - 1
            raise InputError(f"line {number}: there is more after the JSON: give one board in a file")
        return _read_board(json_lines(text[:length]), order, given_rules)
    found = _read_in_any_layout(text, order, given_rules)
    if found.order is None:
        for number, raw in enumerate(split_lines(text)[:MOST_LINES], start=1):
            refuse_top_first(Line(number, split_comment(raw[:LONGEST_LINE])[1].strip()))
    return found


def _read_in_any_layout(text: str, order: Order | None, rules: StatedRules) -> BoardFile:
    # A pile on each line comes first: a tall first pile may look like a row of columns.
    try:
        return _read_board(lines_of(text), order, rules)
    except InputError:
        if (columns := column_lines(first_lines(lines_of(text)))) is None:
            raise
    return _read_board(columns, order, rules)


def _read_board(lines: Iterable[Line], order: Order | None, given_rules: StatedRules) -> BoardFile:
    lines = iter(lines)
    first = list(islice(lines, MOST_LINES))
    draft = new_draft(first_lines(first))
    for line in chain(first, lines):
        draft.read(line)
    written_order = draft.settings.get("order", order)
    if order and order != written_order:
        raise InputError(f"it has 'order: {written_order}', but --{order} is given: drop one of them")
    stated = {name: draft.settings[name] for name in RULE_SETTINGS if name in draft.settings}
    board = _build(draft, piles_of(draft, written_order == "top-first"), stated | given_rules)
    settled = {*stated, *given_rules}
    if written_order:
        settled.add("order")
    if board.face_down:
        settled.add("face_down")
    refuse_unsettled(draft.titles, settled)
    return BoardFile(board, stated, written_order, draft.titles)


def _build(draft: Draft, piles: list[list[Card]], stated: StatedRules) -> Board:
    up, down = (draft.settings.get(name, ()) for name in FOUNDATION_SETTINGS)
    unseen, sealed = draft.settings.get("unseen"), draft.settings.get("sealed")
    for number, (count, cards) in enumerate(zip(unseen or (), piles, strict=False), start=1):
        if count > len(cards):
            raise InputError(f"'unseen' gives pile {number} {count} unseen cards, but it holds {len(cards)}")
    hidden = next((pile.line for pile in draft.piles if UNSEEN in pile.cards), None)
    rules = Rules(**{"face_down": bool(hidden or unseen)} | stated)
    if hidden and not (rules.face_down or sealed):
        raise hidden.error(f"{UNSEEN} is an unseen card, but a game that is not face down needs every card")
    try:
        board = (View if hidden else Board)(piles, up=up, down=down, rules=rules)
    except InputError as miscount:
        raise miscount_error(draft, str(miscount)) from None
    if isinstance(board, View):
        if sealed is None:
            return board
        piles = _unsealed(board, sealed)
        unseen = board.unseen
    return Board(piles, up=up, down=down, rules=rules, unseen=unseen)


def _unsealed(view: View, sealed: list[Card]) -> list[list[Card]]:
    if Counter(sealed) != Counter(view.unseen_cards):
        raise InputError("the sealed cards do not fit the piles: delete that line, and name them as you play")
    cards = iter(sealed)
    return [[next(cards) if card == UNSEEN else card for card in pile] for pile in view.piles]


def format_board(board: Board) -> str:
    """A board file that shows only what the player has seen, and holds any other known cards sealed."""
    hidden = [card for pile, count in zip(board.piles, board.unseen, strict=True) for card in pile[:count]]
    if isinstance(board, View) or not hidden:
        return str(board)
    return f"{board.view()}\n{sealed_line(hidden)}"


def split_after_board(text: str) -> tuple[str, list[str]]:
    """The text of a board, and the lines that follow it."""
    if length := json_length(text):
        return text[:length], split_lines(text[length:])
    draft = new_draft(first_lines(lines_of(text)))
    lines = split_lines(text)
    with suppress(InputError):  # it is in columns, or `parse_board` will say what is wrong
        for line in lines_of(text):
            if len(draft.piles) == PILES and not draft.awaiting_cards and not read_settings(line):
                return "\n".join(lines[: line.number - 1]), lines[line.number - 1 :]
            draft.read(line)
    return text, []
