"""The solver's first try: `master`'s game, and then that game again and again, with noise in its scores."""

from crescent_cli.engine.master.choosing import Chooser, new_chooser
from crescent_cli.engine.master.lines import LINE, LOST_POINTS, Line, play_out
from crescent_cli.engine.master.tuning import POINTS
from crescent_cli.engine.native.binding import bound
from crescent_cli.engine.native.intrinsics import as_int
from crescent_cli.engine.native.jit import kernel
from crescent_cli.engine.position import POSITION, Moves, Position
from crescent_cli.engine.records import new_record
from crescent_cli.engine.search.beam import Meter, new_meter

GAME_NODES = 8
"""A game takes about as long as this many of a beam's nodes."""
FIRST_NOISE, NOISE_GROWTH, MOST_NOISE = POINTS // 2, POINTS // 8, 2 * POINTS
"""A little noise wins most deals that the first game loses, and the rest need more."""


class Restarts:
    """Reusable, for one thread. Making one compiles or loads its kernel."""

    def __init__(self) -> None:
        self.chooser = new_chooser()
        # Giving up saves a player time, but would make every game of a hard deal alike.
        self.chooser.scratch["tuning"]["hopeless"] = LOST_POINTS
        self.line = new_record(LINE)
        self._play = bound(play_until_won, (self.chooser, self.line), new_record(POSITION), 0, 0, new_meter())

    def search(self, pos: Position, games: range, meter: Meter) -> Moves | None:
        """The move codes of a win, or None if these games are lost or the meter runs out."""
        length = self._play(pos, games.start, games.stop, meter)
        return self.line["moves"][:length].copy() if length else None


@kernel
def play_until_won(chooser: Chooser, line: Line, start: Position, first: int, stop: int, meter: Meter) -> int:
    """Plays the games numbered from `first`, of which only 0 has no noise. Returns the win's length, or 0."""
    for number in range(first, stop):
        allowed = min(max(meter.limit - meter.nodes, 0), GAME_NODES)
        meter.nodes += allowed
        if allowed < GAME_NODES:
            break
        noise = min(FIRST_NOISE + number * NOISE_GROWTH, MOST_NOISE) if number else 0
        if play_out(chooser, line, start, number, noise):
            return as_int(line.start[line.decisions])
    return 0
