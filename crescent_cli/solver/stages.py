"""The order of a solve: `master`'s games first, and then beams, proofs, agendas and cases, taking turns.

The order of work is fixed, and a budget only says where to stop. So a larger budget continues the same
search, and what a smaller one decided stays as it was, down to the node count. Each kernel is compiled
when a game first reaches it.
"""

from collections.abc import Iterator
from functools import cached_property
from itertools import count
from typing import NamedTuple

import numpy as np

from crescent_cli.background import give_way
from crescent_cli.engine.convert import to_board, to_position
from crescent_cli.engine.layout import LAYOUT, lay_out, unfinishable_suits
from crescent_cli.engine.position import MOVE, Moves, Position
from crescent_cli.engine.records import new_record
from crescent_cli.engine.search.beam import Meter, nodes_left, spend
from crescent_cli.engine.search.wins import WinSearch
from crescent_cli.engine.steps import StepLimits
from crescent_cli.game.board import Board
from crescent_cli.solver.agendas.search import tries
from crescent_cli.solver.cases import Cases
from crescent_cli.solver.findings import Ending, Finding, lost_by, won_by
from crescent_cli.solver.proofs.exact.search import WORK_PER_NODE, ExactSearch
from crescent_cli.solver.proofs.lone_suit import lone_suit_proof
from crescent_cli.solver.proofs.room.search import RoomTest
from crescent_cli.solver.proofs.stuck import stuck_proof
from crescent_cli.solver.restarts import Restarts
from crescent_cli.solver.shortening import without_detours


class Beams(NamedTuple):
    width: int
    limits: StepLimits
    tries: int = 1
    noise: float = 0
    """In log-odds. A deal that gets this far is one that the score misjudges, so it helps to doubt it."""


class Stage(NamedTuple):
    """What each method gets, in the order in which they take their turns."""

    stuck_rule: bool = False
    games: int = 0
    beams: Beams | None = None
    exact_nodes: int = 0
    room_test: bool = False
    lone_nodes: int = 0  # for each suit
    agendas: int = 0
    case_nodes: int = 0


FIRST_GAMES = 12
_WIDE = StepLimits(arrangements=128, ways=2)
_THOROUGH = StepLimits(arrangements=512, ways=3, thorough=True)
SCHEDULE = (
    Stage(games=FIRST_GAMES),
    Stage(stuck_rule=True, games=8, exact_nodes=150, room_test=True),
    Stage(games=128, beams=Beams(16, _WIDE), exact_nodes=1_000, lone_nodes=300, agendas=1),
    Stage(games=250, beams=Beams(32, _THOROUGH, tries=2, noise=2), exact_nodes=2_000, agendas=3),
    Stage(
        games=1_000,
        beams=Beams(64, _WIDE, tries=3, noise=5),
        exact_nodes=8_000,
        lone_nodes=8_000,
        agendas=8,
        case_nodes=30_000,
    ),
    Stage(
        games=2_000,
        beams=Beams(128, _THOROUGH, tries=4, noise=5),
        exact_nodes=24_000,
        lone_nodes=32_000,
        agendas=16,
        case_nodes=200_000,
    ),
)
"""Stored rows depend on this and the next, so any change needs a new `Solver.version`."""
CASE_STAGE = Stage(stuck_rule=True, games=8, exact_nodes=150, room_test=True)

STUCK_RULE_NODES = 40
BEAM_SHARE = 1 / 4
"""Of the memory. The exact search has the rest, or half of it if there may be cases."""
_NODES_PER_LOOK = 4096  # at the meter, which another thread may have turned down
_CASES_PER_PAUSE = 8


def _stages() -> Iterator[Stage]:
    """Each one after the schedule is twice the last."""
    yield from SCHEDULE
    last = SCHEDULE[-1]
    assert last.beams
    for doublings in count(1):
        yield last._replace(
            games=last.games << doublings,
            beams=last.beams._replace(width=last.beams.width << doublings),
            exact_nodes=last.exact_nodes << doublings,
            lone_nodes=last.lone_nodes << doublings,
            agendas=last.agendas << doublings,
            case_nodes=last.case_nodes << doublings,
        )


class StagedSearch:
    """Searches one position after another, within `memory` bytes. Nothing carries over between them."""

    def __init__(self, memory: int) -> None:
        self.restarts = Restarts()
        self._memory = memory
        self._layout = new_record(LAYOUT)

    def solve(self, pos: Position, meter: Meter) -> Finding:
        if pos["cards_left"] == 0:
            return Finding(Ending.WON, np.empty(0, MOVE))
        lay_out(pos, self._layout)
        if unfinishable_suits(self._layout):
            return Finding(Ending.LOST)
        methods = _Methods(pos, meter, self.restarts, self._memory)
        for stage in _stages():
            if finding := methods.take_turns(stage):
                return finding
            if methods.exact_is_full and not methods.has_room_for(stage.beams):
                return Finding(Ending.OUT_OF_MEMORY)
            if not nodes_left(meter):
                break
        return Finding(Ending.OUT_OF_NODES, memory_full=methods.exact_is_full)


