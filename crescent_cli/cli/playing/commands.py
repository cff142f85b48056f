"""A game in progress, and the commands that a player can give."""

import random
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path

from crescent_cli.advice.by_the_rules import gathering, tidying
from crescent_cli.advice.digging import dig, typed_step
from crescent_cli.cli.board_view import BoardView
from crescent_cli.cli.playing.advising import Advising, ending
from crescent_cli.cli.playing.help import help_on
from crescent_cli.cli.playing.streams import Saver
from crescent_cli.errors import CrescentError, IllegalMoveError, InputError
from crescent_cli.game.board import Board, View, with_rules
from crescent_cli.game.moves import RESHUFFLE, Move
from crescent_cli.game.rules import CARDS, Rules
from crescent_cli.notation.boards import format_board
from crescent_cli.notation.files import source_name
from crescent_cli.notation.games import UnknownGameError, dealt_games, game_title
from crescent_cli.notation.log import Log, typed_cards
from crescent_cli.notation.moves import (
    Turn,
    describe,
    format_moves,
    in_runs,
    move_file,
    refuse_side_lines,
    runs_played,
    typed_moves,
)
from crescent_cli.notation.words import tidy
from crescent_cli.text import counted, quoted

_RANDOM_DEALS = 1_000_000
# Matched against the line as typed, since a file's name must not be tidied.
_SAVING = re.compile(r"\s*(?P<command>save|record)(?P<replace>!)?(?:\s(?P<name>.*))?", re.I | re.DOTALL)


