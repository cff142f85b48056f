"""Loading a game for the terminal, and handing it each line of standard input."""

import sys
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain

from crescent_cli.cli import FAILED
from crescent_cli.cli.named_games import Loader
from crescent_cli.cli.playing.game import Game
from crescent_cli.cli.playing.terminal.commands import Terminal
from crescent_cli.cli.playing.terminal.streams import input_lines, return_to_terminal, waiting_lines
from crescent_cli.cli.playing.terminal.typed_board import ask_for_board
from crescent_cli.game.board import Board
from crescent_cli.game.rules import StatedRules
from crescent_cli.notation.boards import split_after_board
from crescent_cli.notation.files import BOARD_FILE, STANDARD_INPUT, read_text, source_name
from crescent_cli.notation.games import split_game
from crescent_cli.notation.inputs import GivenMoves
from crescent_cli.notation.log import play_written
from crescent_cli.notation.moves import rule_among_moves
from crescent_cli.notation.settings import require_agreement
from crescent_cli.notation.words import lines_of


def play_in_terminal(game: str, moves: GivenMoves, load: Loader, *, coached: bool) -> int:
    """Returns the exit status."""
    name = split_game(game)[0]
    move_file = moves.path
    text = None
    first_lines: list[str] = []
    if name == STANDARD_INPUT and sys.stdin.isatty():
        text = ask_for_board(lambda typed: load(game, moves, text=typed))
    elif name == STANDARD_INPUT:
        text, first_lines = split_after_board(read_text(name, BOARD_FILE))
    # Rules that are waiting already count from the first drawing, which must not show face-down cards.
    moves = _with_piped_rules(moves, _leading_rules(first_lines or waiting_lines()))
    start = load(game, moves, text=text)
    if STANDARD_INPUT in (name, move_file) and not any(map(str.strip, first_lines)):
        return_to_terminal()
    terminal = Terminal(Game(play_written(start, moves.file.moves), game, coached=coached))
    terminal.begin()
    lines: Iterator[str] = chain(first_lines, input_lines())
    if sys.stdin.isatty():
        _obey_each(terminal, lines)
        return 0
    _obey_each(terminal, _obeying_rules(terminal, lines, moves, partial(load, game, text=text)))
    return FAILED if terminal.failed_to_save else 0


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
    terminal: Terminal, lines: Iterator[str], moves: GivenMoves, load: Callable[[GivenMoves], Board]
) -> Iterator[str]:
    """The other lines of a move file that comes down a pipe."""
    for line in lines:
        if not (rules := _leading_rules([line])):
            yield line
        elif (updated := _with_piped_rules(moves, rules)) is not moves:
            terminal.start_from(load(moves := updated))


def _obey_each(terminal: Terminal, lines: Iterator[str]) -> None:
    """On a terminal no Ctrl-C ends the game, not even one that interrupts the answer to another."""
    interrupted = False
    while True:
        try:
            if interrupted:
                terminal.cancel()
            for line in lines:
                terminal.obey(line)
                if not terminal.open:
                    break
            return
        except KeyboardInterrupt:
            if not sys.stdin.isatty():
                raise
            interrupted = True
