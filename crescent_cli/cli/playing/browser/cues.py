"""What the page says beside the board, with the cards that it marks and the buttons that it offers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from crescent_cli.advice.chances import count_unseen
from crescent_cli.cli.playing.game import SOLVE_SECONDS, Game
from crescent_cli.errors import CrescentError
from crescent_cli.game.moves import Move, Place
from crescent_cli.game.placed import Spot
from crescent_cli.notation.log import Log
from crescent_cli.notation.moves import place_in_words
from crescent_cli.text import spelled

_FOUNDATION = re.compile(r"(?<![\w'-])(?:up|down)[CDHS](?![\w'-])")


class Offer(NamedTuple):
    """A button. Pressing it posts `text` to the address `action`."""

    label: str
    action: str
    text: str = ""


HINT = Offer("Hint", "hint")
WHY = Offer("Why did I lose?", f"why/{SOLVE_SECONDS}")


@dataclass(frozen=True)
class Cue:
    paragraphs: Sequence[str] = ()
    offers: Sequence[Offer] = ()
    tone: Literal["plain", "waiting", "asking", "good", "bad", "explaining", "ended"] = "plain"
    plan: Sequence[Move] = ()
    """Moves to list, and to draw on the cards."""
    chosen: Spot | None = None
    targets: Sequence[Place] = ()
    """Where a tap takes the chosen card."""
    named: Sequence[Spot] = ()
    earlier: Log | None = None
    """A position to show in place of the game's."""


def plan_cue(text: str, moves: Sequence[Move]) -> Cue:
    return Cue([text], [Offer("Play it", "play", spelled(moves))], plan=moves)


def refusal(error: CrescentError) -> Cue:
    return Cue([sentence(str(error))], tone="bad")


def sentence(message: str) -> str:
    """An error's message, for someone who has never typed `upH`."""
    text = _FOUNDATION.sub(lambda name: place_in_words(name[0]), message)
    return f"{text[0].upper()}{text[1:]}."


def standing(game: Game, *news: str) -> Cue:
    """The game's ending, or else the news, with any question about a turned card."""
    if game.log.board.won:
        return Cue([game.ending], [Offer("Play another", "new")], "ended")
    if ending := game.ending:
        return Cue([ending], [] if count_unseen(game.log.seen) else [WHY], "ended")
    return Cue([game.question, *news], tone="asking") if game.question else Cue(news)