class InteractiveGame:
    """Carries out what a player types, and prints the answers."""

    def __init__(self, log: Log, title: str, source: Path | None = None, *, coach: bool = False) -> None:
        """`source` is the board file that the game came from, which `save` may replace."""
        self.open = True
        self.failed_to_save = False
        self._view = BoardView(sys.stdout)
        self._has_coach = coach
        self._is_the_first_game = True
        self._take_up(log, title, source)
        self._warned = ""  # the command that may leave the game unsaved, if it is the next one
        self._commands: dict[str, Callable[[], object]] = {
            **dict.fromkeys(("moves", "legal"), self._list_legal_moves),
            **dict.fromkeys(("show", "board"), lambda: self._draw(whole=True)),
            **dict.fromkeys(("quit", "q", "exit"), self._quit),
            **dict.fromkeys(("follow", "f"), self._follow),
            **dict.fromkeys(("tidy", "t"), lambda: self._play_by_rule(tidying, "tidy")),
            **dict.fromkeys(("gather", "g"), lambda: self._play_by_rule(gathering, "gather")),
            **dict.fromkeys(("better", "b"), lambda: self._advising.better()),
            "history": lambda: print(format_moves(self._log.written) or "No move has been played."),
            "restart": lambda: self._undo("all"),
        }
        self._commands_with_arguments: dict[str, Callable[[str], None]] = {
            **dict.fromkeys(("undo", "u"), self._undo),
            **dict.fromkeys(("hint", "h"), lambda argument: self._advising.hint(self._named, argument)),
            **dict.fromkeys(("help", "?"), lambda topic: print(help_on(topic, companion=self._is_companion))),
            "redo": self._redo,
            "dig": self._dig,
            "new": self._new,
            "solve": lambda argument: self._advising.solve(self._named, argument),
            "why": lambda argument: self._advising.why(self._named, argument),
        }

    def _take_up(self, log: Log, title: str, source: Path | None) -> None:
        self._log = log
        self._title = title
        self._is_a_deal = source is None and log.start.cards_left == CARDS
        self._saver = Saver(source)
        self._saved = log.written
        self._forget_advice()

    def _forget_advice(self) -> None:
        self._advising = Advising(self._log, coach=self._has_coach)

    @property
    def _named(self) -> Log:
        """The game, for a command that needs every top card."""
        self._require_named_cards()
        return self._log

    @property
    def _is_companion(self) -> bool:
        """The game is being played elsewhere, and its cards become known as the player names them."""
        return isinstance(self._log.board, View)

    def begin(self) -> None:
        self._advising.warm_up(self._log)
        print("Type a move such as 3-7 or 3-upH, a card such as 7H, or help.")
        if self._is_companion:
            print("Make each move in your own game too. You will be asked for each card that it turns.")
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
            self._advising.remark(self._log, has_ended=has_ended)
        if problem:
            print(f"Error: {problem}")
        if self.open:
            self._ask_for_cards()

    def start_from(self, start: Board) -> None:
        """Goes on with the same cards, under the rules of `start`, which is the first game's."""
        if not self._is_the_first_game:
            start = with_rules(self._log.start, **asdict(start.rules))
        if start != self._log.start:
            self._log = Log(start).replayed(self._log.entries)
            self._forget_advice()
            self._draw()

    def cancel(self) -> None:
        """After Ctrl-C, which may have come in the middle of a move."""
        undone = self._log.undone
        self._log = self._log.replayed(self._log.entries)
        self._log.undone = undone
        print("\nCancelled.", end=" ")
        if self._is_unsaved:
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
                    self._name_card(Turn.parse(word))
                else:
                    self._require_named_cards(f"{quoted(word)} was not played: ")
                    self._play(typed_step(self._log.seen, word))

    def _draw(self, *, whole: bool = False) -> bool:
        """Draws the board, and says so if the game has ended. Returns whether it has."""
        print()
        self._view.draw(self._log.seen, self._title, whole=whole)
        print()
        if ended := ending(self._log):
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
        self._play(dig(self._named.seen, pile, target))

    def _play_by_rule(self, rule: Callable[[Board], list[Move]], name: str) -> None:
        if moves := rule(self._named.seen):
            self._play(moves)
        else:
            print(f"There is nothing to {name}.")

    def _follow(self) -> None:
        moves = self._advising.moves_to_follow(self._named)
        self._announce(moves)
        for move in moves:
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
            self._forget_advice()
            print(f"Pile {turn.pile} shows {turn.card}, not {top}.")
        else:
            self._log.add(turn)
            print(f"Pile {turn.pile} shows {turn.card}.")

    def _undo(self, argument: str) -> None:
        count = _count("undo", argument, len(self._log.entries))
        unseen = self._log.board.unseen
        undone = [each for _ in range(count) for each in self._log.undo()]
        note = f": {counted(self._log.board.reshuffles, 'reshuffle')} left" if RESHUFFLE in undone else ""
        print(f"Undid {_in_words(undone)}{note}.")
        if any(isinstance(each, Turn) for each in undone):
            self._forget_advice()  # what it has proved may rest on those cards
        elif not self._is_companion and self._log.board.unseen != unseen:
            print("What was turned lies face down again, and hints take it as unseen.")

    def _redo(self, argument: str) -> None:
        count = _count("redo", argument, len(self._log.undone))
        print(f"Redid {_in_words([each for _ in range(count) for each in self._log.redo()])}.")

    # ---- Files and lists

    def _save(self, command: str, name: str | None, *, replace: bool) -> None:
        log = self._log
        text = format_board(log.board) if command == "save" else move_file(log.start.rules, log.written)
        try:
            path = self._saver.write(command, name or "", text, replace=replace)
        except CrescentError:
            self.failed_to_save = True
            raise
        self._saved = log.written
        print(f"Saved the {'board' if command == 'save' else 'moves'} to {source_name(str(path))}.")

    def _list_legal_moves(self) -> None:
        board = self._log.seen
        lines = [f"{move!s:<10} {describe(board, move)}" for move in board.legal_moves]
        print("\n".join(lines) or "No move is legal.")

    # ---- Leaving

    @property
    def _is_unsaved(self) -> bool:
        return self._log.written != self._saved and not self._log.board.won

    def _warn_of_unsaved_play(self, command: str, way_out: str) -> None:
        print(f"This game is not saved. Type save FILE to keep it, or {way_out} to leave without it.")
        self._warned = command

    def _leaves(self, command: str) -> bool:
        """On a terminal, an unsaved game is left only at the second asking."""
        if sys.stdin.isatty() and self._is_unsaved and not self._warned:
            self._warn_of_unsaved_play(command, f"{command} again")
            return False
        self._warned = ""
        self._advising.sum_up(self._log)
        return True

    def _quit(self) -> None:
        self.open = not self._leaves("quit")

    def _new(self, argument: str) -> None:
        """Under the same rules. A part-played board does not say how many reshuffles its game began with."""
        rules = self._log.start.rules
        if not self._is_a_deal:
            rules = replace(rules, reshuffles=Rules().reshuffles)
        game = argument or random_game()
        dealt = None
        with suppress(UnknownGameError):
            dealt = dealt_games(game, rules)
        if not dealt or len(dealt.numbers) > 1:
            raise InputError(f"new takes nothing after it, or a deal such as 17, not {quoted(argument)}")
        if self._leaves("new"):
            self._is_the_first_game = False
            self._take_up(Log(next(dealt.boards())), game_title(game), None)


def random_game() -> str:
    return str(random.randrange(_RANDOM_DEALS))


def _count(command: str, argument: str, most: int) -> int:
    """Of entries to undo or to redo."""
    if not re.fullmatch(r"|all|0*[1-9][0-9]{0,17}", argument):
        raise InputError(f"{command} takes a number of moves, or all, not {quoted(argument)}")
    if not most:
        raise IllegalMoveError(f"there is no move to {command}")
    return most if argument == "all" else min(int(argument or 1), most)


def _in_words(written: list[Move | Turn]) -> str:
    if len(written) == 1:
        return str(written[0])
    cards = sum(isinstance(each, Turn) for each in written)
    counts = (len(written) - cards, "move"), (cards, "named card")
    return " and ".join(counted(count, noun) for count, noun in counts if count)
