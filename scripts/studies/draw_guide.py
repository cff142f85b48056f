"""Draws the pictures of docs/how-to-win.md, each from a game of `playbook`."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch, FancyBboxPatch

from crescent_cli import RESHUFFLE, Board, Card, Move, Rules
from crescent_cli.engine.policies import NO_MEMORY
from crescent_cli.engine.policies.asking import decision as decision_of
from crescent_cli.engine.records import new_record
from crescent_cli.game.cards import SUITS
from crescent_cli.game.moves import Place
from crescent_cli.game.playback import after
from crescent_cli.game.playbook import RULES
from crescent_cli.policies.builtin import Playbook
from crescent_cli.policies.players import make_players
from crescent_cli.reports.charts.style import BLUE, GREY, INK, NARROW, ORANGE, save, styled

SEED = 1000


class Scene(NamedTuple):
    deal: int
    moves_made: int
    marked: str = ""
    """The card that the guide points to."""
    also: tuple[Place, ...] = ()
    """Places to draw that no move touches."""


SCENES = {
    "dig": Scene(49, 159, marked="7S"),
    "tidy": Scene(14, 151),
    "keep_anchors": Scene(3, 174, marked="AS"),
    "keep_piles": Scene(26, 106),
    "gather": Scene(33, 85),
    "reshuffle_first": Scene(5, 148),
    "clear_cards": Scene(17, 158),
    "keep_moving": Scene(9, 139, marked="4D", also=("upD",)),
    "dig_deep": Scene(5, 40),
}
"""By the rule that decides there. The first shows a step, a move at a time."""
NO_RIVAL = ("dig", "tidy", "gather")
"""These are plain enough without the moves that the policy would otherwise make."""
MOVES_CALLED = {"takeback": "Take back", "transfer": "Transfer", "foundation": "Play", "pile": "Move"}
PANELS_IN_A_ROW = 2

# Lengths are in inches.
CARD_WIDTH, CARD_HEIGHT = 0.46, 0.56
FAN = 0.25
"""How much of a covered card shows."""
HEADING = 0.52
SHORTEST_ARROW = 0.4
SYMBOLS = dict(zip(SUITS, "♣♦♥♠", strict=True))
RED, GOLD, PALE = "#c00000", "#ffe08a", "#e4f1e8"


class Panel(NamedTuple):
    heading: str
    colour: str
    board: Board
    places: list[Place]
    moves: Sequence[Move] = ()


def decision(board: Board, **switches: bool) -> list[Move]:
    return decision_of(Playbook(**switches).compiled(), board, new_record(NO_MEMORY)) or [RESHUFFLE]


def panels(name: str, scene: Scene) -> list[Panel]:
    """What the policy plays, and what it would play without the rule."""
    (player,) = make_players(["playbook"], [], Rules())
    _, game = player.record(SEED, scene.deal, Rules())
    board = after(Board.deal(scene.deal, seed=SEED), game[: scene.moves_made])
    played = decision(board)
    without = [name, "gather"] if name == "tidy" else [name]  # gathering would tidy too
    rival = decision(board, **dict.fromkeys(without, False)) if name in RULES else []
    if played == rival or played != decision(board, add_up=False):
        raise click.ClickException(f"`{name}` no longer decides {scene}, with arithmetic and without")

    def showing(heading: str, colour: str, moves: list[Move]) -> Panel:
        sources, targets = zip(*moves, strict=True)
        # A place that all the moves share stands in the middle, so that no arrow crosses a pile.
        first = targets[:1] if len(set(targets)) > 1 else (sources[0], targets[0])
        places = list(dict.fromkeys([*first, *sources, *targets, *scene.also]))
        return Panel(heading, colour, board, places, moves)

    if name == "dig":
        return one_by_one(board, played)
    if name in NO_RIVAL:
        return [showing("Play", BLUE, played)]
    refused = showing("Not this", ORANGE, rival)
    if played == [RESHUFFLE]:
        return [Panel("Reshuffle, to get", BLUE, after(board, played), refused.places), refused]
    chosen = showing("Play", BLUE, played)
    return [
        chosen,
        refused._replace(places=chosen.places) if {*chosen.places} == {*refused.places} else refused,
    ]


def one_by_one(board: Board, moves: list[Move]) -> list[Panel]:
    """A panel for each move, and one for the end. Arrows are short if piles stand outside the foundations."""
    places = list(dict.fromkeys(place for move in moves for place in move))
    first_pile, *other_piles = (place for place in places if isinstance(place, int))
    places = [first_pile, *(place for place in places if isinstance(place, str)), *other_piles]
    drawn = []
    for made, move in enumerate(moves):
        now = after(board, moves[:made])
        heading = f"{made + 1}. {MOVES_CALLED[move.kind]} {card_name(now.pile(move.source)[-1])}"
        drawn.append(Panel(heading, BLUE, now, places, [move]))
    return [*drawn, Panel("Done", GREY, after(board, moves), places)]


def card_name(card: Card) -> str:
    return str(card)[0].replace("T", "10") + SYMBOLS[card.suit]


def shown(board: Board, place: Place) -> tuple[Card, ...]:
    """A whole pile, or a foundation's top card."""
    return board.pile(place) if isinstance(place, int) else board.pile(place)[-1:]


