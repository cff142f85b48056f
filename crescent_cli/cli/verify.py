"""`crescent verify`."""

from pathlib import Path

import click

from crescent_cli.cli import FAILED
from crescent_cli.cli.named_games import Loader
from crescent_cli.cli.options import GAME_HELP, NAME, game_options, moves_option, output_options
from crescent_cli.cli.output import results
from crescent_cli.errors import IllegalMoveError
from crescent_cli.game.board import Board
from crescent_cli.game.moves import RESHUFFLE
from crescent_cli.notation.inputs import read_moves, refuse_two_readers
from crescent_cli.notation.log import play_written
from crescent_cli.notation.moves import WrittenMove
from crescent_cli.text import counted


@click.command("verify", epilog=GAME_HELP)
@click.argument("game", type=NAME)
@moves_option("The moves to check; - is standard input.", required=True)
@game_options
@output_options()
def command(game: str, move_file: str, load: Loader, form: str, out: Path | None) -> int:
    """Check that a list of moves wins a game.

    The exit status is 0 if every move is legal and the game is won, and 1 if not.

    \b
    Examples:
      crescent verify pysol:123456 --moves mine.txt
      crescent solve 17 --format moves | crescent verify 17 --moves -
    """
    refuse_two_readers(game, move_file)
    with results(out) as stream:
        moves = read_moves(move_file)
        wins, verdict = _judge(load(game, moves), moves.file.moves)
        print(verdict, file=stream)
    return 0 if wins else FAILED


def _judge(start: Board, moves: list[WrittenMove]) -> tuple[bool, str]:
    try:
        board = play_written(start, moves).board
    except IllegalMoveError as error:
        return False, f"Not a win: {error}."
    played = counted(len(board.history), "legal move")
    if not board.won:
        return False, f"Not a win: {counted(board.cards_left, 'card')} left after {played}."
    return True, f"The game is won in {played}, with {counted(board.history.count(RESHUFFLE), 'reshuffle')}."
