"""Which policies and strategies can play together, and under which rules."""

from crescent_cli.errors import InputError
from crescent_cli.game.rules import Rules
from crescent_cli.policies.builtin import Beam, Expert, Greedy, Master, Solver
from crescent_cli.policies.choices import Choice
from crescent_cli.policies.strategies import Lookahead, Opening, Own, ScoreGain

_ON_WHAT_IS_SEEN = "when-stuck, or a plug-in that scores board.sample(rng)"
# Why each needs the unseen cards, and the nearest thing that does not.
_PEEKERS: dict[type, tuple[str, str]] = {
    Greedy: ("digs by the card under each top card", "foundation-only, tips or sampler"),
    Expert: ("scores a step by every card in the piles", "sampler"),
    Master: ("scores a step by every card in the piles", "sampler"),
    Beam: ("plans the whole game from every card in the piles", "sampler with a higher effort"),
    Solver: ("searches with every card known", "sampler, or solve the same deals face up for the ceiling"),
    Lookahead: ("plays the game out on the true cards", _ON_WHAT_IS_SEEN),
    Own: ("is the solver's timing", "when-stuck"),
    ScoreGain: ("scores every card in the piles", _ON_WHAT_IS_SEEN),
}


def is_solver(policy: Choice) -> bool:
    return policy.origin is Solver


def peeks(choice: Choice) -> bool:
    """Whether it cannot play face down. A plug-in always can: it is given only the view."""
    return isinstance(choice.origin, type) and choice.origin in _PEEKERS


def refuse_if_senseless(policy: Choice, strategy: Choice, rules: Rules) -> None:
    for choice in (policy, strategy):
        if rules.face_down and peeks(choice):
            reason, alternative = _PEEKERS[choice.load()]
            raise InputError(f"{choice.origin.name} cannot play face down: it {reason}. Use {alternative}")
    if strategy.origin is Own and not is_solver(policy):
        raise InputError(
            f"{policy.origin.name} cannot play under the strategy own: only the solver times its own "
            "reshuffles. Leave own out; the solver gets it anyway"
        )
    if strategy.origin is Opening and int(strategy.values["count"]) > rules.reshuffles:
        raise InputError(
            f"{strategy.name} makes more reshuffles than the {rules.reshuffles} that the rules allow. "
            "Lower count, or raise --reshuffles"
        )
