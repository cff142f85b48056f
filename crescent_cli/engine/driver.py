"""The compiled driver: any mind under any built-in strategy.

One kernel plays whole batches, and also plays one game a stretch at a time, noting its moves and its
*moments*: the game as it stood before each decision. That serves to record a game, and to play ahead of a
strategy in Python. `policies.driver` and `policies.strategies` say the same in plain Python.
"""

from collections.abc import Iterator, Mapping

import numpy as np

from crescent_cli.engine.cards import neighbours_of
from crescent_cli.engine.convert import to_moves
from crescent_cli.engine.deals import CARDS, DEALER, deal
from crescent_cli.engine.minds import Mind, decide
from crescent_cli.engine.native.intrinsics import as_int, copy_record, faces_among
from crescent_cli.engine.native.jit import bound, inline, inner, kernel, pasted
from crescent_cli.engine.network.evaluation import SCORE_SCALE, Scorer, evaluate, new_scorer, trained_weights
from crescent_cli.engine.position import (
    MOVE,
    POSITION,
    RESHUFFLE_CODE,
    Position,
    faces_wanted,
    move_card,
    reshuffle,
)
from crescent_cli.engine.records import Array, Record, new_record, record_type
from crescent_cli.engine.steps import MAX_DECISION
from crescent_cli.game.moves import Move
from crescent_cli.game.outcomes import DEAD, MOVE_LIMIT, NULL, OUTCOME, STALLED, WON
from crescent_cli.game.rules import MAX_RESHUFFLES

Game = Record
Table = Record

STRATEGIES = ("when-stuck", "never", "opening", "no-foundation-move", "lookahead", "score-gain")
WHEN_STUCK, NEVER, OPENING, NO_FOUNDATION_MOVE, LOOKAHEAD, SCORE_GAIN = range(len(STRATEGIES))
RESHUFFLED, PAUSED = -1, -2  # in place of an end
HOLD_ON, UNPLANNED = -1, -2  # in place of `reshuffle_at`, the number of decisions at which to reshuffle
GO_ON = -1  # in place of a deal

STRETCH = 32
"""The most moments in a stretch. More would save calls, and waste more play when a strategy reshuffles."""
MAX_STRETCH_MOVES = STRETCH * MAX_DECISION + MAX_RESHUFFLES  # a card moves only after a moment is noted


def _table_type(memory: np.dtype) -> np.dtype:
    counts = [("moves", np.int64), ("decisions", np.int64), ("reshuffle_at", np.int64)]
    game = np.dtype([("pos", POSITION), *counts, ("memory", memory)], align=True)
    return record_type(
        strategy=np.int64,
        count=np.int64,  # the strategies' parameters, by name
        tries=np.int64,
        margin=np.float64,
        ceiling=np.float64,
        move_limit=np.int64,
        dealer=DEALER,
        blank=game,
        game=game,
        trial=game,
        reshuffled=POSITION,
        decision=(MOVE, MAX_DECISION),
        moments_noted=np.int64,
        moves_noted=np.int64,
        line=(MOVE, MAX_STRETCH_MOVES),
    )


class Driver:
    """A mind and a strategy at their table, for one thread. Making one compiles or loads its kernel."""

    def __init__(
        self, mind: Mind, dealer: Record, strategy: str, settings: Mapping[str, object], *, scores: bool
    ) -> None:
        """`settings` has `move_limit` and the strategy's parameters.

        The score is compiled in for `score-gain`, and for a mind that `scores`, which then needs one kernel.
        """
        self._table = new_record(_table_type(mind.memory_type()))
        scorer = new_scorer(trained_weights()) if scores or strategy == STRATEGIES[SCORE_GAIN] else None
        for key, value in {"dealer": dealer, "strategy": STRATEGIES.index(strategy), **settings}.items():
            self._table[key] = value
        self._table["blank"]["reshuffle_at"] = UNPLANNED
        self._moments = np.zeros(STRETCH, self._table["game"].dtype)
        self._moves, self._cards_left = self._moments["moves"], self._moments["pos"]["cards_left"]
        self._line = self._table["line"]
        self._deal, self._outcome = np.zeros(1, np.int64), np.zeros(1, OUTCOME)
        self._play = bound(_play, (self._table, mind, scorer), self._deal, self._outcome, self._moments)

    def play(self, deals: Array) -> Array:
        """The deals' outcomes."""
        outcomes = np.zeros(len(deals), OUTCOME)
        self._play(np.array(deals, np.int64), outcomes, self._moments[:0])
        return outcomes

    def begin(self, deal: int) -> None:
        """Has the next stretch begin this deal."""
        self._deal[0] = deal

    def stretch(self, line: list[Move]) -> Record | None:
        """Plays on, and adds the moves to `line`. Gives the outcome if the game has ended."""
        self._play(self._deal, self._outcome, self._moments)
        self._deal[0] = GO_ON
        line += to_moves(self._line[: self._table["moves_noted"]])
        return None if self._outcome["end"][0] == PAUSED else self._outcome.copy()[0]

    def moments(self) -> Iterator[tuple[int, int, int]]:
        """The last stretch's moments: each one's number, the moves made and the cards left."""
        numbers = range(self._table["moments_noted"])
        return zip(numbers, self._moves.tolist(), self._cards_left.tolist(), strict=False)

    def reshuffle(self, moment: int | None) -> None:
        """Has the next stretch begin with a reshuffle: at a moment of the last one, or else at its end."""
        if moment is not None:
            self._table["game"] = self._moments[moment]
        game = self._table["game"]
        game["reshuffle_at"] = game["decisions"]


