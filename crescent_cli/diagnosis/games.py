"""A worker's part: one game's reshuffles, the chance that each decision gave away, and the losing move."""

import sys
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

from crescent_cli.advice.judging import Judged, judge, step_ends, tidied
from crescent_cli.engine.native.background import COMPILING
from crescent_cli.engine.native.jit import when_compiling
from crescent_cli.engine.network.evaluation import chance
from crescent_cli.game.board import Board, after, as_seen
from crescent_cli.game.moves import RESHUFFLE, Move
from crescent_cli.game.steps import find_step
from crescent_cli.policies.toolkit import score, steps
from crescent_cli.runs.groups import Group
from crescent_cli.runs.replay import Replay, Row, recreate
from crescent_cli.runs.workers.worker import prepared_player
from crescent_cli.solver.game_solver import GameSolver
from crescent_cli.solver.review import review

CLEAR = 0.02
"""In the chance of winning: what makes another choice clearly better."""
_BY_RULE = ("cleared_fewer", "left_fewer_moves", "dug_worse_pile")  # as in `Judged.points`


class Decision(NamedTuple):
    move: int  # the number of its last
    habit: str
    cost: float


def examine(player: bytes, seed: int, group: Group, rows: list[Row], nodes: int) -> list[dict[str, Any]]:
    with when_compiling(_say_compiling):
        return [_examine(recreate(prepared_player(player, False), seed, group, row), nodes) for row in rows]


@cache
def _say_compiling() -> None:
    print(COMPILING, file=sys.stderr)


def _examine(game: Replay, nodes: int) -> dict[str, Any]:
    found: dict[str, Any] = {"reshuffles": list(_reshuffles(game))}
    if not game.start.face_down:
        found["decisions"] = decisions = list(_decisions(game))
        found |= {} if game.final.won else _loss(game, decisions, nodes)
    return found


def _reshuffles(game: Replay) -> Iterator[dict[str, Any]]:
    board, moments = game.start.copy(), []
    for move in game.moves:
        if move == RESHUFFLE:
            moments.append((board.cards_left, find_step(as_seen(board)) is not None))
        board.play(move)
    for number, ((left, early), (later, _)) in enumerate(pairwise([*moments, (board.cards_left, False)]), 1):
        yield {"reshuffle": number, "cards_left": left, "early": early, "cleared": left - later}


def _decisions(game: Replay) -> Iterator[Decision]:
    """The score is made for positions in which the playbook's first rule has been followed."""
    start, board, began = tidied(game.start), game.start, 0
    for ended in step_ends(game.start, game.moves):
        ready, last = after(board, game.moves[began : ended - 1]), game.moves[ended - 1]
        own, board, began = judge(start, ready, [last]), after(ready, [last]), ended
        yield Decision(ended, *_weigh(start, own, own.end if own else board))
        start = own.end if own else tidied(board)
    if not game.final.won and (best := max(_options(start)[1:])):
        yield Decision(len(game.moves), "gave_up", best)


def _options(start: Board) -> tuple[list[Move], float, float]:
    """The engine's best step, its chance after that, and its chance after a reshuffle."""
    moves, stepping = next(((moves, chance(value)) for moves, value in steps(start)), ([], 0.0))
    return moves, stepping, 0.0 if start.why_illegal(RESHUFFLE) else chance(score(after(start, [RESHUFFLE])))


def _weigh(start: Board, own: Judged | None, end: Board) -> tuple[str, float]:
    """The kind of a step, or of a reshuffle if there is none, and the chance that it gave away."""
    (moves, stepping, reshuffling), kept = _options(start), chance(score(end))
    cost = max(stepping, reshuffling, kept) - kept
    if not own:
        return "reshuffled_early" if moves else "other", cost
    # Where both the moment and the step were wrong, the larger part of the cost names it.
    if cost >= CLEAR and reshuffling - stepping > stepping - kept:
        return "reshuffled_late", cost
    if own.anchor or not own.counts.left:
        return "moved_anchor" if own.anchor else "emptied_pile", cost
    if cost >= CLEAR and (best := judge(start, start, moves)):
        gaps = [theirs - ours for theirs, ours in zip(best.points, own.points, strict=True)]
        return _BY_RULE[gaps.index(max(gaps))] if max(gaps) > 0 else "other", cost
    return "other", cost


def _loss(game: Replay, decisions: list[Decision], nodes: int) -> dict[str, Any]:
    found = review(game.start, game.moves, nodes=nodes, shortening=False)
    if not (number := found.losing_move):
        return {"verdict": found.verdict}
    before, instead = found.board_after(number - 1), "unwinnable"
    if before.reshuffles and game.moves[number - 1] != RESHUFFLE:
        instead = GameSolver(nodes).decide(after(before, [RESHUFFLE])).verdict
    return {
        "verdict": found.verdict,
        "losing_move": number,
        "phase": before.history.count(RESHUFFLE),
        "habit": next((each.habit for each in decisions if each.move == number), "other"),
        "cause": found.cause,
        "reshuffle_instead": None if instead == "unknown" else instead == "winnable",
    }
