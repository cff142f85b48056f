import signal

import pytest
from support import ROOT

from crescent_cli import Board
from crescent_cli.notation.boards import format_board
from scripts.served_game import ServedGame


@pytest.fixture
def serve(tmp_path, monkeypatch):
    """Starts a server in an empty folder, for a GAME or a board."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    started = []

    def start(game, *arguments, on_hang_up=signal.SIG_DFL, **options):
        if isinstance(game, Board):
            (tmp_path / "start.txt").write_text(format_board(game))
            game = "start.txt"
        own = signal.signal(signal.SIGHUP, on_hang_up)  # the server inherits it, and nohup changes ours
        try:
            started.append(ServedGame(game, *arguments, **options))
        finally:
            signal.signal(signal.SIGHUP, own)
        return started[-1]

    yield start
    for served in started:
        if served.process.returncode is None:
            assert "Traceback" not in served.stop(signal.SIGKILL)[1]
