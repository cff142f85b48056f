"""One self-contained page that steps through games, forward and back."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from crescent_cli.engine.network.evaluation import chance
from crescent_cli.game.board import Board
from crescent_cli.game.moves import PLACES, Move
from crescent_cli.game.placed import Placed
from crescent_cli.game.playback import after, positions
from crescent_cli.game.rules import unusual_phrases
from crescent_cli.policies.toolkit import score
from crescent_cli.reports.formats.board_page import TEMPLATES, board_page
from crescent_cli.solver.review import Review, explain
from crescent_cli.text import counted

_SCRIPTS = ("positions.js", "words.js", "graph.js", "page.js")


class ShownGame(NamedTuple):
    title: str
    start: Board
    moves: Sequence[Move]
    ending: str
    named: tuple[Placed, ...] = ()
    """The cards that `ending` names, where they lie at the start."""


def replay_page(games: Iterable[ShownGame]) -> str:
    """The page's HTML. Every move is checked here, so the page's script need not know which are legal."""
    return _render(
        [_game(game, [game.ending], [_line(game.start, game.moves, game.ending)]) for game in games]
    )


def review_page(title: str, review: Review) -> str:
    """The same page with the engine's chance at each move, the losing move, and the better line."""
    start = review.start
    sentences = explain(review)
    turn = review.last_winnable
    still_open = "Undecided" if review.undecided else "Still winnable"
    lines = [_line(start, review.played, sentences[0], still_open if review.first_lost is None else "Lost")]
    better = [*review.played[:turn], *review.moves]
    if review.moves:
        lines.append(_line(start, better, f"The better line wins in {counted(len(better), 'move')} in all."))
    for line, moves in zip(lines, (review.played, better), strict=False):
        line["chances"] = [round(chance(score(board)), 4) for board in positions(start, moves)]
    findings = {
        "verdict": review.verdict,
        "lastWinnable": turn,
        "firstLost": review.first_lost,
        "losingMove": review.losing_move,
        "undecided": [review.undecided[0], review.undecided[-1]] if review.undecided else None,
    }
    game = _game(ShownGame(title, start, review.played, sentences[0], review.named), sentences, lines)
    return _render([game | {"review": findings}])


def takeover_page(game: ShownGame, played: int, name: str, moves: Sequence[Move], notes: list[str]) -> str:
    """The same page, opened after so many moves, where the baseline called `name` goes on with its own."""
    theirs = [*game.moves[:played], *moves]
    end = after(game.start, theirs)
    ending = f"{name} wins." if end.won else f"{name} loses, with {counted(end.cards_left, 'card')} left."
    lines = [_line(game.start, game.moves, game.ending), _line(game.start, theirs, ending)]
    return _render([_game(game, notes, lines) | {"takeover": {"played": played}}])


def _game(game: ShownGame, notes: list[str], lines: list[dict[str, Any]]) -> dict[str, Any]:
    title, start, _, _, named = game
    return {
        "title": title.encode("utf-8", "replace").decode(),  # a file's name need not be Unicode
        "notes": notes,
        "rules": unusual_phrases(start.rules),
        "reshuffles": start.reshuffles,
        "places": {str(place): list(map(str, start.pile(place))) for place in PLACES},
        "unseen": start.unseen,
        "lines": lines,
        "named": [[each.pile, each.height] for each in named],
    }


def _line(start: Board, moves: Sequence[Move], ending: str, unless_won: str = "Lost") -> dict[str, Any]:
    result = "Won" if after(start, moves).won else unless_won
    return {"moves": list(map(str, moves)), "result": result, "ending": ending}


def _render(games: list[dict[str, Any]]) -> str:
    return board_page(TEMPLATES / "replay", _SCRIPTS, games=games)
