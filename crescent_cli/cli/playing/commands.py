"""A game in progress, and the commands that a player can give."""

import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, cast

from crescent_cli.advice.hints import Adviser, count_unseen
from crescent_cli.background import imported
from crescent_cli.cli.board_view import BoardView
from crescent_cli.cli.output import compiling_notice
from crescent_cli.cli.playing.help import SOLVE_SECONDS, help_on
from crescent_cli.cli.playing.streams import Saver
from crescent_cli.errors import CrescentError, IllegalMoveError, InputError
from crescent_cli.game.board import Board, View
from crescent_cli.game.moves import RESHUFFLE, Move
from crescent_cli.game.steps import is_over
from crescent_cli.notation.boards import format_board
from crescent_cli.notation.files import source_name
from crescent_cli.notation.log import Log, resolve, typed_cards
from crescent_cli.notation.moves import (
    Turn,
    describe,
    format_moves,
    in_runs,
    move_file,
    numbered_moves,
    refuse_side_lines,
    runs_of,
    typed_moves,
)
from crescent_cli.notation.words import tidy
from crescent_cli.text import counted, quoted, spelled

if TYPE_CHECKING:
    from crescent_cli.advice.coach import Coach

# Matched against the line as typed, since a file's name must not be tidied.
_SAVING = re.compile(r"\s*(?P<command>save|record)(?P<replace>!)?(?:\s(?P<name>.*))?", re.I | re.DOTALL)

OVER = "The game is over: no reshuffle is left, and any move that remains only goes round in circles."


