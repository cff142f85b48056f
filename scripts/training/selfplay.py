"""Plays training games as `expert` does, with some random steps, and labels their positions."""

import numpy as np

from crescent_cli.engine.deals import CARDS, advance, deal, draw
from crescent_cli.engine.native.intrinsics import copy_record
from crescent_cli.engine.native.jit import inner, kernel
from crescent_cli.engine.network.evaluation import LOST_SCORE, SCORE_SCALE, WON_SCORE, evaluate
from crescent_cli.engine.position import POSITION, SUIT_COUNT, Array, Record, reshuffle
from crescent_cli.engine.search.planner import NO_SCORE, Planner, prepare_reshuffle
from crescent_cli.engine.steps import suit_steps, take_step

LAMBDA = 0.7
EXPLORE_ONE_IN = 50
CANDIDATES = 3
"""A game with three reshuffles takes the hardest-looking of this many deals: easy ones teach little."""

EXAMPLE = np.dtype(
    [
        ("pos", POSITION),
        ("value", np.float64),  # the network's chance of winning
        ("target", np.float64),  # first the best chance one step on, then the TD(lambda) return
    ],
    align=True,
)


@kernel
def play_games(
    planner: Planner, dealer: Record, first: int, starts: Array, consolation: float, out: Array, tally: Array
) -> int:
    """Plays a game for each starting number of reshuffles. Returns how many examples it wrote."""
    count = 0
    for game in range(len(starts)):
        state = _deal(planner, dealer, first + game, starts[game], out[count].pos)
        last = _play(planner, state, consolation, out, count)
        tally[starts[game], 0] += 1
        tally[starts[game], 1] += out[last].pos.cards_left == 0
        for at in range(last - 1, count - 1, -1):
            surprise = out[at + 1].target - out[at + 1].value
            out[at].target = min(max(out[at].target + LAMBDA * surprise, 0.0), 1.0)
        count = last + (LOST_SCORE < evaluate(planner.scorer, out[last].pos) < WON_SCORE)
    return count


@inner
def _deal(planner: Planner, dealer: Record, game: int, reshuffles: int, pos: Record) -> int:
    trial, lowest, state = planner.scratch.trial, WON_SCORE, 0
    for candidate in range(CANDIDATES):
        state = deal(dealer, game * CANDIDATES + candidate, trial)
        trial.reshuffles = reshuffles
        score = evaluate(planner.scorer, trial)
        if candidate == 0 or lowest <= LOST_SCORE or (reshuffles == 3 and score < lowest):
            lowest = score
            copy_record(pos, trial)
    return state


@inner
def _play(planner: Planner, state: int, consolation: float, out: Array, at: int) -> int:
    """Plays on from `out[at]`, an example a step. Returns the place of the game's last position."""
    score = evaluate(planner.scorer, out[at].pos)
    while True:
        here, after = out[at], out[at + 1].pos
        here.value = _chance(score, here.pos, consolation)
        if not LOST_SCORE < score < WON_SCORE:
            here.target = here.value
            return at
        state = advance(state)
        best, score = _step(planner, here.pos, state, after)
        if best == NO_SCORE:
            if here.pos.reshuffles == 0:
                here.target = _chance(LOST_SCORE, here.pos, consolation)
                return at
            copy_record(after, here.pos)
            prepare_reshuffle(planner, after, planner.scratch.moves)
            reshuffle(after)
            best = score = evaluate(planner.scorer, after)
        here.target = _chance(best, after, consolation)
        at += 1


@inner
def _step(planner: Planner, pos: Record, state: int, after: Record) -> tuple[int, int]:
    """Sets `after` by the best step, or now and then any. Returns the best score and the chosen one."""
    trial, best, chosen, seen = planner.scratch.trial, NO_SCORE, NO_SCORE, 0
    explore = draw(state, EXPLORE_ONE_IN) == 0
    for suit in range(SUIT_COUNT):
        steps = suit_steps(planner.finder, pos, suit)
        for index in range(steps.count):
            copy_record(trial, pos)
            take_step(trial, steps, index, planner.scratch.moves)
            score = evaluate(planner.scorer, trial)
            seen += 1
            # A random step is never one that is known to lose: that would only cut the game short.
            if (
                score > best
                if not explore or chosen <= LOST_SCORE
                else (score > LOST_SCORE and draw(state + seen, seen) == 0)
            ):
                chosen = score
                copy_record(after, trial)
            best = max(best, score)
    return best, chosen


@inner
def _chance(score: int, pos: Record, consolation: float) -> float:
    if score <= LOST_SCORE:
        return consolation * (1 - pos.cards_left / CARDS)
    return 1 / (1 + np.exp(-score / SCORE_SCALE))
