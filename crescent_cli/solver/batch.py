"""Solving seeded deals for a run."""

import threading
from collections.abc import Collection
from functools import lru_cache

import numpy as np

from crescent_cli.engine.convert import to_moves
from crescent_cli.engine.dealer import deal_position, new_dealer
from crescent_cli.engine.position import MOVE, POSITION, RESHUFFLE_CODE, Moves
from crescent_cli.engine.records import Array, Record, new_record
from crescent_cli.engine.search.beam import new_meter
from crescent_cli.engine.search.planner import EXPERT_LIMITS
from crescent_cli.engine.search.wins import WinSearch
from crescent_cli.errors import CrescentError
from crescent_cli.game.moves import Move
from crescent_cli.game.outcomes import NULL, OUTCOME, UNKNOWN, UNWINNABLE, WON
from crescent_cli.game.rules import Rules
from crescent_cli.solver.checker import line_wins
from crescent_cli.solver.stages import Ending, StagedSearch


class DealSolver:
    """Solves one seed's deals, each within `nodes`. Every win has been replayed."""

    def __init__(self, seed: int, rules: Rules, nodes: int, memory: int) -> None:
        self._search = _search(memory, threading.get_ident())
        self._seed = seed
        self._nodes = nodes
        self._dealer = new_dealer(seed, rules)
        self._pos = new_record(POSITION)

    def compile(self) -> None:
        """Compiles or loads the kernels that any batch needs. Rare stages wait for a deal to reach them."""
        self._solve(0, np.zeros(1, OUTCOME)[0], nodes=1000)
        WinSearch(1, EXPERT_LIMITS)

    def outcomes(self, deals: Collection[int] | Array) -> Array:
        outcomes = np.zeros(len(deals), OUTCOME)
        for deal, outcome in zip(deals, outcomes, strict=True):
            self._solve(int(deal), outcome, self._nodes)
        return outcomes

    def record(self, deal: int) -> tuple[Record, list[Move]]:
        outcome = np.zeros(1, OUTCOME)[0]
        return outcome, to_moves(self._solve(deal, outcome, self._nodes))

    def _solve(self, deal: int, outcome: Record, nodes: int) -> Moves:
        """Fills in a deal's outcome, and returns the moves of its win, if any."""
        deal_position(self._dealer, deal, self._pos)
        meter = new_meter(nodes)
        finding = self._search.solve(self._pos, meter)
        outcome["nodes"] = meter["nodes"]
        if finding.ending is not Ending.WON:
            outcome["end"] = UNWINNABLE if finding.lost else UNKNOWN
            outcome["moves"] = outcome["cards_left"] = outcome["reshuffles_used"] = NULL
            return np.empty(0, MOVE)
        deal_position(self._dealer, deal, self._pos)  # so that the check takes only the moves from the search
        if not line_wins(self._pos, finding.moves):
            raise CrescentError(
                f"the solver's line for deal {self._seed}:{deal} failed its check. Please report this bug"
            )
        outcome["end"] = WON
        outcome["cards_left"] = 0
        outcome["moves"] = len(finding.moves)
        outcome["reshuffles_used"] = np.count_nonzero(finding.moves == RESHUFFLE_CODE)
        return finding.moves


@lru_cache(maxsize=1)
def _search(memory: int, _thread: int) -> StagedSearch:
    """Setting one up costs as much as many deals, and only one thread at a time may use it."""
    return StagedSearch(memory)
