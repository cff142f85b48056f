"""The built-in policies' names and parameters. Any change to their play needs a new version."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from crescent_cli.game import playbook
from crescent_cli.policies.base import MAX_MOVE_LIMIT, CompiledPolicy, Configurable, parameters_of
from crescent_cli.policies.parameters import parameter
from crescent_cli.solver import limits

ANCHOR_POINTS = 100
MAX_POINTS = 10**6  # times `POINT` and the 96 * 96 of the tallest pile, eight times over, fits 63 bits
NO_LIMIT = 999  # more moves than any step has


class RandomMoves(CompiledPolicy):
    """Makes any legal card move, each as likely as the next."""

    name = "random"
    version = "1"
    patience: int = parameter(
        50, "It is stuck after this many moves in a row that remove no chain.", low=1, high=MAX_MOVE_LIMIT
    )
    move_limit: int = parameter(2000, "A game ends after this many moves.", low=1, high=MAX_MOVE_LIMIT)

    def compiled(self) -> Any:
        from crescent_cli.engine.policies import simple

        return simple.RandomMoves(self.patience)


class FoundationOnly(CompiledPolicy):
    """Plays to the foundations, and nowhere else."""

    name = "foundation-only"
    version = "1"

    def compiled(self) -> Any:
        from crescent_cli.engine.policies import simple

        return simple.FoundationOnly()


class Greedy(CompiledPolicy):
    """Plays to a foundation if it can, and otherwise makes the first move that uncovers a card."""

    name = "greedy"
    version = "1"

    def compiled(self) -> Any:
        from crescent_cli.engine.policies import simple

        return simple.Greedy()


class Tips(CompiledPolicy):
    """Follows the usual advice for this game, each piece of which can be switched off."""

    name = "tips"
    version = "1"
    keep_piles: bool = parameter(True, "Don't empty a pile.")
    free_ends: bool = parameter(True, "Keep the table's Aces and Kings free.")
    avoid_burying: bool = parameter(True, "Avoid burying a card that is needed soon.")
    bounce: bool = parameter(True, "Bounce neighbouring ranks between piles to dig.")
    take_back: bool = parameter(True, "Take cards back from the foundations to dig.")
    anchor: bool = parameter(False, "Keep an anchor in each suit, which is not usual advice.")

    def compiled(self) -> Any:
        on = Weighted(anchor=ANCHOR_POINTS)
        weights = {key: getattr(on, key) if getattr(self, key) else 0 for key in parameters_of(Tips)}
        return Weighted(**weights).compiled()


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
    anchor: float = _points(0, "Points off for each suit that would have no anchor with no reshuffle left.")
    clear_cards: float = _points(2, "Points for each card on the foundations.")
    movable: float = _points(0, "Points for each top card that has somewhere to go.")
    level: float = _points(0, "Points off for the square of each pile's height.")
    meet: float = _points(0, "Points for each suit whose two foundations show neighbours.")

    def compiled(self) -> Any:
        from crescent_cli.engine.policies.tips import new_tips

        return new_tips({key: getattr(self, key) for key in parameters_of(Weighted)})


def _rule(name: str) -> Any:
    return parameter(True, playbook.RULES[name])


class Playbook(CompiledPolicy):
    """Follows eight rules that a person can learn, each of which can be switched off."""

    name = "playbook"
    version = "2"
    tidy: bool = _rule("tidy")
    keep_anchors: bool = _rule("keep_anchors")
    keep_piles: bool = _rule("keep_piles")
    gather: bool = _rule("gather")
    reshuffle_first: bool = _rule("reshuffle_first")
    clear_cards: bool = _rule("clear_cards")
    keep_moving: bool = _rule("keep_moving")
    dig_deep: bool = _rule("dig_deep")
    add_up: bool = parameter(True, "Add up the last three rules' points. If off, take those rules in order.")
    reach: int = parameter(99, "The most moves that may prepare a step.", low=0, high=99)
    pin_anchors: bool = parameter(True, "If off, rule 2 only forbids moving the base of an anchor's chain.")
    gather_first: bool = parameter(
        True, "If off, rule 4 waits until no step is allowed, and has the whole reach."
    )
    sight: float = parameter(
        1.0, "It sees a step of k preparing moves with chance sight^k. Try 0.7.", low=0, high=1
    )
    slips: float = parameter(0.0, "The chance that it takes the second best step. Try 0.2.", low=0, high=1)
    look_hard: bool = parameter(True, "See every step before reshuffling or emptying a pile.")

    def compiled(self) -> Any:
        from crescent_cli.engine.policies.playbook.policy import new_playbook

        worth = playbook.POINTS if self.add_up else playbook.IN_ORDER
        points = playbook.Points(
            gained=worth.gained if self.clear_cards else 0,
            movable=worth.movable if self.keep_moving else 0,
            left=worth.left if self.dig_deep else 0,
            same_suit=worth.same_suit if self.dig_deep else 0,
        )
        return new_playbook({key: getattr(self, key) for key in parameters_of(Playbook)}, points)


class Expert(CompiledPolicy):
    """Takes the step with the best learned score, and arranges the suits before a reshuffle."""

    name = "expert"
    version = "1"
    uses_score = True

    def compiled(self) -> Any:
        from crescent_cli.engine.policies.strong import new_expert

        return new_expert()


class Master(CompiledPolicy):
    """Takes the first step whose learned score is good enough, and asks to reshuffle when that is better."""

    name = "master"
    version = "1"
    uses_score = True
    horizon: int = parameter(0, "Steps that it looks ahead when its score is low. Try 30.", low=0, high=250)

    def compiled(self) -> Any:
        from crescent_cli.engine.master.policy import new_master

        return new_master(self.horizon)


class Beam(CompiledPolicy):
    """Plans the whole game with a beam search over steps, trading time for wins."""

    name = "beam"
    version = "1"
    uses_score = True
    width: int = parameter(8, "Positions kept after each step.", low=1, high=16384)

    def compiled(self) -> Any:
        from crescent_cli.engine.policies.strong import new_beam

        return new_beam(self.width)


class Sampler(CompiledPolicy):
    """Plays face down: plans up to the next card that is turned, trading time for wins."""

    name = "sampler"
    version = "1"
    needs_view = True
    effort: int = parameter(
        6, "Lines kept after each step, halved for each reshuffle left.", low=1, high=1024
    )

    def compiled(self) -> Any:
        from crescent_cli.engine.face_down.sampler import new_sampler

        return new_sampler(self.effort)


class Solver(Configurable):
    """Searches for a win or a proof of loss, and times its own reshuffles."""

    name = "solver"
    version = "3"

    nodes: int = parameter(
        limits.DEFAULT_NODES, "A deal is unknown after this many nodes.", low=1, high=limits.MAX_NODES
    )
    memory: int = parameter(
        limits.DEFAULT_MEMORY // limits.MEGABYTE,
        "Megabytes that each worker's search may use.",
        low=limits.MIN_MEMORY // limits.MEGABYTE,
        high=limits.MAX_MEMORY // limits.MEGABYTE,
    )


class EarlierVersion(NamedTuple):
    settings: str
    """With these, and those that its rows spell out, today's policy plays as that version did."""
    defaults: Mapping[str, str]
    """Those that have changed since, as it had them."""


EARLIER_VERSIONS = {
    (Playbook.name, "1"): EarlierVersion("pin_anchors=off,gather_first=off", {"reach": "10"}),
}
BUILTIN_POLICIES = (
    RandomMoves,
    FoundationOnly,
    Greedy,
    Tips,
    Weighted,
    Playbook,
    Expert,
    Master,
    Beam,
    Sampler,
    Solver,
)
