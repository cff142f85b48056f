"""`crescent show`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from crescent_cli.cli.board_view import BoardView
from crescent_cli.cli.inputs import read_moves, refuse_two_readers
from crescent_cli.cli.options import GAME_HELP, NAME, Loader, game_options, moves_option, output_options
from crescent_cli.cli.output import results
from crescent_cli.game.board import Board
from crescent_cli.notation.files import source_name
from crescent_cli.notation.games import game_title
from crescent_cli.notation.log import play_written


@click.command("show", epilog=GAME_HELP)
@click.argument("games", metavar="GAME...", type=NAME, nargs=-1, required=True)
@moves_option("Play the moves in this file first; - is standard input.")
@game_options
@output_options("board", "json")
def command(games: tuple[str, ...], move_file: str | None, load: Loader, form: str, out: Path | None) -> None:
    """Draw a game's board.

    \b
    Examples:
      crescent show 17
      crescent show pysol:123456 --format board --out mine.txt
      crescent show mine.txt --moves so-far.txt
    """
    refuse_two_readers(*games, move_file)
    with results(out) as stream:
        moves = read_moves(move_file)
        boards = [play_written(load(game, moves), moves.file.moves).seen for game in games]
        for number, (game, board) in enumerate(zip(games, boards, strict=True)):
            if number and form != "json":
                print(file=stream)
            if len(games) > 1 and form == "board":
                print(f"# {source_name(game)}", file=stream)
            if form == "text":
                BoardView(stream).draw(board, game_title(game))
            else:
                print(json.dumps({"game": game, **_fields(board)}) if form == "json" else board, file=stream)


def _fields(board: Board) -> dict[str, Any]:
    return {
        **asdict(board.rules),
        "up": list(map(str, board.up)),
        "down": list(map(str, board.down)),
        "piles": [list(map(str, pile)) for pile in board.piles],
        "legal_moves": list(map(str, board.legal_moves)),
        "won": board.won,
    }
