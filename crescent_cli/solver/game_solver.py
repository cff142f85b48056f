"""Asking the solver about one game for a person: with limits, progress, Ctrl-C, and answers in words."""

import math
from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple, TypeVar

from crescent_cli.background import in_background
from crescent_cli.engine.compiling import COMPILER
from crescent_cli.engine.convert import to_moves, to_position
from crescent_cli.engine.records import Record
from crescent_cli.engine.search.beam import new_meter
from crescent_cli.errors import CrescentError, IllegalMoveError
from crescent_cli.game.board import Board
from crescent_cli.game.moves import Move
from crescent_cli.game.playback import after
from crescent_cli.solver.findings import Ending, Finding, Proof
from crescent_cli.solver.limits import DEFAULT_MEMORY, DEFAULT_NODES, MAX_NODES, MEGABYTE, require_every_card
from crescent_cli.solver.reasons import Reason, why_lost
from crescent_cli.solver.shortening import LONG_WASTE, QUICK, Effort, shortened
from crescent_cli.solver.stages import StagedSearch
from crescent_cli.text import counted

Verdict = Literal["winnable", "unwinnable", "unknown"]
Result = TypeVar("Result")


class Answer(NamedTuple):
    verdict: Verdict
    moves: list[Move]
    """Empty unless winnable. They have been replayed on the plain board."""
    proof: Proof | None = None
    """As in a `Finding`. Putting it into words can take longer than finding it did."""


class GameSolver:
    """Questions about one game. `nodes` and `memory`, in bytes, bound each; `timeout` bounds them all.

    `timeout` is in seconds and does not count compiling; given alone, it lifts the default bound on
    nodes. `progress` is called with the nodes so far, many times a second.
    """

    def __init__(
        self,
        nodes: int | None = None,
        timeout: float | None = None,
        memory: int | None = None,
        progress: Callable[[int], object] | None = None,
    ) -> None:
        self.most_nodes = nodes or (DEFAULT_NODES if timeout is None else MAX_NODES)
        self.nodes = 0
        """Spent on verdicts. Shortening has its own bound, so that a line never depends on the limits."""
        self._timeout = math.inf if timeout is None else timeout
        self._memory = memory or DEFAULT_MEMORY
        self._progress = progress or (lambda nodes: None)
        self._search = in_background(lambda: StagedSearch(self._memory))  # this may compile
        self._last_undecided = Finding(Ending.OUT_OF_NODES)
        self._began = COMPILER.seconds_outside()

    @property
    def seconds(self) -> float:
        return COMPILER.seconds_outside() - self._began

    @property
    def out_of_time(self) -> bool:
        return self.seconds >= self._timeout

    def decide(self, board: Board, nodes: int = MAX_NODES) -> Answer:
        """Wins a position, proves it lost, or reaches a limit. `nodes` may lower the one on nodes."""
        require_every_card(board)
        nodes = min(nodes, self.most_nodes)
        meter = new_meter(nodes)

        def tick() -> None:
            if self.out_of_time:
                meter["limit"] = 0
            self._progress(self.nodes + int(meter["nodes"]))

        finding = _metered(lambda: self._search.solve(to_position(board), meter), meter, tick)
        self.nodes += int(meter["nodes"])
        if finding.ending is Ending.WON:
            return Answer("winnable", confirmed(board, to_moves(finding.moves)))
        if finding.lost:
            return Answer("unwinnable", [], finding.proof)
        self._last_undecided = finding
        return Answer("unknown", [])

    @property
    def limit_reached(self) -> str:
        """Why the latest unknown answer is no better."""
        memory = f"the memory limit of {self._memory / MEGABYTE:,.0f} MB"
        if self._last_undecided.ending is Ending.OUT_OF_MEMORY:
            return f"the search reached {memory}"
        also = f", after the exact search had reached {memory}" if self._last_undecided.memory_full else ""
        if self.out_of_time:
            return f"the search reached the time limit of {self._timeout:g} s{also}"
        return f"the search reached the limit of {counted(self.most_nodes, 'node')}{also}"


