"""The policies that use the learned score: `expert` and `beam`."""

from typing import NamedTuple

import numpy as np

from crescent_cli.engine.native.intrinsics import copy_record
from crescent_cli.engine.policies import Memory
from crescent_cli.engine.position import POSITION, Moves, Position
from crescent_cli.engine.records import Record, new_record, record_type
from crescent_cli.engine.search.beam import PLAN, RESHUFFLE_CHOICE, BeamSearch, new_meter
from crescent_cli.engine.search.planner import Planner, best_step, new_planner, prepare_reshuffle
from crescent_cli.engine.search.wins import find_plan, follow, new_win_search


class Expert(NamedTuple):
    planner: Planner
    trial: Position

    def memory_type(self) -> np.dtype:
        # The reshuffles left, if its last decision was to prepare for the next of them.
        return record_type(prepared_at=np.int64)

    @staticmethod
    def decide(policy: "Expert", pos: Position, memory: Memory, moves: Moves) -> int:
        count = best_step(policy.planner, pos, moves)
        ready = memory.prepared_at == pos.reshuffles
        memory.prepared_at = 0 if count else pos.reshuffles
        if count or ready or pos.reshuffles == 0:
            return count
        copy_record(policy.trial, pos)
        return prepare_reshuffle(policy.planner, policy.trial, moves)


def new_expert() -> Expert:
    return Expert(new_planner(), new_record(POSITION))


class BeamPlanner(NamedTuple):
    search: BeamSearch
    meter: Record  # without a limit
    trial: Position

    def memory_type(self) -> np.dtype:
        return record_type(phases_left=np.int64, next_choice=np.int64, plan=PLAN, prepared=np.bool_)

    @staticmethod
    def decide(policy: "BeamPlanner", pos: Position, memory: Memory, moves: Moves) -> int:
        phases_left = pos.reshuffles + 1
        if memory.phases_left != phases_left:
            # Plan again, unless this is the very reshuffle that the plan was waiting for.
            if not (memory.prepared and memory.phases_left == phases_left + 1):
                find_plan(policy.search, pos, policy.meter, memory.plan)
                memory.next_choice = 0
            memory.phases_left = phases_left
            memory.prepared = False
        if memory.prepared or memory.next_choice == memory.plan.length:
            return 0
        choice = memory.plan.choices[memory.next_choice]
        memory.next_choice += 1
        memory.prepared = choice == RESHUFFLE_CHOICE
        copy_record(policy.trial, pos)
        return follow(policy.search.planner, policy.trial, choice, moves)


def new_beam(width: int) -> BeamPlanner:
    search = new_win_search(new_planner(wide=True), width, patient=True)
    return BeamPlanner(search, new_meter(), new_record(POSITION))
