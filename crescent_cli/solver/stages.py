"""The order of a solve: one quick game, and then beams that widen, taking turns with proofs and agendas.

The order of work is fixed, and a budget only says where to stop. So a larger budget continues the same
search, and what a smaller one decided stays as it was, down to the node count. Each kernel is compiled
when a game first reaches it.
"""

from collections.abc import Iterator
from enum import Enum, auto
from functools import cached_property
from itertools import count
from typing import NamedTuple

import numpy as np

from crescent_cli.engine.convert import to_board
from crescent_cli.engine.layout import LAYOUT, lay_out, unanchored_suits
from crescent_cli.engine.position import MOVE, Moves, Position
from crescent_cli.engine.records import new_record
from crescent_cli.engine.search.beam import Meter, nodes_left, spend
from crescent_cli.engine.search.planner import EXPERT_LIMITS
from crescent_cli.engine.search.wins import QuickGame, WinSearch
from crescent_cli.engine.steps import StepLimits
from crescent_cli.game.board import Board
from crescent_cli.solver.agendas.search import tries
from crescent_cli.solver.proofs.exact.search import ExactSearch, Exhausted
from crescent_cli.solver.proofs.lone_suit import Unfinished, lone_suit_proof
from crescent_cli.solver.proofs.room.outlines import MOST_RESHUFFLES
from crescent_cli.solver.proofs.room.search import NoRoom, RoomTest
from crescent_cli.solver.proofs.stuck import Immovable, Unanchored, stuck_proof
from crescent_cli.solver.shortening import without_detours

Proof = Unanchored | Immovable | NoRoom | Unfinished | Exhausted


class Stage(NamedTuple):
    """Some tries with one beam, a turn for the exact search, and some tries with agendas."""

    width: int
    limits: StepLimits
    exact_nodes: int
    tries: int = 1
    noise: float = 0
    """In log-odds. A deal that gets this far is one that the score misjudges, so it helps to doubt it."""
    agendas: int = 0
    lone_nodes: int = 0
    """For each suit played alone."""
    checks: bool = False
    """Whether the rule with stuck cards comes before the exact search's turn, and the room test after."""


WIDE_LIMITS = StepLimits(arrangements=128, ways=2)
_THOROUGH = StepLimits(arrangements=512, ways=3, thorough=True)
SCHEDULE = (
    Stage(1, EXPERT_LIMITS, exact_nodes=0),
    Stage(4, EXPERT_LIMITS, exact_nodes=150, checks=True),
    Stage(16, WIDE_LIMITS, exact_nodes=1_000, agendas=1, lone_nodes=300),
    Stage(32, _THOROUGH, exact_nodes=2_000, tries=2, noise=2, agendas=3),
    Stage(64, WIDE_LIMITS, exact_nodes=8_000, tries=3, noise=5, agendas=8, lone_nodes=8_000),
    Stage(128, _THOROUGH, exact_nodes=24_000, tries=4, noise=5, agendas=16, lone_nodes=32_000),
)
"""The order of a solve. Stored rows depend on it, so any change needs a new `Solver.version`."""

WORK_PER_NODE = 128
"""The exact search's units of work that count as one node. They take about as long as a beam's node."""
STUCK_RULE_NODES = 40
BEAM_SHARE = 1 / 4
"""Of the memory. The exact search has the rest."""
_WIDEST_KEPT = 64  # from one game to the next, to save setting them up
_NODES_PER_LOOK = 4096  # at the meter, which another thread may have turned down


class Ending(Enum):
    WON = auto()
    LOST = auto()
    OUT_OF_NODES = auto()
    OUT_OF_MEMORY = auto()


class Finding(NamedTuple):
    ending: Ending
    moves: Moves = None
    """If won, the move codes, with detours cut. The caller replays them."""
    proof: Proof | None = None
    """If lost, the cards that this rests on. None if it is by the plain anchor rule."""
    memory_full: bool = False
    """If out of nodes, whether the exact search had already stopped for want of memory."""

    @property
    def lost(self) -> bool:
        return self.ending is Ending.LOST


