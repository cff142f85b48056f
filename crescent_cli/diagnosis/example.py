"""One decision of a stored game, with the baseline's line beside it."""

import pickle
from functools import partial
from typing import NamedTuple

from crescent_cli.books.book import Source, only
from crescent_cli.diagnosis.baselines import default_baseline, named_baseline, spoken_names
from crescent_cli.diagnosis.habits import HABITS, NAMES, OTHER
from crescent_cli.diagnosis.takeovers import Line, Takeovers
from crescent_cli.errors import InputError
from crescent_cli.game.board import Board
from crescent_cli.game.moves import Move
from crescent_cli.game.playback import after
from crescent_cli.notation.moves import moves_in_a_sentence
from crescent_cli.runs.groups import Group
from crescent_cli.runs.recreating import Replay
from crescent_cli.runs.replay import Replayer
from crescent_cli.runs.workers.preparing import prepared_player
from crescent_cli.text import counted


class Fork(NamedTuple):
    """Where a game and the baseline's line part."""

    played: int
    """The moves before it."""
    own: list[Move]
    theirs: list[Move]
    """The decision of each."""
    line: Line
    habit: int
    wins_after: bool
    """Whether the baseline wins from after the player's decision."""


class Comparison(NamedTuple):
    name: str
    their_name: str
    game: Replay
    fork: Fork

    @property
    def board(self) -> Board:
        return after(self.game.start, self.game.moves[: self.fork.played])

    def sentences(self) -> list[str]:
        """What the decision changed, and then each side's choice."""
        fork = self.fork
        before, later = ("wins" if won else "loses" for won in (fork.line.won, fork.wins_after))
        joint = "and also" if before == later else "but"
        moves = f"move {fork.played + 1}"
        if len(fork.own) > 1:
            moves = f"moves {fork.played + 1} to {fork.played + len(fork.own)}"
        where = f"{self.name}'s decision at {moves}"
        if fork.habit != OTHER:
            where += f" ({HABITS[NAMES[fork.habit]]})"
        return [
            f"{self.their_name} {before} from before {where}, {joint} {later} from after it.",
            f"As played: {self._choice(fork.own)}.",
            f"{self.their_name}: {self._choice(fork.theirs)}.",
        ]

    def _choice(self, moves: list[Move]) -> str:
        return moves_in_a_sentence(self.board, moves) if moves else "stop"


def compare(
    replayer: Replayer, group: Group, deal: int, game: Replay, move: int, text: str | None
) -> Comparison:
    """`text` names the baseline, which is otherwise the default policy."""
    if move > len(game.moves) + (not game.final.won):
        raise InputError(f"there is no move {move:,}: this game has {counted(len(game.moves), 'move')}")
    run = replayer.run
    rivals = [each for each in run.groups if each.keys[0] == group.keys[0]]
    baseline = default_baseline(run) if text is None else named_baseline(replayer, text, rivals)
    find = partial(_fork, pickle.dumps(baseline.player), only(run.source, [deal]), deal, game, move)
    fork = replayer.worker.call(find) if baseline.player.has_plugin else find()
    names = spoken_names(run, [group, baseline.group])
    return Comparison(names[group], names[baseline.group], game, fork)


def _fork(baseline: bytes, source: Source, deal: int, game: Replay, move: int) -> Fork:
    takeovers = Takeovers(prepared_player(baseline, False), source, deal, game)
    takeovers.charged()  # so that the lines are the very ones that a diagnosis has
    place = takeovers.place_of(move)
    own = takeovers.decisions[place]
    line = takeovers.line(place)
    (theirs,) = takeovers.choices([place])
    return Fork(
        int(own["first"]),
        list(game.moves[own["first"] : own["end"]]),
        line.moves[: theirs["end"] - theirs["first"]],
        line,
        takeovers.habit(place),
        takeovers.line(place + 1).won,
    )
