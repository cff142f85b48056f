"""The games that a command line names, and the options that say how they are read."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import click

from crescent_cli.game.board import Board
from crescent_cli.game.rules import StatedRules

if TYPE_CHECKING:
    from crescent_cli.notation.inputs import GivenMoves
    from crescent_cli.notation.lists import GameList
    from crescent_cli.notation.settings import Order


@dataclass(frozen=True)
class Loader:
    """Reads one GAME."""

    order: "Order | None"
    rules: StatedRules

    def __call__(self, game: str, moves: "GivenMoves", text: str | None = None) -> Board:
        """Under the rules of the moves that will be played on it. `text` is its file's, if that is read."""
        from crescent_cli.notation.inputs import load_game

        return load_game(game, moves, text=text, order=self.order, **self.rules)


class NamedGames(NamedTuple):
    """The GAMEs and the `--list` of a command that takes many."""

    names: tuple[str, ...]
    list_file: str | None
    order: "Order | None"
    rules: StatedRules

    @property
    def are_given(self) -> bool:
        return bool(self.names) or self.list_file is not None

    @property
    def words(self) -> list[str]:
        """Those of a command that names the same games, but for its rules."""
        words = list(self.names)
        if self.list_file is not None:
            words += ["--list", self.list_file]
        if self.order:
            words.append(f"--{self.order}")
        return words

    def require(self, move_file: str | None = None) -> None:
        """That there are some, and that standard input is read at most once."""
        from crescent_cli.notation.inputs import refuse_two_readers

        if not self.are_given:
            raise click.UsageError("Missing argument 'GAME...', or --list.", click.get_current_context())
        refuse_two_readers(*self.names, self.list_file, move_file)

    def read(self, moves: "GivenMoves | None" = None) -> "GameList":
        """Checks every game, under the rules of any moves that will be played on it."""
        from crescent_cli.notation.inputs import NO_MOVES, load_games
        from crescent_cli.notation.lists import GameList

        games = GameList(partial(load_games, moves=moves or NO_MOVES, order=self.order, **self.rules))
        games.extend(self.names, self.list_file)
        return games
