"""`crescent_cli.replay`: finds a row of a run, and has its player play it again."""

import functools
import os
import pickle
import re
import warnings
from dataclasses import asdict
from pathlib import Path

from crescent_cli.books.book import Book, only
from crescent_cli.books.names import NameIndex, in_words
from crescent_cli.books.starts import to_start
from crescent_cli.errors import InputError
from crescent_cli.game.board import Board, with_rules
from crescent_cli.game.shuffle import MAX_NUMBER
from crescent_cli.notation.games import is_dealt_name, split_game
from crescent_cli.notation.inputs import load_game
from crescent_cli.notation.settings import require_agreement
from crescent_cli.policies.players import Player, is_earlier_solver
from crescent_cli.runs.groups import Group
from crescent_cli.runs.labels import Labels
from crescent_cli.runs.lookup import resolve_group
from crescent_cli.runs.recreating import Replay, Row, as_row, checked, record, solved_anew
from crescent_cli.runs.storage.files import JOURNALS, MANIFEST
from crescent_cli.runs.storage.journal import Chunk
from crescent_cli.runs.storage.parts import ROW_GROUP_ROWS
from crescent_cli.runs.storage.reading import Run, open_run, united
from crescent_cli.runs.stored_players import require_same_inputs, stored_player
from crescent_cli.runs.workers.calls import OneWorker, surroundings
from crescent_cli.text import listed, quoted

_BLOCKS_KEPT = 32  # of 2 MB each
_RUNS_KEPT = 4


class Replayer:
    """The games of one open run. It keeps the rows that it has read and the players that it has built."""

    def __init__(self, run: Run, trust_code: bool = False) -> None:
        self.run = run
        self.labels = Labels(run.groups, run.defaults)
        self._named = functools.cache(functools.partial(resolve_group, self.labels))
        self._player = functools.cache(functools.partial(stored_player, run, trust_code=trust_code))
        self.worker = OneWorker()
        self._names = functools.cache(NameIndex)
        self._positions = functools.cache(Book.by_position)
        self._block = functools.lru_cache(_BLOCKS_KEPT)(self._read_block)

    def find(self, game: int | str | Board, group_name: str | None) -> tuple[Group, Row]:
        """The row for a GAME. A group's name is needed only if several have played that game."""
        run = self.run
        number = self._index(str(game)) if run.book is None else self._entry(run.book, game)
        groups = run.groups if group_name is None else [self._named(group_name)]
        rows = {group: row for group in groups if (row := self.row(group, number))}
        what = in_words(run.source, [number])
        if len(rows) > 1:
            raise InputError(
                f"{what} has {len(rows)} rows in {run.path}. "
                f"Pick one with --group (group= in Python): {self.labels.listing(rows)}"
            )
        if not rows:
            spans = {f"{span[0]} to {span[-1]}": None for group in groups for span in run.counted(group)}
            whose = "" if group_name is None else f" under {groups[0]}"
            has_deals = spans and run.book is None
            advice = (
                f"It has deals {listed(list(spans))}" if has_deals else "Run `crescent simulate` to fill it"
            )
            raise InputError(f"{run.path} has no row for {what}{whose}. {advice}")
        return rows.popitem()

    def recreate(self, group: Group, row: Row) -> Replay:
        """Plays a row's game again. Raises `CrescentError` unless player and board agree with the row."""
        player = self.player(group)
        source = only(self.run.source, [row["deal"]])
        if is_earlier_solver(group.policy, group.policy_version):
            return solved_anew(source, group, row)
        if player.has_plugin:
            call = functools.partial(record, pickle.dumps(player), source, group, row["deal"])
            recording = self.worker.call(call)
        else:
            recording = player.record(source, row["deal"], group.rules)
        return checked(recording, source, group, row)

    def player(self, group: Group) -> Player:
        """Raises `InputError` unless it is at hand as it was, with the files that it read."""
        player = self._player(group)
        require_same_inputs(self.run, player)
        return player

    def _entry(self, book: Book, game: int | str | Board) -> int:
        """A name that the run has needs no file. Any other GAME is found by its position."""
        if isinstance(game, Board):
            what, boards = "that board", [game]
        else:
            what = str(game).strip()
            if (entry := self._names(book, self.run.rules).entry(what)) is not None:
                return entry
            boards = self._boards_meant(what)
        for start in map(to_start, boards):
            if start in self._positions(book):
                return self._positions(book)[start]
        raise InputError(f"{self.run.path} does not have {what}. Its games are {listed(book.names.tolist())}")

    def _boards_meant(self, game: str) -> list[Board]:
        """As in a numbered run, a deal's number need not repeat the run's rules."""
        _, named = split_game(game)
        switches = {key: value for key, value in asdict(self.run.rules).items() if key != "reshuffles"}
        require_agreement(named, "the game's name", switches, f"the run {self.run.path}")
        board = load_game(game)
        if is_dealt_name(game) and "reshuffles" not in named:
            return [with_rules(board, reshuffles=self.run.rules.reshuffles), board]
        return [board]

    def _index(self, text: str) -> int:
        text, rules = split_game(text.strip())
        require_agreement(rules, "the deal's name", asdict(self.run.rules), f"the run {self.run.path}")
        match = re.fullmatch(r"(?:([0-9]{1,20}):)?([0-9]{1,20})", text)
        if not match or int(match[2]) > MAX_NUMBER:
            raise InputError(f"{quoted(text)} is not a deal's index: give a number from 0 to {MAX_NUMBER}")
        if match[1] and int(match[1]) != self.run.seed:
            raise InputError(
                f"{self.run.path} holds deals of seed {self.run.seed}, not {match[1]}: give the index alone"
            )
        return int(match[2])

    def row(self, group: Group, deal: int) -> Row | None:
        """For a chosen game, `deal` is its entry."""
        for chunk in self._block(group, deal - deal % ROW_GROUP_ROWS):
            if deal in chunk.deals:
                return as_row(chunk.outcomes[deal - chunk.first], deal)
        beyond_a_gap = self.run.row(group, deal)
        return beyond_a_gap and beyond_a_gap | {"deal": deal}

    def _read_block(self, group: Group, first: int) -> list[Chunk]:
        return list(united([self.run], group, [range(first, first + ROW_GROUP_ROWS)]))


