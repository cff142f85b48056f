"""The compiled driver: any compiled policy under any built-in strategy.

One kernel plays whole batches. It can also play one game a little way ahead, noting its moves and a
*snapshot* of the game before each decision. That serves to record a game, and to let a strategy in Python
choose where to reshuffle. `policies.plain_game` and `policies.strategies` say the same in Python.
"""

from collections.abc import Mapping, Sequence
from itertools import repeat

import numpy as np

from crescent_cli.books.book import Source
from crescent_cli.engine.convert import to_moves
from crescent_cli.engine.dealer import NO_STARTS, Dealer, set_up, to_set_up
from crescent_cli.engine.deferred import Snapshot
from crescent_cli.engine.native.binding import bound
from crescent_cli.engine.native.intrinsics import as_int, copy_record
from crescent_cli.engine.native.jit import inline, inner, kernel, pasted, pruned
from crescent_cli.engine.native.lanes import faces_among
from crescent_cli.engine.network.evaluation import (
    SCORE_SCALE,
    WEIGHTS,
    Scorer,
    evaluate,
    new_scorer,
    trained_weights,
)
from crescent_cli.engine.policies import ASKS_TO_RESHUFFLE, EnginePolicy, decide
from crescent_cli.engine.position import (
    MOVE,
    POSITION,
    RESHUFFLE_CODE,
    faces_wanted,
    movable_tops,
    move_card,
    reshuffle,
)
from crescent_cli.engine.records import Array, Record, new_record, record_type
from crescent_cli.engine.steps import MAX_DECISION
from crescent_cli.game.moves import Move
from crescent_cli.game.outcomes import (
    DEAD,
    MOVE_LIMIT,
    NULL,
    OUTCOME,
    PAUSED,
    REFUSED,
    RESHUFFLED,
    STALLED,
    WON,
)
from crescent_cli.game.rules import CARDS, MAX_RESHUFFLES

GameState = Record
DriverState = Record

STRATEGIES = ("when-stuck", "never", "opening", "no-foundation-move", "lookahead", "score-gain")
WHEN_STUCK, NEVER, OPENING, NO_FOUNDATION_MOVE, LOOKAHEAD, SCORE_GAIN = range(len(STRATEGIES))
HOLD_ON = 2**62
"""A number of decisions that no game reaches. To reshuffle at it is to wait until stuck."""

MAX_SNAPSHOTS = 32
"""More would save calls, and waste more play when a strategy reshuffles."""
MAX_NOTED_MOVES = MAX_SNAPSHOTS * MAX_DECISION + MAX_RESHUFFLES  # a card moves only after a snapshot


def _state_type(memory: np.dtype) -> np.dtype:
    game = record_type(
        pos=POSITION,
        moves=np.int64,
        decisions=np.int64,
        reshuffle_at=np.int64,  # a number of decisions
        planned=np.bool_,  # whether `lookahead` has chosen that for this phase
        memory=memory,
    )
    return record_type(
        strategy=np.int64,
        count=np.int64,  # the strategies' parameters, by name
        tries=np.int64,
        margin=np.float64,
        ceiling=np.float64,
        move_limit=np.int64,
        resume=np.bool_,  # whether to go on with `game` rather than deal
        blank=game,
        game=game,
        trial=game,
        reshuffled=POSITION,
        decision=(MOVE, MAX_DECISION),
        snapshots_noted=np.int64,
        moves_noted=np.int64,
        line=(MOVE, MAX_NOTED_MOVES),
    )


