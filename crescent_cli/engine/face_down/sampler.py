"""The policy `sampler`, which is given nothing but the view."""

from typing import NamedTuple

import numpy as np

from crescent_cli.engine.convert import new_record
from crescent_cli.engine.face_down.evaluation import VIEW_WEIGHTS, VIEW_WEIGHTS_FILE
from crescent_cli.engine.face_down.planner import new_view_planner, prepare_view
from crescent_cli.engine.face_down.search import plan_ahead
from crescent_cli.engine.face_down.unseen import count_unseen
from crescent_cli.engine.minds import Memory
from crescent_cli.engine.native.intrinsics import copy_record
from crescent_cli.engine.network.evaluation import trained_weights
from crescent_cli.engine.position import POSITION, Moves, Position
from crescent_cli.engine.search.beam import PLAN, RESHUFFLE_CHOICE, Search, new_search
from crescent_cli.engine.steps import MAX_SUIT_STEPS, suit_steps, take_step

MEMORY = np.dtype(
    [
        ("reshuffles", np.int64),  # left when the plan was made
        ("next_choice", np.int64),
        ("plan", PLAN),
        ("prepared", np.bool_),
    ],
    align=True,
)


class SamplerMind(NamedTuple):
    search: Search
    effort: int
    trial: Position

    def memory_type(self) -> np.dtype:
        return MEMORY

    @staticmethod
    def decide(mind: "SamplerMind", view: Position, memory: Memory, moves: Moves) -> int:
        """It is stuck, too, when it prefers a reshuffle to every step."""
        if memory.reshuffles != view.reshuffles:
            memory.reshuffles, memory.next_choice, memory.prepared = (
                view.reshuffles,
                memory.plan.length,
                False,
            )
        if memory.prepared:
            return 0
        if memory.next_choice == memory.plan.length:
            # The more reshuffles are left, the more cards are unseen, and the less a search is worth.
            plan_ahead(mind.search, view, max(mind.effort >> view.reshuffles, 1), memory.plan)
            memory.next_choice = 0
        choice, planner = memory.plan.choices[memory.next_choice], mind.search.planner
        memory.next_choice += 1
        copy_record(mind.trial, view)
        if choice != RESHUFFLE_CHOICE:
            steps = suit_steps(planner.finder, view, choice // MAX_SUIT_STEPS)
            return take_step(mind.trial, steps, choice % MAX_SUIT_STEPS, moves)
        memory.prepared = True
        count_unseen(view, planner.scratch.unseen)
        return prepare_view(planner, mind.trial, planner.scratch.unseen, moves) if view.reshuffles else 0


def new_sampler(effort: int) -> SamplerMind:
    planner = new_view_planner(trained_weights(VIEW_WEIGHTS, VIEW_WEIGHTS_FILE))
    return SamplerMind(new_search(planner, effort, patient=False), effort, new_record(POSITION))
