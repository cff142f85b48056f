"""Plays training games by the best-scored step, with some random ones, and labels their positions.

One loop serves every network. The players differ in how a game begins and how a decision is made, and pass
those in as functions.
"""

from collections.abc import Callable

import numpy as np

from crescent_cli.engine.cards import SUIT_COUNT
from crescent_cli.engine.dealer import advance, deal, draw
from crescent_cli.engine.face_down.evaluation import evaluate_view, prepare_view, score_view_reshuffled
from crescent_cli.engine.face_down.view import (
    UNSEEN_CARDS,
    VISIBILITY,
    begin_view,
    count_unseen,
    update_view,
)
from crescent_cli.engine.master.choosing import MIND, Chooser, Mind, choose
from crescent_cli.engine.master.tuning import POINTS
from crescent_cli.engine.native.intrinsics import as_int, copy_record
from crescent_cli.engine.native.jit import inner, kernel, pasted
from crescent_cli.engine.network.evaluation import LOST_SCORE, PHASES, SCORE_SCALE, WON_SCORE, evaluate
from crescent_cli.engine.policies import ASKS_TO_RESHUFFLE
from crescent_cli.engine.position import MOVE, POSITION, Position, move_card, reshuffle
from crescent_cli.engine.records import Array, Record, record_type
from crescent_cli.engine.search.planner import NO_SCORE, Planner, prepare_reshuffle
from crescent_cli.engine.steps import MAX_DECISION, suit_steps, take_step
from crescent_cli.game.rules import CARDS, PILES, Rules

USUAL_RESHUFFLES = Rules().reshuffles
CANDIDATES = 3
"""Face up, a game with the usual reshuffles takes the hardest of this many deals: easy ones teach little."""
# Most face-down games stop once the score is this sure: their ends would teach little.
SURE = 5 * SCORE_SCALE
PLAY_OUT_ONE_IN = 4
WILD_NOISE = 8 * POINTS
# A step removes a chain, and each of up to PHASES reshuffles adds at most one to each pile.
MAX_EXAMPLES = CARDS + PHASES * (PILES + 1) + 2

EXAMPLE = record_type(
    pos=POSITION,  # face down, the view after a decision and before any card is turned
    unseen=UNSEEN_CARDS,
    value=np.float64,  # the network's chance of winning
    target=np.float64,  # first the best chance one decision on, then the TD(lambda) return
)
SELF_PLAY = record_type(
    decay=np.float64,  # TD's lambda
    explore_one_in=np.int64,
    consolation=np.float64,  # a loss earns this much of the share of the cards cleared
    sure=np.int64,  # the score, either way, at which the game may stop
    pos=POSITION,
    visibility=VISIBILITY,
    seen=POSITION,
    mind=MIND,
    wild_mind=MIND,  # a copy, for exploring
    random=np.int64,
    length=np.int64,
    moves=(MOVE, MAX_DECISION),
)
SelfPlay = Record
Example = Record
Player = Planner | Chooser


@kernel
def play_face_up(
    planner: Planner, dealer: Record, first: int, starts: Array, game: SelfPlay, out: Array, tally: Array
) -> int:
    return _play_games(_begin_face_up, _decide_face_up, planner, dealer, first, starts, game, out, tally)


@kernel
def play_face_down(
    planner: Planner, dealer: Record, first: int, starts: Array, game: SelfPlay, out: Array, tally: Array
) -> int:
    return _play_games(_begin_face_down, _decide_face_down, planner, dealer, first, starts, game, out, tally)


@kernel
def play_as_master(
    chooser: Chooser, dealer: Record, first: int, starts: Array, game: SelfPlay, out: Array, tally: Array
) -> int:
    return _play_games(_begin_as_master, _decide_as_master, chooser, dealer, first, starts, game, out, tally)


@pasted
def _play_games(
    begin: Callable,
    decide: Callable,
    planner: Player,
    dealer: Record,
    first: int,
    starts: Array,
    game: SelfPlay,
    out: Array,
    tally: Array,
) -> int:
    """Plays a game for each starting number of reshuffles. Returns how many examples it wrote."""
    count = as_int(0)
    for number in range(len(starts)):
        last = count
        score = begin(planner, dealer, first + number, starts[number], game, out[count])
        while True:
            here = out[last]
            here.value = here.target = _chance(score, here.pos, game)
            if not LOST_SCORE < score < WON_SCORE or _is_settled(game, score):
                break
            best, score = decide(planner, game, out[last + 1])
            if best == NO_SCORE:
                here.target = _chance(best, here.pos, game)
                break
            last += 1
            here.target = _chance(best, out[last].pos, game)
        tally[starts[number], 0] += 1
        tally[starts[number], 1] += out[last].target > 0.5
        for at in range(last - 1, count - 1, -1):
            surprise = out[at + 1].target - out[at + 1].value
            out[at].target = min(max(out[at].target + game.decay * surprise, 0.0), 1.0)
        count = last + (out[last].target != out[last].value)
    return count


@inner
def _is_settled(game: SelfPlay, score: int) -> bool:
    return abs(score) > game.sure and game.pos.reshuffles < PHASES and (score > 0 or game.pos.reshuffles == 0)


@inner
def _chance(score: int, pos: Position, game: SelfPlay) -> float:
    if score <= LOST_SCORE:
        return game.consolation * (1 - pos.cards_left / CARDS)
    return 1 / (1 + np.exp(-score / SCORE_SCALE))