class InteractiveGame:
    """Carries out what a player types, and prints the answers."""

    def __init__(self, log: Log, title: str, source: Path | None = None, *, coach: bool = False) -> None:
        """`source` is the board file that the game came from, which `save` may replace."""
        self.open = True
        self.failed_to_save = False
        self._log = log
        self._title = title
        self._view = BoardView(sys.stdout)
        self._adviser: Adviser = imported("crescent_cli.advice.coach").Coach() if coach else Adviser()
        self._judged = len(log.board.history) if coach else None  # moves that the coach has seen
        self._saver = Saver(source)
        self._saved = log.entries.copy()
        self._warned = False  # that the game is unsaved, since the last other command
        self._commands: dict[str, Callable[[], None]] = {
            **dict.fromkeys(("moves", "legal"), self._list_legal_moves),
            **dict.fromkeys(("show", "board"), self._draw),
            **dict.fromkeys(("quit", "q", "exit"), self._quit),
            "follow": self._follow,
            "history": lambda: print(format_moves(self._log.entries) or "No move has been played."),
            "restart": lambda: self._undo("all"),
        }
        self._commands_with_arguments: dict[str, Callable[[str], None]] = {
            **dict.fromkeys(("undo", "u"), self._undo),
            **dict.fromkeys(("hint", "h"), self._hint),
            **dict.fromkeys(("help", "?"), lambda topic: print(help_on(topic, companion=self._is_companion))),
            "solve": self._solve,
            "why": lambda argument: self._search("why", self._adviser.why, argument),
        }

    @property
    def _is_companion(self) -> bool:
        """The game is being played elsewhere, and its cards become known as the player names them."""
        return isinstance(self._log.board, View)

    def begin(self) -> None:
        if self._judged is not None:
            with compiling_notice():
                imported("crescent_cli.advice.coach").warm_up()
        print("Type a move such as 3-7 or 3-upH, a card such as 7H, or help.")
        if self._is_companion:
            print("Make each move in your own game too. You will be asked for each card that it turns.")
        self._draw()
        self._ask_for_cards()

    def obey(self, line: str) -> None:
        """Carries out one line. A mistake is explained, and the game goes on."""
        if not line.strip():
            return
        before = self._log.entries.copy()
        problem = ""
        try:
            self._dispatch(line)
        except CrescentError as error:
            problem = str(error)
        if self._log.entries != before and not self._log.turned:
            self._draw()
            self._coach()
        if problem:
            print(f"Error: {problem}")
        if self.open:
            self._ask_for_cards()

    def start_from(self, start: Board) -> None:
        """Goes on with the same cards under other rules."""
        if start != self._log.start:
            self._log = Log(start).replayed(self._log.entries)
            self._adviser = type(self._adviser)()
            self._draw()

    def cancel(self) -> None:
        """After Ctrl-C, which may have come in the middle of a move."""
        self._log = self._log.replayed(self._log.entries)
        print("\nCancelled.", end=" ")
        if self._is_unsaved:
            self._warn_of_unsaved_play("quit")
        else:
            print("Type quit to leave.")
        self._ask_for_cards()

    def _dispatch(self, line: str) -> None:
        name, _, argument = tidy(line).lower().partition(" ")
        if self._commands.get(name) != self._quit:
            self._warned = False
        if saving := _SAVING.fullmatch(line):
            self._save(saving["command"].lower(), saving["name"], replace=bool(saving["replace"]))
        elif name in self._commands_with_arguments:
            self._commands_with_arguments[name](argument)
        elif name in self._commands:
            if argument:
                raise InputError(f"{name} takes nothing after it")
            self._commands[name]()
        else:
            refuse_side_lines(line)
            for word in typed_cards(line, self._log.turned) if self._log.turned else typed_moves(tidy(line)):
                if "=" in word:
                    self._name_card(Turn.parse(word))
                else:
                    self._require_named_cards(f"{quoted(word)} was not played: ")
                    self._play(resolve(self._log.seen, word))

    def _draw(self) -> None:
        """Draws the board, and says so if the game has ended."""
        print()
        self._view.draw(self._log.seen, self._title)
        print()
        if ending := self._ending():
            print(ending)

    def _ending(self) -> str | None:
        board = self._log.seen
        if board.won:
            return f"You won, in {counted(len(board.history), 'move')}! Type quit to leave."
        if self._log.turned or not is_over(board):
            return None
        if not board.history:
            return OVER
        return f"{OVER}\nYou can {'' if count_unseen(board) else 'ask why, '}undo or quit."

    # ---- Moves and turned cards

    def _play(self, move: Move, times: int = 1) -> None:
        run = in_runs([move] * times)
        print(f"{len(self._log.board.history) + 1}. {run}: {describe(self._log.seen, move, times)}")
        for _ in range(times):
            self._log.add(move)

    def _ask_for_cards(self) -> None:
        if turned := self._log.turned:
            first, *later = turned
            rest = f" Then {', '.join(map(str, later))}: several may share a line." if later else ""
            print(f"Which card is on top of pile {first}?{rest}")

    def _require_named_cards(self, lead: str = "") -> None:
        if turned := self._log.turned:
            raise InputError(f"{lead}first name the card on top of pile {turned[0]}, as in 7H, or undo")

    def _name_card(self, turn: Turn) -> None:
        top = self._log.seen.top(turn.pile)
        if self._is_companion and turn.pile not in self._log.turned and top not in (None, turn.card):
            self._log = self._log.corrected(turn)
            self._adviser = type(self._adviser)()
            print(f"Pile {turn.pile} shows {turn.card}, not {top}.")
        else:
            self._log.add(turn)
            print(f"Pile {turn.pile} shows {turn.card}.")

    def _undo(self, argument: str) -> None:
        if not re.fullmatch(r"|all|0*[1-9][0-9]{0,17}", argument):
            raise InputError(f"undo takes a number of moves, or all, not {quoted(argument)}")
        entries = len(self._log.entries)
        unseen = self._log.board.unseen
        if not entries:
            raise IllegalMoveError("there is no move to undo")
        count = entries if argument == "all" else min(int(argument or 1), entries)
        undone = [self._log.undo() for _ in range(count)]
        cards = sum(isinstance(entry, Turn) for entry in undone)
        counts = [counted(*each) for each in ((count - cards, "move"), (cards, "named card")) if each[0]]
        note = f": {counted(self._log.board.reshuffles, 'reshuffle')} left" if RESHUFFLE in undone else ""
        print(f"Undid {undone[0] if count == 1 else ' and '.join(counts)}{note}.")
        if cards:
            self._adviser = type(self._adviser)()  # what it has proved may rest on those cards
        elif not self._is_companion and self._log.board.unseen != unseen:
            print("What was turned lies face down again, and hints take it as unseen.")

    # ---- Advice

    def _coach(self) -> None:
        if self._judged is None:
            return
        judged = self._judged
        self._judged = len(self._log.board.history)
        with compiling_notice():
            for remark in cast("Coach", self._adviser).remarks(self._log.seen, judged):
                print(f"Coach: {remark}")

    def _hint(self, argument: str) -> None:
        if argument not in ("", "all"):
            raise InputError(f"hint takes nothing after it, or all, not {quoted(argument)}")
        self._require_named_cards()
        with compiling_notice():
            moves, note = self._adviser.hint(self._log.seen, whole=bool(argument))
        if not moves:
            print(self._ending())
        elif moves == [RESHUFFLE]:
            print(f"Hint: reshuffle. {note}")
        else:
            if not argument:
                print(f"Hint: {spelled(moves)}")
            lines = numbered_moves(self._log.seen, moves, len(self._log.board.history) + 1)
            print(*(f"  {line}" for line in lines), *filter(None, [note]), sep="\n")

    def _follow(self) -> None:
        self._require_named_cards()
        with compiling_notice():
            moves, _ = self._adviser.hint(self._log.seen)
        if not moves:
            print(self._ending())
        elif warning := self._adviser.warning(self._log.seen):
            print(warning)
        for move, times in runs_of(moves):
            self._play(move, times)

    def _solve(self, argument: str) -> None:
        if ending := self._ending():
            print(ending)
        else:
            self._search("solve", self._adviser.verdict, argument)

    def _search(self, command: str, answer: Callable[[Board, float], str], argument: str) -> None:
        if argument and not (re.fullmatch(r"[0-9]{1,6}(\.[0-9]+)?", argument) and float(argument)):
            raise InputError(f"{command} takes a number of seconds, not {quoted(argument)}")
        self._require_named_cards()
        if unseen := count_unseen(self._log.seen):
            print(f"Unknown: {command} needs every card, and you have not seen {unseen} of them.")
            if command == "why" and not self._is_companion:
                print("To look at them all, record your moves and give them to `crescent review`.")
            else:
                print("A hint estimates your chance from the cards that you have seen.")
            return
        seconds = float(argument or SOLVE_SECONDS)
        if sys.stdin.isatty():
            print(f"Searching for up to {seconds:g} s. Ctrl-C stops the search.", flush=True)
        with compiling_notice():
            print(answer(self._log.seen, seconds))

    # ---- Files and lists

    def _save(self, command: str, name: str | None, *, replace: bool) -> None:
        log = self._log
        text = format_board(log.board) if command == "save" else move_file(log.start.rules, log.entries)
        try:
            path = self._saver.write(command, name or "", text, replace=replace)
        except CrescentError:
            self.failed_to_save = True
            raise
        self._saved = self._log.entries.copy()
        print(f"Saved the {'board' if command == 'save' else 'moves'} to {source_name(str(path))}.")

    def _list_legal_moves(self) -> None:
        board = self._log.seen
        lines = [f"{move!s:<10} {describe(board, move)}" for move in board.legal_moves]
        print("\n".join(lines) or "No move is legal.")

    # ---- Leaving

    @property
    def _is_unsaved(self) -> bool:
        return self._log.entries != self._saved and not self._log.board.won

    def _warn_of_unsaved_play(self, way_out: str) -> None:
        print(f"This game is not saved. Type save FILE to keep it, or {way_out} to leave without it.")
        self._warned = True

    def _quit(self) -> None:
        if sys.stdin.isatty() and self._is_unsaved and not self._warned:
            self._warn_of_unsaved_play("quit again")
        else:
            self.open = False
