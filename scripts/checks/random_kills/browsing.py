"""The browser game's server is killed amid a stream of moves. Each move that it answered must stand."""

import signal
import threading
from contextlib import suppress
from http.client import HTTPException
from pathlib import Path

from crescent_cli import Board
from scripts.checks.random_kills.blows import Striker, expect
from scripts.served_game import ServedGame

_LONGEST_GAME = 60


def check(striker: Striker, scratch: Path, seed: int) -> str:
    board = Board.deal(0, seed=seed)
    served = ServedGame(f"{seed}:0", cwd=scratch)
    places = served.table()["places"]
    answered = 0
    for _ in range(striker.left):
        blow = threading.Timer(striker.moment() / 4, served.process.kill)
        blow.start()
        with suppress(OSError, HTTPException, ValueError):
            while True:
                goes_on = board.legal_moves and len(board.history) < _LONGEST_GAME
                move = striker.rng.choice(board.legal_moves) if goes_on else None
                places = (served.post("play", str(move)) if move else served.post("undo"))["places"]
                if move:
                    board.play(move)
                else:
                    board.undo()
                answered += 1
        served.stop(signal.SIGKILL)
        served = ServedGame(f"{seed}:0", cwd=scratch)
        if served.table()["places"] != places:  # the request that got no answer may stand too
            taken_back = served.post("undo") if move else served.post("play", str(board.history[-1]))
            expect(taken_back["places"] == places, "a move that was answered is lost")
    served.stop()
    return f"Each time, the same command went on from the last of {answered:,} answered requests."