@pasted
def _take_a_step(
    score_of: Callable, planner: Planner, game: SelfPlay, pos: Position, after: Example
) -> tuple[int, int]:
    """Writes the best step, or now and then any. Returns the best score and the chosen one."""
    trial = planner.scratch.trial
    best = NO_SCORE
    chosen = NO_SCORE
    tried = 0
    game.random = advance(game.random)
    game.length = 0
    explore = draw(game.random, game.explore_one_in) == 0
    for suit in range(SUIT_COUNT):
        steps = suit_steps(planner.finder, pos, suit)
        for index in range(steps.count):
            copy_record(trial, pos)
            length = take_step(trial, steps, index, planner.scratch.moves)
            score = score_of(planner, trial)
            tried += 1
            game.random = advance(game.random)
            # A random step is never one that is known to lose: that would only cut the game short.
            at_random = explore and chosen > LOST_SCORE
            if (score > LOST_SCORE and draw(game.random, tried) == 0) if at_random else score > chosen:
                chosen = score
                game.length = length
                copy_record(after.pos, trial)
                for at in range(length):
                    game.moves[at] = planner.scratch.moves[at]
            best = max(best, score)
    return best, chosen


# ---- Face up


@inner
def _score(planner: Player, pos: Position) -> int:
    return evaluate(planner.scorer, pos)


@inner
def _begin_face_up(
    planner: Player, dealer: Record, number: int, reshuffles: int, game: SelfPlay, first: Example
) -> int:
    trial = planner.scratch.trial
    lowest = WON_SCORE
    game.sure = WON_SCORE
    for candidate in range(CANDIDATES):
        game.random = deal(dealer, number * CANDIDATES + candidate, trial)
        trial.reshuffles = reshuffles
        score = _score(planner, trial)
        if candidate == 0 or lowest <= LOST_SCORE or (reshuffles == USUAL_RESHUFFLES and score < lowest):
            lowest = score
            copy_record(game.pos, trial)
    copy_record(first.pos, game.pos)
    return lowest


@inner
def _decide_face_up(planner: Planner, game: SelfPlay, after: Example) -> tuple[int, int]:
    """Plays as `expert` does, and sets `after`. Returns the best score and the chosen one."""
    best, chosen = _take_a_step(_score, planner, game, game.pos, after)
    if best == NO_SCORE and game.pos.reshuffles:
        copy_record(after.pos, game.pos)
        prepare_reshuffle(planner, after.pos, game.moves)
        reshuffle(after.pos)
        best = chosen = _score(planner, after.pos)
    copy_record(game.pos, after.pos)
    return best, chosen


# ---- As master


@inner
def _begin_as_master(
    chooser: Chooser, dealer: Record, number: int, reshuffles: int, game: SelfPlay, first: Example
) -> int:
    game.mind.phases_left = 0
    return _begin_face_up(chooser, dealer, number, reshuffles, game, first)


@inner
def _decide_as_master(chooser: Chooser, game: SelfPlay, after: Example) -> tuple[int, int]:
    """Sets `after`. Returns the scores after its usual choice and the one made, which may be wild."""
    copy_record(game.wild_mind, game.mind)
    copy_record(after.pos, game.pos)
    best = _play_decision(chooser, after.pos, game.mind)
    chosen = best
    game.random = advance(game.random)
    if best > LOST_SCORE and draw(game.random, game.explore_one_in) == 0:
        wild = game.wild_mind
        wild.noise = WILD_NOISE
        wild.random = game.random
        score = _play_decision(chooser, game.pos, wild)
        if score > LOST_SCORE:
            chosen = score
            game.mind.phases_left = 0
            copy_record(after.pos, game.pos)
    copy_record(game.pos, after.pos)
    return best, chosen


@inner
def _play_decision(chooser: Chooser, pos: Position, mind: Mind) -> int:
    count = choose(chooser, pos, mind)
    if count == ASKS_TO_RESHUFFLE:
        reshuffle(pos)
    for at in range(count):
        move_card(pos, chooser.scratch.moves[at])
    return evaluate(chooser.scorer, pos) if count else NO_SCORE


# ---- Face down


@inner
def _begin_face_down(
    planner: Planner, dealer: Record, number: int, reshuffles: int, game: SelfPlay, first: Example
) -> int:
    game.random = deal(dealer, number, game.pos)
    game.pos.reshuffles = reshuffles
    game.sure = SURE if number % PLAY_OUT_ONE_IN else WON_SCORE
    begin_view(game.visibility, dealer.start, reshuffles)
    update_view(game.visibility, game.pos, first.pos)
    count_unseen(first.pos, planner.scratch.unseen)
    copy_record(first.unseen, planner.scratch.unseen)
    return evaluate_view(planner, first.pos)


@inner
def _decide_face_down(planner: Planner, game: SelfPlay, after: Example) -> tuple[int, int]:
    """Takes a step or reshuffles, and sets `after`. Returns the best score and the chosen one."""
    view = game.seen
    scratch = planner.scratch
    update_view(game.visibility, game.pos, view)
    count_unseen(view, scratch.unseen)
    best, chosen = _take_a_step(evaluate_view, planner, game, view, after)
    may_go_early = 0 < view.reshuffles < PHASES and score_view_reshuffled(planner, view) > best
    reshuffles = may_go_early or (view.reshuffles > 0 and best == NO_SCORE)
    if reshuffles:
        game.length = prepare_view(planner, view, game.moves)
        best = chosen = score_view_reshuffled(planner, view)
        copy_record(after.pos, scratch.reshuffled)
    copy_record(after.unseen, scratch.unseen_reshuffled if reshuffles else scratch.unseen)
    for at in range(game.length):
        move_card(game.pos, game.moves[at])
    if reshuffles:
        reshuffle(game.pos)
    return best, chosen
