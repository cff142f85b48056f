"""One decision. `master` takes the first step that is good enough, and so seldom surveys a suit.

1. It glances at the chains that can go at once, and tries them in order of promise.
2. If none reaches the target, it weighs a reshuffle.
3. Only if that will not do either, it surveys the suits and tries their steps.
"""

from typing import NamedTuple

import numpy as np

from crescent_cli.engine.cards import NEIGHBOURS, SUIT_COUNT, neighbours_of
from crescent_cli.engine.dealer import advance, draw
from crescent_cli.engine.master.promise import promises
from crescent_cli.engine.master.tuning import POINTS, SCORE_PER_POINT, TUNING, WEIGHTS_FILE, new_tuning
from crescent_cli.engine.native.intrinsics import as_int, copy_record, has_bit, lowest_bit
from crescent_cli.engine.native.jit import inline, inner, pasted, shared
from crescent_cli.engine.native.lanes import (
    Lanes,
    faces_among,
    highest_of,
    in_every_lane,
    lanes_from,
    lanes_of,
    pick,
    piles_where,
    store_lanes,
    where,
)
from crescent_cli.engine.network.evaluation import (
    SUMS,
    WEIGHTS,
    Scorer,
    Sums,
    Weights,
    evaluate,
    new_scorer,
    trained_weights,
)
from crescent_cli.engine.network.features import ends_a_chain
from crescent_cli.engine.policies import ASKS_TO_RESHUFFLE
from crescent_cli.engine.position import (
    MOVE,
    POSITION,
    Moves,
    Position,
    faces_wanted,
    foundation_for,
    is_loose,
    move_card,
    move_code,
    piles_showing,
    reshuffle,
    source_of,
)
from crescent_cli.engine.records import Record, new_record, record_type
from crescent_cli.engine.steps import (
    FINDER,
    MAX_DECISION,
    SUIT_STEPS,
    StepLimits,
    new_finder,
    suit_steps,
    take_step,
    tidy,
)
from crescent_cli.game.rules import PILES

LIMITS = StepLimits(arrangements=96, ways=1)
NO_MERIT = -(2**62)
NO_PROMISE = -(2**15)
MOST_SURPRISE = 8 * POINTS  # which keeps a promise within its lane
GLANCE = -1
"""In place of a suit: the steps of any suit that need no survey."""
SCORE_WORK, SURVEY_WORK = 12, 5
"""What these take in time, where an arrangement takes 1."""

MIND = record_type(
    phases_left=np.int64,  # the next three fields are for this phase
    score=np.int64,  # of the position, in points
    surprise=(np.int16, PILES),  # what is added to the promise of each pile's top chain
    asked=np.bool_,  # for a reshuffle, in this very position: so the strategy has refused
    noise=np.int64,  # the spread of what is added to each score
    random=np.int64,
)
"""All that `master` remembers of a game."""
SCRATCH = record_type(
    finder=FINDER,
    tuning=TUNING,
    work=np.int64,  # a measure of time that is the same on every machine, for tuning
    trial=POSITION,
    trial_moves=(MOVE, MAX_DECISION),
    promise=(np.int16, PILES),
    steps=SUIT_STEPS,  # of the suit last surveyed
    step_for=(np.int64, PILES),  # each pile's, among those
    # The best step so far.
    merit=np.int64,
    score=np.int64,
    pile=np.int64,
    length=np.int64,
    moves=(MOVE, MAX_DECISION),
)
Mind = Record


class Chooser(NamedTuple):
    scorer: Scorer
    scratch: Record


def new_chooser(weights: Weights | None = None) -> Chooser:
    """By default, with the trained weights."""
    if weights is None:
        weights = trained_weights(WEIGHTS, WEIGHTS_FILE)
    scratch = new_record(SCRATCH)
    scratch["finder"] = new_finder(LIMITS)
    scratch["tuning"] = new_tuning()
    return Chooser(new_scorer(weights), scratch)


@inline
def choose(chooser: Chooser, pos: Position, mind: Mind) -> int:
    """Answers as `decide` does, with the moves in `scratch.moves`. `mind` expects them to be played."""
    return _choose(chooser.scorer.weights, chooser.scorer.sums, chooser.scratch, pos, mind)


@inline
def catch_up(chooser: Chooser, pos: Position, mind: Mind) -> None:
    """Brings a mind up to date at the start of a game, or after a reshuffle."""
    if mind.phases_left != pos.reshuffles + 1:
        mind.phases_left = pos.reshuffles + 1
        mind.score = _score(chooser, pos, mind)
        mind.asked = False
        store_lanes(mind.surprise, 0, in_every_lane(0))


