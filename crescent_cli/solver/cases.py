"""Settles a game by *cases*: the positions that its next reshuffle can leave.

Each case gets a short search. Those that stay open are split in turn, once all the cases of their phase have
been tried. docs/solver.md has the argument.
"""

from collections import deque
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from crescent_cli.engine.convert import layout_to_board, to_position
from crescent_cli.engine.position import MOVE, Moves
from crescent_cli.engine.search.beam import Meter, nodes_left, spend
from crescent_cli.game.board import Board
from crescent_cli.solver.findings import Finding, lost_by, won_by
from crescent_cli.solver.proofs.exact.search import WORK_PER_NODE, ExactSearch, Exhausted
from crescent_cli.solver.shortening import without_detours

LISTING_NODES = 1_000
"""The most that one listing spends in a turn."""
CASE_NODES = 4
"""For setting up a case."""
MOST_LISTINGS = 16
"""They take turns, so that a long one does not hold up the rest."""
KEPT_SHARE = 1 / 4
"""Of the memory, for the cases that are open or have been seen. The listings have the rest."""
CASE_BYTES = 8192
"""For one of each."""


class Case(NamedTuple):
    board: Board
    line: Moves
    """The way to it from the start."""

    def followed_by(self, moves: Moves) -> Moves:
        return np.concatenate([self.line, without_detours(to_position(self.board), moves)])


class Cases:
    """Of one board. `judge` gives a case its short search, on the same meter."""

    def __init__(
        self, start: Board, judge: Callable[[Board], Finding | None], meter: Meter, memory: int
    ) -> None:
        self._start = Case(start, np.empty(0, MOVE))
        self._judge = judge
        self._meter = meter
        self._most_kept = int(memory * KEPT_SHARE) // CASE_BYTES
        self._listing_memory = int(memory * (1 - KEPT_SHARE))
        self._listings: deque[tuple[Case, ExactSearch]] = deque()
        self._unlisted: deque[Case] = deque()  # those of the present phase that are still to be split
        self._open = deque([self._start])  # those of the next
        self._seen: set[bytes] = set()
        self._listings_at_once = 1
        self._proof: Exhausted | None = None
        self._complete = True  # until a case is left out: then only a win can come of this

    @property
    def over(self) -> bool:
        return not (self._listings or self._unlisted or self._open)

    def advance(self, nodes: int) -> Finding | None:
        """Goes on for at least this many nodes, unless it is over or the meter runs out."""
        end = self._meter["nodes"] + nodes
        while not self.over and self._meter["nodes"] < end and nodes_left(self._meter):
            self._begin_listings()
            if (win := self._take_turn(*self._listings.popleft())) is not None:
                return won_by(win)
        return lost_by(self._proof) if self.over and self._complete else None

    def _begin_listings(self) -> None:
        if not self._listings and not self._unlisted:
            self._unlisted, self._open = self._open, deque()
            self._listings_at_once = min(len(self._unlisted), MOST_LISTINGS)
            self._seen.clear()
        while self._unlisted and len(self._listings) < self._listings_at_once:
            case = self._unlisted.popleft()
            memory = self._listing_memory // self._listings_at_once
            self._listings.append((case, ExactSearch(to_position(case.board), memory)))

    def _take_turn(self, parent: Case, listing: ExactSearch) -> Moves | None:
        """Lists and judges one more of the parent's cases. Gives any win, from the start."""
        before = listing.work
        layout = listing.advance_in_phase(LISTING_NODES * WORK_PER_NODE)
        if not spend(self._meter, CASE_NODES + (listing.work - before) // WORK_PER_NODE) or listing.full:
            self._complete = False
            return None
        if listing.won:
            return parent.followed_by(listing.line())
        if not listing.lost:
            self._listings.append((parent, listing))
        elif parent is self._start:
            # The listing has seen which cards stay before the reshuffle, but not which suits fail after it.
            self._proof = listing.proof()._replace(suits="", by_cases=True)
        if layout is None or not self._is_new(layout.tobytes()):
            return None
        board = layout_to_board(layout, parent.board.rules)
        finding = self._judge(board)
        if finding and finding.lost:
            return None
        case = Case(board, parent.followed_by(listing.line()))
        if finding:
            return case.followed_by(finding.moves)
        self._keep_open(case)
        return None

    def _is_new(self, layout: bytes) -> bool:
        """Two listings may come to the same case."""
        if len(self._seen) >= self._most_kept:
            self._seen.clear()
        is_new = layout not in self._seen
        self._seen.add(layout)
        return is_new

    def _keep_open(self, case: Case) -> None:
        if len(self._open) + len(self._unlisted) < self._most_kept:
            self._open.append(case)
        else:
            self._complete = False
