"""A game in progress, and the commands that a player can give."""

import re
import sys
from collections.abc import Callable
from pathlib import Path

from crescent_cli.cli.board_view import BoardView
from crescent_cli.cli.playing.advice import Adviser
from crescent_cli.cli.playing.progress import is_over
from crescent_cli.cli.playing.saving import Saver
from crescent_cli.cli.playing.typed_moves import resolve, typed_moves
from crescent_cli.errors import CrescentError, IllegalMoveError, InputError
from crescent_cli.game.board import Board
from crescent_cli.game.moves import RESHUFFLE, Move
from crescent_cli.notation.files import source_name
from crescent_cli.notation.moves import describe, format_moves, numbered_moves
from crescent_cli.notation.words import counted, quoted, tidy

SOLVE_SECONDS = 30
# Matched against the line as typed, since a file's name must not be tidied.
_SAVING = re.compile(r"\s*(?P<command>save|record)(?P<replace>!)?(?:\s(?P<name>.*))?", re.I | re.DOTALL)

HELP = f"""\
3-7, 3-upH, downS-12  move a card; several moves may share a line
7H, 7H 8H, 7H up      move a card by name, saying where if there is a choice
reshuffle, r          bring each pile's bottom card to its top
undo [N|all], u       reverse the last move, or the last N
hint, h               suggest a play
follow                play what the hint suggests
solve [SECONDS]       say whether the game can still be won ({SOLVE_SECONDS} s at most)
moves                 list the legal moves
history               list the moves so far
show                  draw the board again
save FILE             write the position as a board file
record FILE           write the moves so far as a move file
quit, q               leave"""

OVER = (
    "The game is over: no reshuffle is left, and any move that remains only goes round in circles.\n"
    "You can undo, or quit."
)


class Table:
    """Carries out what a player types, and prints the answers."""

    def __init__(self, board: Board, title: str, source: Path | None = None) -> None:
        """`source` is the board file that the game came from, which `save` may replace."""
        self.board = board
        self.open = True
        self._title = title
        self._view = BoardView(sys.stdout)
        self._adviser = Adviser()
        self._saver = Saver(source)
        self._commands: dict[str, Callable[[], None]] = {
            **dict.fromkeys(("hint", "h"), self._hint),
            **dict.fromkeys(("moves", "legal"), self._list_legal_moves),
            **dict.fromkeys(("show", "board"), self.show),
            **dict.fromkeys(("help", "?"), lambda: print(HELP)),
            **dict.fromkeys(("quit", "q", "exit"), self._quit),
            "follow": self._follow,
            "history": self._list_history,
            "restart": lambda: self._undo("all"),
        }

    def obey(self, line: str) -> None:
        """Carries out one line. A mistake is explained, and the game goes on."""
        before, problem = self.board.history, ""
        try:
            self._dispatch(line)
        except CrescentError as error:
            problem = str(error)
        if self.board.history != before:
            self.show()
        if problem:
            print(f"Error: {problem}")

    def _dispatch(self, line: str) -> None:
        name, _, argument = tidy(line).lower().partition(" ")
        if saving := _SAVING.fullmatch(line):
            self._save(saving["command"].lower(), saving["name"], replace=bool(saving["replace"]))
        elif name in ("undo", "u"):
            self._undo(argument)
        elif name == "solve":
            self._solve(argument)
        elif name in self._commands:
            if argument:
                raise InputError(f"{name} takes nothing after it")
            self._commands[name]()
        else:
            for word in typed_moves(line):
                self._play(resolve(self.board, word))

    def show(self) -> None:
        """Draws the board, and says so if the game has ended."""
        print()
        self._view.draw(self.board, self._title)
        print()
        if ending := self._ending():
            print(ending)

    def _ending(self) -> str | None:
        if self.board.won:
            return f"You won, in {counted(len(self.board.history), 'move')}! Type quit to leave."
        return OVER if is_over(self.board) else None

    def _play(self, move: Move) -> None:
        print(f"{len(self.board.history) + 1}. {move}: {describe(self.board, move)}")
        self.board.play(move)

    def _undo(self, argument: str) -> None:
        if not re.fullmatch(r"|all|0*[1-9][0-9]{0,17}", argument):
            raise InputError(f"undo takes a number of moves, or all, not {quoted(argument)}")
        played = len(self.board.history)
        if not played:
            raise IllegalMoveError("there is no move to undo")
        count = played if argument == "all" else min(int(argument or 1), played)
        undone = [self.board.undo() for _ in range(count)]
        note = f": {counted(self.board.reshuffles, 'reshuffle')} left" if RESHUFFLE in undone else ""
        print(f"Undid {undone[0] if count == 1 else counted(count, 'move')}{note}.")

    def _hint(self) -> None:
        moves = self._adviser.hint(self.board)
        if not moves:
            print(self._ending())
        elif moves == [RESHUFFLE] and not self._adviser.line_wins:
            print("Hint: reshuffle. No move of a card leads anywhere.")
        else:
            print(f"Hint: {' '.join(map(str, moves))}")
            print(*(f"  {line}" for line in numbered_moves(self.board, moves)), sep="\n")

    def _follow(self) -> None:
        moves = self._adviser.hint(self.board)
        if not moves:
            print(self._ending())
        for move in moves:
            self._play(move)

    def _solve(self, argument: str) -> None:
        if argument and not (re.fullmatch(r"[0-9]{1,6}(\.[0-9]+)?", argument) and float(argument)):
            raise InputError(f"solve takes a number of seconds, not {quoted(argument)}")
        if ending := self._ending():
            print(ending)
            return
        seconds = float(argument or SOLVE_SECONDS)
        if sys.stdin.isatty():
            print(f"Searching for up to {seconds:g} s. Ctrl-C stops the search.", flush=True)
        try:
            print(self._adviser.verdict(self.board, seconds))
        except KeyboardInterrupt:
            if not sys.stdin.isatty():
                raise
            print("\nThe search was stopped.")

    def _save(self, command: str, name: str | None, *, replace: bool) -> None:
        text = str(self.board) if command == "save" else format_moves(self.board.history)
        path = self._saver.write(command, name or "", text, replace=replace)
        print(f"Saved the {'board' if command == 'save' else 'moves'} to {source_name(str(path))}.")

    def _list_legal_moves(self) -> None:
        lines = [f"{move!s:<10} {describe(self.board, move)}" for move in self.board.legal_moves]
        print("\n".join(lines) or "No move is legal.")

    def _list_history(self) -> None:
        print(format_moves(self.board.history) or "No move has been played.")

    def _quit(self) -> None:
        self.open = False
