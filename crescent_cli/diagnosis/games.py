"""A worker's part: one game's reshuffles, the chance that each decision gave away, and the losing move."""

from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

from crescent_cli.advice.judging import Judged, judge, step_ends, tidied
from crescent_cli.books.book import Source
from crescent_cli.engine.native.events import when_compiling
from crescent_cli.engine.network.evaluation import chance
from crescent_cli.game.board import Board, as_seen
from crescent_cli.game.moves import RESHUFFLE, Move
from crescent_cli.game.playback import after, before_each
from crescent_cli.game.steps import find_step
from crescent_cli.policies.toolkit import score, steps
from crescent_cli.runs.groups import Group
from crescent_cli.runs.recreating import Replay, Row, checked, record
from crescent_cli.runs.workers.worker import say_compiling
from crescent_cli.solver.game_solver import GameSolver
from crescent_cli.solver.review import review_with

CLEAR = 0.02
"""In the chance of winning: what makes another choice clearly better."""
_solver = cache(GameSolver)  # setting one up costs as much as an easy review
_BY_RULE = ("cleared_fewer", "left_fewer_moves", "dug_worse_pile")  # as in `Judged.points`


Decision = tuple[int, str, float]
"""The number of its last move, a habit in it, and that habit's part of its cost."""


class _Outlook(NamedTuple):
    """The engine's chances."""

    board: Board
    playing_on: float
    reshuffling: float

    @property
    def best(self) -> float:
        return max(self.playing_on, self.reshuffling)


def examine(player: bytes, source: Source, group: Group, rows: list[Row], nodes: int) -> list[dict[str, Any]]:
    with when_compiling(say_compiling):
        games = (checked(record(player, source, group, row["deal"]), source, group, row) for row in rows)
        return [_examine(game, nodes) for game in games]


def _examine(game: Replay, nodes: int) -> dict[str, Any]:
    found: dict[str, Any] = {"reshuffles": list(_reshuffles(game))}
    if not game.start.face_down:
        found["decisions"] = decisions = list(_decisions(game))
        if not game.final.won:
            found |= _loss(game, decisions, nodes)
    return found


def _reshuffles(game: Replay) -> Iterator[tuple[int, int, bool, int]]:
    """Each one's number, the cards left, whether a step was possible, and the cards cleared after it."""
    played = before_each(game.start, game.moves)
    moments = [(at.cards_left, bool(find_step(as_seen(at)))) for move, at in played if move == RESHUFFLE]
    moments.append((game.final.cards_left, False))
    for number, ((left, early), (later, _)) in enumerate(pairwise(moments), start=1):
        yield number, left, early, left - later


def _decisions(game: Replay) -> Iterator[Decision]:
    """The score is made for positions in which the playbook's first rule has been followed."""
    board = game.start
    began = 0
    before = _outlook(tidied(game.start))
    for ended in step_ends(game.start, game.moves):
        ready = after(board, game.moves[began : ended - 1])
        last = game.moves[ended - 1]
        own = judge(before.board, ready, [last])
        board = after(ready, [last])
        began = ended
        now = _outlook(own.end if own else tidied(board))
        habits, cost = _weigh(before, own, now.best)
        yield from ((ended, habit, cost / len(habits)) for habit in habits)
        before = now
    if not game.final.won and (best := max(_best_step(before.board)[1], before.reshuffling)):
        yield len(game.moves), "gave_up", best


def _outlook(board: Board, known_score: float | None = None) -> _Outlook:
    reshuffling = 0.0 if board.why_illegal(RESHUFFLE) else chance(score(after(board, [RESHUFFLE])))
    return _Outlook(board, chance(score(board) if known_score is None else known_score), reshuffling)


def _best_step(board: Board) -> tuple[list[Move], float]:
    """A chance allows for a reshuffle next, or each step that put off a good one would lose it anew."""
    for moves, score_after in steps(board):
        return moves, _outlook(after(board, moves), score_after).best
    return [], 0.0


def _weigh(before: _Outlook, own: Judged | None, kept: float) -> tuple[list[str], float]:
    """The habits in a step, or in a reshuffle if there is none, and the chance that it gave away."""
    moves, stepping = _best_step(before.board) if before.playing_on or not own else ([], 0.0)
    cost = max(stepping, before.reshuffling, kept) - kept
    if not own:
        return ["reshuffled_early" if moves else "other"], cost
    # Where both the moment and the step were wrong, the larger part of the cost names it.
    if cost >= CLEAR and before.reshuffling - stepping > stepping - kept:
        return ["reshuffled_late"], cost
    habits = []
    if own.anchor:
        habits.append("moved_anchor")
    if own.counts.left == 0:
        habits.append("emptied_pile")
    if not habits and cost >= CLEAR and (best := judge(before.board, before.board, moves)):
        gaps = own.behind(best)
        if max(gaps) > 0:
            habits.append(_BY_RULE[gaps.index(max(gaps))])
    return habits or ["other"], cost


def _loss(game: Replay, decisions: list[Decision], nodes: int) -> dict[str, Any]:
    found = review_with(lambda: _solver(nodes), game.start, game.moves, for_a_person=False)
    if not (number := found.losing_move):
        return {"finding": found.verdict if found.verdict in ("unwinnable", "winnable") else "not_exact"}
    before = found.board_after(number - 1)
    instead = "unwinnable"
    if before.reshuffles and game.moves[number - 1] != RESHUFFLE:
        instead = _solver(nodes).decide(after(before, [RESHUFFLE])).verdict
    return {
        "finding": "exact",
        "losing_move": number,
        "phase": before.history.count(RESHUFFLE),
        "habit": next((habit for move, habit, _ in decisions if move == number), "other"),
        "cause": found.cause,
        "reshuffle_instead": None if instead == "unknown" else instead == "winnable",
    }
