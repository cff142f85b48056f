"""The built-in policies that score a step by what a person can see. Their play is in `engine.minds.tips`."""

from typing import Any

from crescent_cli.policies.base import CompiledPolicy, parameters_of
from crescent_cli.policies.parameters import parameter

ANCHOR_POINTS = 100
MAX_POINTS = 10**6  # times `POINT` and the 96 * 96 of the tallest pile, eight times over, fits 63 bits
NO_LIMIT = 999  # more moves than any step has


class Tips(CompiledPolicy):
    """Follows the usual advice for this game, each piece of which can be switched off."""

    name = "tips"
    version = "1"
    keep_piles: bool = parameter(True, "Don't empty a pile.")
    free_ends: bool = parameter(True, "Keep the table's Aces and Kings free.")
    avoid_burying: bool = parameter(True, "Avoid burying a card that is needed soon.")
    bounce: bool = parameter(True, "Bounce neighbouring ranks between piles to dig.")
    take_back: bool = parameter(True, "Take cards back from the foundations to dig.")
    anchor: bool = parameter(False, "Keep the anchor rule, which is not usual advice.")

    def new_mind(self) -> Any:
        on = Weighted(anchor=ANCHOR_POINTS)
        weights = {key: getattr(on, key) * getattr(self, key) for key in parameters_of(Tips)}
        return Weighted(**weights).new_mind()


def _points(default: float, description: str) -> Any:
    return parameter(float(default), description, low=-MAX_POINTS, high=MAX_POINTS)


def _limit(description: str) -> Any:
    return parameter(NO_LIMIT, description, low=0, high=NO_LIMIT)


class Weighted(CompiledPolicy):
    """Takes the step that earns the most points. At its defaults it plays as tips does."""

    name = "weighted"
    version = "1"
    # Round numbers that rank the pieces of advice, not tuned.
    keep_piles: float = _points(20, "Points for each pile that is not empty.")
    free_ends: float = _points(3, "Points for each Ace or King on top of a pile.")
    avoid_burying: float = _points(1, "Points off for each card on one that a foundation takes next.")
    bounce: int = _limit("The most moves from pile to pile that may prepare a step.")
    take_back: int = _limit("The most take-backs that may prepare a step.")
    anchor: float = _points(0, "Points off for each suit that breaks the anchor rule.")
    clear_cards: float = _points(2, "Points for each card on the foundations.")
    movable: float = _points(0, "Points for each top card that has somewhere to go.")
    level: float = _points(0, "Points off for the square of each pile's height.")
    meet: float = _points(0, "Points for each suit whose two foundations show neighbours.")

    def new_mind(self) -> Any:
        from crescent_cli.engine.minds.tips import new_tips

        return new_tips({key: getattr(self, key) for key in parameters_of(Weighted)})


TIPS_POLICIES = (Tips, Weighted)
