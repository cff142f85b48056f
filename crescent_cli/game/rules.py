"""The three points on which published rules differ."""

from dataclasses import dataclass

from crescent_cli.errors import InputError

PILES = 16
PILE_SIZE = 6
MAX_RESHUFFLES = 9


@dataclass(frozen=True)
class Rules:
    """How many reshuffles a game starts with, and whether transfers and take-backs are allowed."""

    reshuffles: int = 3
    transfer: bool = True
    takeback: bool = True

    def __post_init__(self) -> None:
        if self.reshuffles not in range(MAX_RESHUFFLES + 1):
            raise InputError(f"reshuffles must be from 0 to {MAX_RESHUFFLES}, not {self.reshuffles!r}")