class Driver:
    """A policy with a strategy, for one thread. Making one compiles or loads its kernel."""

    def __init__(
        self,
        policy: EnginePolicy,
        dealer: Dealer,
        strategy: str,
        settings: Mapping[str, object],
        *,
        scores: bool,
    ) -> None:
        """`settings` has `move_limit` and the strategy's parameters.

        The score is compiled in for `score-gain`, and for a policy that `scores`, so that one kernel serves.
        """
        self._state = new_record(_state_type(policy.memory_type()))
        scorer = None
        if strategy == STRATEGIES[SCORE_GAIN]:
            scorer = new_scorer(trained_weights())
        elif scores:
            scorer = new_scorer(new_record(WEIGHTS))  # never read, so not worth loading
        for key, value in {"strategy": STRATEGIES.index(strategy), **settings}.items():
            self._state[key] = value
        self._blank = self._state["blank"]
        self._blank["reshuffle_at"] = HOLD_ON
        self._move_limit = int(self._state["move_limit"])
        self._snapshots = np.zeros(MAX_SNAPSHOTS + 1, self._state["game"].dtype)
        self._line = self._state["line"]
        self._positions = self._snapshots["pos"].view((np.void, POSITION.itemsize))  # which is quick to copy
        self._moves = self._snapshots["moves"]
        self._cards_left = self._snapshots["pos"]["cards_left"]
        self._game = NO_STARTS, np.zeros(1, np.int64)
        self._outcome = np.zeros(1, OUTCOME)
        self._play = bound(
            _play, (self._state, dealer, policy, scorer), *self._game, self._outcome, self._snapshots
        )

    def play(self, source: Source, numbers: Sequence[int] | Array) -> Array:
        """The outcomes of some games of the source that the dealer was made for."""
        outcomes = np.zeros(len(numbers), OUTCOME)
        self._start_after(0)
        self._play(*to_set_up(source, numbers), outcomes, self._snapshots[:0])
        return outcomes

    def begin(self, source: Source, number: int, moves_made: int = 0) -> None:
        """Has `play_ahead` begin this game, or take over one in which another player has made some moves."""
        self._game = to_set_up(source, [number])
        self._start_after(moves_made)

    def _start_after(self, moves_made: int) -> None:
        self._state["resume"] = False
        self._blank["moves"] = moves_made
        self._state["move_limit"] = moves_made + self._move_limit

    def play_ahead(self, line: list[Move]) -> Record:
        """Plays on, and adds the moves to `line`. Unless the outcome has one of the `ENDS`, more follows."""
        self._play(*self._game, self._outcome, self._snapshots)
        self._state["resume"] = True
        line += to_moves(self._line[: self._state["moves_noted"]])
        return self._outcome.copy()[0]

    def snapshots(self) -> list[Snapshot]:
        """Those of the last `play_ahead`, and then one of where it stopped."""
        count = int(self._state["snapshots_noted"]) + 1
        positions = self._positions[:count].copy().view(POSITION)
        counts = self._moves[:count].tolist(), self._cards_left[:count].tolist()
        return list(map(Snapshot._make, zip(repeat(positions), range(count), *counts)))

    def reshuffle(self, snapshot: Snapshot) -> None:
        """Has `play_ahead` begin with a reshuffle, at one of the last snapshots."""
        self._state["game"] = self._snapshots[snapshot.number]
        game = self._state["game"]
        game["reshuffle_at"] = game["decisions"]


@kernel
def _play(
    state: DriverState,
    dealer: Dealer,
    policy: EnginePolicy,
    scorer: Scorer | None,
    starts: Array,
    numbers: Array,
    outcomes: Array,
    snapshots: Array,
) -> None:
    """Plays each game into its outcome. Unless `snapshots` is empty, it pauses when it has noted enough."""
    game = state.game
    state.snapshots_noted = 0
    state.moves_noted = 0
    for index in range(len(numbers)):
        if not state.resume:
            copy_record(game, state.blank)
            set_up(dealer, starts, numbers[index], game.pos)
        end = RESHUFFLED
        while end == RESHUFFLED:
            if state.strategy == LOOKAHEAD and game.pos.reshuffles and not game.planned:
                game.reshuffle_at = _best_moment(state, policy, scorer, snapshots[:0])
                game.planned = True
            end = _play_phase(state, game, policy, scorer, snapshots)
        if len(snapshots):
            copy_record(snapshots[state.snapshots_noted], game)
        outcome = outcomes[index]
        dead = game.pos.reshuffles == 0 and movable_tops(game.pos) == 0
        outcome.end = DEAD if end in (STALLED, MOVE_LIMIT) and dead else end
        outcome.cards_left = game.pos.cards_left
        outcome.moves = game.moves
        outcome.nodes = NULL
        outcome.reshuffles_used = dealer.start.reshuffles - game.pos.reshuffles


