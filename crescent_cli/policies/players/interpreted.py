"""The players with a plug-in. Each deal gets a fresh start, and a failure gets a useful report."""

import contextlib
import logging
import shlex
import sys
from abc import abstractmethod
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise, repeat
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from crescent_cli.books.book import Book, Source, board_of, rules_of, seed_and_deal
from crescent_cli.books.names import full_name, in_words
from crescent_cli.errors import InputError
from crescent_cli.game.board import Board
from crescent_cli.game.moves import RESHUFFLE
from crescent_cli.game.outcomes import ENDS, NULL, OUTCOME, REFUSED, STALLED
from crescent_cli.game.playback import after
from crescent_cli.game.rules import Rules, changed_rules
from crescent_cli.notation.games import is_dealt_name
from crescent_cli.policies import toolkit
from crescent_cli.policies.choices import Choice
from crescent_cli.policies.plain_game import BadDecisionError, Game, shown
from crescent_cli.policies.players.base import Deals, Midgame, Player, Recording, Starting, driver_for
from crescent_cli.policies.plugins.failures import PluginError, describe_failure, pass_on_ctrl_c
from crescent_cli.policies.plugins.generators import DealRandom, generators_restored, seed_generators
from crescent_cli.policies.plugins.instances import InstanceFactory
from crescent_cli.policies.plugins.loaded import Loaded, switch_to
from crescent_cli.policies.plugins.loading import PickledPlugin, Plugin
from crescent_cli.policies.registry import POLICY, STRATEGY, Role
from crescent_cli.policies.strategies import Never, ScoreGain
from crescent_cli.text import counted

if TYPE_CHECKING:
    from crescent_cli.engine.deferred import Snapshot
    from crescent_cli.engine.driver import Driver

log = logging.getLogger(__name__)

_NEVER = Choice(Never, {})
Played = TypeVar("Played")


