"""The policies that use the learned score: `expert` and `beam`."""

from typing import NamedTuple

from crescent_cli.engine.native.intrinsics import copy_record
from crescent_cli.engine.position import Record
from crescent_cli.engine.search.beam import RESHUFFLE_CHOICE, Search, find_plan, follow
from crescent_cli.engine.search.planner import Planner, best_step, prepare_reshuffle


class ExpertMind(NamedTuple):
    planner: Planner

    @staticmethod
    def decide(game: Record, mind: "ExpertMind") -> int:
        count = best_step(mind.planner, game.pos, game.decision)
        ready = game.prepared and game.phase == game.pos.reshuffles
        game.prepared, game.phase = count == 0, game.pos.reshuffles
        if count or ready or game.pos.reshuffles == 0:
            return count
        copy_record(game.trial, game.pos)
        return prepare_reshuffle(mind.planner, game.trial, game.decision)


class BeamMind(NamedTuple):
    search: Search
    meter: Record  # without a limit

    @staticmethod
    def decide(game: Record, mind: "BeamMind") -> int:
        if game.phase != game.pos.reshuffles:
            # Plan again, unless this is the very reshuffle that the plan was waiting for.
            if not (game.prepared and game.phase == game.pos.reshuffles + 1):
                find_plan(mind.search, game.pos, mind.meter, game.plan)
                game.next_choice = 0
            game.phase, game.prepared = game.pos.reshuffles, False
        if game.prepared or game.next_choice == game.plan.length:
            return 0
        choice = game.plan.choices[game.next_choice]
        game.next_choice += 1
        game.prepared = choice == RESHUFFLE_CHOICE
        copy_record(game.trial, game.pos)
        return follow(mind.search.planner, game.trial, choice, game.decision)
