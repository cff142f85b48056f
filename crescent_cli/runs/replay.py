"""`crescent_cli.replay`: finds a row of a run, and has its player play it again."""

import functools
import os
import pickle
import re
import warnings
import weakref
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

from crescent_cli.background import in_background
from crescent_cli.errors import CrescentError, InputError
from crescent_cli.game.board import Board
from crescent_cli.game.shuffle import MAX_NUMBER
from crescent_cli.notation.games import split_game
from crescent_cli.notation.settings import require_agreement
from crescent_cli.policies.players import Player, is_earlier_solver, player_for_row
from crescent_cli.policies.players.base import Recording
from crescent_cli.policies.plugins.inputs import changed, digests
from crescent_cli.runs.groups import Group
from crescent_cli.runs.labels import Labels
from crescent_cli.runs.lookup import resolve_group
from crescent_cli.runs.recreating import Replay, Row, as_row, checked, record, solved_anew
from crescent_cli.runs.storage.files import JOURNALS, MANIFEST
from crescent_cli.runs.storage.journal import Chunk
from crescent_cli.runs.storage.parts import ROW_GROUP_ROWS
from crescent_cli.runs.storage.reading import Run, open_run, united
from crescent_cli.runs.workers.batches import Call
from crescent_cli.runs.workers.pools import LocalPool
from crescent_cli.text import listed, quoted

_BLOCKS_KEPT = 32  # of 2 MB each
_RUNS_KEPT = 4


class Replayer:
    """The games of one open run. It keeps the rows that it has read and the players that it has built."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self.labels = Labels(run.groups, run.defaults)
        self._named = functools.cache(functools.partial(resolve_group, self.labels))
        self._player = functools.cache(_stored_player)
        self._pool: LocalPool | None = None
        self._block = functools.lru_cache(_BLOCKS_KEPT)(self._read_block)

    def find(self, deal: int | str, group_name: str | None) -> tuple[Group, Row]:
        """The row for INDEX or SEED:INDEX. A group's name is needed only if several have played that deal."""
        run = self.run
        index = self._index(str(deal))
        groups = run.groups if group_name is None else [self._named(group_name)]
        rows = {group: row for group in groups if (row := self._row(group, index))}
        if len(rows) > 1:
            raise InputError(
                f"deal {index} has {len(rows)} rows in {run.path}. "
                f"Pick one with --group (group= in Python): {self.labels.listing(rows)}"
            )
        if not rows:
            spans = {f"{span[0]} to {span[-1]}": None for group in groups for span in run.counted(group)}
            whose = "" if group_name is None else f" under {groups[0]}"
            raise InputError(
                f"{run.path} has no row for deal {index}{whose}. "
                + (f"It has deals {listed(list(spans))}" if spans else "Run `crescent simulate` to fill it")
            )
        return rows.popitem()

    def recreate(self, group: Group, row: Row) -> Replay:
        """Plays a row's deal again. Raises `CrescentError` unless player and board agree with the row."""
        player = self.player(group)
        seed = self.run.seed
        if is_earlier_solver(group.policy, group.policy_version):
            return solved_anew(seed, group, row)
        if player.has_plugin:
            call = functools.partial(record, pickle.dumps(player), seed, group, row["deal"])
            recording = self._in_a_worker(call)
        else:
            recording = player.record(seed, row["deal"], group.rules)
        return checked(recording, seed, group, row)

    def player(self, group: Group) -> Player:
        """Raises `InputError` unless it is at hand as it was, with the files that it read."""
        player = self._player(group)
        for plugin in player.plugins:
            stored = self.run.plugins.get(plugin.key)
            inputs = (stored and stored.inputs) or {}
            if different := changed(inputs, digests(plugin.folder, inputs)):
                raise InputError(
                    f"this row was played by {plugin.name} with other contents in {listed(different)}. "
                    "Restore them, or simulate the deal again"
                )
        return player

    def _in_a_worker(self, function: Callable[[], Recording]) -> Recording:
        """A plug-in plays only there, as in `simulate`: with the same hash seed, and nobody's globals."""
        if self._pool is None:
            self._pool = LocalPool(1)
            weakref.finalize(self, self._pool.close)
        ticket = self._pool.submit(Call(pickle.dumps(function)))
        try:
            result = in_background(ticket.result, thread_name="crescent-replay")
        except KeyboardInterrupt:
            self._pool.close()
            self._pool = None
            raise
        if result.failure or result.death:
            raise CrescentError(result.failure or f"the worker died ({result.death})")
        return result.value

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

    def _row(self, group: Group, deal: int) -> Row | None:
        for chunk in self._block(group, deal - deal % ROW_GROUP_ROWS):
            if deal in chunk.deals:
                row = as_row(chunk.outcomes[deal - chunk.first])
                return row | {"deal": deal, "won": row["end"] == "won"}
        return self.run.row(group, deal)  # it may lie beyond a gap

    def _read_block(self, group: Group, first: int) -> list[Chunk]:
        return list(united([self.run], group, range(first, first + ROW_GROUP_ROWS)))


def replay(run: str | os.PathLike[str], deal: int | str, group: str | None = None) -> Board:
    """The finished board of one row of a run, with the game's moves in its `history`.

    `deal` is the deal's index. `group` is an id, a policy, a strategy or `policy / strategy`, and is needed
    only if several groups have played the deal. A deal that the solver did not win comes back unplayed.

    The deal is played again. Raises `CrescentError` if it does not end as its row says, and `InputError` if
    there is no such row or its player's version is not at hand. A row of an earlier solver gets the line of
    today's, with a warning.
    """
    # A replayer's worker keeps the folder and the environment that it started with.
    replayer = _replayer(Path(run), (_stamp(run), os.getcwd(), frozenset(os.environ.items())))
    game = replayer.recreate(*replayer.find(deal, group))
    if game.note:
        warnings.warn(game.note, stacklevel=2)
    return game.final


@functools.lru_cache(_RUNS_KEPT)
def _replayer(folder: Path, stamp: object) -> Replayer:
    return Replayer(open_run(folder))


def _stamp(run: str | os.PathLike[str]) -> object:
    """Changes with any file of a run. A part is named after its contents, so its name is enough."""
    try:
        names = frozenset(os.listdir(run))
        journals = Path(run, JOURNALS).glob("*")
        changing = {path: path.stat() for path in [Path(run, MANIFEST), *journals]}
    except OSError:
        return object()  # like no other, so that the run is opened, which says what is wrong
    return names, *((path, stat.st_ino, stat.st_size, stat.st_mtime_ns) for path, stat in changing.items())


def _stored_player(group: Group) -> Player:
    versions = group.policy_version, group.strategy_version
    return player_for_row(group.policy, group.reshuffle_strategy, *versions, group.rules)
