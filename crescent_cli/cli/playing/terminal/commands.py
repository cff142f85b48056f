"""The commands that a player can type."""

import re
import sys
from collections.abc import Callable
from dataclasses import asdict

from crescent_cli.advice.digging import dig, typed_step
from crescent_cli.cli.board_view import BoardView
from crescent_cli.cli.playing.game import COMPANION_WELCOME, PLAYS_BY_RULE, Game
from crescent_cli.cli.playing.terminal.advising import Advising, ending
from crescent_cli.cli.playing.terminal.help import help_on
from crescent_cli.cli.playing.terminal.streams import Saver
from crescent_cli.errors import CrescentError, InputError
from crescent_cli.game.board import Board, with_rules
from crescent_cli.game.moves import Move
from crescent_cli.notation.boards import format_board
from crescent_cli.notation.files import source_name
from crescent_cli.notation.log import Log, typed_cards
from crescent_cli.notation.moves import (
    Turn,
    describe,
    format_moves,
    in_runs,
    refuse_side_lines,
    runs_played,
    typed_moves,
)
from crescent_cli.notation.words import tidy
from crescent_cli.text import quoted

# Matched against the line as typed, since a file's name must not be tidied.
_SAVING = re.compile(r"\s*(?P<command>save|record)(?P<replace>!)?(?:\s(?P<name>.*))?", re.I | re.DOTALL)


