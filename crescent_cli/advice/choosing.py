"""Which play to advise in one position. The engine is called in the background, so Ctrl-C ends the wait."""

from functools import partial
from typing import NamedTuple, cast

from crescent_cli import wording
from crescent_cli.advice.chances import REAL_COST, Outlooks, count_unseen
from crescent_cli.background import imported, in_background
from crescent_cli.game.board import Board, View
from crescent_cli.game.cards import UNSEEN
from crescent_cli.game.moves import RESHUFFLE, Move
from crescent_cli.game.placed import placed_piles
from crescent_cli.game.playback import after, positions
from crescent_cli.game.steps import find_step
from crescent_cli.policies.toolkit import steps

QUICK_NODES = 4_000
"""For a search that nobody asked for. It has no limit of time, so that its answer is always the same."""


class Advice(NamedTuple):
    moves: list[Move]
    """Empty only if the game has ended."""
    note: str = ""
    wins: bool = False
    """Whether the moves are a whole win, which the solver found."""
    lost: bool = False
    """Whether the game was proved lost before them."""


def choose(board: Board, outlooks: Outlooks) -> Advice:
    """`master`'s choice, unless playing on from it shows that it costs too much."""
    step = find_step(board)
    reshuffle = [] if board.why_illegal(RESHUFFLE) else [RESHUFFLE]
    if not step and not reshuffle:
        return Advice([])
    if count_unseen(board):
        return _from_view(cast(View, board), step or reshuffle)
    plays = [reshuffle]
    if step:
        advise = imported("crescent_cli.engine.master.policy").advise
        plays = [in_background(partial(advise, board.copy())) or step]  # the engine may miss the only step
    outlook = outlooks.after(board, plays[0])
    if not outlook.has_a_win or outlooks.at(board).chance - outlook.chance >= REAL_COST / 2:
        plays += [each.moves for each in in_background(partial(steps, board.copy()))]
        if reshuffle:
            plays.append(reshuffle)
        plays.sort(key=partial(outlooks.after, board), reverse=True)
    if outlooks.after(board, plays[0]).has_a_win:
        return Advice(plays[0], _note(board, plays[0], outlooks, has_step=bool(step)))
    return _by_searching(board, plays, outlooks, has_step=bool(step))


def _by_searching(board: Board, plays: list[list[Move]], outlooks: Outlooks, *, has_step: bool) -> Advice:
    """When no game was won after any of the plays, which come best first."""
    solving = imported("crescent_cli.solver.game_solver")
    solver = solving.GameSolver(QUICK_NODES)
    answer = solver.decide(board)
    if answer.verdict == "winnable":
        return Advice(solving.shorten(board, answer.moves), wins=True)
    if answer.verdict == "unwinnable":
        return Advice(plays[0], lost=True)
    hopeful = (moves for moves in plays if solver.decide(after(board, moves)).verdict != "unwinnable")
    moves = next(hopeful, plays[0])
    return Advice(moves, _note(board, moves, outlooks, has_step=has_step))


def _note(board: Board, moves: list[Move], outlooks: Outlooks, *, has_step: bool) -> str:
    if after(board, moves).won:
        return "That wins the game."
    estimate = f"The engine {_estimates(outlooks.after(board, moves).chance)}."
    if moves != [RESHUFFLE]:
        return estimate
    why = "That looks better than playing on." if has_step else "No move of a card leads anywhere."
    return f"{why} {estimate}"


def _estimates(chance: float) -> str:
    return f"estimates its chance of winning at {wording.chance(chance)}"


def _from_view(view: View, last_resort: list[Move]) -> Advice:
    advice = in_background(partial(imported("crescent_cli.engine.face_down.sampler").advise, view.copy()))
    note = f"From the cards seen, the engine {_estimates(advice.chance)}."
    if ignored := _under_unseen_cards(view):
        note += f" It does not use the cards that unseen ones cover: {ignored}."
    return Advice(_until_a_card_turns(view, advice.moves or last_resort), note)


def _under_unseen_cards(view: View) -> str:
    seen = (each for pile in placed_piles(view) for each in pile if each.card != UNSEEN)
    return ", ".join(str(each) for each in seen if UNSEEN in view.pile(each.pile)[each.height :])


def _until_a_card_turns(view: View, moves: list[Move]) -> list[Move]:
    """What should follow may depend on that card."""
    turning = (count for count, later in enumerate(positions(view, moves)) if later.turned)
    return moves[: next(turning, None)]