def shared_fields(found: Any) -> dict[str, Any]:
    """What the JSON of a `Solution` and of a `Review` both end with."""
    fields = {"moves": list(map(str, found.moves)), "reason": found.reason, "cause": found.cause}
    return fields | {"nodes": found.nodes, "seconds": round(found.seconds, 6)}


def reason_for(board: Board, answer: Answer) -> Reason:
    """Why a board is unwinnable."""
    return in_background(lambda: why_lost(board, answer.proof))  # this may compile


def shorten(board: Board, win: list[Move], effort: Effort = QUICK) -> list[Move]:
    """A replayed win that is no longer than the one given."""
    if not win:
        return win
    meter = new_meter(effort.nodes)
    shorter = confirmed(board, _metered(lambda: shortened(board, win, effort.attempts, meter), meter))
    is_long = len(shorter) - board.cards_left > LONG_WASTE
    return shorten(board, shorter, effort.rescue) if is_long and effort.rescue else shorter


def _metered(work: Callable[[], Result], meter: Record, tick: Callable[[], None] = lambda: None) -> Result:
    try:
        return in_background(work, tick)
    except MemoryError:
        raise CrescentError("the machine ran out of memory: give the solver a lower memory limit") from None
    finally:
        meter["limit"] = 0  # after Ctrl-C, the search must not run on unseen


def confirmed(board: Board, moves: list[Move]) -> list[Move]:
    """A search's winning line, once the plain board has replayed it."""
    try:
        if after(board, moves).won:
            return moves
        fault = "it leaves cards on the piles"
    except IllegalMoveError as error:
        fault = str(error)
    raise CrescentError(f"the solver's line failed its check ({fault}). Please report this bug")


FIRST_NODES, GROWTH = 625, 8
"""Far from the turn a position is easy, so a large budget is spent only on what small ones leave open."""


class Bisection:
    """Where a row of boards turns from winnable to lost: along a game, or as reshuffles are taken away.

    Each board must be winnable if the next is.
    """

    def __init__(self, boards: Sequence[Board], solver: GameSolver) -> None:
        self._boards = boards
        self._solver = solver
        self._spent: dict[int, int] = {}  # the largest budget that each board has had
        self.answers: dict[int, Answer] = {}
        self.last_won, self.first_lost = -1, len(boards)
        """Each is just outside the row until it is known. The boards between them are undecided."""

    @property
    def undecided(self) -> range:
        return range(self.last_won + 1, self.first_lost)

    def narrow(self, first: int | None = None) -> None:
        """Decides what the limits allow. It asks about the board `first` before any other."""
        nodes = 0
        while self.undecided and nodes < self._solver.most_nodes:
            nodes = min(nodes * GROWTH or FIRST_NODES, self._solver.most_nodes)
            while question := self._next_question(nodes, first):
                index, self._spent[index] = question
                self.answers[index] = answer = self._solver.decide(self._boards[index], self._spent[index])
                if answer.verdict == "winnable":
                    self.last_won = index
                elif answer.verdict == "unwinnable":
                    self.first_lost = index
                elif self._solver.out_of_time:
                    return

    def _next_question(self, nodes: int, first: int | None) -> tuple[int, int] | None:
        """A board and its budget. A hard board is mostly lost, so the earliest gets the whole of `nodes`."""
        whole = self.undecided
        share = min(nodes, max(nodes // GROWTH, FIRST_NODES))
        if first is not None and first in whole and self._spent.get(first, 0) < nodes:
            return first, nodes
        # The boards between two unknown ones are no easier than they are.
        unknown = [index for index in whole if self._spent.get(index, 0) >= share]
        gaps = [range(whole.start, unknown[0]), range(unknown[-1] + 1, whole.stop)] if unknown else [whole]
        if gap := max(gaps, key=len):
            return gap[len(gap) // 2], share
        return (whole.start, nodes) if whole and self._spent[whole.start] < nodes else None
