"""The built-in policies that score a step by what a person can see. Their play is in `engine.minds.tips`."""

from typing import Any

from crescent_cli.policies.base import CompiledPolicy
from crescent_cli.policies.parameters import parameter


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


TIPS_POLICIES = (Tips,)