@styled()
def picture(drawn: list[Panel], marked: str) -> Figure:
    tallest = max(len(shown(panel.board, place)) for panel in drawn for place in panel.places)
    height = HEADING + FAN * (tallest - 1) + CARD_HEIGHT + 0.08
    columns = min(len(drawn), PANELS_IN_A_ROW)
    rows = math.ceil(len(drawn) / columns)
    figure = Figure(figsize=(NARROW, rows * height))
    width = NARROW / columns
    for index, panel in enumerate(drawn):
        row, column = divmod(index, columns)
        box = column / columns, 1 - (row + 1) / rows, 1 / columns, 1 / rows
        axes = figure.add_axes(box, xlim=(0, width), ylim=(height, 0))
        axes.set_axis_off()
        if column:
            axes.axvline(0, 0.03, 0.97, color=GREY, linewidth=0.6, clip_on=False)
        draw_panel(axes, panel, width, marked)
    return figure


def draw_panel(axes: Axes, panel: Panel, width: float, marked: str) -> None:
    spacing = min(1.0, (width - 0.1) / len(panel.places))
    middles = {
        place: width / 2 + spacing * (index - (len(panel.places) - 1) / 2)
        for index, place in enumerate(panel.places)
    }
    axes.text(width / 2, 0.2, panel.heading, ha="center", size=12, weight="bold", color=panel.colour)
    for place, x in middles.items():
        label, face = ("pile", "white") if isinstance(place, int) else (place[:-1], PALE)
        axes.text(x, HEADING - 0.04, label, ha="center", va="bottom", size=8.5, color=GREY, linespacing=0.95)
        for height, card in enumerate(shown(panel.board, place)):
            is_marked = str(card) == marked and isinstance(place, int)
            draw_card(axes, card, x, HEADING + FAN * height, GOLD if is_marked else face)
    for made, (source, target) in enumerate(panel.moves):
        now = after(panel.board, panel.moves[:made])
        side = np.sign(middles[target] - middles[source]) * min(CARD_WIDTH, spacing - SHORTEST_ARROW) / 2
        start = middles[source] + side, HEADING + FAN * (len(shown(now, source)) + 0.6)
        end = middles[target] - side, HEADING + FAN * (len(shown(now, target)) + 0.6)
        arrow = FancyArrowPatch(start, end, arrowstyle="-|>", mutation_scale=13, shrinkA=0, shrinkB=0)
        axes.add_patch(arrow).set(color=panel.colour, linewidth=2)
        if len(panel.moves) > 1:
            badge = {"boxstyle": "circle,pad=0.15", "facecolor": panel.colour, "linewidth": 0}
            x, y = np.average([start, end], axis=0, weights=[2, 1])
            axes.text(x, y, str(made + 1), ha="center", va="center", color="white", weight="bold", bbox=badge)


def draw_card(axes: Axes, card: Card, middle: float, top: float, face: str) -> None:
    corner = (middle - CARD_WIDTH / 2, top)
    shape = "round,pad=0,rounding_size=0.05"
    axes.add_patch(FancyBboxPatch(corner, CARD_WIDTH, CARD_HEIGHT, shape, facecolor=face, edgecolor=GREY))
    colour = RED if card.suit in "DH" else INK
    axes.text(middle, top + 0.145, card_name(card), ha="center", va="center", size=12, color=colour)


@click.command(help=__doc__)
@click.option("--out", type=Path, default="docs/pictures", show_default=True, help="The pictures' folder.")
def main(out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    for name, scene in SCENES.items():
        save(picture(panels(name, scene), scene.marked), out / f"{name}.png")
    click.echo(f"Wrote {len(SCENES)} pictures in {out}")


if __name__ == "__main__":
    main()
