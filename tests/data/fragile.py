"""A plug-in that misbehaves on one deal while a file tells it to, with no change to its version."""

import ctypes
import logging
import os
import signal
import time
from pathlib import Path

from crescent_cli import Board, Policy

TROUBLE_DEAL = Board.deal(37, seed=1000)


class Fragile(Policy):
    orders: str = "trouble"

    def choose(self, board, rng):
        orders = Path(self.orders)
        if not board.history and str(board) == str(TROUBLE_DEAL) and orders.exists():
            make_trouble(orders)
        return next((move for move in board.legal_moves if move.kind == "foundation"), None)


def make_trouble(orders):
    order = orders.read_text()
    if order == "die once":
        orders.unlink()
    if order.startswith("die"):
        os.kill(os.getpid(), signal.SIGKILL)
    if order == "raise":
        raise ValueError("this deal is cursed")
    if order == "chatter":
        print("printed by the plug-in")
        logging.getLogger("fragile").warning("logged by %s", "the plug-in", extra={"odd": lambda: None})
    if order == "interrupt":
        raise KeyboardInterrupt
    if order == "loop":
        while True:
            time.sleep(0.01)
    if order == "hang":
        Path("hanging").touch()
        ctypes.PyDLL(None).sleep(600)  # holds the GIL


class Doomed(Policy):
    def choose(self, board, rng):
        os._exit(3)