class StagedSearch:
    """Searches one position after another, within `memory` bytes. Nothing carries over between them."""

    def __init__(self, memory: int) -> None:
        self._quick_game = QuickGame()
        self._beam_memory = int(memory * BEAM_SHARE)
        self._exact_memory = memory - self._beam_memory
        self._layout = new_record(LAYOUT)
        self._kept: list[WinSearch] = []
        self._kept_memory = 0

    def solve(self, pos: Position, meter: Meter) -> Finding:
        if pos["cards_left"] == 0:
            return Finding(Ending.WON, np.empty(0, MOVE))
        lay_out(pos, self._layout)
        if unanchored_suits(self._layout):
            return Finding(Ending.LOST)
        if (moves := self._quick_game.search(pos, meter)) is not None:
            return Finding(Ending.WON, without_detours(pos, moves))
        lone_memory = self._beam_memory // 2  # kept beams have the other half
        others = _ProofsAndAgendas(pos, meter, self._exact_memory, lone_memory)
        for number, stage in enumerate(_stages()):
            beam = self._beam(number, stage)
            if beam and (moves := _try_beam(beam, stage, pos, meter)) is not None:
                return Finding(Ending.WON, without_detours(pos, moves))
            too_wide = beam is None
            beam = None  # freed before the next one is made
            if proof := others.prove(stage):
                return Finding(Ending.LOST, proof=proof)
            if (moves := others.win(stage)) is not None:
                return Finding(Ending.WON, without_detours(pos, moves))
            if others.full and too_wide:
                return Finding(Ending.OUT_OF_MEMORY)
            if not nodes_left(meter):
                break
        return Finding(Ending.OUT_OF_NODES, memory_full=others.full)

    def _beam(self, number: int, stage: Stage) -> WinSearch | None:
        """A stage's beam, if it fits in memory. Those of the first few stages are kept for the next game."""
        if number < len(self._kept):
            return self._kept[number]
        needed = self._kept_memory + WinSearch.memory(stage.width)
        if needed > self._beam_memory:
            return None
        beam = WinSearch(stage.width, stage.limits)
        if number == len(self._kept) and stage.width <= _WIDEST_KEPT and needed <= self._beam_memory // 2:
            self._kept.append(beam)
            self._kept_memory = needed
        return beam


def _stages() -> Iterator[Stage]:
    """Each one after the schedule doubles the last one's width, nodes and agendas."""
    yield from SCHEDULE
    last = SCHEDULE[-1]
    for doublings in count(1):
        yield last._replace(
            width=last.width << doublings,
            exact_nodes=last.exact_nodes << doublings,
            agendas=last.agendas << doublings,
            lone_nodes=last.lone_nodes << doublings,
        )


def _try_beam(beam: WinSearch, stage: Stage, pos: Position, meter: Meter) -> Moves | None:
    for attempt in range(stage.tries):
        if (moves := beam.search(pos, meter, stage.noise, seed=stage.width + attempt)) is not None:
            return moves
    return None


class _ProofsAndAgendas:
    """What each stage does after its beam, for one position. Each part goes on from where it stopped."""

    def __init__(self, pos: Position, meter: Meter, exact_memory: int, lone_memory: int) -> None:
        self._pos = pos
        self._meter = meter
        self._exact_memory = exact_memory
        self._lone_memory = lone_memory
        self._exact: ExactSearch | None = None

    @property
    def full(self) -> bool:
        return bool(self._exact and self._exact.full)

    def prove(self, stage: Stage) -> Proof | None:
        if stage.checks and spend(self._meter, STUCK_RULE_NODES) and (proof := stuck_proof(self._board)):
            return proof
        if stage.exact_nodes and nodes_left(self._meter):
            self._exact = self._exact or ExactSearch(self._pos, self._exact_memory)
            _take_turn(self._exact, stage.exact_nodes, self._meter)
            if self._exact.over and not self._exact.full:
                return self._exact.proof() if self._exact.lost else None
        room_test = self._room_test if stage.checks and nodes_left(self._meter) else None
        if room_test and (shortage := room_test.proof(self._meter)):
            return shortage
        if stage.lone_nodes and nodes_left(self._meter):
            return lone_suit_proof(self._board, self._meter, stage.lone_nodes, self._lone_memory)
        return None

    def win(self, stage: Stage) -> Moves | None:
        if self._exact and self._exact.won:
            return self._exact.line()
        for _ in range(stage.agendas):
            if nodes_left(self._meter) and (moves := next(self._tries, None)) is not None:
                return moves
        return None

    @cached_property
    def _board(self) -> Board:
        return to_board(self._pos)

    @cached_property
    def _room_test(self) -> RoomTest | None:
        return RoomTest(self._board) if self._board.reshuffles <= MOST_RESHUFFLES else None

    @cached_property
    def _tries(self) -> Iterator[Moves | None]:
        return tries(self._board, self._room_test, self._meter)


def _take_turn(exact: ExactSearch, nodes: int, meter: Meter) -> None:
    end = meter["nodes"] + nodes
    while not exact.over and (allowed := min(end, meter["limit"]) - meter["nodes"]) > 0:
        before = exact.work
        exact.advance(int(min(allowed, _NODES_PER_LOOK)) * WORK_PER_NODE)
        meter["nodes"] += -((before - exact.work) // WORK_PER_NODE)
