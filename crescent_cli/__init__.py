"""Crescent Solitaire at scale. The names exported here are the whole public API."""

from crescent_cli.errors import CrescentError, IllegalMoveError, InputError
from crescent_cli.game.board import Board
from crescent_cli.game.cards import Card
from crescent_cli.game.moves import RESHUFFLE, Move
from crescent_cli.game.rules import Rules
from crescent_cli.policies.base import Policy, ReshuffleStrategy
from crescent_cli.policies.parameters import parameter
from crescent_cli.policies.toolkit import Step, score, steps
from crescent_cli.version import __version__

__all__ = [
    "RESHUFFLE",
    "Board",
    "Card",
    "CrescentError",
    "IllegalMoveError",
    "InputError",
    "Move",
    "Policy",
    "ReshuffleStrategy",
    "Rules",
    "Step",
    "__version__",
    "parameter",
    "score",
    "steps",
]
