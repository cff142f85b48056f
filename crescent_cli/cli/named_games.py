"""The GAMEs and the `--list` of a command that takes many games."""

from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import click

from crescent_cli.game.rules import StatedRules

if TYPE_CHECKING:
    from crescent_cli.notation.inputs import GivenMoves
    from crescent_cli.notation.lists import GameList
    from crescent_cli.notation.settings import Order


class NamedGames(NamedTuple):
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