@shared(WEIGHTS, SUMS, SCRATCH, POSITION, MIND, returns=int)
def _choose(weights: Weights, sums: Sums, scratch: Record, pos: Position, mind: Mind) -> int:
    chooser = Chooser(Scorer(weights, sums), scratch)
    tuning = scratch.tuning
    catch_up(chooser, pos, mind)
    target = min(tuning.target_base + mind.score * tuning.target_share // POINTS, tuning.target_ceiling)
    if mind.score < tuning.hopeless:
        target = NO_MERIT + 1
    scratch.merit = NO_MERIT
    scratch.length = 0
    reshuffling = NO_MERIT
    for suit in range(GLANCE, SUIT_COUNT):
        if _try_steps(chooser, pos, mind, suit, target, reshuffling):
            break
        if suit == GLANCE and pos.reshuffles and not mind.asked:
            copy_record(scratch.trial, pos)
            reshuffle(scratch.trial)
            reshuffling = _score(chooser, scratch.trial, mind) - tuning.reshuffle_cost
            if reshuffling > max(scratch.merit, target - tuning.reshuffle_slack):
                break
    mind.asked = reshuffling > scratch.merit
    if mind.asked:
        return ASKS_TO_RESHUFFLE
    if scratch.length:
        mind.score = scratch.score
        mind.surprise[scratch.pile] = 0
    return scratch.length


@pasted
def _try_steps(chooser: Chooser, pos: Position, mind: Mind, suit: int, target: int, rival: int) -> bool:
    """Keeps the best step so far. Returns True once that reaches both the target and the rival merit."""
    scratch = chooser.scratch
    tuning = scratch.tuning
    piles, onto_piles = _glance(pos) if suit == GLANCE else (_survey(scratch, pos, suit), 0)
    promise = promises(tuning, pos, piles) + lanes_of(onto_piles) * tuning.to_pile
    store_lanes(scratch.promise, 0, promise)
    expected = promise + lanes_from(mind.surprise, 0)
    while piles:
        pile, gain = _most_promising(expected, piles)
        piles ^= 1 << pile
        if mind.score + gain + tuning.hope < max(scratch.merit, rival):
            break
        copy_record(scratch.trial, pos)
        if suit == GLANCE:
            length = _move_chain(scratch.trial, pile, has_bit(onto_piles, pile), scratch.trial_moves)
        else:
            length = take_step(scratch.trial, scratch.steps, scratch.step_for[pile], scratch.trial_moves)
        _weigh_trial(chooser, mind, pile, length)
        target -= tuning.impatience
        if scratch.merit >= max(target, rival):
            return True
    return False


@pasted
def _glance(pos: Position) -> tuple[int, int]:
    """The piles whose top chain can go at once, and those of them that no foundation will take."""
    tops = lanes_from(pos.top, 0)
    bare = piles_where(ends_a_chain(tops, pick(pos.below, tops)))
    to_foundations = piles_showing(pos, faces_wanted(pos)) & bare
    to_piles = piles_showing(pos, neighbours_of(faces_among(pos.top))) & ~to_foundations
    return to_foundations | to_piles, to_piles


@pasted
def _survey(scratch: Record, pos: Position, suit: int) -> int:
    """Notes the suit's steps, and returns the piles that they remove a chain from."""
    steps = scratch.steps
    copy_record(steps, suit_steps(scratch.finder, pos, suit))
    scratch.work += SURVEY_WORK + scratch.finder.survey.count
    piles = 0
    for index in range(as_int(steps.count)):
        pile = source_of(steps.moves[steps.start[index + 1] - 1])
        scratch.step_for[pile] = index
        piles |= 1 << pile
    return piles


@pasted
def _most_promising(expected: Lanes, piles: int) -> tuple[int, int]:
    among = where(lanes_of(piles), expected, NO_PROMISE)
    highest = highest_of(among)
    return lowest_bit(piles_where(among == highest)), highest


@pasted
def _move_chain(pos: Position, pile: int, to_pile: bool, moves: Moves) -> int:
    """Plays a step that needs no preparing, and tidies. Writes the moves, and returns how many."""
    card = pos.top[pile]
    target = lowest_bit(piles_showing(pos, NEIGHBOURS[card])) if to_pile else foundation_for(pos, card)
    move = move_code(pile, target)
    count = as_int(0)
    more = True
    while more:
        more = is_loose(pos, pile)
        move_card(pos, move)
        moves[count] = move
        count += 1
    return tidy(pos, moves, count)


@pasted
def _weigh_trial(chooser: Chooser, mind: Mind, pile: int, length: int) -> None:
    scratch = chooser.scratch
    tuning = scratch.tuning
    score = _score(chooser, scratch.trial, mind)
    promise = as_int(scratch.promise[pile])
    change = min(max(score - mind.score, -MOST_SURPRISE), MOST_SURPRISE)
    mind.surprise[pile] = (change - promise) * tuning.recall // POINTS
    merit = score + promise * tuning.promise_share // POINTS
    if merit > scratch.merit:
        scratch.merit = merit
        scratch.score = score
        scratch.pile = pile
        scratch.length = length
        for at in range(length):
            scratch.moves[at] = scratch.trial_moves[at]


@inner
def _score(chooser: Chooser, pos: Position, mind: Mind) -> int:
    """In points, with the mind's noise."""
    chooser.scratch.work += SCORE_WORK
    mind.random = advance(mind.random)
    noise = draw(mind.random, mind.noise) - mind.noise // 2
    return evaluate(chooser.scorer, pos) // SCORE_PER_POINT + noise
