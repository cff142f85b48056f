"""What the terminal prints of hints, searches and the coach, with the words to type next."""

import re
import sys

from crescent_cli.advice.chances import count_unseen
from crescent_cli.advice.coach import Remark, warm_up
from crescent_cli.cli.playing.game import HINTS_STILL_WORK, LONGER, SOLVE_SECONDS, Game
from crescent_cli.cli.playing.terminal.help import wrapped
from crescent_cli.cli.progress import compiling_notice
from crescent_cli.errors import IllegalMoveError, InputError
from crescent_cli.game.moves import RESHUFFLE, Move
from crescent_cli.notation.log import Log
from crescent_cli.notation.moves import numbered_moves
from crescent_cli.text import quoted, spelled

_FOLLOW = "Hints now follow that line, and hint all shows it."


def ending(game: Game) -> str:
    board, ended = game.log.seen, game.ending
    if board.won:
        return f"{ended} Type new for another game, or quit."
    if not ended or not board.history:
        return ended
    return f"{ended}\nYou can {'' if count_unseen(board) else 'ask why, '}undo, start a new game or quit."


class Advising:
    """The advice for one game."""

    def __init__(self, game: Game) -> None:
        self._game = game
        self._summed_up: tuple[Move, ...] = game.log.board.history

    # ---- The coach

    def warm_up(self) -> None:
        if self._game.coached:
            with compiling_notice():
                warm_up(self._game.log.start)

    def remark(self, *, has_ended: bool) -> None:
        if self._game.coached:
            with compiling_notice():
                for remark in self._game.adviser.remarks(self._game.log):
                    _say(f"Coach: {remark.text}{self._offer(remark)}")
            if has_ended:
                self.sum_up()

    def _offer(self, remark: Remark) -> str:
        if not (mistake := remark.mistake):
            return self._way_back()
        offer = f" Type {_undo_command(self._game.log.back_to(mistake.own.number - 1))} to try again"
        if not mistake.better:
            return f"{offer}, or why for the reason."
        if remark.is_a_second_try:
            return f"{offer}. Better is to {mistake.answer(typed=True)}"
        return f"{offer}, or better for the answer."

    def _way_back(self) -> str:
        if self._game.adviser.may_have_a_losing_move(self._game.log.seen):
            return " Type why to find the move that lost it."
        return ""

    def sum_up(self) -> None:
        """When the game ends, or is left."""
        log = self._game.log
        if not self._game.coached or log.turned or log.board.history == self._summed_up:
            return
        self._summed_up = log.board.history
        with compiling_notice():
            heading, lines = self._game.adviser.summary(log, typed=True)
        if heading:
            print(f"Coach: {heading}")
        for line in lines:
            _say(f"- {line}", indent="  ")

    def better(self) -> None:
        """The answer to the last remark."""
        if not self._game.coached:
            raise InputError("better answers the coach, which needs --coach: type hint for a good play")
        told = self._game.adviser.told
        if not told or not (mistake := told[-1]).better:
            raise IllegalMoveError("the coach has no better move to show: type hint for a play from here")
        _say(f"The better play at move {mistake.own.number} is to {mistake.answer(typed=True)}")

    # ---- Hints

    def hint(self, argument: str) -> None:
        board = self._game.named().seen
        if argument not in ("", "all"):
            raise InputError(f"hint takes nothing after it, or all, not {quoted(argument)}")
        with compiling_notice():
            moves, note = self._game.adviser.hint(board, part="all" if argument else "some")
        note += self._way_back()
        if not moves:
            print(ending(self._game))
        elif moves == [RESHUFFLE]:
            _say(f"Hint: reshuffle. {note}")
        else:
            if not argument:
                print(f"Hint: {spelled(moves)}")
            for line in numbered_moves(board, moves, len(board.history) + 1):
                print(f"  {line}")
            if note:
                _say(note)

    def moves_to_follow(self) -> list[Move]:
        board = self._game.named().seen
        with compiling_notice():
            moves, _ = self._game.adviser.hint(board)
        if not moves:
            print(ending(self._game))
        elif warning := self._game.adviser.warning(board):
            print(warning + self._way_back())
        return moves

    # ---- Searches

    def solve(self, argument: str) -> None:
        board = self._game.named().seen
        if ended := ending(self._game):
            print(ended)
        elif seconds := self._begin_search("solve", argument):
            with compiling_notice():
                verdict, sentence = self._game.adviser.prospect(board, seconds)
            if verdict == "winnable":
                print(f"{sentence} {_FOLLOW}")
            elif verdict == "unwinnable":
                print(sentence + self._way_back())
            else:
                print(f"{sentence} Give it longer with: solve {seconds * LONGER:g}")

    def why(self, argument: str) -> None:
        log = self._game.named()
        if not (seconds := self._begin_search("why", argument)):
            return
        with compiling_notice():
            review, sentences, back = self._game.adviser.why(log, seconds)
        print("\n".join(sentences))
        if back and not back.undone:
            print(_FOLLOW)
        elif back and log.board.face_down:
            print("\n".join(review.numbered_win()))
        elif back:
            print(f"Type {_undo_command(back)} to go back there. Hints will then follow that line.")
        if review.undecided:
            print(f"Give it longer with: why {seconds * LONGER:g}")

    def _begin_search(self, command: str, argument: str) -> float | None:
        """Its seconds. None, after saying why, if there can be no search."""
        if argument and not (re.fullmatch(r"[0-9]{1,6}(\.[0-9]+)?", argument) and float(argument)):
            raise InputError(f"{command} takes a number of seconds, not {quoted(argument)}")
        if refusal := self._game.cannot_search(command):
            print(refusal)
            if command == "why" and not self._game.is_companion:
                print("To look at them all, record your moves and give them to `crescent review`.")
            else:
                print(HINTS_STILL_WORK)
            return None
        seconds = float(argument or SOLVE_SECONDS)
        if sys.stdin.isatty():
            print(f"Searching for up to {seconds:g} s. Ctrl-C stops the search.", flush=True)
        return seconds


def _undo_command(back: Log) -> str:
    """What to type to get to a game that `Log.back_to` gave."""
    return f"undo {len(back.undone)}" if len(back.undone) > 1 else "undo"


def _say(text: str, indent: str = "") -> None:
    """A terminal would break a long line inside a word. A program at a pipe wants it whole."""
    print(wrapped(text, indent) if sys.stdout.isatty() else text)
