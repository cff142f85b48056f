"""Solving seeded deals for a run."""

from collections.abc import Collection

import numpy as np

from crescent_cli.engine.deals import deal_position, new_dealer
from crescent_cli.engine.position import MOVE, POSITION, RESHUFFLE_CODE, Moves
from crescent_cli.engine.records import Array, Record, new_record
from crescent_cli.engine.search.beam import new_meter
from crescent_cli.engine.search.planner import EXPERT_LIMITS
from crescent_cli.engine.search.wins import WinSearch
from crescent_cli.errors import CrescentError
from crescent_cli.game.outcomes import NULL, OUTCOME, UNKNOWN, UNWINNABLE, WON
from crescent_cli.game.rules import Rules
from crescent_cli.solver.checker import line_wins
from crescent_cli.solver.stages import Ending, StagedSearch


class DealSolver:
    """Solves one seed's deals, each within `nodes`. Every win has been replayed."""

    def __init__(self, search: StagedSearch, seed: int, rules: Rules, nodes: int) -> None:
        self._search, self._seed, self._nodes = search, seed, nodes
        self._dealer, self._pos = new_dealer(seed, rules), new_record(POSITION)

    def outcomes(self, deals: Collection[int] | Array) -> Array:
        outcomes = np.zeros(len(deals), OUTCOME)
        for deal, outcome in zip(deals, outcomes, strict=True):
            self.solve(int(deal), outcome)
        return outcomes

    def solve(self, deal: int, outcome: Record) -> Moves:
        """Fills in a deal's outcome, and returns the moves of its win, if any."""
        deal_position(self._dealer, deal, self._pos)
        meter = new_meter(self._nodes)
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
        outcome["end"], outcome["cards_left"], outcome["moves"] = WON, 0, len(finding.moves)
        outcome["reshuffles_used"] = np.count_nonzero(finding.moves == RESHUFFLE_CODE)
        return finding.moves


def compile_batch(search: StagedSearch) -> None:
    """Compiles or loads the kernels that any batch needs. The rare stages wait for a deal to reach them."""
    DealSolver(search, 0, Rules(), nodes=1000).outcomes([0])
    WinSearch(1, EXPERT_LIMITS)