@kernel
def _play(
    table: Table, mind: Mind, scorer: Scorer | None, deals: Array, outcomes: Array, moments: Array
) -> None:
    """Plays each deal into its outcome. Unless `moments` is empty, it pauses when that is full."""
    game, table.moments_noted, table.moves_noted = table.game, 0, 0
    for index in range(len(deals)):
        if deals[index] != GO_ON:
            copy_record(game, table.blank)
            deal(table.dealer, deals[index], game.pos)
        end = RESHUFFLED
        while end == RESHUFFLED:
            if table.strategy == LOOKAHEAD and game.pos.reshuffles and game.reshuffle_at == UNPLANNED:
                game.reshuffle_at = _best_moment(table, mind, scorer, moments[:0])
            end = _play_phase(table, game, mind, scorer, moments)
        outcome = outcomes[index]
        outcome.end = DEAD if end != WON and end != PAUSED and _is_dead(game.pos) else end
        outcome.cards_left, outcome.moves, outcome.nodes = game.pos.cards_left, game.moves, NULL
        outcome.reshuffles_used = table.dealer.unshuffled.reshuffles - game.pos.reshuffles


@inner
def _play_phase(table: Table, game: Game, mind: Mind, scorer: Scorer | None, moments: Array) -> int:
    """Plays up to and including the next reshuffle."""
    pos, noting = game.pos, len(moments) > 0
    while True:
        if pos.cards_left == 0:
            return WON
        if game.moves >= table.move_limit:
            return MOVE_LIMIT
        if pos.reshuffles and (game.decisions == game.reshuffle_at or _reshuffles_early(table, game, scorer)):
            break
        if noting:
            if table.moments_noted == len(moments):
                return PAUSED
            copy_record(moments[table.moments_noted], game)
            table.moments_noted += 1
        count = decide(mind, pos, game.memory, table.decision)
        if count == 0:
            if pos.reshuffles and table.strategy != NEVER:
                break
            return STALLED
        game.decisions += 1
        for at in range(count):
            move_card(pos, table.decision[at])
            _count_move(table, game, as_int(table.decision[at]), noting)
    reshuffle(pos)
    _count_move(table, game, as_int(RESHUFFLE_CODE), noting)
    game.reshuffle_at = UNPLANNED
    return RESHUFFLED


@inline
def _count_move(table: Table, game: Game, move: int, noting: bool) -> None:
    game.moves += 1
    if noting:
        table.line[table.moves_noted] = move
        table.moves_noted += 1


@inline
def _reshuffles_early(table: Table, game: Game, scorer: Scorer | None) -> bool:
    if scorer is not None:  # noqa: SIM102 (numba drops only a test that stands alone)
        if table.strategy == SCORE_GAIN:
            now = evaluate(scorer, game.pos) / SCORE_SCALE
            if now >= table.ceiling:
                return False
            copy_record(table.reshuffled, game.pos)
            reshuffle(table.reshuffled)
            return evaluate(scorer, table.reshuffled) / SCORE_SCALE - now > table.margin
    if table.strategy == OPENING:
        return game.moves < table.count
    return table.strategy == NO_FOUNDATION_MOVE and not faces_among(game.pos.top) & faces_wanted(game.pos)


@pasted
def _best_moment(table: Table, mind: Mind, scorer: Scorer | None, no_moments: Array) -> int:
    """Plays copies of the game out, holding on and then reshuffling ever earlier, until one wins."""
    trial, best, moment, fewest, earliest = table.trial, HOLD_ON, HOLD_ON, CARDS + 1, 0
    while True:
        copy_record(trial, table.game)
        trial.reshuffle_at = moment
        end = _play_phase(table, trial, mind, scorer, no_moments)
        reached = trial.decisions
        if moment == HOLD_ON:
            earliest = max(reached - table.tries, table.game.decisions)
        while end == RESHUFFLED:
            end = _play_phase(table, trial, mind, scorer, no_moments)
        if trial.pos.cards_left < fewest:
            best, fewest = moment, trial.pos.cards_left
        if fewest == 0 or reached <= earliest:
            return best
        moment = reached - 1


@inline
def _is_dead(pos: Position) -> bool:
    shown = faces_among(pos.top)
    return pos.reshuffles == 0 and not shown & (neighbours_of(shown) | faces_wanted(pos))
