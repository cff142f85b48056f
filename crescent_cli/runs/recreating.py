"""The game behind one row: played again, and checked against that row."""

from dataclasses import dataclass, replace
from typing import Any

from crescent_cli.books.book import Source, board_of
from crescent_cli.books.names import in_words, shortest_name
from crescent_cli.errors import CrescentError, IllegalMoveError
from crescent_cli.game.board import Board
from crescent_cli.game.moves import RESHUFFLE, Move
from crescent_cli.game.outcomes import ENDS, NULL
from crescent_cli.game.placed import Placed
from crescent_cli.game.playback import after
from crescent_cli.policies.players.base import Recording
from crescent_cli.runs.formats import COUNT_COLUMNS
from crescent_cli.runs.groups import Group
from crescent_cli.runs.workers.dispatch import PlayerError
from crescent_cli.runs.workers.preparing import prepared_player
from crescent_cli.solver.limits import DEFAULT_NODES
from crescent_cli.text import counted

SPARE_NODES = 10 * DEFAULT_NODES
"""What today's solver may spend on a deal, beyond what an earlier one took."""
_ENDINGS = {
    "won": "Won",
    "dead": "Lost (dead: no reshuffle is left and no pile's top card can move)",
    "stalled": "Lost (stalled: the policy offers no move)",
    "move_limit": "Lost (stopped at the move limit)",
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
    reason: str = ""
    named: tuple[Placed, ...] = ()
    note: str = ""
    """Says so if the game is not the very one that made the row."""

    def with_reason(self, nodes: int) -> "Replay":
        """Adds why the deal is unwinnable. A row stores no proof, only the `nodes` that one took."""
        from crescent_cli.solver.solve import solve

        found = solve(self.start, nodes=nodes + DEFAULT_NODES)
        proved = found.verdict == "unwinnable"
        return replace(self, reason=found.reason, named=found.named) if proved else self

    @property
    def moves(self) -> tuple[Move, ...]:
        return self.final.history

    @property
    def ending(self) -> str:
        """How the game ended, in words."""
        if self.end in ("unwinnable", "unknown"):
            return f"Unwinnable: {self.reason}." if self.reason else _ENDINGS[self.end]
        left = "" if self.final.won else f", with {counted(self.final.cards_left, 'card')} left"
        reshuffles = counted(self.moves.count(RESHUFFLE), "reshuffle")
        return f"{_ENDINGS[self.end]} after {counted(len(self.moves), 'move')} and {reshuffles}{left}."


def record(player: bytes, source: Source, group: Group, deal: int) -> Recording:
    """A pickled player's game. This is for a worker."""
    return prepared_player(player, False).record(source, deal, group.rules)


def checked(recording: Recording, source: Source, group: Group, row: Row) -> Replay:
    """Raises `CrescentError` unless a game that was played again, and the board, agree with its row."""
    outcome, moves = recording
    start = board_of(source, row["deal"], group.rules)
    try:
        final = after(start, moves)
    except IllegalMoveError as error:
        raise _mismatch(source, group, row, str(error)) from error
    require_same(as_row(outcome, row["deal"]), source, group, row)
    require_same(_as_the_board_ends(final, row["end"]), source, group, row)
    return Replay(start, final, row["end"])


def require_same(replayed: Row, source: Source, group: Group, row: Row) -> None:
    differences = [
        f"{column} is {value} where the row has {row[column]}"
        for column, value in replayed.items()
        if value != row[column]
    ]
    if differences:
        raise _mismatch(source, group, row, ", ".join(differences))


def solved_anew(source: Source, group: Group, row: Row) -> Replay:
    """An earlier solver's row keeps its verdict, which today's solver must reach too."""
    from crescent_cli.solver.game_solver import GameSolver

    start = board_of(source, row["deal"], group.rules)
    if row["end"] == "unknown":  # which claims nothing
        return Replay(start, start.copy(), row["end"])
    solver = GameSolver(row["nodes"] + SPARE_NODES)
    answer = solver.decide(start)
    verdict = "winnable" if row["won"] else "unwinnable"
    claim = f"version {group.policy_version} of the solver found {in_words(source, [row['deal']])} {verdict}"
    if answer.verdict == "unknown":
        game = shortest_name(source, row["deal"], group.rules)
        raise CrescentError(
            f"{claim}, and today's cannot tell: {solver.limit_reached}. "
            f"To search further: crescent solve {game} --timeout 3600"
        )
    if answer.verdict != verdict:
        raise CrescentError(f"{claim}, but today's finds it {answer.verdict}. Please report this bug")
    evidence = "line" if row["won"] else "proof"
    note = f"The {evidence} is by today's solver, since the row is by version {group.policy_version}."
    return Replay(start, after(start, answer.moves), row["end"], note=note)


def as_row(outcome: Any, deal: int) -> Row:
    counts = {column: None if outcome[column] == NULL else int(outcome[column]) for column in COUNT_COLUMNS}
    end = ENDS[outcome["end"]]
    return {"deal": deal, "won": end == "won", "end": end, **counts}


def _as_the_board_ends(final: Board, stored_end: str) -> Row:
    if stored_end in ("unwinnable", "unknown"):
        return {"won": final.won}
    # The board cannot tell a stall from a move limit; it can tell both from a win and from a dead end.
    if final.won:
        end = "won"
    elif final.dead:
        end = "dead"
    else:
        end = stored_end if stored_end in ("stalled", "move_limit") else "neither won nor dead"
    return {
        "won": final.won,
        "end": end,
        "cards_left": final.cards_left,
        "moves": len(final.history),
        "reshuffles_used": final.history.count(RESHUFFLE),
    }


def _mismatch(source: Source, group: Group, row: Row, difference: str) -> PlayerError:
    return PlayerError(
        f"{in_words(source, [row['deal']])} under {group} does not replay as its row says: {difference}. "
        "A player must depend only on the board and the generator that it is given",
        group,
    )
