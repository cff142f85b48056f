"""What has happened in a game: its moves, and the cards that the player named as they were turned."""

from crescent_cli.errors import CrescentError, InputError
from crescent_cli.game.board import Board, View, as_seen
from crescent_cli.game.cards import UNSEEN
from crescent_cli.game.moves import Move
from crescent_cli.notation.moves import Turn


class Log:
    """A board, and the entries that led to it from the start. Only a `View` has cards to be named."""

    def __init__(self, start: Board) -> None:
        self.start = start.copy()
        self.board = start.copy()
        self.entries: list[Move | Turn] = []

    @property
    def seen(self) -> Board:
        """Every message comes from this, so that none can give away an unseen card."""
        return as_seen(self.board)

    @property
    def turned(self) -> tuple[int, ...]:
        """The piles whose top card is still to be named."""
        return self.board.turned if isinstance(self.board, View) else ()

    def add(self, entry: Move | Turn) -> None:
        """Changes nothing if it raises, or if a card is named that is known to be there."""
        if isinstance(entry, Move):
            self.board.play(entry)
            self.entries.append(entry)
            return
        top = self.board.top(entry.pile)
        if isinstance(self.board, View) and top == UNSEEN:
            self.board.reveal(*entry)
            self.entries.append(entry)
        elif top != entry.card:
            raise InputError(f"pile {entry.pile} shows {top}" if top else f"pile {entry.pile} is empty")

    def undo(self) -> Move | Turn:
        """Reverses the last entry, and returns it."""
        entry = self.entries.pop()
        if isinstance(entry, Turn) and isinstance(self.board, View):
            self.board.conceal(entry.pile)
        else:
            self.board.undo()
        return entry

    def corrected(self, turn: Turn) -> "Log":
        """The same game, but with another name given to the card on top of a pile."""
        slip = Turn(turn.pile, self.board.top(turn.pile) or UNSEEN)
        if slip not in self.entries:
            raise InputError(
                f"you did not name the top card of pile {turn.pile} there: undo, or mend the board file"
            )
        last = len(self.entries) - 1 - self.entries[::-1].index(slip)
        try:
            return self.replayed([*self.entries[:last], turn, *self.entries[last + 1 :]])
        except CrescentError as error:
            raise InputError(f"{turn} does not fit this game: {error}") from None

    def replayed(self, entries: list[Move | Turn]) -> "Log":
        log = Log(self.start)
        for entry in entries:
            log.add(entry)
        return log
