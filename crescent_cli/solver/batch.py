"""Solving seeded deals for a run."""

from collections.abc import Sequence

import numpy as np

from crescent_cli.engine.convert import new_record, to_moves
from crescent_cli.engine.deals import deal_position, new_dealer
from crescent_cli.engine.position import MOVE, POSITION, RESHUFFLE_CODE, Array, Record
from crescent_cli.errors import CrescentError
from crescent_cli.game import ends
from crescent_cli.game.board import Board
from crescent_cli.game.moves import Move
from crescent_cli.game.outcomes import NULL, OUTCOME
from crescent_cli.game.rules import Rules
from crescent_cli.solver.checker import line_wins
from crescent_cli.solver.ladder import Ending, Ladder, compile_ladder, new_meter

_NO_MOVES = np.empty(0, MOVE)


class _DealSolver:
    def __init__(self, seed: int, rules: Rules, nodes: int, memory: int) -> None:
        self._seed, self._rules, self._nodes = seed, rules, nodes
        self._dealer, self._pos, self._ladder = new_dealer(seed, rules), new_record(POSITION), Ladder(memory)

    def solve(self, deal: int, outcome: Record) -> Array:
        """Fills in a deal's outcome, and returns the moves of its win, if any."""
        deal_position(self._dealer, deal, self._pos)
        meter = new_meter(self._nodes)
        ending, moves, *_ = self._ladder.climb(self._pos, meter)
        outcome["nodes"] = meter["nodes"]
        if ending is not Ending.WON:
            outcome["end"] = (
                ends.UNWINNABLE if ending in (Ending.UNANCHORED, Ending.EXHAUSTED) else ends.UNKNOWN
            )
            outcome["moves"] = outcome["cards_left"] = outcome["reshuffles_used"] = NULL
            return _NO_MOVES
        # The plain code deals it again, so that the check takes nothing from the search but the moves.
        if not line_wins(Board.deal(deal, seed=self._seed, rules=self._rules), moves):
            raise CrescentError(
                f"the solver's line for deal {self._seed}:{deal} failed its check. Please report this bug"
            )
        outcome["end"], outcome["cards_left"], outcome["moves"] = ends.WON, 0, len(moves)
        outcome["reshuffles_used"] = np.count_nonzero(moves == RESHUFFLE_CODE)
        return moves


def solve_deals(seed: int, deals: Sequence[int], rules: Rules, nodes: int, memory: int) -> Array:
    """The deals' outcomes. Every win among them has been replayed."""
    solver, outcomes = _DealSolver(seed, rules, nodes, memory), np.zeros(len(deals), OUTCOME)
    for deal, outcome in zip(deals, outcomes, strict=True):
        solver.solve(deal, outcome)
    return outcomes


def record_deal(seed: int, deal: int, rules: Rules, nodes: int, memory: int) -> tuple[Record, list[Move]]:
    outcome = new_record(OUTCOME)
    return outcome, to_moves(_DealSolver(seed, rules, nodes, memory).solve(deal, outcome))


def compile_batch() -> None:
    """Compiles or loads every kernel that solving deals may use."""
    compile_ladder()
    deal_position(new_dealer(0, Rules()), 0, new_record(POSITION))
    line_wins(Board.deal(0), _NO_MOVES)
