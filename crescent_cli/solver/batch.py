"""Solving the games of a run."""

import threading
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from crescent_cli.books.book import Source, seed_of
from crescent_cli.books.names import in_words
from crescent_cli.engine.convert import to_moves
from crescent_cli.engine.dealer import NO_STARTS, Dealer, new_dealer, set_up, set_up_position, to_set_up
from crescent_cli.engine.layout import LAYOUT, Layout, lay_out, unfinishable_suits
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
    """Solves the games of one seed or book, each within `nodes`. Every win has been replayed."""

    def __init__(self, source: Source, rules: Rules, nodes: int, memory: int) -> None:
        self._search = _search(memory, threading.get_ident())
        self._source = source
        self._nodes = nodes
        self._dealer = new_dealer(seed_of(source), rules)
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
        self._win_easily = bound(
            _win_easily, scratch, 0, NO_STARTS, np.zeros(1, np.int64), np.zeros(1, OUTCOME)
        )

    def outcomes(self, numbers: Sequence[int] | Array) -> Array:
        outcomes = np.zeros(len(numbers), OUTCOME)
        self._win_easily(self._nodes, *to_set_up(self._source, numbers), outcomes)
        for row in np.flatnonzero(outcomes["end"] != WON).tolist():
            self._solve(int(numbers[row]), outcomes[row])
        return outcomes

    def record(self, number: int) -> tuple[Record, list[Move]]:
        outcome = np.zeros(1, OUTCOME)[0]
        return outcome, to_moves(self._solve(number, outcome))

    def _solve(self, number: int, outcome: Record) -> Moves:
        """Fills in a deal's outcome, and returns the moves of its win, if any."""
        starts, (row,) = to_set_up(self._source, [number])
        set_up_position(self._dealer, starts, row, self._pos)
        meter = new_meter(self._nodes)
        finding = self._search.solve(self._pos, meter)
        outcome["nodes"] = meter["nodes"]
        if finding.ending is not Ending.WON:
            outcome["end"] = UNWINNABLE if finding.lost else UNKNOWN
            outcome["moves"] = outcome["cards_left"] = outcome["reshuffles_used"] = NULL
            return np.empty(0, MOVE)
        set_up_position(self._dealer, starts, row, self._pos)  # the check takes only the search's moves
        if not line_wins(self._pos, finding.moves):
            game = in_words(self._source, [number], with_seed=True)
            raise CrescentError(f"the solver's line for {game} failed its check. Please report this bug")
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
    starts: Array,
    numbers: Array,
    outcomes: Array,
) -> None:
    """The first stage alone, which wins nearly every deal. Any other outcome is left unknown."""
    for index in range(len(numbers)):
        outcome = outcomes[index]
        outcome.end = UNKNOWN
        meter.nodes = 0
        meter.limit = nodes
        set_up(dealer, starts, numbers[index], pos)
        lay_out(pos, layout)
        if unfinishable_suits(layout):
            continue
        length = play_until_won(chooser, line, pos, as_int(0), as_int(FIRST_GAMES), meter)
        set_up(dealer, starts, numbers[index], pos)  # as in `_solve`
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
