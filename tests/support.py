"""Helpers that tests of several rooms share."""

import json
from pathlib import Path

from crescent_cli import Board, Rules
from crescent_cli.game.cards import CARDS_BY_NAME
from crescent_cli.game.moves import FOUNDATIONS, PILE_NUMBERS

DATA = Path(__file__).parent / "data"
ROOT = Path(__file__).parent.parent
SHOWN_CARDS = """() => Object.fromEntries([...document.querySelectorAll(".place")].map(
    (place) => [place.dataset.place, [...place.querySelectorAll(".card")].map((card) => card.dataset.card)]
))"""


def vectors(name):
    """The known answers in `data/<name>.jsonl`."""
    return [json.loads(line) for line in (DATA / f"{name}.jsonl").read_text().splitlines()]


def cards(names):
    return [CARDS_BY_NAME[name] for name in names]


def board_from(position, transfer=True, takeback=True):
    """A board from the fields of `show --format json`."""
    return Board(
        map(cards, position["piles"]),
        up=cards(position["up"]),
        down=cards(position["down"]),
        rules=Rules(position["reshuffles"], transfer, takeback),
    )


def cards_of(board):
    """What `SHOWN_CARDS` gives on a page that draws this board."""
    piles = {str(number): list(map(str, board.pile(number))) for number in PILE_NUMBERS}
    return piles | {name: [str(board.top(name))] for name in FOUNDATIONS}
