"""What every kind of player can do, and the two with no plug-in, which hand batches to compiled code."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

import numpy as np

from crescent_cli.books.book import Book, Source, seed_of
from crescent_cli.game.board import Board
from crescent_cli.game.moves import Move
from crescent_cli.game.outcomes import ENDS
from crescent_cli.game.rules import Rules
from crescent_cli.policies.choices import Choice
from crescent_cli.policies.parameters import Spelling
from crescent_cli.policies.plugins.loading import Plugin
from crescent_cli.solver.limits import MEGABYTE

if TYPE_CHECKING:
    from crescent_cli.engine.driver import Driver
    from crescent_cli.solver.batch import DealSolver

Deals = Sequence[int] | np.ndarray
Starting = Callable[[int], None] | None
Recording = tuple[Any, list[Move]]
TAKEOVER_NODES = 5_000
"""The solver's limit in another player's game, where positions on the edge of a loss are common and hard."""


class Midgame(NamedTuple):
    """A game that another player has begun."""

    source: Source
    deal: int
    start: Board
    moves: Sequence[Move]
    """Those made so far."""
    earlier: Sequence[int]
    """How many of them came before each of the decisions so far."""
    positions: Book
    """Its entries are the positions before those decisions, and then the present one."""

    @property
    def entry(self) -> int:
        return len(self.earlier)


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
    def play(self, source: Source, deals: Deals, rules: Rules, starting: Starting = None) -> np.ndarray:
        """The games' `OUTCOME`s. With a plug-in, `starting` is told each one, and `PluginError` may come."""

    @abstractmethod
    def record(self, source: Source, deal: int, rules: Rules) -> Recording:
        """One deal's outcome and moves."""

    @abstractmethod
    def take_over(self, game: Midgame, rules: Rules) -> Recording:
        """Plays a game out. Gives the outcome, whose end alone counts, and the moves that it added."""

    @property
    def memory(self) -> int:
        """The bytes that a worker needs beyond the usual."""
        return 0

    def inherits_from(self, policy: str, version: str) -> bool:
        """Whether the decided rows of that stored policy hold for this player too."""
        return False

    @property
    def plugins(self) -> list[Plugin]:
        origins = self.policy_choice.origin, self.strategy_choice.origin
        return [origin for origin in origins if isinstance(origin, Plugin)]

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


class CompiledPlayer(Player):
    """A built-in policy with a built-in strategy."""

    def prepare(self) -> None:
        driver_for(self.policy_choice, self.strategy_choice, 0, self.prepared_for)

    def play(self, source: Source, deals: Deals, rules: Rules, starting: Starting = None) -> np.ndarray:
        return driver_for(self.policy_choice, self.strategy_choice, source, rules).play(source, deals)

    def record(self, source: Source, deal: int, rules: Rules) -> Recording:
        return self._play_out(source, deal, rules, moves_made=0)

    def take_over(self, game: Midgame, rules: Rules) -> Recording:
        return self._play_out(game.positions, game.entry, rules, len(game.moves))

    def _play_out(self, source: Source, deal: int, rules: Rules, moves_made: int) -> Recording:
        driver = driver_for(self.policy_choice, self.strategy_choice, source, rules)
        line: list[Move] = []
        driver.begin(source, deal, moves_made)
        while (outcome := driver.play_ahead(line))["end"] >= len(ENDS):
            pass
        return outcome, line


def driver_for(policy: Choice, strategy: Choice, source: Source, rules: Rules) -> "Driver":
    """This thread's compiled driver for two built-in choices."""
    return _driver(policy, strategy, seed_of(source), rules, threading.get_ident())


@lru_cache(maxsize=2)
def _driver(policy: Choice, strategy: Choice, seed: int | None, rules: Rules, _thread: int) -> "Driver":
    """A driver is megabytes of scratch space, so those of the last player and its baseline are reused."""
    from crescent_cli.engine.dealer import new_dealer
    from crescent_cli.engine.driver import Driver
    from crescent_cli.engine.face_down.view import face_down

    built = policy.load()(**policy.values)
    compiled = built.compiled()
    settings = {"move_limit": built.move_limit, **strategy.values}
    dealer = new_dealer(seed, rules)
    if rules.face_down or built.needs_view:
        compiled = face_down(compiled, dealer)
    return Driver(compiled, dealer, strategy.origin.name, settings, scores=built.uses_score)


class SolverPlayer(Player):
    """The solver, which times its own reshuffles."""

    def prepare(self) -> None:
        self._solver(0, Rules())

    def play(self, source: Source, deals: Deals, rules: Rules, starting: Starting = None) -> np.ndarray:
        return self._solver(source, rules).outcomes(deals)

    def record(self, source: Source, deal: int, rules: Rules) -> Recording:
        return self._solver(source, rules).record(deal)

    def take_over(self, game: Midgame, rules: Rules) -> Recording:
        nodes = min(self._nodes, TAKEOVER_NODES) if game.moves else self._nodes
        return self._solver(game.positions, rules, nodes).record(game.entry)

    def _solver(self, source: Source, rules: Rules, nodes: int | None = None) -> "DealSolver":
        from crescent_cli.solver.batch import DealSolver

        return DealSolver(source, rules, nodes or self._nodes, self.memory)

    @property
    def memory(self) -> int:
        return int(self.policy_choice.values["memory"]) * MEGABYTE

    @property
    def _nodes(self) -> int:
        return int(self.policy_choice.values["nodes"])

    def inherits_from(self, policy: str, version: str) -> bool:
        """It does from this same search with a smaller budget. Memory shapes the search."""
        theirs = Spelling.parse(policy)
        ours = Spelling.parse(self.policy)
        same = theirs.without(["nodes"]) == ours.without(["nodes"]) and version == self.policy_version
        nodes = theirs.parameters.get("nodes", "")
        return same and nodes.isdecimal() and int(nodes) < self._nodes
