"""`crescent show`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from crescent_cli.cli.board_view import BoardView
from crescent_cli.cli.named_games import NamedGames
from crescent_cli.cli.options import GAMES_HELP, games_options, moves_option, output_options
from crescent_cli.cli.output import results
from crescent_cli.game.board import Board
from crescent_cli.notation.files import source_name
from crescent_cli.notation.games import game_title
from crescent_cli.notation.inputs import read_moves
from crescent_cli.notation.log import play_written


@click.command("show", epilog=GAMES_HELP)
@moves_option("Play the moves in this file first; - is standard input.")
@games_options
@output_options("board", "json")
def command(games: NamedGames, move_file: str | None, form: str, out: Path | None) -> None:
    """Draw a game's board.

    \b
    Examples:
      crescent show 17
      crescent show pysol:123456 --format board --out mine.txt
      crescent show 1-3 --format json
      crescent show mine.txt --moves so-far.txt
    """
    games.require(move_file)
    with results(out) as stream:
        moves = read_moves(move_file)
        found = games.read(moves)
        for _, start in found if moves.file.moves else ():  # a wrong move is found before any is shown
            play_written(start, moves.file.moves)
        for number, (game, start) in enumerate(found):
            board = play_written(start, moves.file.moves).seen
            if number and form != "json":
                print(file=stream)
            if len(found) > 1 and form == "board":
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
