"""The compiled driver: any compiled policy under any built-in strategy, a batch of deals per call.

`policies.driver` and `policies.strategies` say the same in plain Python, and tests hold the two equal.
"""

import numpy as np

from crescent_cli.engine.deals import CARDS, deal
from crescent_cli.engine.game import GAME, Mind, begin, decide
from crescent_cli.engine.native.intrinsics import as_int, copy_record, faces_among
from crescent_cli.engine.native.jit import inline, inner, kernel
from crescent_cli.engine.position import (
    RESHUFFLE_CODE,
    Array,
    Record,
    faces_wanted,
    move_card,
    neighbours_of,
    reshuffle,
)
from crescent_cli.game.ends import DEAD, MOVE_LIMIT, STALLED, WON
from crescent_cli.game.outcomes import NULL

STRATEGIES = ("when-stuck", "never", "opening", "no-foundation-move", "lookahead")
WHEN_STUCK, NEVER, OPENING, NO_FOUNDATION_MOVE, LOOKAHEAD = range(len(STRATEGIES))
RESHUFFLED = -1  # in place of an end: the game goes on
HOLD_ON = -1  # in place of a number of decisions: wait until stuck

TABLE = np.dtype(
    [
        ("strategy", np.int64),
        ("number", np.int64),  # `opening`'s count, or `lookahead`'s tries
        ("move_limit", np.int64),
        ("game", GAME),
        ("trial", GAME),
    ],
    align=True,
)


@kernel
def play_batch(table: Record, mind: Mind, dealer: Record, deals: Array, outcomes: Array, line: Array) -> None:
    """Plays each deal into its outcome. `line` receives the last game's moves, as many as fit."""
    game = table.game
    for index in range(len(deals)):
        deal(dealer, deals[index], game.pos)
        begin(game)
        end = RESHUFFLED
        while end == RESHUFFLED:
            looks_ahead = table.strategy == LOOKAHEAD and game.pos.reshuffles > 0
            moment = _best_moment(table, mind, line[:0]) if looks_ahead else HOLD_ON
            end = _play_phase(table, game, mind, moment, line)
        outcome = outcomes[index]
        outcome.end = DEAD if end != WON and _is_dead(game.pos) else end
        outcome.cards_left, outcome.moves, outcome.nodes = game.pos.cards_left, game.moves, NULL
        outcome.reshuffles_used = dealer.unshuffled.reshuffles - game.pos.reshuffles


@inner
def _play_phase(table: Record, game: Record, mind: Mind, moment: int, line: Array) -> int:
    """Plays up to and including the next reshuffle, which comes after `moment` decisions at the latest."""
    pos, game.decisions = game.pos, 0
    while True:
        if pos.cards_left == 0:
            return WON
        if game.moves >= table.move_limit:
            return MOVE_LIMIT
        if pos.reshuffles and (game.decisions == moment or _reshuffles_early(table, game)):
            break
        count = decide(game, mind)
        if count == 0:
            if pos.reshuffles and table.strategy != NEVER:
                break
            return STALLED
        game.decisions += 1
        for at in range(count):
            move_card(pos, game.decision[at])
            _count_move(game, game.decision[at], line)
    reshuffle(pos)
    _count_move(game, RESHUFFLE_CODE, line)
    return RESHUFFLED


@inline
def _count_move(game: Record, move: int, line: Array) -> None:
    if game.moves < len(line):
        line[game.moves] = move
    game.moves += 1


@inline
def _reshuffles_early(table: Record, game: Record) -> bool:
    if table.strategy == OPENING:
        return game.moves < table.number
    return table.strategy == NO_FOUNDATION_MOVE and faces_among(game.pos.top) & faces_wanted(game.pos) == 0


@inline
def _best_moment(table: Record, mind: Mind, no_line: Array) -> int:
    """Plays copies of the game out, holding on and then reshuffling ever earlier, until one wins."""
    trial, hold_on = table.trial, as_int(HOLD_ON)
    best = moment = hold_on
    fewest, earliest = CARDS + 1, 0
    while True:
        copy_record(trial, table.game)
        end = _play_phase(table, trial, mind, moment, no_line)
        if moment == HOLD_ON:
            earliest = max(trial.decisions - table.number, 0)
        next_moment = trial.decisions - 1
        while end == RESHUFFLED:
            end = _play_phase(table, trial, mind, hold_on, no_line)
        if trial.pos.cards_left < fewest:
            best, fewest = moment, trial.pos.cards_left
        if fewest == 0 or next_moment < earliest:
            return best
        moment = next_moment


@inline
def _is_dead(pos: Record) -> bool:
    shown = faces_among(pos.top)
    return pos.reshuffles == 0 and shown & (neighbours_of(shown) | faces_wanted(pos)) == 0