class Terminal:
    """Carries out what a player types, and prints the answers."""

    def __init__(self, game: Game) -> None:
        self.open = True
        self.failed_to_save = False
        self._view = BoardView(sys.stdout)
        self._is_the_first_game = True
        self._take_up(game)
        self._warned = ""  # the command that may leave the game unsaved, if it is the next one
        self._commands: dict[str, Callable[[], object]] = {
            **dict.fromkeys(("moves", "legal"), self._list_legal_moves),
            **dict.fromkeys(("show", "board"), lambda: self._draw(whole=True)),
            **dict.fromkeys(("quit", "q", "exit"), self._quit),
            **dict.fromkeys(("follow", "f"), self._follow),
            **dict.fromkeys(("tidy", "t"), lambda: self._play_by_rule("tidy")),
            **dict.fromkeys(("gather", "g"), lambda: self._play_by_rule("gather")),
            **dict.fromkeys(("better", "b"), lambda: self._advising.better()),
            "history": lambda: print(format_moves(self._log.written) or "No move has been played."),
            "restart": lambda: self._undo("all"),
        }
        self._commands_with_arguments: dict[str, Callable[[str], None]] = {
            **dict.fromkeys(("undo", "u"), self._undo),
            **dict.fromkeys(("hint", "h"), lambda argument: self._advising.hint(argument)),
            **dict.fromkeys(
                ("help", "?"), lambda topic: print(help_on(topic, companion=self._game.is_companion))
            ),
            "redo": lambda argument: print(self._game.redo(_count("redo", argument))),
            "dig": self._dig,
            "new": self._new,
            "solve": lambda argument: self._advising.solve(argument),
            "why": lambda argument: self._advising.why(argument),
        }

    def _take_up(self, game: Game) -> None:
        self._game = game
        self._saver = Saver(game.source)
        self._advising = Advising(game)

    @property
    def _log(self) -> Log:
        return self._game.log

    def begin(self) -> None:
        self._advising.warm_up()
        print("Type a move such as 3-7 or 3-upH, a card such as 7H, or help.")
        if self._game.is_companion:
            print(COMPANION_WELCOME)
        self._draw()
        self._ask_for_cards()

    def obey(self, line: str) -> None:
        """Carries out one line. A mistake is explained, and the game goes on."""
        if not line.strip():
            return
        log = self._log
        entries = log.entries.copy()
        problem = ""
        try:
            self._dispatch(line)
        except CrescentError as error:
            problem = str(error)
        if (self._log is not log or log.entries != entries) and not self._log.turned:
            has_ended = self._draw()
            self._advising.remark(has_ended=has_ended)
        if problem:
            print(f"Error: {problem}")
        if self.open:
            self._ask_for_cards()

    def start_from(self, start: Board) -> None:
        """Goes on with the same cards, under the rules of `start`, which is the first game's."""
        if not self._is_the_first_game:
            start = with_rules(self._log.start, **asdict(start.rules))
        if start != self._log.start:
            self._game.take_up(Log(start).replayed(self._log.entries))
            self._draw()

    def cancel(self) -> None:
        """After Ctrl-C, which may have come in the middle of a move."""
        undone = self._log.undone
        self._game.log = self._log.replayed(self._log.entries)
        self._log.undone = undone
        print("\nCancelled.", end=" ")
        if self._game.is_unsaved:
            self._warn_of_unsaved_play("quit", "quit")
        else:
            print("Type quit to leave.")
        self._ask_for_cards()

    def _dispatch(self, line: str) -> None:
        name, _, argument = tidy(line).lower().partition(" ")
        if self._warned != ("quit" if self._commands.get(name) == self._quit else name):
            self._warned = ""
        if saving := _SAVING.fullmatch(line):
            self._save(saving["command"].lower(), saving["name"], replace=bool(saving["replace"]))
        elif name in self._commands_with_arguments:
            self._commands_with_arguments[name](argument)
        elif name in self._commands and not (argument and len(name) == 1):  # `T H` and `f 3` are moves
            if argument:
                raise InputError(f"{name} takes nothing after it")
            self._commands[name]()
        else:
            refuse_side_lines(line)
            for word in typed_cards(line, self._log.turned) if self._log.turned else typed_moves(tidy(line)):
                if "=" in word:
                    print(self._game.name_card(Turn.parse(word)))
                else:
                    log = self._game.named(f"{quoted(word)} was not played: ")
                    self._play(typed_step(log.seen, word))

    def _draw(self, *, whole: bool = False) -> bool:
        """Draws the board, and says so if the game has ended. Returns whether it has."""
        print()
        self._view.draw(self._log.seen, self._game.title, whole=whole)
        print()
        if ended := ending(self._game):
            print(ended)
        return bool(ended)

    # ---- Moves and turned cards

    def _play(self, moves: list[Move]) -> None:
        """As one entry."""
        self._announce(moves)
        self._log.add(*moves)

    def _announce(self, moves: list[Move]) -> None:
        for move, times, before in runs_played(self._log.seen, moves):
            print(f"{len(before.history) + 1}. {in_runs([move] * times)}: {describe(before, move, times)}")

    def _dig(self, argument: str) -> None:
        pile, _, target = "-".join(typed_moves(argument)).partition("-")
        self._play(dig(self._game.named().seen, pile, target))

    def _play_by_rule(self, name: str) -> None:
        if moves := PLAYS_BY_RULE[name](self._game.named().seen):
            self._play(moves)
        else:
            print(f"There is nothing to {name}.")

    def _follow(self) -> None:
        moves = self._advising.moves_to_follow()
        self._announce(moves)
        for move in moves:
            self._log.add(move)

    def _ask_for_cards(self) -> None:
        if question := self._game.question:
            print(question)

    def _undo(self, argument: str) -> None:
        print("\n".join(self._game.undo(_count("undo", argument))))

    # ---- Files and lists

    def _save(self, command: str, name: str | None, *, replace: bool) -> None:
        text = format_board(self._log.board) if command == "save" else self._game.record
        try:
            path = self._saver.write(command, name or "", text, replace=replace)
        except CrescentError:
            self.failed_to_save = True
            raise
        print(f"Saved the {'board' if command == 'save' else 'moves'} to {source_name(str(path))}.")
        if command == "save" and not self._log.written:
            self._game.start_files.add(path.resolve())
        else:
            self._game.start_files.discard(path.resolve())
        if command == "save":
            self._game.mark_saved()
        elif not self._game.mark_recorded() and sys.stdin.isatty():
            print("No file holds the board that they start from. To keep it: undo all, save FILE, redo all.")

    def _list_legal_moves(self) -> None:
        board = self._log.seen
        lines = [f"{move!s:<10} {describe(board, move)}" for move in board.legal_moves]
        print("\n".join(lines) or "No move is legal.")

    # ---- Leaving

    def _warn_of_unsaved_play(self, command: str, way_out: str) -> None:
        print(f"This game is not saved. Type save FILE to keep it, or {way_out} to leave without it.")
        self._warned = command

    def _leaves(self, command: str) -> bool:
        """On a terminal, an unsaved game is left only at the second asking."""
        if sys.stdin.isatty() and self._game.is_unsaved and not self._warned:
            self._warn_of_unsaved_play(command, f"{command} again")
            return False
        self._warned = ""
        self._advising.sum_up()
        return True

    def _quit(self) -> None:
        self.open = not self._leaves("quit")

    def _new(self, argument: str) -> None:
        game = self._game.another(argument)
        if self._leaves("new"):
            self._is_the_first_game = False
            self._take_up(game)


def _count(command: str, argument: str) -> int:
    """Of entries to undo or to redo."""
    if not re.fullmatch(r"|all|0*[1-9][0-9]{0,17}", argument):
        raise InputError(f"{command} takes a number of moves, or all, not {quoted(argument)}")
    return sys.maxsize if argument == "all" else int(argument or 1)
