"""A command's GAME and its `--moves`. Whatever is skipped in a file is noted on standard error."""

import sys
from typing import Any, NamedTuple

from crescent_cli.errors import InputError
from crescent_cli.game.board import Board
from crescent_cli.game.rules import Rules, StatedRules
from crescent_cli.notation import files
from crescent_cli.notation.boards import BoardFile, parse_board
from crescent_cli.notation.games import Dealt, Given, dealt_games, split_game
from crescent_cli.notation.moves import MoveFile, parse_moves
from crescent_cli.notation.settings import Order, require_agreement
from crescent_cli.notation.titles import refuse_unsettled
from crescent_cli.notation.words import Line
from crescent_cli.text import joined, quoted


class GivenMoves(NamedTuple):
    """A move file, and where it came from."""

    path: str
    file: MoveFile


NO_MOVES = GivenMoves("", MoveFile([], {}, []))


def read_moves(path: str | None) -> GivenMoves:
    """The moves in a file, or on standard input for `-`."""
    if path is None:
        return NO_MOVES
    text = files.read_text(path, files.MOVE_FILE)
    with files.naming_file(path):
        return GivenMoves(path, parse_moves(text))


def load_game(game: str, moves: GivenMoves = NO_MOVES, **options: Any) -> Board:
    """The one board that a GAME names. The options are those of `load_games`."""
    found = load_games(game, moves, **options)
    if isinstance(found, Given):
        return found.board
    if len(found.numbers) > 1:
        raise InputError(f"{quoted(game)} is a range of {len(found.numbers):,} games: give just one here")
    return next(found.boards())


def load_games(
    game: str,
    moves: GivenMoves = NO_MOVES,
    *,
    text: str | None = None,
    order: Order | None = None,
    **options: Any,
) -> Dealt | Given:
    """What a GAME names, under the rules of the moves that will be played on it.

    `options` are fields of `Rules`. They, and the rules in a name, override a board file's own. `text` is
    that file's, if it has been read already.
    """
    name, named = split_game(game)
    given = _with_rules_of(f"the game {game}", named, options, "the command line")
    where_given = f"the game {game}" if named and not options else "the command line"
    moves_name = files.source_name(moves.path)
    rules = _with_rules_of(moves_name, moves.file.rules, given, where_given)
    games: Dealt | Given
    stated = {}
    if text is None and (dealt := dealt_games(name, Rules(**rules))):
        is_range = isinstance(dealt.numbers, range)
        games = dealt._replace(suffix=game[len(name) :]) if is_range else dealt._replace(name=game)
    else:
        found = _read_board(name, text, order, rules)
        games = Given(game, found.board)
        stated = {key: value for key, value in found.rules.items() if key not in given}
        require_agreement(moves.file.rules, moves_name, stated, files.source_name(name))
    with files.naming_file(moves.path):
        refuse_unsettled(moves.file.titles, {"order", *rules, *stated})
    _note_titles(moves.path, moves.file.titles)
    return games


def _with_rules_of(source: str, rules: StatedRules, given: StatedRules, where_given: str) -> StatedRules:
    """Both sets of rules, which must agree. But anyone may ask to see the cards of a face-down game."""
    if given.get("face_down") is False:
        rules = rules | {"face_down": False}
    require_agreement(rules, source, given, where_given)
    return rules | given


def _read_board(path: str, text: str | None, order: Order | None, rules: StatedRules) -> BoardFile:
    if text is None:
        text = files.read_text(path, files.BOARD_FILE)
    with files.naming_file(path):
        found = parse_board(text, order, **rules)
    assumed = found.reading if found.board.face_down else [*found.reading, "face up"]
    _note_titles(path, found.titles, f", and assumed {', '.join(assumed)}")
    return found


def _note_titles(path: str, titles: list[Line], assumed: str = "") -> None:
    if lines := [f"{title.place} ({title.quoted()})" for title in titles]:
        what = "the title on" if len(lines) == 1 else "the titles on"
        print(f"Note: {files.source_name(path)}: skipped {what} {joined(lines)}{assumed}.", file=sys.stderr)


def refuse_two_readers(*sources: str | None) -> None:
    """Standard input can be read only once."""
    if [split_game(source)[0] for source in sources if source].count(files.STANDARD_INPUT) > 1:
        raise InputError("- is given twice, but standard input can be read only once: use a file for one")
