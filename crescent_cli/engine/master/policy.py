"""`master` as a policy, with and without a look ahead."""

from typing import NamedTuple

import numpy as np

from crescent_cli.engine.master.choosing import MIND, NO_MERIT, Chooser, Mind, catch_up, choose, new_chooser
from crescent_cli.engine.master.lines import LINE, Line, play_ahead
from crescent_cli.engine.native.intrinsics import as_int, copy_record
from crescent_cli.engine.native.jit import inline, pasted
from crescent_cli.engine.policies import ASKS_TO_RESHUFFLE, EnginePolicy, Memory
from crescent_cli.engine.policies.asking import decision
from crescent_cli.engine.position import RESHUFFLE_CODE, Moves, Position
from crescent_cli.engine.records import new_record, record_type
from crescent_cli.engine.search.beam import MAX_PLAN
from crescent_cli.game.board import Board
from crescent_cli.game.moves import Move

MOST_LINES = 8
ADVICE_HORIZON = 30


def new_master(horizon: int, chooser: Chooser | None = None) -> EnginePolicy:
    """Two types, so that the usual one is compiled without the look ahead."""
    chooser = chooser or new_chooser()
    return FarSighted(chooser, min(horizon, MAX_PLAN), new_record(LINE)) if horizon else Master(chooser)


def advise(board: Board) -> list[Move]:
    """A step or the reshuffle. Empty if it finds neither."""
    chooser = new_chooser()
    # A player is not short of time, and would not trust a reshuffle that passes over a better step.
    tuning = chooser.scratch["tuning"]
    tuning["reshuffle_slack"] = NO_MERIT
    tuning["hope"] = -NO_MERIT
    policy = new_master(ADVICE_HORIZON, chooser)
    return [] if board.won else decision(policy, board, new_record(policy.memory_type()))


class Master(NamedTuple):
    chooser: Chooser

    def memory_type(self) -> np.dtype:
        return MIND

    @staticmethod
    def decide(policy: "Master", pos: Position, memory: Memory, moves: Moves) -> int:
        return _decide_at_sight(policy.chooser, pos, memory, moves)


@pasted
def _decide_at_sight(chooser: Chooser, pos: Position, mind: Mind, moves: Moves) -> int:
    count = choose(chooser, pos, mind)
    for at in range(count):
        moves[at] = chooser.scratch.moves[at]
    return count


class FarSighted(NamedTuple):
    """When its score is low, it plays a few lines ahead, and makes the one that ends best its plan."""

    chooser: Chooser
    horizon: int
    trial: Line

    def memory_type(self) -> np.dtype:
        return record_type(
            mind=MIND,  # with a plan, as it will be at the plan's end
            plan=LINE,
            has_plan=np.bool_,
            followed=np.int64,  # of its decisions
            reshuffles=np.int64,  # those that it expects to be left at the next of them
        )

    @staticmethod
    def decide(policy: "FarSighted", pos: Position, memory: Memory, moves: Moves) -> int:
        mind = memory.mind
        overruled = memory.has_plan and pos.reshuffles != memory.reshuffles
        if memory.has_plan and not overruled and memory.followed < memory.plan.decisions:
            return _follow_plan(memory, moves)
        if overruled:
            mind.phases_left = 0
        catch_up(policy.chooser, pos, mind)
        mind.asked |= overruled and pos.reshuffles > memory.reshuffles
        tuning = policy.chooser.scratch.tuning
        memory.has_plan = tuning.hopeless <= mind.score < tuning.low and not mind.asked
        if not memory.has_plan:
            return _decide_at_sight(policy.chooser, pos, mind, moves)
        _make_plan(policy, pos, memory)
        return _follow_plan(memory, moves) if memory.plan.decisions else 0


@pasted
def _make_plan(policy: FarSighted, pos: Position, memory: Memory) -> None:
    trial = policy.trial
    tuning = policy.chooser.scratch.tuning
    best = NO_MERIT - 1
    for number in range(MOST_LINES):
        copy_record(trial.pos, pos)
        copy_record(trial.mind, memory.mind)
        trial.mind.noise = tuning.noise if number else 0
        score = play_ahead(policy.chooser, trial, policy.horizon)
        memory.mind.random = trial.mind.random  # so that the next line has other noise
        if score > best:
            best = score
            copy_record(memory.plan, trial)
        if best >= tuning.fine:
            break
    copy_record(memory.mind, memory.plan.mind)
    memory.mind.noise = 0
    memory.followed = 0
    memory.reshuffles = pos.reshuffles


@inline
def _follow_plan(memory: Memory, moves: Moves) -> int:
    plan = memory.plan
    start, end = as_int(plan.start[memory.followed]), as_int(plan.start[memory.followed + 1])
    memory.followed += 1
    if plan.moves[start] == RESHUFFLE_CODE:
        memory.reshuffles -= 1
        return ASKS_TO_RESHUFFLE
    for at in range(start, end):
        moves[at - start] = plan.moves[at]
    return end - start
