"""The ladder: one quick game, and then beams that widen, taking turns with the exact search.

The order of work is fixed, and a budget only says where to stop. So a larger budget continues the same
search, and what a smaller one decided stays as it was, down to the node count.
"""

from collections.abc import Iterator
from enum import Enum, auto
from itertools import count
from typing import NamedTuple

import numpy as np

from crescent_cli.engine.anchors import unanchored_suits
from crescent_cli.engine.convert import new_record, to_position
from crescent_cli.engine.layout import LAYOUT, lay_out
from crescent_cli.engine.position import MOVE, Moves, Position
from crescent_cli.engine.search.beam import Beam
from crescent_cli.engine.search.meter import Meter, new_meter  # noqa: F401
from crescent_cli.engine.search.planner import EXPERT_SIGHT
from crescent_cli.engine.steps import Sight
from crescent_cli.game.board import Board
from crescent_cli.solver.detours import without_detours
from crescent_cli.solver.opening import Opening
from crescent_cli.solver.proofs.exact.search import ExactSearch


class Rung(NamedTuple):
    """Some tries with one beam, and then a turn for the exact search."""

    width: int
    sight: Sight
    exact_nodes: int
    tries: int = 1
    noise: float = 0
    """In log-odds. A deal that gets this far is one that the score misjudges, so it helps to doubt it."""


class Schedule(NamedTuple):
    """The order of a solve. Stored rows rest on it, so any change needs a new `Solver.version`."""

    opens: bool  # with the quick game of `opening`
    listed: tuple[Rung, ...]

    def rungs(self) -> Iterator[Rung]:
        """Each one after those listed doubles the last one's width and nodes."""
        yield from self.listed
        last = self.listed[-1]
        for doublings in count(1):
            yield last._replace(width=last.width << doublings, exact_nodes=last.exact_nodes << doublings)


_WIDE_SIGHT = Sight(arrangements=128, ways=2)
_THOROUGH_SIGHT = Sight(arrangements=512, ways=3, thorough=True)
_RUNGS = (
    Rung(width=1, sight=EXPERT_SIGHT, exact_nodes=0),
    Rung(width=4, sight=EXPERT_SIGHT, exact_nodes=150),
    Rung(width=16, sight=_WIDE_SIGHT, exact_nodes=1_000),
    Rung(width=32, sight=_THOROUGH_SIGHT, exact_nodes=2_000, tries=2, noise=2),
    Rung(width=64, sight=_WIDE_SIGHT, exact_nodes=8_000, tries=6, noise=5),
    Rung(width=256, sight=_THOROUGH_SIGHT, exact_nodes=24_000, tries=4, noise=5),
)
FIRST_SCHEDULE = Schedule(opens=False, listed=_RUNGS)
"""Version 1's, kept so that its rows replay."""
SCHEDULE = Schedule(opens=True, listed=_RUNGS)

WORK_PER_NODE = 128
"""The exact search's units of work that count as one node. They take about as long as a beam's node."""
BEAM_SHARE = 1 / 4
"""Of the memory. The exact search has the rest."""
_WIDEST_KEPT = 64  # from one game to the next, to save setting them up
_NODES_PER_LOOK = 4096  # at the meter, which another thread may have turned down


class Ending(Enum):
    WON = auto()
    UNANCHORED = auto()
    EXHAUSTED = auto()
    OUT_OF_NODES = auto()
    OUT_OF_MEMORY = auto()


class Finding(NamedTuple):
    ending: Ending
    moves: Moves = None
    """If won, the move codes, with detours cut. The caller replays them."""
    suits: int = 0
    """If unanchored, which suits, as a mask."""
    memory_full: bool = False
    """If out of nodes, whether the exact search had already stopped for want of memory."""

    @property
    def lost(self) -> bool:
        return self.ending in (Ending.UNANCHORED, Ending.EXHAUSTED)


class Ladder:
    """Searches one position after another, within `memory` bytes. Nothing carries over between them."""

    def __init__(self, memory: int, schedule: Schedule = SCHEDULE) -> None:
        self._schedule, self._opening = schedule, Opening() if schedule.opens else None
        self._beam_memory = int(memory * BEAM_SHARE)
        self._exact_memory = memory - self._beam_memory
        self._layout = new_record(LAYOUT)
        self._kept: list[Beam] = []
        self._kept_memory = 0

    def climb(self, pos: Position, meter: Meter) -> Finding:
        if pos["cards_left"] == 0:
            return Finding(Ending.WON, np.empty(0, MOVE))
        lay_out(pos, self._layout)
        if suits := unanchored_suits(self._layout):
            return Finding(Ending.UNANCHORED, suits=suits)
        if self._opening and (moves := self._opening.search(pos, meter)) is not None:
            return Finding(Ending.WON, without_detours(pos, moves))
        exact = None
        for number, rung in enumerate(self._schedule.rungs()):
            beam = self._beam(number, rung)
            if beam and (moves := _try_beam(beam, rung, pos, meter)) is not None:
                return Finding(Ending.WON, without_detours(pos, moves))
            too_wide, beam = beam is None, None  # freed before the next one is made
            if rung.exact_nodes:
                exact = exact or ExactSearch(pos, self._exact_memory)
                _take_turn(exact, rung.exact_nodes, meter)
                if exact.won:
                    return Finding(Ending.WON, without_detours(pos, exact.line()))
                if exact.lost:
                    return Finding(Ending.EXHAUSTED)
                if exact.full and too_wide:
                    return Finding(Ending.OUT_OF_MEMORY)
            if meter["nodes"] >= meter["limit"]:
                break
        return Finding(Ending.OUT_OF_NODES, memory_full=bool(exact and exact.full))

    def _beam(self, number: int, rung: Rung) -> Beam | None:
        """A rung's beam, if it fits in memory. Those of the first few rungs are kept for the next game."""
        if number < len(self._kept):
            return self._kept[number]
        needed = self._kept_memory + Beam.memory(rung.width)
        if needed > self._beam_memory:
            return None
        beam = Beam(rung.width, rung.sight)
        if number == len(self._kept) and rung.width <= _WIDEST_KEPT and needed <= self._beam_memory // 2:
            self._kept.append(beam)
            self._kept_memory = needed
        return beam


def _try_beam(beam: Beam, rung: Rung, pos: Position, meter: Meter) -> Moves | None:
    for attempt in range(rung.tries):
        if (moves := beam.search(pos, meter, rung.noise, seed=rung.width + attempt)) is not None:
            return moves
    return None


def _take_turn(exact: ExactSearch, nodes: int, meter: Meter) -> None:
    end = meter["nodes"] + nodes
    while not exact.over and (allowed := min(end, meter["limit"]) - meter["nodes"]) > 0:
        before = exact.work
        exact.advance(int(min(allowed, _NODES_PER_LOOK)) * WORK_PER_NODE)
        meter["nodes"] += -((before - exact.work) // WORK_PER_NODE)


def compile_ladder() -> None:
    """Compiles or loads the kernels that every climb uses. The others wait until a deal needs them."""
    pos = to_position(Board.deal(0))
    Opening()
    unanchored_suits(new_record(LAYOUT))
    without_detours(pos, np.empty(0, MOVE))
