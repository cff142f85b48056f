"""The game behind one row of a run: played again, and checked against the row."""

from dataclasses import dataclass
from typing import Any

from crescent_cli.errors import CrescentError, IllegalMoveError, InputError
from crescent_cli.game.board import Board
from crescent_cli.game.ends import ENDS
from crescent_cli.game.moves import RESHUFFLE, Move
from crescent_cli.game.outcomes import NULL
from crescent_cli.notation.words import counted
from crescent_cli.policies.players import player_for_row
from crescent_cli.runs.groups import Group, find_group
from crescent_cli.runs.storage.reading import Run, listed

_COUNTS = ("cards_left", "moves", "reshuffles_used", "nodes")
_ENDINGS = {
    "won": "Won",
    "dead": "Dead (no reshuffle is left and no pile's top card can move)",
    "stalled": "Stalled (the policy offers no move)",
    "move_limit": "Stopped at the move limit",
    "unwinnable": "Unwinnable: the solver proved this deal lost, so there are no moves to show.",
    "unknown": "Unknown: the solver found no win within its budget, so there are no moves to show.",
}

Row = dict[str, Any]


@dataclass(frozen=True)
class Replay:
    """A game that ends as its row says."""

    start: Board
    final: Board
    end: str

    @property
    def moves(self) -> tuple[Move, ...]:
        return self.final.history

    @property
    def ending(self) -> str:
        """How the game ended, in words."""
        if self.end in ("unwinnable", "unknown"):
            return _ENDINGS[self.end]
        left = "" if self.final.won else f", with {counted(self.final.cards_left, 'card')} left"
        reshuffles = counted(self.moves.count(RESHUFFLE), "reshuffle")
        return f"{_ENDINGS[self.end]} after {counted(len(self.moves), 'move')} and {reshuffles}{left}."


def find_row(run: Run, deal: int, group_name: str | None) -> tuple[Group, Row]:
    """The row for a deal. A group's name is needed only if several groups have played that deal."""
    groups = run.groups if group_name is None else [find_group(run.groups, group_name)]
    rows = {group: row for group in groups if (row := run.row(group, deal))}
    if len(rows) > 1:
        choices = listed([f"{group.id} ({group})" for group in rows])
        raise InputError(f"deal {deal} has {len(rows)} rows in {run.path}. Pick one with --group: {choices}")
    if not rows:
        spans = dict.fromkeys(f"{span[0]} to {span[-1]}" for group in groups for span in run.counted(group))
        whose = "" if group_name is None else f" under {groups[0]}"
        raise InputError(
            f"{run.path} has no row for deal {deal}{whose}. "
            + (f"It has deals {listed(list(spans))}" if spans else "Run `crescent simulate` to fill it")
        )
    return rows.popitem()


def recreate(seed: int, group: Group, row: Row) -> Replay:
    """Plays a row's deal again. Raises `CrescentError` unless player and plain board agree with the row."""
    player = player_for_row(
        group.policy, group.reshuffle_strategy, group.policy_version, group.strategy_version, group.rules
    )
    player.prepare()
    outcome, moves = player.record(seed, row["deal"], group.rules)
    start = Board.deal(row["deal"], seed=seed, rules=group.rules)
    final = start.copy()
    try:
        for move in moves:
            final.play(move)
    except IllegalMoveError as error:
        raise _mismatch(group, row, f"at move {len(final.history) + 1}, {error}") from error
    for replayed in (_as_row(outcome), _as_the_board_ends(final, row["end"])):
        differences = [
            f"{column} is {value} where the row has {row[column]}"
            for column, value in replayed.items()
            if value != row[column]
        ]
        if differences:
            raise _mismatch(group, row, ", ".join(differences))
    return Replay(start, final, row["end"])


def _as_row(outcome: Any) -> Row:
    counts = {column: None if outcome[column] == NULL else int(outcome[column]) for column in _COUNTS}
    return {"end": ENDS[outcome["end"]], **counts}


def _as_the_board_ends(final: Board, stored_end: str) -> Row:
    if stored_end in ("unwinnable", "unknown"):
        return {"won": final.won}
    # The board cannot tell a stall from a move limit; it can tell both from a win and from a dead end.
    still_open = stored_end if stored_end in ("stalled", "move_limit") else "neither won nor dead"
    return {
        "won": final.won,
        "end": "won" if final.won else "dead" if final.dead else still_open,
        "cards_left": final.cards_left,
        "moves": len(final.history),
        "reshuffles_used": final.history.count(RESHUFFLE),
    }


def _mismatch(group: Group, row: Row, difference: str) -> CrescentError:
    return CrescentError(
        f"deal {row['deal']} under {group} does not replay as its row says: {difference}. "
        "A player must depend only on the board and the generator that it is given"
    )
