"""Solving one game for a person: with a time limit, progress, Ctrl-C, and a reason in words."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Literal

from crescent_cli.engine.convert import to_moves, to_position
from crescent_cli.errors import CrescentError, IllegalMoveError
from crescent_cli.game.board import Board
from crescent_cli.game.moves import RESHUFFLE, Move
from crescent_cli.notation.words import counted
from crescent_cli.solver.background import COMPILER, in_background
from crescent_cli.solver.ladder import Ending, Finding, Ladder, compile_ladder, new_meter
from crescent_cli.solver.limits import DEFAULT_MEMORY, DEFAULT_NODES, MAX_NODES, MEGABYTE

Verdict = Literal["winnable", "unwinnable", "unknown"]

_SUIT_NAMES = ("clubs", "diamonds", "hearts", "spades")


@dataclass(frozen=True)
class Solution:
    verdict: Verdict
    moves: list[Move]
    """Empty unless winnable. They have been replayed on the plain board."""
    reason: str
    nodes: int
    seconds: float


def solve(
    board: Board,
    *,
    nodes: int | None = None,
    timeout: float | None = None,
    memory: int | None = None,
    progress: Callable[[int], object] | None = None,
) -> Solution:
    """Wins a game, proves it lost, or reaches a bound. The board is left as it is.

    `timeout` is in seconds and does not count compiling; given alone, it lifts the default bound on
    nodes. `memory` is in bytes. `progress` is called with the nodes so far, many times a second.
    """
    nodes = nodes or (DEFAULT_NODES if timeout is None else MAX_NODES)
    memory = memory or DEFAULT_MEMORY
    prepare()
    meter, began = new_meter(nodes), time.monotonic()

    def tick() -> None:
        if time.monotonic() - began >= (math.inf if timeout is None else timeout):
            meter["limit"] = 0
        if progress:
            progress(int(meter["nodes"]))

    try:
        finding = in_background(lambda: Ladder(memory).climb(to_position(board), meter), tick)
    except MemoryError:
        raise CrescentError("the machine ran out of memory: give the solver a lower memory limit") from None
    finally:
        meter["limit"] = 0  # after Ctrl-C, the search must not run on unseen
    used = int(meter["nodes"])
    bound = (
        f"the limit of {counted(nodes, 'node')}" if used >= nodes else f"the time limit of {timeout or 0:g} s"
    )
    verdict, moves, reason = _judge(board, finding, bound, f"the memory limit of {memory / MEGABYTE:,.0f} MB")
    return Solution(verdict, moves, reason, used, time.monotonic() - began)


@cache
def prepare() -> None:
    """Compiles or loads the solver."""
    in_background(compile_ladder, lambda: None, name=COMPILER)


def _judge(board: Board, finding: Finding, bound: str, memory_bound: str) -> tuple[Verdict, list[Move], str]:
    match finding.ending:
        case Ending.WON:
            moves = to_moves(finding.moves)
            _confirm(board, moves)
            reshuffles = counted(moves.count(RESHUFFLE), "reshuffle")
            reason = f"won in {counted(len(moves), 'move')}, with {reshuffles}"
            return "winnable", moves, reason if moves else "the game is already won"
        case Ending.UNANCHORED:
            return "unwinnable", [], _anchor_reason(finding.suits, board.reshuffles)
        case Ending.EXHAUSTED:
            return "unwinnable", [], "an exact search tried every way to play, and none wins"
        case Ending.OUT_OF_MEMORY:
            return "unknown", [], f"the search reached {memory_bound}"
    also = f", after the exact search had reached {memory_bound}" if finding.memory_full else ""
    return "unknown", [], f"the search reached {bound}{also}"


def _confirm(board: Board, moves: list[Move]) -> None:
    board, fault = board.copy(), "it leaves cards on the piles"
    try:
        for move in moves:
            board.play(move)
    except IllegalMoveError as error:
        fault = str(error)
    else:
        if board.won:
            return
    raise CrescentError(
        f"the solver's line failed its check ({fault}). This is a bug: please report the game"
    )


def _anchor_reason(suits: int, reshuffles: int) -> str:
    *others, last = (name for suit, name in enumerate(_SUIT_NAMES) if suits >> suit & 1)
    if others:
        fact = f"in {', '.join(others)} and {last} each of those lies above a card of these suits"
    else:
        fact = f"in {last} each of those lies above a card of the same suit"
    rest = f", and {counted(reshuffles, 'reshuffle')} cannot change that" if reshuffles else ""
    return f"by the anchor rule a suit ends with its Ace or King, but {fact}{rest}"
