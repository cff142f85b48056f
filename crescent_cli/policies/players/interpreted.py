"""The players with a plug-in: as their policy, or as the strategy of a built-in one."""

from abc import abstractmethod
from collections.abc import Iterator
from functools import partial
from itertools import repeat
from typing import TYPE_CHECKING, Any

import numpy as np

from crescent_cli.books.book import Source, board_of, rules_of
from crescent_cli.game.board import Board
from crescent_cli.game.moves import RESHUFFLE
from crescent_cli.game.outcomes import ENDS, NULL, OUTCOME, REFUSED, STALLED
from crescent_cli.game.playback import after
from crescent_cli.game.rules import Rules
from crescent_cli.policies import toolkit
from crescent_cli.policies.choices import Choice
from crescent_cli.policies.plain_game import Game, shown
from crescent_cli.policies.players.base import Deals, Midgame, Player, Recording, Starting, driver_for
from crescent_cli.policies.players.runner import PluginRunner
from crescent_cli.policies.plugins.failures import PluginError
from crescent_cli.policies.registry import POLICY, STRATEGY
from crescent_cli.policies.strategies import Never, ScoreGain

if TYPE_CHECKING:
    from crescent_cli.engine.deferred import Snapshot
    from crescent_cli.engine.driver import Driver


_NEVER = Choice(Never, {})


class PluginPlayer(Player):
    has_plugin = True

    def prepare(self) -> None:
        names = {name for plugin in self.plugins for name in plugin.tools}
        if self.policy_choice.is_plugin and self.strategy_choice.origin is ScoreGain:
            names.add(toolkit.score.__name__)
        for tool in (toolkit.score, toolkit.steps):
            if tool.__name__ in names:
                tool(Board.deal(0))

    def play(self, source: Source, deals: Deals, rules: Rules, starting: Starting = None) -> np.ndarray:
        outcomes = np.zeros(len(deals), OUTCOME)
        runner = PluginRunner(self, source, rules)
        numbers = list(map(int, deals))

        def play_rows(rows: range) -> None:
            for row in rows:
                if starting:
                    starting(numbers[row])
                try:
                    outcomes[row], _ = self._play_deal(runner, numbers[row])
                except PluginError as error:
                    error.finished = outcomes[:row]
                    raise

        # The very first deal comes alone, in case two of them leave a plug-in's state as it was.
        rows = range(len(numbers))
        alone = 0 if all(plugin.is_checked for plugin in self.plugins) else 1
        for some_rows in filter(None, [rows[:alone], rows[alone:]]):
            runner.apart(partial(play_rows, some_rows))
        return outcomes

    def record(self, source: Source, deal: int, rules: Rules) -> Recording:
        runner = PluginRunner(self, source, rules)
        return runner.apart(lambda: self._play_deal(runner, int(deal)))

    def take_over(self, game: Midgame, rules: Rules) -> Recording:
        runner = PluginRunner(self, game.source, rules, game)
        outcome, moves = runner.apart(lambda: self._play_deal(runner, game.deal))
        return outcome, moves[len(game.moves) :]

    def _play_deal(self, runner: PluginRunner, deal: int) -> Recording:
        runner.begin(deal)
        return self._play_out(runner)

    @abstractmethod
    def _play_out(self, runner: PluginRunner) -> Recording:
        """Plays the deal that the runner has begun."""


class InterpretedPlayer(PluginPlayer):
    """A plug-in policy with any strategy, on the plain board."""

    def _play_out(self, runner: PluginRunner) -> Recording:
        board = after(runner.new_board(), runner.moves_made)
        try:
            game = Game(board, runner.new(POLICY), runner.rng)
            if self.strategy_choice.is_plugin:
                ask = runner.new_strategy()
                end = game.finish(
                    lambda _, stuck: ask(shown(board), stuck, len(runner.moves_made) + game.moves)
                )
            else:
                end = game.finish(runner.new(STRATEGY, game=game).should_reshuffle)
        except PluginError:
            raise
        except BaseException as error:
            raise runner.failure(POLICY, len(board.history), error) from error
        row = NULL, game.moves, end, board.cards_left, board.history.count(RESHUFFLE)
        return np.array([row], OUTCOME)[0], list(board.history)


class SteeredPlayer(PluginPlayer):
    """A built-in policy with a plug-in strategy.

    The policy's decisions do not depend on the strategy until that reshuffles. So the compiled driver plays
    a little way ahead, the strategy is asked about each snapshot, and a yes sends the driver back there.
    """

    def prepare(self) -> None:
        super().prepare()
        driver_for(self.policy_choice, _NEVER, 0, self.prepared_for)

    def _play_out(self, runner: PluginRunner) -> Recording:
        from crescent_cli.engine.deferred import BoardsAlong

        game = runner.midgame
        source, number = (game.positions, game.entry) if game else (runner.source, runner.deal)
        driver = driver_for(self.policy_choice, _NEVER, source, runner.rules)
        ask = runner.new_strategy()
        reshuffles = rules_of(source, number, runner.rules).reshuffles
        line = list(runner.moves_made)
        boards = BoardsAlong(line, partial(board_of, runner.source, runner.deal, runner.rules), runner.rules)
        driver.begin(source, number, len(line))
        while True:
            outcome = driver.play_ahead(line)
            for snapshot, stuck in _questions(driver, outcome) if reshuffles else ():
                if ask(boards.shown(snapshot, reshuffles), stuck, snapshot.moves):
                    del line[snapshot.moves :]
                    driver.reshuffle(snapshot)
                    reshuffles -= 1
                    break
            else:
                if outcome["end"] < len(ENDS):
                    return outcome, line


def _questions(driver: "Driver", outcome: Any) -> Iterator[tuple["Snapshot", bool]]:
    """Each snapshot that the strategy is asked about, and whether the policy has offered no move there."""
    *before_decisions, last = driver.snapshots()
    yield from zip(before_decisions, repeat(False))
    if outcome["end"] in (STALLED, REFUSED):
        yield last, True
