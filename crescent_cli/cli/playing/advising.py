"""What `play` prints of hints, searches and the coach."""

import re
import sys
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from crescent_cli.advice.chances import count_unseen
from crescent_cli.advice.hints import Adviser
from crescent_cli.background import imported
from crescent_cli.cli.output import compiling_notice
from crescent_cli.cli.playing.help import SOLVE_SECONDS, wrapped
from crescent_cli.errors import InputError
from crescent_cli.game.board import View
from crescent_cli.game.moves import RESHUFFLE, Move
from crescent_cli.game.steps import is_over
from crescent_cli.notation.log import Log
from crescent_cli.notation.moves import numbered_moves
from crescent_cli.text import counted, quoted, spelled

if TYPE_CHECKING:
    from crescent_cli.advice.coach import Coach

OVER = "The game is over: no reshuffle is left, and any move that remains only goes round in circles."


def ending(log: Log) -> str | None:
    board = log.seen
    if board.won:
        return f"You won, in {counted(len(board.history), 'move')}! Type new for another game, or quit."
    if log.turned or not is_over(board):
        return None
    if not board.history:
        return OVER
    return f"{OVER}\nYou can {'' if count_unseen(board) else 'ask why, '}undo, start a new game or quit."


class Advising:
    """The advice for one game. What it has found rests on the cards, so a correction needs another."""

    def __init__(self, log: Log, *, coach: bool) -> None:
        self._coach: Coach | None = None
        if coach:
            self._coach = imported("crescent_cli.advice.coach").Coach(log.board.history)
        self._adviser = self._coach or Adviser()
        self._summed_up: tuple[Move, ...] = log.board.history

    def warm_up(self, log: Log) -> None:
        if self._coach:
            with compiling_notice():
                imported("crescent_cli.advice.coach").warm_up(log.start)

    def remark(self, log: Log, *, has_ended: bool) -> None:
        if self._coach:
            with compiling_notice():
                for remark in self._coach.remarks(log):
                    _say(f"Coach: {remark}")
            if has_ended:
                self.sum_up(log)

    def sum_up(self, log: Log) -> None:
        """When the game ends, or is left."""
        if not self._coach or log.turned or log.board.history == self._summed_up:
            return
        self._summed_up = log.board.history
        with compiling_notice():
            lines = self._coach.summary(log)
        if lines:
            print(f"Coach: Your costliest {'moves' if len(lines) > 1 else 'move'}:")
            for line in lines:
                _say(f"- {line}", indent="  ")
        elif log.board.won:
            print("Coach: No move of that win cost much.")

    def better(self) -> None:
        if not self._coach:
            raise InputError("better answers the coach, which needs --coach: type hint for a good play")
        _say(self._coach.answer())

    def hint(self, log: Log, argument: str) -> None:
        if argument not in ("", "all"):
            raise InputError(f"hint takes nothing after it, or all, not {quoted(argument)}")
        with compiling_notice():
            moves, note = self._adviser.hint(log.seen, whole=bool(argument))
        if not moves:
            print(ending(log))
        elif moves == [RESHUFFLE]:
            _say(f"Hint: reshuffle. {note}")
        else:
            if not argument:
                print(f"Hint: {spelled(moves)}")
            for line in numbered_moves(log.seen, moves, len(log.board.history) + 1):
                print(f"  {line}")
            if note:
                _say(note)

    def moves_to_follow(self, log: Log) -> list[Move]:
        with compiling_notice():
            moves, _ = self._adviser.hint(log.seen)
        if not moves:
            print(ending(log))
        elif warning := self._adviser.warning(log.seen):
            print(warning)
        return moves

    def solve(self, log: Log, argument: str) -> None:
        if ended := ending(log):
            print(ended)
        else:
            _search("solve", log, partial(self._adviser.verdict, log.seen), argument)

    def why(self, log: Log, argument: str) -> None:
        _search("why", log, partial(self._adviser.why, log), argument)


def _say(text: str, indent: str = "") -> None:
    """A terminal would break a long line inside a word. A program at a pipe wants it whole."""
    print(wrapped(text, indent) if sys.stdout.isatty() else text)


def _search(command: str, log: Log, answer: Callable[[float], str], argument: str) -> None:
    if argument and not (re.fullmatch(r"[0-9]{1,6}(\.[0-9]+)?", argument) and float(argument)):
        raise InputError(f"{command} takes a number of seconds, not {quoted(argument)}")
    if unseen := count_unseen(log.seen):
        print(f"Unknown: {command} needs every card, and you have not seen {unseen} of them.")
        if command == "why" and not isinstance(log.board, View):
            print("To look at them all, record your moves and give them to `crescent review`.")
        else:
            print("A hint estimates your chance from the cards that you have seen.")
        return
    seconds = float(argument or SOLVE_SECONDS)
    if sys.stdin.isatty():
        print(f"Searching for up to {seconds:g} s. Ctrl-C stops the search.", flush=True)
    with compiling_notice():
        print(answer(seconds))