@inner
def _play_phase(
    state: DriverState, game: GameState, policy: EnginePolicy, scorer: Scorer | None, snapshots: Array
) -> int:
    """Plays up to and including the next reshuffle."""
    pos = game.pos
    noting = len(snapshots) > 0
    while True:
        if pos.cards_left == 0:
            return WON
        if game.moves >= state.move_limit:
            return MOVE_LIMIT
        if pos.reshuffles and (game.decisions == game.reshuffle_at or _reshuffles_early(state, game, scorer)):
            break
        if noting:
            if state.snapshots_noted == MAX_SNAPSHOTS:
                return PAUSED
            copy_record(snapshots[state.snapshots_noted], game)
            state.snapshots_noted += 1
        count = decide(policy, pos, game.memory, state.decision)
        if count <= 0 and pos.reshuffles and state.strategy != NEVER:
            break
        if count == 0:
            return STALLED
        if count == ASKS_TO_RESHUFFLE:
            if noting:
                return REFUSED  # so that a strategy in Python can say otherwise
            continue
        game.decisions += 1
        for at in range(count):
            move_card(pos, state.decision[at])
            _count_move(state, game, as_int(state.decision[at]), noting)
    reshuffle(pos)
    _count_move(state, game, as_int(RESHUFFLE_CODE), noting)
    game.reshuffle_at = HOLD_ON
    game.planned = False
    return RESHUFFLED


@inline
def _count_move(state: DriverState, game: GameState, move: int, noting: bool) -> None:
    game.moves += 1
    if noting:
        state.line[state.moves_noted] = move
        state.moves_noted += 1


@pruned
def _reshuffles_early(state: DriverState, game: GameState, scorer: Scorer | None) -> bool:
    if scorer is not None:  # noqa: SIM102 (numba drops only a test that stands alone)
        if state.strategy == SCORE_GAIN:
            now = evaluate(scorer, game.pos) / SCORE_SCALE
            if now >= state.ceiling:
                return False
            copy_record(state.reshuffled, game.pos)
            reshuffle(state.reshuffled)
            return evaluate(scorer, state.reshuffled) / SCORE_SCALE - now > state.margin
    if state.strategy == OPENING:
        return game.moves < state.count
    return state.strategy == NO_FOUNDATION_MOVE and not faces_among(game.pos.top) & faces_wanted(game.pos)


@pasted
def _best_moment(state: DriverState, policy: EnginePolicy, scorer: Scorer | None, no_snapshots: Array) -> int:
    """Plays copies of the game out, holding on and then reshuffling ever earlier, until one wins."""
    trial = state.trial
    best = HOLD_ON
    moment = HOLD_ON
    fewest = CARDS + 1
    earliest = 0
    while True:
        copy_record(trial, state.game)
        trial.reshuffle_at = moment
        end = _play_phase(state, trial, policy, scorer, no_snapshots)
        reached = trial.decisions
        if moment == HOLD_ON:
            earliest = max(reached - state.tries, state.game.decisions)
        while end == RESHUFFLED:
            end = _play_phase(state, trial, policy, scorer, no_snapshots)
        if trial.pos.cards_left < fewest:
            best = moment
            fewest = trial.pos.cards_left
        if fewest == 0 or reached <= earliest:
            return best
        moment = reached - 1
