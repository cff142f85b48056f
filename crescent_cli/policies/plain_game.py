"""One game between a policy and a strategy, in plain Python. The compiled driver matches it."""

import contextlib
import copy
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from random import Random

from crescent_cli.errors import IllegalMoveError, InputError
from crescent_cli.game.board import Board
from crescent_cli.game.moves import PILE_NUMBERS, RESHUFFLE, Move
from crescent_cli.game.outcomes import DEAD, MOVE_LIMIT, STALLED, WON
from crescent_cli.policies.base import MAX_MOVE_LIMIT, Decision, Policy
from crescent_cli.policies.toolkit import Step
from crescent_cli.text import quoted

ShouldReshuffle = Callable[[Board, bool], bool]


class BadDecisionError(Exception):
    """A policy answered with something that cannot be played. The message goes on from its name."""


@dataclass
class Game:
    """A game in progress, with everything that decides how its policy will go on."""

    board: Board
    policy: Policy
    rng: Random
    moves: int = 0

    def copy(self) -> "Game":
        """A game that will go on in the same way, without touching this one."""
        rng = copy.copy(self.rng)
        # A policy that kept the generator must find the copy's generator in its place.
        try:
            policy = copy.deepcopy(self.policy, {id(self.rng): rng})
        except (TypeError, copy.Error) as error:
            raise BadDecisionError(f"cannot be copied, which lookahead needs ({error})") from error
        return Game(self.board.copy(), policy, rng, self.moves)

    def finish(self, should_reshuffle: ShouldReshuffle) -> int:
        """Plays to the end, and returns the end's place in `ENDS`."""
        board = self.board
        while not board.won:
            if self.moves >= self.policy.move_limit:
                return DEAD if board.dead else MOVE_LIMIT
            if board.reshuffles and should_reshuffle(board, False):
                self.reshuffle()
            elif self.decide():
                continue
            elif board.reshuffles and should_reshuffle(board, True):
                self.reshuffle()
            else:
                return DEAD if board.dead else STALLED
        return WON

    def reshuffle(self) -> None:
        self.board.play(RESHUFFLE)
        self.moves += 1

    def decide(self) -> bool:
        """Plays the policy's next decision. False if it is stuck."""
        before = self.moves
        moves = _moves_in(self.policy.choose(shown(self.board), self.rng))
        for move in self._without_guesses(moves) if self.board.face_down else moves:
            try:
                self.board.play(move)
            except IllegalMoveError:
                reason = self.board.why_illegal(move)
                raise BadDecisionError(f"chose the illegal move {move} ({reason})") from None
            self.moves += 1
        return self.moves > before

    def _without_guesses(self, moves: list[Move]) -> Iterator[Move]:
        """A decision's moves as they are played, up to one that uses a card which the decision has turned."""
        before = self.board.unseen
        for move in moves:
            counts = zip(PILE_NUMBERS, before, self.board.unseen, strict=True)
            if any(pile in move for pile, then, now in counts if now < then):
                return
            yield move


def shown(board: Board) -> Board:
    """A board of a plug-in's own. Face down, it has only what has been seen."""
    return board.view() if board.face_down else board.copy()


def _moves_in(decision: Decision) -> list[Move]:
    if isinstance(decision, Move) and decision != RESHUFFLE:
        return [decision]
    if isinstance(decision, Step):
        decision = decision.moves
    # A list comes before `Iterable` because that test is slow.
    if isinstance(decision, (Move, str)) or not isinstance(decision, (list, Iterable)):
        return [] if decision is None else [_as_move(decision)]
    return [*map(_as_move, islice(decision, MAX_MOVE_LIMIT))]


def _as_move(item: object) -> Move:
    move = item
    if isinstance(item, str):
        with contextlib.suppress(InputError):
            move = Move.parse(item)
    if not isinstance(move, Move):
        raise BadDecisionError(f"returned {quoted(item)} (choose returns a Move, a list of them, or None)")
    if move == RESHUFFLE:
        raise BadDecisionError("chose the reshuffle (only the strategy reshuffles: return None when stuck)")
    return move
