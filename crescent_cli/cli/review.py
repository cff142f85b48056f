"""`crescent review`."""

import json
from pathlib import Path

import click

from crescent_cli.cli import options
from crescent_cli.cli.output import results
from crescent_cli.cli.progress import compiling_notice, showing_progress
from crescent_cli.game.board import Board
from crescent_cli.game.rules import rule_lines
from crescent_cli.notation.games import game_title
from crescent_cli.notation.inputs import read_moves, refuse_two_readers
from crescent_cli.notation.log import play_written
from crescent_cli.notation.moves import format_moves
from crescent_cli.solver.limits import REVIEW_NODES, require_every_card


@click.command("review", epilog=options.GAME_HELP)
@click.argument("game", type=options.NAME)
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
    moves = read_moves(move_file)
    end = play_written(load(game, moves), moves.file.moves).board
    require_every_card(end)
    with results(out) as stream:
        print(reviewed(game, game_title(game), end, limits, form), file=stream)


def reviewed(game: str, title: str, end: Board, limits: options.Limits, form: str) -> str:
    """A review of the moves that led to a board, in one of the command's formats, with no last line end."""
    from crescent_cli.game.playback import start_of
    from crescent_cli.solver.review import explain, review

    with compiling_notice(), showing_progress("Reviewing") as progress:
        found = review(start_of(end), end.history, progress=progress, **limits)
    if form == "html":
        from crescent_cli.reports.formats.replay_page import review_page

        return review_page(title, found).rstrip("\n")
    if form == "json":
        return json.dumps({"game": game, **found.fields()})
    lines = [title, *explain(found)]
    played = found.last_winnable or 0
    if form == "moves":  # a move file that wins from the start
        lines = [f"# {line}" for line in lines] + rule_lines(found.start.rules)
        if played:
            lines += ["# As played:", format_moves(found.played[:played])]
        if found.moves:
            lines += ["# A win from there:", format_moves(found.moves)]
        return "\n".join(lines)
    if found.undecided:
        lines.append(options.SEARCH_FURTHER)
    if found.moves:
        board = found.board_after(played)
        when = f"after move {played}" if played else "at the start"
        lines += ["", f"The position {when}, with each pile from bottom to top:", str(board)]
        lines += ["", "A win from there:", *found.numbered_win()]
    return "\n".join(lines)
