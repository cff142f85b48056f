"""Loading a game for the browser, and serving it until Ctrl-C."""

import logging
import socket
import sys
import threading
import webbrowser
from contextlib import suppress

import click
from waitress.server import create_server

from crescent_cli.cli.named_games import Loader
from crescent_cli.cli.playing.browser.gate import MOST_BYTES, Gate
from crescent_cli.cli.playing.browser.journal import Journal
from crescent_cli.cli.playing.browser.keeping import write_game, write_new
from crescent_cli.cli.playing.browser.listener import listening
from crescent_cli.cli.playing.browser.own_board import OwnBoard
from crescent_cli.cli.playing.browser.routes import Routes
from crescent_cli.cli.playing.browser.table import Table
from crescent_cli.cli.playing.game import Game, random_game
from crescent_cli.errors import CrescentError, InputError
from crescent_cli.notation.boards import format_board
from crescent_cli.notation.files import STANDARD_INPUT
from crescent_cli.notation.games import split_game
from crescent_cli.notation.inputs import GivenMoves
from crescent_cli.notation.log import play_written
from crescent_cli.runs.signals import Signals

_RESUMED = "This game was cut short, and goes on where it was."


def play_in_browser(given: str | None, moves: GivenMoves, load: Loader, *, coached: bool, port: int) -> int:
    """`given` is the GAME. For `-` on a terminal, the page opens where a board is typed."""
    origin, rules = split_game(given or "")
    is_to_be_typed = origin == STANDARD_INPUT and sys.stdin.isatty()
    if is_to_be_typed and moves.path:
        raise InputError("--moves needs a board to start from: give its file in place of -")
    game = _first_game(None if is_to_be_typed else given, moves, load, coached)
    # A deal that is picked at random differs each time, though the command is the same.
    start = format_board(game.log.start) if game.name == given else game.log.start.rules
    journal = Journal((given, start, game.record))
    own_board = OwnBoard(load.order, load.rules | rules)
    with listening(port) as listener:
        _Server(listener, game, own_board, journal).run("#board" if is_to_be_typed else "")
    return 0


def _first_game(given: str | None, moves: GivenMoves, load: Loader, coached: bool) -> Game:
    name = random_game() if given is None else given
    return Game(play_written(load(name, moves), moves.file.moves), name, coached=coached)


class _Server:
    def __init__(self, listener: socket.socket, game: Game, own_board: OwnBoard, journal: Journal) -> None:
        recovered, own_board.text = journal.recover(coached=game.coached)
        self._table = Table(recovered or game)
        if recovered:
            self._table.tell(_RESUMED)
        self._own_board = own_board
        self._journal = journal
        gate = Gate(listener.getsockname()[1])
        self._address = gate.address
        application = gate.application(Routes(self._table, own_board, journal, gate.nonce).blueprint)
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # it warns whenever two requests meet
        self._http = create_server(application, sockets=[listener], max_request_body_size=MOST_BYTES)

    def run(self, fragment: str) -> None:
        address = self._address + fragment
        # A browser may not return until it is closed.
        opening = threading.Thread(target=webbrowser.open, args=[address], daemon=True)
        with Signals() as signals:
            try:
                with suppress(KeyboardInterrupt), signals.allowed():
                    print(address, flush=True)
                    click.echo("Play at that address. Ctrl-C stops the server, and keeps the game.", err=True)
                    opening.start()
                    self._http.run()
            finally:
                self._close()

    def _close(self) -> None:
        """The journal goes last, so that it outlives any failure here."""
        self._http.task_dispatcher.shutdown()
        with self._table.lock:
            self._table.thinker.cancel_all()
            game, typed = self._table.game, self._own_board.unplayed
            try:
                if game.is_unsaved:
                    print(f"The game is saved. To resume it:\n{write_game(game)}", flush=True)
                if typed:
                    path = write_new("crescent-typed.txt", typed)
                    print(f"The board that you were typing is in {path}.", flush=True)
            except CrescentError:
                unsaved = [format_board(game.log.start), game.record] if game.is_unsaved else []
                print("Copy these into files:", *filter(None, [*unsaved, typed]), sep="\n\n", flush=True)
                raise
            self._journal.clear()
