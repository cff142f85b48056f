"""What every kind of player can do."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from crescent_cli.game.moves import Move
from crescent_cli.game.rules import Rules
from crescent_cli.policies.choices import Choice

Deals = Collection[int] | np.ndarray
Starting = Callable[[int], None] | None
Recording = tuple[Any, list[Move]]


@dataclass(frozen=True)
class Player(ABC):
    """One policy with one reshuffle strategy. It survives pickling to a worker that shares no disk."""

    policy_choice: Choice
    strategy_choice: Choice
    prepared_for: Rules
    """The rules whose kernels `prepare` gets ready."""
    has_plugin: ClassVar[bool] = False

    @abstractmethod
    def prepare(self) -> None:
        """Compiles or loads the kernels that playing will need, so that workers do not each compile them."""

    @abstractmethod
    def play(self, seed: int, deals: Deals, rules: Rules, starting: Starting = None) -> np.ndarray:
        """The deals' `OUTCOME`s. With a plug-in, `starting` is told each deal, and `PluginError` may come."""

    @abstractmethod
    def record(self, seed: int, deal: int, rules: Rules) -> Recording:
        """One deal's outcome and moves."""

    @property
    def memory(self) -> int:
        """The bytes that a worker needs beyond the usual."""
        return 0

    def inherits_from(self, policy: str, policy_version: str) -> bool:
        """Whether the decided rows of that stored policy hold for this player too."""
        return False

    @property
    def policy(self) -> str:
        return self.policy_choice.name

    @property
    def reshuffle_strategy(self) -> str:
        return self.strategy_choice.name

    @property
    def policy_version(self) -> str:
        return self.policy_choice.version

    @property
    def strategy_version(self) -> str:
        return self.strategy_choice.version
