"""The table as the page is sent it. Every card here comes from the board as it is seen."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from crescent_cli.cli.playing.browser.cues import Cue
from crescent_cli.cli.playing.browser.table import Table
from crescent_cli.engine.compiling import COMPILING
from crescent_cli.game.anchors import anchors_of
from crescent_cli.game.board import Board
from crescent_cli.game.moves import PILE_NUMBERS, PLACES, RESHUFFLE, Move
from crescent_cli.game.placed import Spot, base_of, spot_before, top_spot
from crescent_cli.game.rules import unusual_phrases
from crescent_cli.notation.moves import moves_in_words, runs_played
from crescent_cli.text import counted, printable

_MOST_NUMBERED = 9  # a card has room for one digit, and later moves come up as the first are played


def picture(table: Table) -> dict[str, Any]:
    log, cue, game = table.log, table.cue, table.game
    board = log.seen
    words = _words(board, cue)
    if cue.tone == "waiting" and table.thinker.is_compiling:
        words["paragraphs"].append(COMPILING)
    status = [counted(len(board.history), "move"), f"{counted(board.cards_left, 'card')} left"]
    return {
        "position": table.position,
        "title": printable(game.title),
        "status": ", ".join(status + unusual_phrases(board.rules)),
        "places": _places(board, cue, log.turned),
        "move": str(cue.plan[0]) if cue.plan and not (cue.earlier and len(cue.plan) > 1) else "",
        "cue": words,
        "coaching": _words(board, table.coaching.cue) if table.coaching else None,
        "reshuffles": board.reshuffles,
        "can": {
            "reshuffle": not board.why_illegal(RESHUFFLE),
            "undo": bool(log.entries),
            "redo": bool(log.undone),
        },
        "coached": game.coached,
        "isBusy": table.thinker.is_busy,
        "isCompanion": game.is_companion,
        "isAsking": bool(log.turned),
        "isUnsaved": game.is_unsaved,
    }


def _words(board: Board, cue: Cue) -> dict[str, Any]:
    runs = [] if cue.earlier else runs_played(board, cue.plan)  # a review's own words name its move
    return {
        "paragraphs": list(cue.paragraphs),
        "moves": [_run_in_words(before, move, times) for move, times, before in runs],
        "offers": [offer._asdict() for offer in cue.offers],
        "tone": cue.tone,
    }


def _run_in_words(board: Board, move: Move, times: int) -> str:
    return "Reshuffle" if move == RESHUFFLE else moves_in_words(board, [move] * times)[0]


def _places(board: Board, cue: Cue, turned: Sequence[int]) -> dict[str, list[dict[str, Any]]]:
    cards: dict[Spot, dict[str, Any]] = {
        Spot(place, height): {"name": str(card), "marks": []}
        for place in PLACES
        for height, card in enumerate(board.pile(place))
    }
    for mark, spots in _marks(board, cue, turned).items():
        for spot in spots:
            cards[spot]["marks"].append(mark)
    if len(cue.plan) > 1:
        for number, spots in enumerate(islice(_moved(board, cue.plan), _MOST_NUMBERED), start=1):
            for spot in spots:
                cards[spot].setdefault("number", number)
    return {
        str(place): [cards[Spot(place, height)] for height in range(len(board.pile(place)))]
        for place in PLACES
    }


def _marks(board: Board, cue: Cue, turned: Sequence[int]) -> dict[str, Sequence[Spot]]:
    piles = [pile for pile in PILE_NUMBERS if board.pile(pile)]
    asked = [top_spot(board, pile) for pile in turned[:1]]
    losing = list(_moved(board, cue.plan))[-1][-1:] if cue.earlier and cue.plan else []
    return {
        "losing": losing,
        "base": [Spot(pile, base_of(board, pile).height) for pile in piles],
        "anchor": [Spot(each.pile, each.height) for each in anchors_of(board).values()],
        "chosen": [cue.chosen] if cue.chosen else asked,
        "lit": [top_spot(board, place) for place in cue.targets],
        "named": cue.named,
    }


def _moved(board: Board, plan: Sequence[Move]) -> Iterator[list[Spot]]:
    """For each line in the list of the plan's moves, where its cards lie now, in the order that they move."""
    for move, times, before in runs_played(board, plan):
        played = plan[: len(before.history) - len(board.history)]
        heights = [] if move == RESHUFFLE else range(len(before.pile(move.source)))[-times:]
        yield [spot_before(board, played, Spot(move.source, height)) for height in reversed(heights)]
