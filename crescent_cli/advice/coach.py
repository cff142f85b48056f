"""`play --coach`: it prices each move that cannot be undone, and speaks of the few that cost something."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, takewhile
from operator import attrgetter, eq
from typing import NamedTuple

from crescent_cli.advice.chances import REAL_COST, Outlooks, count_unseen
from crescent_cli.advice.choosing import QUICK_NODES
from crescent_cli.advice.hints import Adviser
from crescent_cli.advice.mistakes import Mistake, Priced
from crescent_cli.background import imported
from crescent_cli.game.board import Board, as_seen
from crescent_cli.game.moves import RESHUFFLE, Move
from crescent_cli.game.playback import after, first_step, turning_points
from crescent_cli.notation.log import Log
from crescent_cli.text import counted

SLIDE = 0.2
"""What small costs may add up to before it speaks."""
LEAST_GAIN = 0.04
"""A play is better only if it keeps this much more of the chance."""
SUMMED_UP = 3
_SOLVING = "crescent_cli.solver.game_solver"


class Remark(NamedTuple):
    text: str
    mistake: Mistake | None = None
    """None if the game is lost, and no move is known to be the cause."""
    is_a_second_try: bool = False
    """The player has gone wrong here before, so the answer is no longer held back."""


def warm_up(start: Board) -> None:
    """Loading the engine takes longer than a move may, so a throwaway game does that before the first."""
    board = Board.deal(0, rules=replace(start.rules, reshuffles=1))
    Coach().hint(as_seen(board))
    Outlooks().after(as_seen(board), [RESHUFFLE])
    imported(_SOLVING).GameSolver(QUICK_NODES).decide(Board.deal(0))


class Coach(Adviser):
    """An adviser that also speaks unasked."""

    def __init__(self, played: Sequence[Move] = ()) -> None:
        super().__init__()
        self.watch_from(played)

    def watch_from(self, played: Sequence[Move]) -> None:
        """It has nothing to say of the moves already played."""
        self._judged = tuple(played)
        self._priced: list[Priced] = []  # of the moves that stand
        self.told: list[Mistake] = []
        self._slide_from = len(played)  # the number of the last move that needs no more remarks

    def remarks(self, log: Log) -> list[Remark]:
        """On the moves that are new since it was last asked. Every turned card must have been named."""
        played = log.board.history
        judged = sum(takewhile(bool, map(eq, self._judged, played)))
        self._judged = played
        self._priced = [each for each in self._priced if each.number <= judged]
        self._slide_from = min(self._slide_from, judged)
        remarks = []
        for start, moves in _decisions(log):
            number = len(start.history) + len(moves)
            if number > judged and not self.warning(start) and (remark := self._remark(log, start, moves)):
                remarks.append(remark)
                self._slide_from = number
        return remarks

    def _remark(self, log: Log, start: Board, moves: tuple[Move, ...]) -> Remark | None:
        outlook = self._outlooks.after(start, moves)
        own = Priced(start, moves, self._outlooks.at(start).chance, outlook.chance)
        self._priced.append(own)
        if not outlook.has_a_win and not count_unseen(start) and (loss := self._loss(log)):
            return loss
        if own.cost >= REAL_COST and (mistake := self._mistake(log, own)):
            return self._tell(mistake, own.verdict)
        return self._slide(log)

    def _slide(self, log: Log) -> Remark | None:
        # Face down, each estimate is a little too hopeful, so even good moves' costs would add up.
        recent = [
            each for each in self._priced if each.number > self._slide_from and not count_unseen(each.start)
        ]
        run = max((recent[first:] for first in range(len(recent))), key=_cost_of, default=[])
        if _cost_of(run) < SLIDE or not (mistakes := self._costliest(log, run, 1)):
            return None
        points = round(100 * _cost_of(run))
        slide = f"Your last {counted(len(run), 'step')} cost {points} points of chance between them."
        return self._tell(mistakes[0], f"{slide} {mistakes[0].own.name} cost the most.")

    def _loss(self, log: Log) -> Remark | None:
        """A remark, if the last move that was priced leaves a game that is proved lost."""
        solving = imported(_SOLVING)
        solver = solving.GameSolver(QUICK_NODES)
        last = self._priced[-1]
        if solver.decide(after(last.start, last.moves)).verdict != "unwinnable":
            return None
        suspects: list[Priced] = []
        for each in reversed(self._priced):
            if count_unseen(each.start):
                break
            suspects.insert(0, each)
            if self._outlooks.at(each.start).has_a_win:
                break
        bisection = solving.Bisection([each.start for each in suspects], solver)
        bisection.narrow()
        if bisection.first_lost == 0:
            self._lost.append(suspects[0].start.history)
            if self.may_have_a_losing_move(log.seen):
                return Remark("This game was already lost.")
            return Remark("This game was already lost. No move could have won it.")
        own = suspects[bisection.first_lost - 1]
        self._lost.append(own.history)
        if not self._outlooks.at(own.start).has_a_win and bisection.undecided:
            return Remark(f"The game is lost after move {own.number}, and may have been before it.")
        own = own._replace(after=0.0, lost=True)
        self._priced = [*(each for each in self._priced if each.number < own.number), own]
        return self._tell(self._beside_a_hint(log, own), own.verdict)

    def _beside_a_hint(self, log: Log, own: Priced) -> Mistake:
        board = log.back_to(own.number - 1).seen
        advice = self._advice(board)
        better = first_step(board, advice.moves)
        is_safe = (
            advice.wins
            or count_unseen(board)
            or (better and self._outlooks.after(board, advice.moves).has_a_win)
        )
        return Mistake(own, board, better if is_safe else [])

    def _mistake(self, log: Log, own: Priced) -> Mistake | None:
        """None if a hint would have done no better."""
        mistake = self._beside_a_hint(log, own)
        if own.lost:
            return mistake
        if not mistake.better:
            return None
        gain = self._outlooks.after(mistake.board, mistake.better).chance - own.after
        return mistake if gain >= LEAST_GAIN else None

    def _costliest(self, log: Log, priced: list[Priced], most: int) -> list[Mistake]:
        costly = [each for each in priced if each.lost or each.cost >= LEAST_GAIN]
        costly.sort(key=attrgetter("lost", "cost"), reverse=True)
        return list(islice(filter(None, (self._mistake(log, each) for each in costly)), most))

    def _tell(self, mistake: Mistake, verdict: str) -> Remark:
        has_tried = any(each.own.start.history == mistake.own.start.history for each in self.told)
        self.told.append(mistake)
        return Remark(" ".join(filter(None, [verdict, mistake.rule])), mistake, has_tried)

    def summary(self, log: Log, *, typed: bool) -> tuple[str, list[str]]:
        """A heading, if there is anything to say, and a line for each of the costliest moves that stand."""
        lines = []
        for mistake in self._costliest(log, self._priced, SUMMED_UP):
            answer = f"Better was to {mistake.answer(typed=typed)}" if mistake.better else ""
            lines.append(" ".join(filter(None, [mistake.own.verdict, mistake.rule, answer])))
        if lines:
            return f"Your costliest {'moves' if len(lines) > 1 else 'move'}:", lines
        return "No move of that win cost much." if log.board.won else "", []


def _cost_of(run: list[Priced]) -> float:
    return sum(each.cost for each in run)


def _decisions(log: Log) -> Iterator[tuple[Board, tuple[Move, ...]]]:
    """The moves up to each that turns a card or cannot be undone, and what was seen before them."""
    replay = Log(log.start)
    moves: list[Move] = []
    for written in log.written:
        if isinstance(written, Move):
            seen = replay.seen
            if not moves:
                start = seen.copy()
            moves.append(written)
            if any(turning_points(seen, [written])):
                yield start, tuple(moves)
                moves = []
        replay.add(written)
