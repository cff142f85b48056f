"""A command's GAME and its `--moves`. Whatever is skipped in a file is noted on standard error."""

from collections.abc import Iterable
from typing import Any

import click

from crescent_cli.cli.playing.log import Log, resolve
from crescent_cli.errors import IllegalMoveError, InputError
from crescent_cli.game.board import Board
from crescent_cli.game.rules import Rules, unusual_phrases
from crescent_cli.notation import files
from crescent_cli.notation.boards import parse_board
from crescent_cli.notation.games import numbered_game
from crescent_cli.notation.moves import Turn, WrittenMove, parse_moves
from crescent_cli.notation.words import Line
from crescent_cli.text import counted, joined


def load_game(game: str, *, top_first: bool = False, **given_rules: Any) -> Board:
    """The board that a GAME names. `given_rules`, which are fields of `Rules`, override a file's own."""
    return numbered_game(game, Rules(**given_rules)) or board_in(
        game, files.read_text(game, files.BOARD_FILE), top_first=top_first, **given_rules
    )


def board_in(path: str, text: str, *, top_first: bool, **given_rules: Any) -> Board:
    """The board in the text of a file."""
    with files.naming_file(path):
        board, titles = parse_board(text, top_first=top_first, **given_rules)
    order = f"{'top' if top_first else 'bottom'} card first"
    assumed = [order, counted(board.reshuffles, "reshuffle"), *unusual_phrases(board.rules)]
    assumed += [] if board.face_down else ["face up"]  # a title may well say otherwise
    _note_titles(path, titles, f", and assumed {', '.join(assumed)}")
    return board


def read_moves(path: str) -> list[WrittenMove]:
    """The moves in a file, or on standard input for `-`."""
    text = files.read_text(path, files.MOVE_FILE)
    with files.naming_file(path):
        moves, titles = parse_moves(text)
    _note_titles(path, titles)
    return moves


def _note_titles(path: str, titles: list[Line], assumed: str = "") -> None:
    if lines := [f"{title.place} ({title.quoted()})" for title in titles]:
        what = "the title on" if len(lines) == 1 else "the titles on"
        click.echo(f"Note: {files.source_name(path)}: skipped {what} {joined(lines)}{assumed}.", err=True)


def play_written(start: Board, moves: Iterable[WrittenMove]) -> Log:
    """Plays a file's moves on a copy. An illegal one raises `IllegalMoveError`, with its number and line."""
    log, number = Log(start), 0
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


def refuse_two_readers(*sources: str | None) -> None:
    """Standard input can be read only once."""
    if sources.count(files.STANDARD_INPUT) > 1:
        raise InputError("- is given twice, but standard input can be read only once: use a file for one")
