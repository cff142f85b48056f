"""Places, moves and their notation."""

from functools import cache
from typing import Literal, NamedTuple

from crescent_cli.errors import InputError
from crescent_cli.game.cards import SUITS
from crescent_cli.game.rules import PILES

Place = int | str
"""A pile's number, 1 to 16, or a foundation's name, such as `upH` or `downS`."""

PILE_NUMBERS = tuple(range(1, PILES + 1))
FOUNDATIONS = tuple(direction + suit for direction in ("up", "down") for suit in SUITS)
PLACES: tuple[Place, ...] = PILE_NUMBERS + FOUNDATIONS
_PLACES_BY_NAME = {str(place).lower(): place for place in PLACES}


class Move(NamedTuple):
    """One card from `source` to `target`, or `RESHUFFLE`. Prints as `3-7`, `3-upH` or `reshuffle`."""

    source: Place
    target: Place

    @classmethod
    def parse(cls, text: str) -> "Move":
        """Reads the notation that `str` writes, in either letter case."""
        word = text.strip().lower()
        if word == "reshuffle":
            return RESHUFFLE
        source, _, target = (part.strip() for part in word.partition("-"))
        if source not in _PLACES_BY_NAME or target not in _PLACES_BY_NAME:
            raise InputError(
                f"{text[:40]!r} is not a move: write FROM-TO with piles 1 to {PILES} and foundations "
                "such as upH or downS (3-7, 3-upH), or reshuffle"
            )
        return cls(_PLACES_BY_NAME[source], _PLACES_BY_NAME[target])

    @property
    @cache  # noqa: B019 (there are only some hundreds of moves)
    def kind(self) -> Literal["pile", "foundation", "takeback", "transfer", "reshuffle"]:
        """`pile` and `foundation` take a pile's top card there; the others are named as in the rules."""
        if self == RESHUFFLE:
            return "reshuffle"
        if isinstance(self.source, str):
            return "transfer" if isinstance(self.target, str) else "takeback"
        return "foundation" if isinstance(self.target, str) else "pile"

    def __str__(self) -> str:
        return "reshuffle" if self == RESHUFFLE else f"{self.source}-{self.target}"

    def __repr__(self) -> str:
        return str(self)


RESHUFFLE = Move("reshuffle", "reshuffle")
MOVES = {source: {target: Move(source, target) for target in PLACES} for source in PLACES}
"""Every card move by source and target, ready made: looking one up is far quicker than making it."""
