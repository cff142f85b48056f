"""Tries at one position. An agenda digs out what the finishers need, and a beam plays on from there.

A try repairs an agenda until it has room, and then shakes it until real moves can follow it. Room is not
enough, because cards may be unable to get to it: about half the time, a suit's route fails.
"""

from collections.abc import Iterator
from itertools import count, islice
from random import Random
from typing import NamedTuple

import numpy as np

from crescent_cli.engine.cards import SUIT_COUNT
from crescent_cli.engine.convert import to_codes, to_moves, to_position
from crescent_cli.engine.position import MOVE, Moves
from crescent_cli.engine.records import new_record
from crescent_cli.engine.search.beam import Meter, spend
from crescent_cli.engine.search.wins import WinSearch
from crescent_cli.engine.steps import StepLimits
from crescent_cli.game.board import Board
from crescent_cli.game.cards import SUITS
from crescent_cli.game.moves import RESHUFFLE
from crescent_cli.game.playback import after
from crescent_cli.solver.agendas.repair import AGENDA, WEIGHT, Agenda, repair
from crescent_cli.solver.agendas.routes import EVENT, Router
from crescent_cli.solver.proofs.chains import Chain, chains_of
from crescent_cli.solver.proofs.room.automaton import rank_counts, room_automaton
from crescent_cli.solver.proofs.room.outlines import LAST_RESHUFFLES, Outline, members
from crescent_cli.solver.proofs.room.search import RoomTest, founded

_WIDTH = 16
_LIMITS = StepLimits(arrangements=128, ways=2)


def tries(room_test: RoomTest, meter: Meter) -> Iterator[Moves | None]:
    """A win or None for each try. Outlines that ask less get more tries. The board has no history."""
    if room_test.board.reshuffles > LAST_RESHUFFLES:
        return  # `master`'s games find such wins sooner
    beam = WinSearch(_WIDTH, _LIMITS)
    seeds = count()
    for most in count(1):
        if not (aims := list(islice(room_test.passing(meter), most))):
            return
        for aim in aims:
            yield _win(room_test.board, aim, next(seeds), beam, meter)


def _win(board: Board, aim: Outline, seed: int, beam: WinSearch, meter: Meter) -> Moves | None:
    if (moves := carry_out(board, aim, seed, meter)) is None:
        return None
    board = after(board, to_moves(moves))
    rest = to_codes([]) if board.won else beam.search(to_position(board), meter)
    if rest is None and board.reshuffles == 1:
        board.play(RESHUFFLE)
        if last := next(RoomTest(board).passing(meter), None):
            rest = carry_out(board, last, seed, meter)
    return None if rest is None else np.concatenate([to_codes(board.history), rest])


FIRST_SLIDES, ROUNDS = 80_000, 80
"""A try gives up if the first repair takes more slides, or if routes still fail after so many rounds."""
SLIDES_PER_NODE, ROWS_PER_NODE, NODES_PER_ROUND = 16, 96, 8
_SHAKES = 100
_LATER_SLIDES = 2_000
_SHAKEN_BEFORE, _SHAKEN_AFTER = 25, 5  # the entry at which a route failed
_FAILURE = 4  # what a failed route costs, on top of one for each chain that it left


class _Trial(NamedTuple):
    cost: int
    failures: list[int]  # places in the agenda
    work: int