class PluginRunner:
    """Looks after a player's Python code, for one seed or book, and one set of rules."""

    def __init__(self, player: Player, source: Source, rules: Rules, midgame: Midgame | None = None) -> None:
        self.source = source
        self.rules = rules
        self.midgame = midgame
        self.moves_made = midgame.moves if midgame else ()
        self._choices = {POLICY: player.policy_choice, STRATEGY: player.strategy_choice}
        self._factories: dict[Role, InstanceFactory] = {}
        self._loaded: dict[Role, Loaded] = {}

    def apart(self, play: Callable[[], Played]) -> Played:
        """Plays some deals. It starts again if a plug-in turns out to carry anything from one to the next."""
        # Standard output is for results, which a stray print would corrupt.
        with generators_restored(), contextlib.redirect_stdout(sys.stderr):
            while True:
                try:
                    played = play()
                except PluginError:
                    if not self._must_play_again():
                        raise
                else:
                    if not self._must_play_again():
                        return played
                finally:
                    switch_to(None)

    def _must_play_again(self) -> bool:
        switch_to(None)
        answers = [loaded.must_play_again() for loaded in self._loaded.values()]
        return any(answers)

    def begin(self, deal: int) -> None:
        """Gives the plug-ins a fresh start, and seeds every generator for a deal."""
        self.deal = deal
        for role, choice in self._choices.items():
            if isinstance(choice.origin, Plugin):
                self._start_afresh(role, choice.origin)
        if self.rules.face_down:
            self.rng = DealRandom.from_top_cards(self.new_board())
        elif dealt := seed_and_deal(self.source, deal):
            self.rng = DealRandom.after_dealing(*dealt)
        else:
            self.rng = DealRandom.from_position(self.new_board())
        self._strategy_rng = self.rng.fork()
        seed_generators(self._strategy_rng.fork())

    def _start_afresh(self, role: Role, plugin: Plugin) -> None:
        try:
            if loaded := self._loaded.get(role) or plugin.loaded():
                self._loaded[role] = loaded
                if loaded.begin_deal():
                    self._factories.pop(role, None)
        except InputError as error:
            self._factories.pop(role, None)
            raise self.failure(role, 0, error) from error

    def new_board(self) -> Board:
        return self.midgame.start.copy() if self.midgame else board_of(self.source, self.deal, self.rules)

    def new(self, role: Role, **attributes: object) -> Any:
        """A fresh policy or strategy."""
        choice = self._choices[role]
        if loaded := self._loaded.get(role):
            switch_to(loaded)
        if role not in self._factories:
            self._factories[role] = InstanceFactory(choice.load(), choice.values)
        return self._factories[role].new(**attributes)

    def new_strategy(self) -> Callable[[Board, bool, int], bool]:
        """A fresh plug-in's `should_reshuffle`. It also takes the moves made, to report a failure."""
        ask = self._new_strategy()
        if self.midgame:
            self._show_the_game_so_far(self.midgame, ask)
        return ask

    def _show_the_game_so_far(self, game: Midgame, ask: Callable[[Board, bool, int], bool]) -> None:
        """Asks about each earlier decision and ignores the answer, so that the strategy remembers them."""
        board = self.new_board()
        for first, end in pairwise([*game.earlier, len(game.moves)]):
            if not board.reshuffles:
                return
            if not ask(shown(board), False, first) and game.moves[end - 1] == RESHUFFLE:
                ask(shown(board), True, first)
            for move in game.moves[first:end]:
                board._play_unchecked(move)  # the game has been replayed

    def _new_strategy(self) -> Callable[[Board, bool, int], bool]:
        try:
            strategy = self.new(STRATEGY, rng=self._strategy_rng)
        except BaseException as error:
            raise self.failure(STRATEGY, 0, error) from error

        def ask(board: Board, stuck: bool, moves: int) -> bool:
            try:
                return bool(strategy.should_reshuffle(board, stuck))
            except BaseException as error:
                raise self.failure(STRATEGY, moves, error) from error

        policy, own = self._loaded.get(POLICY), self._loaded.get(STRATEGY)
        if policy is None:
            return ask

        def ask_in_turn(board: Board, stuck: bool, moves: int) -> bool:
            switch_to(own)
            answer = ask(board, stuck, moves)
            switch_to(policy)
            return answer

        switch_to(policy)
        return ask_in_turn

    def failure(self, role: Role, moves: int, error: BaseException) -> PluginError:
        """The report that the plug-in in a role has failed, after so many moves of this deal."""
        pass_on_ctrl_c(error)
        choice = self._choices[role]
        game = in_words(self.source, [self.deal], with_seed=True)
        log.info("The %s %s failed on %s", role.noun, choice.name, game, exc_info=error)
        return PluginError(
            f"the {role.noun} {choice.origin.name} failed on {game} "
            f"at move {moves + 1}: {self._cause(role, error)}. {self._how_to_reproduce()}",
            self.deal,
        )

    def _cause(self, role: Role, error: BaseException) -> str:
        if isinstance(error, BadDecisionError):
            return f"it {error}"
        could_not_load = isinstance(error, InputError) and role not in self._factories
        return str(error) if could_not_load else describe_failure(error)

    def _how_to_reproduce(self) -> str:
        if self.moves_made:
            made = counted(len(self.moves_made), "move")
            return (
                f"As the baseline, it had taken the game over after {made}. For a traceback, diagnose with -v"
            )
        if isinstance(self.source, Book):
            game = full_name(self.source, self.deal, self.rules)
            if not is_dealt_name(game):
                return "For a traceback, simulate the same games with -v"
            keywords = f"games=[{game!r}]"
            words = [game]
        else:
            keywords = f"seed={self.source}, start={self.deal}, deals=1"
            words = ["--seed", str(self.source), "--start", str(self.deal), "--deals", "1"]
        if any(isinstance(choice.origin, PickledPlugin) for choice in self._choices.values()):
            return f"Reproduce it by calling simulate with the same players and rules, and {keywords}"
        for role, choice in self._choices.items():
            words += [role.option, choice.name]
        words += " ".join(changed_rules(rules_of(self.source, self.deal, self.rules))).split()
        return f"Reproduce it, with a traceback, by: {shlex.join(['crescent', 'simulate', *words, '-v'])}"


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
