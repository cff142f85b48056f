"""What a tap or a drag means: moves to play, or a card that is now chosen."""

from collections.abc import Sequence
from dataclasses import replace

from crescent_cli.advice.digging import shortest_step
from crescent_cli.cli.playing.browser.cues import Cue, plan_cue, sentence
from crescent_cli.errors import IllegalMoveError
from crescent_cli.game.board import Board
from crescent_cli.game.moves import PILE_NUMBERS, Move, Place
from crescent_cli.game.placed import Placed, Spot, base_of, top_spot
from crescent_cli.notation.log import why_stuck
from crescent_cli.text import counted

Meaning = list[Move] | Cue | None
"""None puts the chosen card down again."""


def tap(board: Board, choice: Cue | None, place: Place, height: int | None) -> Meaning:
    """`height` is that of a covered card, and None for the top of the place."""
    if choice and choice.chosen and choice.chosen.place != place:
        if height is None or place in choice.targets:
            return drop(board, choice, place)
    elif choice and choice.chosen == _meant(board, place, height):
        return None
    choice = choose(board, place, height)
    if height is None and len(choice.targets) == 1 and not choice.plan:
        return [Move(place, choice.targets[0])]
    return choice


def _meant(board: Board, place: Place, height: int | None) -> Spot:
    """Every card under a base stands for that base, which gives a thumb a larger mark."""
    top = top_spot(board, place)
    if height is None or height not in range(top.height) or place not in PILE_NUMBERS:
        return top
    return Spot(place, max(height, base_of(board, int(place)).height))


def choose(board: Board, place: Place, height: int | None) -> Cue:
    """Lights up a card's targets, or else offers the step that moves it."""
    spot = _meant(board, place, height)
    if spot == top_spot(board, place):
        if targets := [move.target for move in board.legal_moves if move.source == place]:
            return Cue([f"Where should {board.top(place)} go?"], chosen=spot, targets=targets)
        why_not = why_stuck(board, place)
    else:
        why_not = f"no route was found that digs out {board.pile(place)[spot.height]}"
    if step := _step(board, spot):
        return _offering(board, spot, step)
    raise IllegalMoveError(why_not)


def drop(board: Board, choice: Cue | None, target: Place) -> Meaning:
    """Of the chosen card. If it can get there only by a step that was not on offer, it offers that."""
    if not choice or not (spot := choice.chosen) or spot.place == target:
        return choice
    move = Move(spot.place, target)
    if choice.plan and target in choice.targets:
        return list(choice.plan)
    is_on_top = spot == top_spot(board, spot.place)
    broken = board.why_illegal(move) if is_on_top else None
    if is_on_top and not broken:
        return [move]
    if step := _step(board, spot, target):
        return _offering(board, spot, step, f"{sentence(broken)} " if broken else "")
    raise IllegalMoveError(
        broken or f"no route was found that takes {board.pile(spot.place)[spot.height]} there"
    )


def _step(board: Board, spot: Spot, target: Place | None = None) -> list[Move]:
    if spot.place not in PILE_NUMBERS or not board.pile(spot.place):
        return []
    card = Placed(board.pile(spot.place)[spot.height], int(spot.place), spot.height)
    return shortest_step(board, card, lambda place, _: target in (None, place))


def _offering(board: Board, spot: Spot, step: Sequence[Move], lead: str = "") -> Cue:
    text = f"{lead}{board.pile(spot.place)[spot.height]} can go in a step of {counted(len(step), 'move')}:"
    return replace(plan_cue(text, step), chosen=spot, targets=[step[-1].target])