class _Methods:
    """The ways to settle one position. Each goes on from where its last turn stopped."""

    def __init__(self, pos: Position, meter: Meter, restarts: Restarts, memory: int) -> None:
        self._pos = pos
        self._meter = meter
        self._restarts = restarts
        self._beam_memory = int(memory * BEAM_SHARE)
        self._exact_memory = (memory - self._beam_memory) // (2 if pos["reshuffles"] else 1)
        self._games_played = 0
        self._cases_judged = count()
        self.exact_is_full = False

    def take_turns(self, stage: Stage) -> Finding | None:
        turns = (
            (stage.stuck_rule, self._try_stuck_rule),
            (stage.games, self._play_games),
            (stage.beams, self._try_beams),
            (stage.exact_nodes, self._search_exactly),
            (stage.room_test, self._try_room_test),
            (stage.lone_nodes, self._try_lone_suits),
            (stage.agendas, self._try_agendas),
            (stage.case_nodes, self._try_cases),
        )
        for share, method in turns:
            if share and nodes_left(self._meter) and (finding := method(stage)):
                return finding
        return None

    def has_room_for(self, beams: Beams | None) -> bool:
        return beams is None or WinSearch.memory(beams.width) <= self._beam_memory

    def _try_stuck_rule(self, _: Stage) -> Finding | None:
        return lost_by(stuck_proof(self._board)) if spend(self._meter, STUCK_RULE_NODES) else None

    def _play_games(self, stage: Stage) -> Finding | None:
        games = range(self._games_played, self._games_played + stage.games)
        self._games_played = games.stop
        return won_by(self._restarts.search(self._pos, games, self._meter))

    def _try_beams(self, stage: Stage) -> Finding | None:
        if not stage.beams or not self.has_room_for(stage.beams):
            return None
        width, limits, tries, noise = stage.beams
        beam = WinSearch(width, limits)
        for attempt in range(tries):
            if (moves := beam.search(self._pos, self._meter, noise, seed=width + attempt)) is not None:
                return won_by(moves)
        return None

    def _search_exactly(self, stage: Stage) -> Finding | None:
        exact, meter = self._exact, self._meter
        end = meter["nodes"] + stage.exact_nodes
        while not exact.over and (allowed := min(end, meter["limit"]) - meter["nodes"]) > 0:
            before = exact.work
            exact.advance(int(min(allowed, _NODES_PER_LOOK)) * WORK_PER_NODE)
            meter["nodes"] += -((before - exact.work) // WORK_PER_NODE)
        self.exact_is_full = exact.full
        if exact.won:
            return won_by(without_detours(self._pos, exact.line()))
        return lost_by(exact.proof()) if exact.lost else None

    def _try_room_test(self, _: Stage) -> Finding | None:
        return lost_by(self._room_test.proof(self._meter))

    def _try_lone_suits(self, stage: Stage) -> Finding | None:
        # Each reshuffle gives a suit so many more ways that it can nearly always finish alone.
        nodes = stage.lone_nodes // max(self._board.reshuffles, 1) ** 2
        return lost_by(lone_suit_proof(self._board, self._meter, nodes, self._beam_memory))

    def _try_agendas(self, stage: Stage) -> Finding | None:
        for _ in range(stage.agendas):
            if nodes_left(self._meter) and (moves := next(self._agenda_tries, None)) is not None:
                return won_by(without_detours(self._pos, moves))
        return None

    def _try_cases(self, stage: Stage) -> Finding | None:
        return self._cases.advance(stage.case_nodes) if self._board.reshuffles else None

    def _judge_case(self, case: Board) -> Finding | None:
        if next(self._cases_judged) % _CASES_PER_PAUSE == 0:
            give_way()
        # No beam is running, so its memory is free.
        return _Methods(to_position(case), self._meter, self._restarts, self._beam_memory).take_turns(
            CASE_STAGE
        )

    @cached_property
    def _board(self) -> Board:
        return to_board(self._pos)

    @cached_property
    def _exact(self) -> ExactSearch:
        return ExactSearch(self._pos, self._exact_memory)

    @cached_property
    def _room_test(self) -> RoomTest:
        return RoomTest(self._board)

    @cached_property
    def _agenda_tries(self) -> Iterator[Moves | None]:
        return tries(self._room_test, self._meter)

    @cached_property
    def _cases(self) -> Cases:
        return Cases(self._board, self._judge_case, self._meter, self._exact_memory)
