"""Plays face-down training games by the best-scored step, with some random ones, and labels their views."""

import numpy as np

from crescent_cli.engine.deals import CARDS, advance, deal, draw
from crescent_cli.engine.face_down.evaluation import evaluate_view
from crescent_cli.engine.face_down.planner import prepare_view, score_reshuffled
from crescent_cli.engine.face_down.unseen import UNSEEN, count_unseen
from crescent_cli.engine.face_down.view import WATCH, begin_watch, look
from crescent_cli.engine.native.intrinsics import as_int, copy_record
from crescent_cli.engine.native.jit import inner, kernel
from crescent_cli.engine.network.evaluation import LOST_SCORE, PHASES, SCORE_SCALE, WON_SCORE
from crescent_cli.engine.position import MOVE, POSITION, SUIT_COUNT, Array, Record, move_card, reshuffle
from crescent_cli.engine.search.planner import NO_SCORE, Planner
from crescent_cli.engine.steps import MAX_DECISION, suit_steps, take_step
from crescent_cli.game.rules import PILES

LAMBDA = 0.6
EXPLORE_ONE_IN = 40
# Most games stop once the score is this sure: their ends would teach little.
SURE, PLAY_OUT_ONE_IN = 5 * SCORE_SCALE, 4
# A step removes a chain, and each of up to PHASES reshuffles adds at most one to each pile.
MAX_EXAMPLES = CARDS + PHASES * (PILES + 1) + 2

EXAMPLE = np.dtype(
    [
        ("pos", POSITION),  # the view after a decision, before any card is turned
        ("unseen", UNSEEN),
        ("value", np.float64),  # the network's chance of winning
        ("target", np.float64),  # first the best chance one decision on, then the TD(lambda) return
    ],
    align=True,
)
GAME = np.dtype(
    [
        ("pos", POSITION),
        ("watch", WATCH),
        ("seen", POSITION),
        ("unseen", UNSEEN),
        ("state", np.int64),
        ("length", np.int64),
        ("moves", MOVE, MAX_DECISION),
    ],
    align=True,
)


@kernel
def play_games(
    planner: Planner, dealer: Record, first: int, starts: Array, game: Record, out: Array, tally: Array
) -> int:
    """Plays a game for each starting number of reshuffles. Returns how many examples it wrote."""
    count = as_int(0)
    for number in range(len(starts)):
        game.state = deal(dealer, first + number, game.pos)
        game.pos.reshuffles = starts[number]
        last = _play(planner, game, number % PLAY_OUT_ONE_IN == 0, out, count)
        tally[starts[number], 0] += 1
        tally[starts[number], 1] += out[last].target > 0.5
        for at in range(last - 1, count - 1, -1):
            surprise = out[at + 1].target - out[at + 1].value
            out[at].target = min(max(out[at].target + LAMBDA * surprise, 0.0), 1.0)
        count = last + (out[last].target != out[last].value)
    return count


@inner
def _play(planner: Planner, game: Record, to_the_end: bool, out: Array, at: int) -> int:
    """Plays the game, an example a decision from `out[at]`. Returns the place of the last."""
    begin_watch(game.watch, game.pos)
    look(game.watch, game.pos, out[at].pos)
    count_unseen(out[at].pos, out[at].unseen)
    score = evaluate_view(planner.scorer, out[at].pos, out[at].unseen)
    while True:
        here = out[at]
        here.value = here.target = _chance(score)
        sure = abs(score) > SURE and game.pos.reshuffles < PHASES and not to_the_end
        if not LOST_SCORE < score < WON_SCORE or (sure and (score > 0 or game.pos.reshuffles == 0)):
            return at
        best, score = _decide(planner, game, out[at + 1])
        here.target = _chance(best)
        if best == NO_SCORE:
            return at
        at += 1


@inner
def _decide(planner: Planner, game: Record, after: Record) -> tuple[int, int]:
    """Takes a step or reshuffles, and sets `after`. Returns the best score and the chosen one."""
    view, unseen, scratch = game.seen, game.unseen, planner.scratch
    look(game.watch, game.pos, view)
    count_unseen(view, unseen)
    best, chosen = _choose_step(planner, game, after)
    may_go_early = 0 < view.reshuffles < PHASES and score_reshuffled(planner, view, unseen) > best
    reshuffles = may_go_early or (view.reshuffles > 0 and best == NO_SCORE)
    if reshuffles:
        game.length = prepare_view(planner, view, unseen, game.moves)
        best = chosen = score_reshuffled(planner, view, unseen)
        copy_record(after.pos, scratch.reshuffled)
    copy_record(after.unseen, scratch.unseen_reshuffled if reshuffles else unseen)
    for at in range(game.length):
        move_card(game.pos, game.moves[at])
    if reshuffles:
        reshuffle(game.pos)
    return best, chosen


@inner
def _choose_step(planner: Planner, game: Record, after: Record) -> tuple[int, int]:
    """Writes the best step, or now and then any. Returns the best score and the chosen one."""
    trial, best, chosen, tried = planner.scratch.trial, NO_SCORE, NO_SCORE, 0
    game.state, game.length = advance(game.state), 0
    explore = draw(game.state, EXPLORE_ONE_IN) == 0
    for suit in range(SUIT_COUNT):
        steps = suit_steps(planner.finder, game.seen, suit)
        for index in range(steps.count):
            copy_record(trial, game.seen)
            length = take_step(trial, steps, index, planner.scratch.moves)
            score, tried = evaluate_view(planner.scorer, trial, game.unseen), tried + 1
            game.state = advance(game.state)
            # A random step is never one that is known to lose: that would only cut the game short.
            at_random = explore and chosen > LOST_SCORE
            if (score > LOST_SCORE and draw(game.state, tried) == 0) if at_random else score > chosen:
                chosen, game.length = score, length
                copy_record(after.pos, trial)
                for at in range(length):
                    game.moves[at] = planner.scratch.moves[at]
            best = max(best, score)
    return best, chosen


@inner
def _chance(score: int) -> float:
    return 0.0 if score <= LOST_SCORE else 1 / (1 + np.exp(-score / SCORE_SCALE))
