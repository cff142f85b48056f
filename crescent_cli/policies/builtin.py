"""The ladder of built-in policies. Their play is in `engine.minds`; any change to it needs a new version."""

from typing import Any

from crescent_cli.policies.base import MAX_MOVE_LIMIT, CompiledPolicy
from crescent_cli.policies.parameters import parameter
from crescent_cli.policies.tips import TIPS_POLICIES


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
        from crescent_cli.engine.minds.greedy import FoundationMind

        return FoundationMind()


class Greedy(CompiledPolicy):
    """Plays to a foundation if it can, and otherwise makes the first move that uncovers a card."""

    name = "greedy"
    version = "1"

    def new_mind(self) -> Any:
        from crescent_cli.engine.minds.greedy import GreedyMind

        return GreedyMind()


class Expert(CompiledPolicy):
    """Takes the step with the best learned score, and arranges the suits before a reshuffle."""

    name = "expert"
    version = "1"
    uses_score = True

    def new_mind(self) -> Any:
        from crescent_cli.engine.minds.strong import new_expert

        return new_expert()


class Beam(CompiledPolicy):
    """Plans the whole game with a beam search over steps, trading time for wins."""

    name = "beam"
    version = "1"
    uses_score = True
    width: int = parameter(8, "Positions kept after each step.", low=1, high=16384)

    def new_mind(self) -> Any:
        from crescent_cli.engine.minds.strong import new_beam

        return new_beam(self.width)


class Sampler(CompiledPolicy):
    """Plays face down: plans up to the next card that is turned, trading time for wins."""

    name = "sampler"
    version = "1"
    needs_view = True
    effort: int = parameter(
        6, "Lines kept after each step, halved for each reshuffle left.", low=1, high=1024
    )

    def new_mind(self) -> Any:
        from crescent_cli.engine.face_down.sampler import new_sampler

        return new_sampler(self.effort)


BUILTIN_POLICIES = (RandomMoves, FoundationOnly, Greedy, *TIPS_POLICIES, Expert, Beam, Sampler)
