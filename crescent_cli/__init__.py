"""Crescent Solitaire at scale. The names exported here are the whole public API."""

import importlib
from typing import TYPE_CHECKING, Any

from crescent_cli.errors import CrescentError, IllegalMoveError, InputError
from crescent_cli.game.board import Board, View
from crescent_cli.game.cards import UNSEEN, Card
from crescent_cli.game.moves import RESHUFFLE, Move
from crescent_cli.game.rules import Rules
from crescent_cli.policies.base import Policy, ReshuffleStrategy
from crescent_cli.policies.parameters import parameter
from crescent_cli.policies.toolkit import Step, score, steps
from crescent_cli.version import __version__

if TYPE_CHECKING:
    from crescent_cli.diagnosis.api import diagnose
    from crescent_cli.reports.api import report
    from crescent_cli.runs.api import load, simulate
    from crescent_cli.runs.one_game import play
    from crescent_cli.runs.replay import replay
    from crescent_cli.solver.api import review, solve
    from crescent_cli.tuning.api import tune

# These load numpy, numba or pandas, so each is imported when it is first used.
_LAZY = {
    "diagnose": "crescent_cli.diagnosis.api",
    "load": "crescent_cli.runs.api",
    "play": "crescent_cli.runs.one_game",
    "replay": "crescent_cli.runs.replay",
    "report": "crescent_cli.reports.api",
    "review": "crescent_cli.solver.api",
    "simulate": "crescent_cli.runs.api",
    "solve": "crescent_cli.solver.api",
    "tune": "crescent_cli.tuning.api",
}

__all__ = [
    "RESHUFFLE",
    "UNSEEN",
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
    "View",
    "__version__",
    "diagnose",
    "load",
    "parameter",
    "play",
    "replay",
    "report",
    "review",
    "score",
    "simulate",
    "solve",
    "steps",
    "tune",
]


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(_LAZY[name]), name)


def __dir__() -> list[str]:
    return __all__
