"""`crescent play`."""

import os
import random
import sys
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import click

from crescent_cli.cli.inputs import board_in, play_written, read_moves, refuse_two_readers
from crescent_cli.cli.options import GAME_HELP, NAME, Loader, game_options, moves_option
from crescent_cli.cli.playing.commands import InteractiveGame
from crescent_cli.cli.playing.streams import input_lines, return_to_terminal
from crescent_cli.game.board import Board
from crescent_cli.notation.boards import split_after_board
from crescent_cli.notation.files import BOARD_FILE, STANDARD_INPUT, read_text
from crescent_cli.notation.games import game_title

_RANDOM_DEALS = 1_000_000


@click.command("play", epilog=GAME_HELP)
@click.argument("game", type=NAME, required=False)
@moves_option("Play the moves in this file first. They can be undone.")
@click.option(
    "--coach", is_flag=True, help="Say when a move breaks a rule of the playbook, or loses the game."
)
@game_options
def command(game: str | None, move_file: str | None, coach: bool, load: Loader) -> None:
    """Play a game in the terminal.

    Type a move (3-7, 3-upH), a card (7H), reshuffle, undo, hint, solve, why, save FILE, help or quit.
    Commands may come from a pipe too. With no GAME, a deal is picked at random. A board file with ?? cards
    follows a face-down game that you play elsewhere: you name each card as it is turned.

    \b
    Examples:
      crescent play
      crescent play 17 --coach
      crescent play pysol:123456 --no-transfer
      crescent play 17 --face-down
      echo hint | crescent play 17
    """
    refuse_two_readers(game, move_file)
    if game is None:
        game = str(random.randrange(_RANDOM_DEALS))
    board, first_lines = _load(game, load)
    log = play_written(board, [] if move_file is None else read_moves(move_file))
    if STANDARD_INPUT in (game, move_file) and not any(map(str.strip, first_lines)):
        return_to_terminal()
    source = Path(game) if os.path.isfile(game) else None
    playing = InteractiveGame(log, game_title(game), source, coach=coach)
    playing.begin()
    _obey_each(playing, chain(first_lines, input_lines()))


def _obey_each(playing: InteractiveGame, lines: Iterator[str]) -> None:
    """On a terminal no Ctrl-C ends the game, not even one that interrupts the answer to another."""
    interrupted = False
    while True:
        try:
            if interrupted:
                playing.cancel()
            for line in lines:
                playing.obey(line)
                if not playing.open:
                    break
            return
        except KeyboardInterrupt:
            if not sys.stdin.isatty():
                raise
            interrupted = True


def _load(game: str, load: Loader) -> tuple[Board, list[str]]:
    """The board, and any commands that follow it on standard input."""
    if game != STANDARD_INPUT:
        return load(game), []
    text = read_text(game, BOARD_FILE)
    board_text, commands = split_after_board(text, top_first=load.keywords["top_first"])
    return board_in(game, board_text, **load.keywords), commands
