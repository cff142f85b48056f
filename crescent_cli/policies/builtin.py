"""The ladder of built-in policies. Their play is in `engine.minds`; any change to it needs a new version."""

from typing import Any

from crescent_cli.policies.base import MAX_MOVE_LIMIT, Configurable
from crescent_cli.policies.parameters import parameter


class CompiledPolicy(Configurable):
    """A built-in policy's name and parameters. numba is imported only once it plays."""

    move_limit = 2**31 - 1  # none: a policy whose games may never end makes it a parameter

    def new_mind(self) -> Any:
        """This policy for the engine: see `engine.minds`."""
        raise NotImplementedError


class RandomMoves(CompiledPolicy):
    """Makes any legal card move, each as likely as the next."""

    name = "random"
    version = "1"
    patience: int = parameter(
        50, "It is stuck after this many moves in a row that remove no chain.", low=1, high=MAX_MOVE_LIMIT
    )
    move_limit: int = parameter(2000, "A game ends after this many moves.", low=1, high=MAX_MOVE_LIMIT)

    def new_mind(self) -> Any:
        from crescent_cli.engine.minds.random_moves import RandomMind

        return RandomMind(self.patience)


class FoundationOnly(CompiledPolicy):
    """Plays to the foundations, and nowhere else."""

    name = "foundation-only"
    version = "1"

    def new_mind(self) -> Any:
        from crescent_cli.engine.minds.greedy import GreedyMind

        return GreedyMind(digs=False)


class Greedy(CompiledPolicy):
    """Plays to a foundation if it can, and otherwise makes the first move that uncovers a card."""

    name = "greedy"
    version = "1"

    def new_mind(self) -> Any:
        from crescent_cli.engine.minds.greedy import GreedyMind

        return GreedyMind(digs=True)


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
        import numpy as np

        from crescent_cli.engine.convert import new_record
        from crescent_cli.engine.minds.tips import TIPS_SIGHT, TipsMind
        from crescent_cli.engine.position import MOVE, POSITION
        from crescent_cli.engine.steps import MAX_DECISION, new_finder

        finder = new_finder(TIPS_SIGHT, bounce=self.bounce, takeback=self.take_back)
        scratch = new_record(POSITION), np.zeros(MAX_DECISION, MOVE)
        return TipsMind(finder, *scratch, self.keep_piles, self.free_ends, self.avoid_burying, self.anchor)


class Expert(CompiledPolicy):
    """Takes the step with the best learned score, and arranges the suits before a reshuffle."""

    name = "expert"
    version = "1"

    def new_mind(self) -> Any:
        from crescent_cli.engine.minds.strong import new_expert

        return new_expert()


class Beam(CompiledPolicy):
    """Plans the whole game with a beam search over steps, trading time for wins."""

    name = "beam"
    version = "1"
    width: int = parameter(8, "Positions kept after each step.", low=1, high=16384)

    def new_mind(self) -> Any:
        from crescent_cli.engine.minds.strong import new_beam

        return new_beam(self.width)


BUILTIN_POLICIES = (RandomMoves, FoundationOnly, Greedy, Tips, Expert, Beam)
