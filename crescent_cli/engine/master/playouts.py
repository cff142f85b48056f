"""How often `master` wins from a position, when noise in its scores makes each game different."""

from crescent_cli.engine.convert import to_position
from crescent_cli.engine.master.choosing import Chooser, new_chooser
from crescent_cli.engine.master.lines import LINE, Line, play_out
from crescent_cli.engine.master.tuning import POINTS
from crescent_cli.engine.native.jit import kernel
from crescent_cli.engine.position import Position
from crescent_cli.engine.records import new_record
from crescent_cli.game.board import Board

PLAYOUTS = 256
NOISE = 2 * POINTS


def share_won(board: Board) -> float:
    """The same for the same board. Every card must be known."""
    return _count_wins(new_chooser(), new_record(LINE), to_position(board), NOISE) / PLAYOUTS


@kernel
def _count_wins(chooser: Chooser, line: Line, start: Position, noise: int) -> int:
    wins = 0
    for number in range(PLAYOUTS):
        wins += play_out(chooser, line, start, number, noise)
    return wins
