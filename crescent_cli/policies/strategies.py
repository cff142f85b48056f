"""The built-in reshuffle strategies. With a built-in policy their compiled twins play instead."""

from collections import deque

from crescent_cli.game.board import Board
from crescent_cli.game.moves import RESHUFFLE
from crescent_cli.game.playback import after
from crescent_cli.game.rules import MAX_RESHUFFLES
from crescent_cli.policies.base import Configurable, ReshuffleStrategy
from crescent_cli.policies.parameters import parameter
from crescent_cli.policies.plain_game import Game
from crescent_cli.policies.toolkit import score


class WhenStuck(ReshuffleStrategy):
    """Reshuffles only when the policy has no move that it wants."""

    name = "when-stuck"
    version = "1"

    def should_reshuffle(self, board: Board, stuck: bool) -> bool:
        return stuck


class Never(ReshuffleStrategy):
    """Never reshuffles."""

    name = "never"
    version = "1"

    def should_reshuffle(self, board: Board, stuck: bool) -> bool:
        return False


class Opening(ReshuffleStrategy):
    """Reshuffles before the first move, and then when stuck."""

    name = "opening"
    version = "1"
    count: int = parameter(1, "Reshuffles made before the first move.", low=0, high=MAX_RESHUFFLES)

    def should_reshuffle(self, board: Board, stuck: bool) -> bool:
        return stuck or len(board.history) < self.count


class NoFoundationMove(ReshuffleStrategy):
    """Reshuffles as soon as no top card can go to a foundation."""

    name = "no-foundation-move"
    version = "1"

    def should_reshuffle(self, board: Board, stuck: bool) -> bool:
        return stuck or not any(move.kind == "foundation" for move in board.legal_moves)


class Lookahead(ReshuffleStrategy):
    """Plays the game out both ways, and reshuffles early when that leaves fewer cards."""

    name = "lookahead"
    version = "1"
    tries: int = parameter(32, "Moments tried for each reshuffle, latest first.", low=1, high=256)

    game: Game
    """The game being played. Its player sets it."""

    _planned = False
    _decisions_to_wait: int | None = None

    def should_reshuffle(self, board: Board, stuck: bool) -> bool:
        if not self._planned:
            self._planned = True
            self._decisions_to_wait = self._best_moment()
        if stuck or self._decisions_to_wait == 0:
            self._planned = False
            return True
        if self._decisions_to_wait is not None:
            self._decisions_to_wait -= 1
        return False

    def _best_moment(self) -> int | None:
        """After how many more decisions to reshuffle; None to hold on until stuck."""
        moments, fewest = self._hold_on()
        best = None
        for decisions, trial in reversed(moments):
            if fewest == 0:
                break
            trial.reshuffle()
            if (cards_left := _play_out(trial)) < fewest:
                best = decisions
                fewest = cards_left
        return best

    def _hold_on(self) -> tuple[deque[tuple[int, Game]], int]:
        """Plays a copy out. Gives the last moments before its first reshuffle, and its cards left."""
        trial = self.game.copy()
        moments: deque[tuple[int, Game]] = deque(maxlen=self.tries)
        decisions = 0
        while not trial.board.won and trial.moves < trial.policy.move_limit:
            moment = trial.copy()
            if not trial.decide():
                trial.reshuffle()
                break
            moments.append((decisions, moment))
            decisions += 1
        return moments, _play_out(trial)


class ScoreGain(ReshuffleStrategy):
    """Reshuffles when that raises the score by more than a margin, and when stuck."""

    name = "score-gain"
    version = "1"
    margin: float = parameter(1.0, "The gain that it waits for, in log-odds of winning.")
    ceiling: float = parameter(1000.0, "It holds on while the score is at least this. Try 3.")

    def should_reshuffle(self, board: Board, stuck: bool) -> bool:
        now = score(board)
        return stuck or (now < self.ceiling and score(after(board, [RESHUFFLE])) - now > self.margin)


class Own(Configurable):
    """The solver's own timing. No other policy takes it."""

    name = "own"
    version = "1"


def _play_out(game: Game) -> int:
    game.finish(WhenStuck().should_reshuffle)
    return game.board.cards_left


BUILTIN_STRATEGIES = (WhenStuck, Never, Opening, NoFoundationMove, Lookahead, ScoreGain, Own)
