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

    def start(game, *arguments, **options):
        if isinstance(game, Board):
            (tmp_path / "start.txt").write_text(format_board(game))
            game = "start.txt"
        started.append(ServedGame(game, *arguments, **options))
        return started[-1]

    yield start
    for served in started:
        if served.process.returncode is None:
            assert "Traceback" not in served.stop(signal.SIGKILL)[1]
