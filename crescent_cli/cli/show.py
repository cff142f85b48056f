"""`crescent show`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any, TextIO

import click

from crescent_cli.cli.board_view import BoardView
from crescent_cli.cli.inputs import load_game, play_written, read_moves
from crescent_cli.cli.options import (
    GAME,
    GAME_HELP,
    GivenRules,
    format_option,
    moves_option,
    out_option,
    refuse_two_readers,
    rules_option,
    top_first_option,
)
from crescent_cli.cli.output import results
from crescent_cli.game.board import Board
from crescent_cli.notation.files import source_name
from crescent_cli.notation.games import game_title


@click.command("show", epilog=GAME_HELP)
@click.argument("games", metavar="GAME...", type=GAME, nargs=-1, required=True)
@moves_option("Play the moves in this file first; - is standard input.")
@top_first_option
@rules_option
@format_option("board", "json")
@out_option
def command(
    games: tuple[str, ...],
    move_file: str | None,
    top_first: bool,
    form: str,
    out: Path | None,
    rules: GivenRules,
) -> None:
    """Draw a game's board.

    \b
    Examples:
      crescent show 17
      crescent show pysol:123456 --format board --out mine.txt
      crescent show mine.txt --moves so-far.txt
    """
    refuse_two_readers(*games, move_file)
    with results(out) as stream:
        boards = [load_game(game, top_first=top_first, **rules) for game in games]
        moves = [] if move_file is None else read_moves(move_file)
        boards = [play_written(board, moves).seen for board in boards]
        for number, (game, board) in enumerate(zip(games, boards, strict=True)):
            if number and form != "json":
                print(file=stream)
            if len(games) > 1 and form == "board":
                print(f"# {source_name(game)}", file=stream)
            _write(game, board, form, stream)


def _write(game: str, board: Board, form: str, stream: TextIO) -> None:
    if form == "json":
        print(json.dumps({"game": game, **_fields(board)}), file=stream)
    elif form == "board":
        print(board, file=stream)
    else:
        BoardView(stream).draw(board, game_title(game))


def _fields(board: Board) -> dict[str, Any]:
    return {
        **asdict(board.rules),
        "up": list(map(str, board.up)),
        "down": list(map(str, board.down)),
        "piles": [list(map(str, pile)) for pile in board.piles],
        "legal_moves": list(map(str, board.legal_moves)),
        "won": board.won,
    }
