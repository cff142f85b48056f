"""`crescent play`."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path

import click

from crescent_cli.cli import FAILED
from crescent_cli.cli.options import GAME_HELP, NAME, Loader, game_options, moves_option
from crescent_cli.cli.playing.commands import InteractiveGame, random_game
from crescent_cli.cli.playing.streams import input_lines, return_to_terminal, waiting_lines
from crescent_cli.cli.playing.typed_board import ask_for_board
from crescent_cli.game.board import Board
from crescent_cli.game.rules import StatedRules
from crescent_cli.notation.boards import split_after_board
from crescent_cli.notation.files import BOARD_FILE, STANDARD_INPUT, read_text, source_name
from crescent_cli.notation.games import game_title, split_game
from crescent_cli.notation.inputs import GivenMoves, read_moves, refuse_two_readers
from crescent_cli.notation.log import play_written
from crescent_cli.notation.moves import rule_among_moves
from crescent_cli.notation.settings import require_agreement
from crescent_cli.notation.words import lines_of


@click.command("play", epilog=GAME_HELP)
@click.argument("game", type=NAME, required=False)
@moves_option("Play the moves in this file first. They can be undone.")
@click.option("--coach", is_flag=True, help="Say when a move costs much of your chance, or loses the game.")
@game_options
def command(game: str | None, move_file: str | None, coach: bool, load: Loader) -> int:
    """Play a game in the terminal.

    Type a move (3-7, 3-upH), a card to dig out (7H), tidy, reshuffle, undo, hint, why, new, help or quit.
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
        game = random_game()
    name = split_game(game)[0]
    text = None
    first_lines: list[str] = []
    moves = read_moves(move_file)
    if name == STANDARD_INPUT and sys.stdin.isatty():
        text = ask_for_board(lambda typed: load(game, moves, text=typed))
    elif name == STANDARD_INPUT:
        text, first_lines = split_after_board(read_text(name, BOARD_FILE))
    # Rules that are waiting already count from the first drawing, which must not show face-down cards.
    moves = _with_piped_rules(moves, _leading_rules(first_lines or waiting_lines()))
    start = load(game, moves, text=text)
    if STANDARD_INPUT in (name, move_file) and not any(map(str.strip, first_lines)):
        return_to_terminal()
    source = Path(name) if os.path.isfile(name) else None
    playing = InteractiveGame(play_written(start, moves.file.moves), game_title(game), source, coach=coach)
    playing.begin()
    lines: Iterator[str] = chain(first_lines, input_lines())
    if sys.stdin.isatty():
        _obey_each(playing, lines)
        return 0
    _obey_each(playing, _obeying_rules(playing, lines, moves, partial(load, game, text=text)))
    return FAILED if playing.failed_to_save else 0


def _leading_rules(lines: Iterable[str]) -> StatedRules:
    rules: StatedRules = {}
    for line in lines_of("\n".join(lines)):
        if not (rule := rule_among_moves(line)):
            break
        rules |= rule
    return rules


def _with_piped_rules(moves: GivenMoves, piped: StatedRules) -> GivenMoves:
    if piped.items() <= moves.file.rules.items():
        return moves
    require_agreement(piped, "standard input", moves.file.rules, source_name(moves.path))
    return GivenMoves(STANDARD_INPUT, moves.file._replace(rules=moves.file.rules | piped))


def _obeying_rules(
    playing: InteractiveGame, lines: Iterator[str], moves: GivenMoves, load: Callable[[GivenMoves], Board]
) -> Iterator[str]:
    """The other lines of a move file that comes down a pipe."""
    for line in lines:
        if not (rules := _leading_rules([line])):
            yield line
        elif (updated := _with_piped_rules(moves, rules)) is not moves:
            playing.start_from(load(moves := updated))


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
