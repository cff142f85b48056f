"""`crescent play`."""

import click

from crescent_cli.cli.named_games import Loader
from crescent_cli.cli.options import GAME_HELP, NAME, game_options, moves_option
from crescent_cli.cli.playing.game import random_game
from crescent_cli.cli.playing.terminal.loop import play_in_terminal
from crescent_cli.errors import InputError
from crescent_cli.notation.inputs import read_moves, refuse_two_readers


@click.command("play", epilog=GAME_HELP)
@click.argument("game", type=NAME, required=False)
@moves_option("Play the moves in this file first. They can be undone.")
@click.option("--coach", is_flag=True, help="Say when a move costs much of your chance, or loses the game.")
@click.option("--browser", is_flag=True, help="Play on a web page, which is served until Ctrl-C.")
@click.option("--port", type=click.IntRange(0, 65535), metavar="N", help="The page's port.  [default: any]")
@game_options
def command(
    game: str | None, move_file: str | None, coach: bool, browser: bool, port: int | None, load: Loader
) -> int:
    """Play a game in a browser or in the terminal.

    In the terminal, type a move (3-7, 3-upH), a card to dig out (7H), tidy, reshuffle, undo, hint, why, new,
    help or quit. Commands may come from a pipe too. With no GAME, a deal is picked at random. A board file
    with ?? cards follows a face-down game that you play elsewhere: you name each card as it is turned.

    \b
    Examples:
      crescent play --browser
      crescent play 17 --coach
      crescent play pysol:123456 --no-transfer
      crescent play 17 --face-down
      echo hint | crescent play 17
    """
    if port is not None and not browser:
        raise InputError("--port is for the web page: add --browser")
    refuse_two_readers(game, move_file)
    moves = read_moves(move_file)
    if browser:
        from crescent_cli.cli.playing.browser.server import play_in_browser  # which loads the web libraries

        return play_in_browser(game, moves, load, coached=coach, port=port or 0)
    return play_in_terminal(random_game() if game is None else game, moves, load, coached=coach)