def replay(
    run: str | os.PathLike[str],
    deal: int | str | Board,
    group: str | None = None,
    *,
    trust_code: bool = False,
) -> Board:
    """The finished board of one row of a run, with the game's moves in its `history`.

    `deal` is the deal's index, or a chosen game's name or board. `group` is an id, a policy, a strategy or
    `policy / strategy`, and is needed only if several groups have played the deal. A deal that the solver did
    not win comes back unplayed. With `trust_code`, the run's own copy of a plug-in may play.

    The deal is played again. Raises `CrescentError` if it does not end as its row says, and `InputError` if
    there is no such row or its player's version is not at hand. A row of an earlier solver gets the line of
    today's, with a warning.
    """
    replayer = _replayer(Path(run), trust_code is True, (_stamp(run), surroundings()))
    game = replayer.recreate(*replayer.find(deal, group))
    if game.note:
        warnings.warn(game.note, stacklevel=2)
    return game.final


@functools.lru_cache(_RUNS_KEPT)
def _replayer(folder: Path, trust_code: bool, stamp: object) -> Replayer:
    return Replayer(open_run(folder), trust_code)


def _stamp(run: str | os.PathLike[str]) -> object:
    """Changes with any file of a run. A part is named after its contents, so its name is enough."""
    try:
        names = frozenset(os.listdir(run))
        journals = Path(run, JOURNALS).glob("*")
        changing = {path: path.stat() for path in [Path(run, MANIFEST), *journals]}
    except OSError:
        return object()  # like no other, so that the run is opened, which says what is wrong
    return names, *((path, stat.st_ino, stat.st_size, stat.st_mtime_ns) for path, stat in changing.items())
