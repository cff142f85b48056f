"""Loading a game for the browser, and serving it until Ctrl-C."""

import logging
import socket
import sys
import threading
import webbrowser
from contextlib import suppress
from typing import Any

import click
from waitress.server import create_server

from crescent_cli.cli.options import Loader
from crescent_cli.cli.playing.browser.gate import HOST, MOST_BYTES, Gate
from crescent_cli.cli.playing.browser.keeping import Journal, write_game, write_new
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
    is_random = given is None or is_to_be_typed
    name = random_game() if given is None or is_to_be_typed else given
    game = Game(play_written(load(name, moves), moves.file.moves), name, coached=coached)
    if origin == STANDARD_INPUT and not is_to_be_typed:
        game.mark_unsaved()  # a pipe leaves no file to come back to
    start = game.log.start.rules if is_random else format_board(game.log.start)
    with _listening(port) as listener:
        server = Server(
            listener, game, OwnBoard(**load.keywords | rules), Journal((given, start, game.record))
        )
        server.run("#board" if is_to_be_typed else "")
    return 0


def _listening(port: int) -> socket.socket:
    try:
        return socket.create_server((HOST, port))
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0]  # the rest repeats the address
        raise InputError(f"cannot serve on port {port}: {cause}. Choose another --port, or none") from error


class Server:
    def __init__(self, listener: socket.socket, game: Game, own_board: OwnBoard, journal: Journal) -> None:
        recovered, own_board.text = journal.recover(coached=game.coached)
        self.table = Table(recovered or game)
        if recovered:
            self.table.tell(_RESUMED)
        self._own_board = own_board
        self._journal = journal
        gate = Gate(listener.getsockname()[1])
        self.address = gate.address
        application = gate.application(Routes(self.table, own_board, journal, gate.nonce).blueprint)
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # it warns whenever two requests meet
        self.http: Any = create_server(application, sockets=[listener], max_request_body_size=MOST_BYTES)

    def run(self, fragment: str) -> None:
        with Signals() as signals:
            try:
                with suppress(KeyboardInterrupt), signals.allowed():
                    print(self.address + fragment, flush=True)
                    click.echo("Play at that address. Ctrl-C stops the server, and keeps the game.", err=True)
                    # A browser may not return until it is closed.
                    threading.Thread(
                        target=webbrowser.open, args=[self.address + fragment], daemon=True
                    ).start()
                    self.http.run()
            finally:
                self.close()

    def close(self) -> None:
        """The journal goes last, so that it outlives any failure here."""
        self.http.task_dispatcher.shutdown()
        with self.table.lock:
            self.table.thinker.cancel_all()
            game, typed = self.table.game, self._own_board.unplayed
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
