"""`crescent review`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

import click

from crescent_cli.cli import options
from crescent_cli.cli.inputs import play_written, read_moves, refuse_two_readers
from crescent_cli.cli.output import compiling_notice, results, showing_progress
from crescent_cli.game.board import Board
from crescent_cli.notation.games import game_title
from crescent_cli.notation.moves import format_moves, numbered_moves
from crescent_cli.solver.limits import REVIEW_NODES, require_every_card

if TYPE_CHECKING:
    from crescent_cli.solver.review import Review


@click.command("review", epilog=options.GAME_HELP)
@click.argument("game", type=options.GAME)
@options.moves_option("The moves that were played; - is standard input.", required=True)
@options.limits_option(REVIEW_NODES)
@options.game_options
@options.output_options("moves", "json", "html")
def command(
    game: str, move_file: str, limits: options.Limits, load: options.Loader, form: str, out: Path | None
) -> None:
    """Find the move that lost a game, and a better one.

    It gives the last position that could be won, the move that lost it, why, and a win from there. If the
    solver cannot decide some positions, it gives a range of moves. The exit status is 0 whatever it finds.

    \b
    Examples:
      crescent review 17 --moves mine.txt
      crescent review pysol:123456 --moves mine.txt --format html --out review.html
    """
    refuse_two_readers(game, move_file)
    start = load(game)
    end = play_written(start, read_moves(move_file)).board
    require_every_card(end)
    with results(out) as stream:
        review = reviewed(end, limits)
        print(review_text(game, game_title(game), review, form), file=stream)


def reviewed(end: Board, limits: options.Limits) -> "Review":
    """Reviews the moves that led to a board, with progress on the terminal."""
    from crescent_cli.solver.review import review, start_of

    with compiling_notice(), showing_progress("Reviewing") as progress:
        return review(start_of(end), end.history, progress=progress, **limits)


def review_text(game: str, title: str, review: "Review", form: str) -> str:
    """A review in one of the command's formats, with no line end after it."""
    if form == "html":
        from crescent_cli.reports.formats.replay_page import review_page

        return review_page(title, review).rstrip("\n")
    if form == "json":
        from crescent_cli.solver.api import review_fields

        return json.dumps({"game": game, **review_fields(review)})
    return "\n".join((_move_lines if form == "moves" else review_lines)(title, review))


def review_lines(title: str, review: "Review") -> list[str]:
    from crescent_cli.solver.review import explain

    lines = [title, *explain(review), *([options.SEARCH_FURTHER] if review.undecided else [])]
    if review.last_winnable is None or not review.moves:
        return lines
    board = review.board_after(review.last_winnable)
    when = f"after move {review.last_winnable}" if review.last_winnable else "at the start"
    lines += ["", f"The position {when}, with each pile from bottom to top:", str(board)]
    return [*lines, "", "A win from there:", *numbered_moves(board, review.moves, review.last_winnable + 1)]


def _move_lines(title: str, review: "Review") -> list[str]:
    """A move file that wins from the start: the moves as played, and then the better line."""
    from crescent_cli.solver.review import explain

    lines = [f"# {line}" for line in [title, *explain(review)]]
    if review.last_winnable:
        lines += ["# As played:", format_moves(review.played[: review.last_winnable])]
    if review.moves:
        lines += ["# A win from there:", format_moves(review.moves)]
    return lines
