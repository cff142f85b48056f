"""The bridge from a built-in policy to its compiled mind. numba is imported only once one plays."""

import threading
from random import Random
from typing import TYPE_CHECKING, Any

from crescent_cli.game.board import Board
from crescent_cli.game.moves import Move
from crescent_cli.game.rules import Rules
from crescent_cli.policies.base import Policy, ReshuffleStrategy, parameters_of

if TYPE_CHECKING:
    import numpy as np


class _LastMind(threading.local):
    """A mind is megabytes of scratch space with no memory of any game, so each thread reuses its last."""

    key: object = None
    mind: Any = None


_last = _LastMind()


class CompiledPolicy(Policy):
    """Plays whole batches under a built-in strategy, or one decision at a time under a plug-in."""

    _game: "np.ndarray | None" = None

    def new_mind(self) -> Any:
        """This policy for the engine: see `engine.game`."""
        raise NotImplementedError

    def _mind(self) -> Any:
        key = (type(self), [getattr(self, name) for name in parameters_of(type(self))])
        if _last.key != key:
            _last.key, _last.mind = key, self.new_mind()
        return _last.mind

    def prepare(self) -> None:
        """Compiles what `play_batch` needs, or loads it from the cache."""
        from crescent_cli.policies.strategies import WhenStuck

        self._play(WhenStuck(), 0, [], Rules())

    def choose(self, board: Board, rng: Random) -> list[Move] | None:
        import numpy as np

        from crescent_cli.engine.convert import to_moves, to_position
        from crescent_cli.engine.game import GAME, next_decision

        first = self._game is None
        if self._game is None:
            self._game = np.zeros(1, GAME)
        game = self._game[0]
        game["pos"] = to_position(board)
        count = next_decision(game, self._mind(), first)
        return to_moves(game["decision"][:count]) or None

    def play_batch(self, strategy: ReshuffleStrategy, seed: int, deals: Any, rules: Rules) -> "np.ndarray":
        """An outcome for each deal."""
        return self._play(strategy, seed, deals, rules)[0]

    def record(
        self, strategy: ReshuffleStrategy, seed: int, deal: int, rules: Rules
    ) -> tuple[Any, list[Move]]:
        """One deal's outcome and moves."""
        from crescent_cli.engine.convert import to_moves

        length = self.play_batch(strategy, seed, [deal], rules)[0]["moves"]
        outcomes, line = self._play(strategy, seed, [deal], rules, length)
        return outcomes[0], to_moves(line)

    def _play(
        self, strategy: ReshuffleStrategy, seed: int, deals: Any, rules: Rules, recorded: int = 0
    ) -> "tuple[np.ndarray, np.ndarray]":
        import numpy as np

        from crescent_cli.engine import driver
        from crescent_cli.engine.convert import new_record
        from crescent_cli.engine.deals import new_dealer
        from crescent_cli.engine.position import MOVE
        from crescent_cli.game.outcomes import OUTCOME

        table = new_record(driver.TABLE)
        table["strategy"] = driver.STRATEGIES.index(strategy.name)
        table["number"] = getattr(strategy, "count", getattr(strategy, "tries", 0))
        table["move_limit"] = self.move_limit
        outcomes, line = np.zeros(len(deals), OUTCOME), np.zeros(recorded, MOVE)
        # Always a fresh array: a read-only or strided one would be compiled for anew.
        driver.play_batch(
            table, self._mind(), new_dealer(seed, rules), np.array(deals, np.int64), outcomes, line
        )
        return outcomes, line
