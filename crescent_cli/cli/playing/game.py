"""A game in progress, as the terminal and the browser both play it. It prints nothing, and draws nothing."""

import copy
import os
import random
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from crescent_cli.advice.by_the_rules import gathering, tidying
from crescent_cli.advice.chances import count_unseen
from crescent_cli.advice.coach import Coach
from crescent_cli.errors import IllegalMoveError, InputError
from crescent_cli.game.board import Board, View
from crescent_cli.game.moves import RESHUFFLE, Move
from crescent_cli.game.rules import CARDS, Rules
from crescent_cli.game.steps import is_over
from crescent_cli.notation.files import STANDARD_INPUT
from crescent_cli.notation.games import dealt_games, game_title, is_dealt_name, split_game
from crescent_cli.notation.log import Log
from crescent_cli.notation.moves import Turn, move_file
from crescent_cli.text import counted, quoted

SOLVE_SECONDS = 30
LONGER = 4
"""Times the seconds that did not suffice, for another search."""
OVER = "The game is over: no reshuffle is left, and any move that remains only goes round in circles."
COMPANION_WELCOME = "Make each move in your own game too. You will be asked for each card that it turns."
HINTS_STILL_WORK = "A hint estimates your chance from the cards that you have seen."
PLAYS_BY_RULE: dict[str, Callable[[Board], list[Move]]] = {"tidy": tidying, "gather": gathering}
_RANDOM_DEALS = 1_000_000


class Game:
    def __init__(self, log: Log, name: str, *, coached: bool = False) -> None:
        """`name` is its GAME."""
        self.name = name
        origin = split_game(name)[0]
        self.deal = origin if is_dealt_name(origin) and dealt_games(origin, Rules()) else None
        """Its number, such as `42:17`, unless it came from a board."""
        self.source = Path(origin) if not self.deal and os.path.isfile(origin) else None
        """The board file that it came from."""
        self.start_files = {self.source.resolve()} if self.source else set()
        """The board files that hold its start."""
        self.coached = coached
        # A board that was typed or piped leaves no file to come back to.
        self._saved: list[Move | Turn] | None = None if origin == STANDARD_INPUT else log.written
        self.take_up(log)

    def take_up(self, log: Log) -> None:
        """Goes on with other cards or rules. What the adviser has found rests on those, so it starts anew."""
        self.log = log
        self.adviser = Coach(log.board.history)

    def snapshot(self) -> "Game":
        """For advice on another thread: the same adviser, and a log that later moves leave alone."""
        twin = copy.copy(self)
        twin.log = self.log.copy()
        return twin

    # ---- How it stands

    @property
    def title(self) -> str:
        return game_title(self.name)

    @property
    def is_companion(self) -> bool:
        """The game is being played elsewhere, and its cards become known as the player names them."""
        return isinstance(self.log.board, View)

    @property
    def ending(self) -> str:
        """A sentence, if the game is won or over."""
        board = self.log.seen
        if board.won:
            return f"You won, in {counted(len(board.history), 'move')}!"
        return OVER if not self.log.turned and is_over(board) else ""

    @property
    def question(self) -> str:
        """A sentence or two, if a turned card is still to be named."""
        if not self.log.turned:
            return ""
        first, *later = self.log.turned
        rest = f" Then {', '.join(map(str, later))}: several may share a line." if later else ""
        return f"Which card is on top of pile {first}?{rest}"

    def named(self, lead: str = "") -> Log:
        """The log, for whatever needs every top card. `lead` goes before the error."""
        if turned := self.log.turned:
            raise InputError(f"{lead}first name the card on top of pile {turned[0]}, as in 7H, or undo")
        return self.log

    def cannot_search(self, asker: str) -> str:
        """A sentence, if the solver would have to look at an unseen card."""
        if unseen := count_unseen(self.log.seen):
            return f"Unknown: {asker} needs every card, and you have not seen {unseen} of them."
        return ""

    # ---- Changes other than moves. Each returns what to tell the player.

    def name_card(self, turn: Turn) -> str:
        """Names a turned card, or corrects the name that was given to a top card."""
        top = self.log.seen.top(turn.pile)
        if self.is_companion and turn.pile not in self.log.turned and top not in (None, turn.card):
            self.take_up(self.log.corrected(turn))
            return f"Pile {turn.pile} shows {turn.card}, not {top}."
        self.log.add(turn)
        return f"Pile {turn.pile} shows {turn.card}."

    def undo(self, entries: int) -> list[str]:
        """So many, or as many as there are."""
        if not self.log.entries:
            raise IllegalMoveError("there is no move to undo")
        unseen = self.log.board.unseen
        undone = [each for _ in range(min(entries, len(self.log.entries))) for each in self.log.undo()]
        note = f": {counted(self.log.board.reshuffles, 'reshuffle')} left" if RESHUFFLE in undone else ""
        sentences = [f"Undid {_in_words(undone)}{note}."]
        if any(isinstance(each, Turn) for each in undone):
            self.take_up(self.log)
        elif not self.is_companion and self.log.board.unseen != unseen:
            sentences.append("What was turned lies face down again, and hints take it as unseen.")
        return sentences

    def redo(self, entries: int) -> str:
        if not self.log.undone:
            raise IllegalMoveError("there is no move to redo")
        redone = [each for _ in range(min(entries, len(self.log.undone))) for each in self.log.redo()]
        return f"Redid {_in_words(redone)}."

    # ---- Saving and leaving

    @property
    def record(self) -> str:
        """Its move file."""
        return move_file(self.log.start.rules, self.log.written)

    @property
    def is_unsaved(self) -> bool:
        return self.log.written != self._saved and not self.log.board.won

    def mark_saved(self) -> None:
        self._saved = self.log.written

    def mark_recorded(self) -> bool:
        """Its moves keep the game only if its start can be had again. Says whether they do."""
        is_kept = bool(self.deal or self.start_files)
        if is_kept:
            self.mark_saved()
        return is_kept

    def mark_unsaved(self) -> None:
        """Even with no move played, there is something to lose."""
        self._saved = None

    def another(self, deal: str) -> "Game":
        """That deal, or a random one, under the same rules."""
        rules = self.log.start.rules
        if self.source or self.log.start.cards_left != CARDS:
            # A part-played board does not say how many reshuffles its game began with.
            rules = replace(rules, reshuffles=Rules().reshuffles)
        deal = deal or random_game()
        dealt = dealt_games(deal, rules) if is_dealt_name(deal) and "=" not in deal else None
        if not dealt or len(dealt.numbers) > 1:
            raise InputError(f"a new game needs a deal such as 17, or nothing, not {quoted(deal)}")
        return Game(Log(next(dealt.boards())), deal, coached=self.coached)


def random_game() -> str:
    return str(random.randrange(_RANDOM_DEALS))


def _in_words(written: list[Move | Turn]) -> str:
    if len(written) == 1:
        return str(written[0])
    cards = sum(isinstance(each, Turn) for each in written)
    counts = (len(written) - cards, "move"), (cards, "named card")
    return " and ".join(counted(count, noun) for count, noun in counts if count)
