"""Runs a player's plug-ins. Each deal gets a fresh start, and a failure gets a useful report."""

import contextlib
import logging
import shlex
import sys
from collections.abc import Callable
from itertools import pairwise
from typing import Any, TypeVar

from crescent_cli.books.book import Book, Source, board_of, rules_of, seed_and_deal
from crescent_cli.books.names import full_name, in_words
from crescent_cli.errors import InputError
from crescent_cli.game.board import Board
from crescent_cli.game.moves import RESHUFFLE
from crescent_cli.game.rules import Rules, rule_words
from crescent_cli.notation.games import is_dealt_name
from crescent_cli.policies.plain_game import BadDecisionError, shown
from crescent_cli.policies.players.base import Midgame, Player
from crescent_cli.policies.plugins.failures import PluginError, describe_failure, pass_on_ctrl_c
from crescent_cli.policies.plugins.generators import DealRandom, generators_restored, seed_generators
from crescent_cli.policies.plugins.instances import InstanceFactory
from crescent_cli.policies.plugins.loaded import Loaded, switch_to
from crescent_cli.policies.plugins.loading import PickledPlugin, Plugin
from crescent_cli.policies.registry import POLICY, STRATEGY, Role
from crescent_cli.text import counted

log = logging.getLogger(__name__)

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
        words += rule_words(rules_of(self.source, self.deal, self.rules))
        return f"Reproduce it, with a traceback, by: {shlex.join(['crescent', 'simulate', *words, '-v'])}"
