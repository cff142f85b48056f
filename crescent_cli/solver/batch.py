"""Solving seeded deals for a run."""

import threading
from collections.abc import Collection
from functools import lru_cache

import numpy as np

from crescent_cli.engine.convert import to_moves
from crescent_cli.engine.dealer import Dealer, deal, deal_position, new_dealer
from crescent_cli.engine.layout import LAYOUT, Layout, lay_out, unanchored_suits
from crescent_cli.engine.master.choosing import Chooser
from crescent_cli.engine.master.lines import Line
from crescent_cli.engine.native.binding import bound
from crescent_cli.engine.native.intrinsics import as_int
from crescent_cli.engine.native.jit import kernel
from crescent_cli.engine.position import MOVE, POSITION, RESHUFFLE_CODE, Moves, Position
from crescent_cli.engine.records import Array, Record, new_record
from crescent_cli.engine.search.beam import Meter, new_meter
from crescent_cli.errors import CrescentError
from crescent_cli.game.moves import Move
from crescent_cli.game.outcomes import NULL, OUTCOME, UNKNOWN, UNWINNABLE, WON
from crescent_cli.game.rules import Rules
from crescent_cli.solver.checker import SHEET, Sheet, line_wins, replay
from crescent_cli.solver.findings import Ending
from crescent_cli.solver.restarts import play_until_won
from crescent_cli.solver.stages import FIRST_GAMES, StagedSearch


class DealSolver:
    """Solves one seed's deals, each within `nodes`. Every win has been replayed."""

    def __init__(self, seed: int, rules: Rules, nodes: int, memory: int) -> None:
        self._search = _search(memory, threading.get_ident())
        self._seed = seed
        self._nodes = nodes
        self._dealer = new_dealer(seed, rules)
        self._pos = new_record(POSITION)
        restarts = self._search.restarts
        scratch = (
            restarts.chooser,
            restarts.line,
            self._dealer,
            self._pos,
            new_record(LAYOUT),
            new_record(SHEET),
            new_meter(),
        )
        self._win_easily = bound(_win_easily, scratch, 0, np.zeros(1, np.int64), np.zeros(1, OUTCOME))

    def outcomes(self, deals: Collection[int] | Array) -> Array:
        numbers = np.array(deals, np.int64)
        outcomes = np.zeros(len(numbers), OUTCOME)
        self._win_easily(self._nodes, numbers, outcomes)
        for row in np.flatnonzero(outcomes["end"] != WON):
            self._solve(int(numbers[row]), outcomes[row])
        return outcomes

    def record(self, number: int) -> tuple[Record, list[Move]]:
        outcome = np.zeros(1, OUTCOME)[0]
        return outcome, to_moves(self._solve(number, outcome))

    def _solve(self, number: int, outcome: Record) -> Moves:
        """Fills in a deal's outcome, and returns the moves of its win, if any."""
        deal_position(self._dealer, number, self._pos)
        meter = new_meter(self._nodes)
        finding = self._search.solve(self._pos, meter)
        outcome["nodes"] = meter["nodes"]
        if finding.ending is not Ending.WON:
            outcome["end"] = UNWINNABLE if finding.lost else UNKNOWN
            outcome["moves"] = outcome["cards_left"] = outcome["reshuffles_used"] = NULL
            return np.empty(0, MOVE)
        deal_position(self._dealer, number, self._pos)  # the check takes only the moves from the search
        if not line_wins(self._pos, finding.moves):
            raise CrescentError(
                f"the solver's line for deal {self._seed}:{number} failed its check. Please report this bug"
            )
        outcome["end"] = WON
        outcome["cards_left"] = 0
        outcome["moves"] = len(finding.moves)
        outcome["reshuffles_used"] = np.count_nonzero(finding.moves == RESHUFFLE_CODE)
        return finding.moves


@kernel
def _win_easily(
    chooser: Chooser,
    line: Line,
    dealer: Dealer,
    pos: Position,
    layout: Layout,
    sheet: Sheet,
    meter: Meter,
    nodes: int,
    deals: Array,
    outcomes: Array,
) -> None:
    """The first stage alone, which wins nearly every deal. Any other outcome is left unknown."""
    for index in range(len(deals)):
        outcome = outcomes[index]
        outcome.end = UNKNOWN
        meter.nodes = 0
        meter.limit = nodes
        deal(dealer, deals[index], pos)
        lay_out(pos, layout)
        if unanchored_suits(layout):
            continue
        length = play_until_won(chooser, line, pos, as_int(0), as_int(FIRST_GAMES), meter)
        deal(dealer, deals[index], pos)  # as in `_solve`
        if length and replay(pos, sheet, line.moves[:length]):
            outcome.end = WON
            outcome.nodes = meter.nodes
            outcome.moves = length
            outcome.cards_left = 0
            outcome.reshuffles_used = pos.reshuffles - line.pos.reshuffles


@lru_cache(maxsize=1)
def _search(memory: int, _thread: int) -> StagedSearch:
    """Setting one up costs as much as many deals, and only one thread at a time may use it."""
    return StagedSearch(memory)