def carry_out(board: Board, outline: Outline, seed: int, meter: Meter) -> Moves | None:
    """Move codes that remove all the chains that are due, if this try finds some."""
    rng = Random(seed)
    automaton = room_automaton()
    chains = chains_of(board)
    agenda = _first_agenda(board, chains, outline)
    scripts = _Scripts(board, chains)
    agenda["random"] = seed
    best = None
    kept = agenda
    shaking = 0, 0, 0, FIRST_SLIDES
    for _ in range(ROUNDS):
        slides = repair(agenda, automaton, *shaking)
        trial = None if agenda["cramped"] else scripts.follow(agenda)
        rows = trial.work if trial else 0
        if not spend(meter, NODES_PER_ROUND + slides // SLIDES_PER_NODE + rows // ROWS_PER_NODE):
            return None
        if trial and not trial.failures:
            return scripts.line(agenda)
        # A worse agenda is kept too now and then, half as often for each point.
        if trial and (best is None or rng.random() < 0.5 ** (trial.cost - best.cost)):
            best = trial
            kept = agenda.copy()
        elif best is None:
            return None
        else:
            agenda["order"] = kept["order"]
            agenda["entries"] = kept["entries"]
            agenda["cramped"] = 0
        at = best.failures[int(rng.random() * len(best.failures))]
        shaking = _SHAKES, max(at - _SHAKEN_BEFORE, 0), min(at + _SHAKEN_AFTER, len(chains)), _LATER_SLIDES
    return None


def _first_agenda(board: Board, chains: list[Chain], outline: Outline) -> Agenda:
    """Entries are numbered as the chains are, and the reshuffle is the last."""
    agenda = new_record(AGENDA)
    reshuffle = len(chains)
    entries = agenda["entries"]
    precedes = agenda["precedes"]
    moved = np.array([founded(board, suit) for suit in SUITS])
    bases = np.zeros(SUIT_COUNT, np.int64)
    never = sum(mask & (1 << number) for number, mask in enumerate(outline.shows_after))
    deferred = [bool(never & mask) for mask in outline.leaves_after] + [True]
    for number, (base, loose, covered) in enumerate(chains):
        entry = entries[number]
        suit = SUITS.index(base.card.suit)
        card = rank_counts([base.card])
        entry["suit"] = suit
        entry["base"] = card
        entry["adds_moved"][suit] = card
        entry["adds_bases"][suit] = -card
        if covered:
            entries[number - 1]["adds_moved"][suit] += rank_counts(loose)
            entries[number - 1]["adds_bases"][suit] += card
            precedes[number - 1, number] = True
        else:
            moved[suit] += rank_counts(loose)
            bases[suit] += card
        precedes[reshuffle if deferred[number] else members(outline.leaves_after[number]), number] = True
    precedes[members(outline.due), reshuffle] = True
    before = [number for number in range(reshuffle) if not deferred[number]]
    before.sort(key=lambda number: outline.leaves_after[number].bit_count())
    order = [*before, reshuffle, *(number for number in range(reshuffle) if deferred[number])]
    for number in order:
        entry = entries[number]
        entry["moved"] = moved[entry["suit"]]
        entry["bases"] = bases[entry["suit"]]
        entry["deferred"] = deferred[number]
        entry["weight"] = WEIGHT
        moved = moved + entry["adds_moved"]
        bases = bases + entry["adds_bases"]
    agenda["order"][: len(order)] = order
    agenda["count"] = len(order)
    return agenda


class _Scripts:
    """Splits agendas by suit, and looks for each suit's route."""

    def __init__(self, board: Board, chains: list[Chain]) -> None:
        self._router = Router(to_position(board))
        starts = np.cumsum([0, *map(len, board.piles)])
        # Event 2n is chain n showing, and 2n + 1 its leaving. So the next shows the chain under it, if any.
        self._events = np.zeros(2 * len(chains), EVENT)
        for number, (base, loose, _) in enumerate(chains):
            index = starts[base.pile - 1] + base.height
            self._events[2 * number : 2 * number + 2] = [(index + len(loose), True), (index, False)]
        self._suits = [SUITS.index(chain.base.card.suit) for chain in chains]
        self._showing = [2 * number for number, chain in enumerate(chains) if not chain.covered]
        self._caused = [
            range(2 * n + 1, 2 * n + (3 if chain.base.height else 2)) for n, chain in enumerate(chains)
        ]

    def follow(self, agenda: Agenda) -> _Trial:
        order = self._order(agenda)
        cost = 0
        failures = []
        work = 0
        for suit, script in self._split(order):
            reached, rows = self._router.follow(suit, self._events[script])
            work += rows
            if left := [event // 2 for event in script[reached:] if event % 2]:
                cost += _FAILURE + len(left)
                failures.append(order.index(left[0]))
        return _Trial(cost, failures, work)

    def line(self, agenda: Agenda) -> Moves:
        order = self._order(agenda)
        runs = [iter(self._router.moves(suit, self._events[script])) for suit, script in self._split(order)]
        return np.array([move for number in order for move in next(runs[self._suits[number]])], MOVE)

    def _order(self, agenda: Agenda) -> list[int]:
        """The chains that leave before the reshuffle."""
        order: list[int] = agenda["order"].tolist()
        return order[: order.index(len(self._suits))]

    def _split(self, order: list[int]) -> Iterator[tuple[int, list[int]]]:
        scripts: list[list[int]] = [[] for _ in SUITS]
        for event in self._showing + [event for number in order for event in self._caused[number]]:
            scripts[self._suits[event // 2]].append(event)
        for script in scripts:
            while script and not script[-1] % 2:  # nothing depends on what shows after the last chain leaves
                script.pop()
        return enumerate(scripts)
