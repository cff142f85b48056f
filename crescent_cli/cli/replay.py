"""`crescent replay`."""

from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

import click

from crescent_cli.cli.board_view import BoardView
from crescent_cli.cli.options import PATH, Limits, limits_option, output_options, trust_option
from crescent_cli.cli.output import results
from crescent_cli.cli.progress import compiling_notice
from crescent_cli.cli.review import reviewed
from crescent_cli.errors import InputError
from crescent_cli.game.board import Board, as_seen
from crescent_cli.game.playback import after
from crescent_cli.game.rules import rule_lines
from crescent_cli.notation.moves import move_file, numbered_moves
from crescent_cli.reports.tabular import text_table
from crescent_cli.solver.limits import REVIEW_NODES
from crescent_cli.text import counted, spelled

if TYPE_CHECKING:
    from crescent_cli.diagnosis.example import Comparison
    from crescent_cli.runs.recreating import Replay


@click.command("replay")
@click.argument("path", metavar="RUN", type=PATH)
@click.argument("name", metavar="GAME")
@click.option(
    "--group", metavar="GROUP", help="A group's id, policy or strategy, if the deal has several rows."
)
@click.option(
    "--review", "reviewing", is_flag=True, help="Find the move that lost it, as `crescent review` does."
)
@click.option(
    "--move",
    type=click.IntRange(1),
    metavar="N",
    help="Open at this move, beside a baseline's line from there.",
)
@click.option(
    "--baseline", metavar="GROUP", help="The group that takes over at --move.  [default: the default policy]"
)
@trust_option
@limits_option(REVIEW_NODES)
@output_options("moves", "html")
def command(
    path: Path,
    name: str,
    group: str | None,
    reviewing: bool,
    move: int | None,
    baseline: str | None,
    trust_code: bool,
    limits: Limits,
    form: str,
    out: Path | None,
) -> None:
    """Show the moves behind one row of a run.

    The deal is played again and must end as its row says. GAME is the deal's index, or its name as
    `crescent deals` lists it.

    \b
    Examples:
      crescent simulate --deals 100 --policy greedy --policy expert --out my-run
      crescent replay my-run 17 --group greedy
      crescent replay my-run 17 --group expert --format html --out game.html
      crescent replay my-run 17 --group greedy --review
      crescent replay my-run 17 --group greedy --baseline expert --move 12
    """
    if not reviewing and (given := [name for name, limit in limits.items() if limit is not None]):
        raise InputError(f"--{given[0]} limits the search of a review: add --review")
    if baseline is not None and move is None:
        raise InputError("--baseline takes over at one move: add --move N")
    if reviewing and move is not None:
        raise InputError("--review finds its own move: leave out --move, or --review")
    from crescent_cli.books.names import shortest_name
    from crescent_cli.runs.replay import Replayer
    from crescent_cli.runs.storage.reading import open_run

    with results(out) as stream:
        replayer = Replayer(open_run(path), trust_code)
        chosen, row = replayer.find(name, group)
        with compiling_notice():
            replay = replayer.recreate(chosen, row)
            if replay.end == "unwinnable" and not reviewing:  # a review gives its own reason
                replay = replay.with_reason(row["nodes"])
        game = shortest_name(replayer.run.source, row["deal"], chosen.rules)
        title = f"Game {game}, played by {replayer.labels[chosen.id].text if form == 'html' else chosen}"
        if move is not None:
            from crescent_cli.diagnosis.example import compare

            with compiling_notice():
                comparison = compare(replayer, chosen, row["deal"], replay, move, baseline)
            _write_comparison(comparison, title, form, stream)
        elif not reviewing or form == "text":
            _write(replay, title, form, stream)
        elif replay.note:
            click.echo(f"Note: {replay.note}", err=True)
        if reviewing:
            heading = "\nReview" if form == "text" else title
            print(reviewed(game, heading, replay.final, limits, form), file=stream)


def _write(replay: "Replay", title: str, form: str, stream: TextIO) -> None:
    if form == "html":
        from crescent_cli.reports.formats.replay_page import ShownGame, replay_page

        ending = f"{replay.ending} {replay.note}".strip()
        stream.write(replay_page([ShownGame(title, replay.start, replay.moves, ending, replay.named)]))
    elif form == "moves":
        _write_moves(replay, stream)
    else:
        _write_text(replay, title, stream)


def _write_comparison(comparison: "Comparison", title: str, form: str, stream: TextIO) -> None:
    _, their_name, game, fork = comparison
    sentences = comparison.sentences()
    board = comparison.board
    end = after(board, fork.line.moves)
    if form == "html":
        from crescent_cli.reports.formats.replay_page import ShownGame, takeover_page

        shown = ShownGame(title, game.start, game.moves, game.ending)
        stream.write(takeover_page(shown, fork.played, their_name, fork.line.moves, sentences))
    elif form == "moves":
        print(
            *(f"# {line}" for line in sentences),
            move_file(game.start.rules, end.history),
            sep="\n",
            file=stream,
        )
    else:
        print(title, *sentences, "", sep="\n", file=stream)
        BoardView(stream).draw(as_seen(board), f"Before move {fork.played + 1}")
        own, theirs = (_column(board, each) for each in (game.final, end))
        rows = list(zip_longest(own, theirs, fillvalue=""))
        print("", *text_table(["As played", their_name], rows, names=2, ruled=True), sep="\n", file=stream)


def _column(board: Board, end: Board) -> list[str]:
    """The moves from one board to a later one. Two columns leave no room to name the cards."""
    played = len(board.history)
    lines = numbered_moves(board, end.history[played:], played + 1)
    result = "Won" if end.won else f"Lost, with {counted(end.cards_left, 'card')} left"
    return [*(line.partition("#")[0] for line in lines), result]


def _write_moves(replay: "Replay", stream: TextIO) -> None:
    if not replay.moves:
        print(f"# {replay.ending}", file=stream)
    if replay.note:
        print(f"# {replay.note}", file=stream)
    if text := move_file(replay.start.rules, replay.moves):
        print(text, file=stream)


def _write_text(replay: "Replay", title: str, stream: TextIO) -> None:
    lines = [f"# {line}" for line in [title, *_unseen_lines(replay.start, "Unseen at the start")]]
    lines += [*rule_lines(replay.start.rules), *numbered_moves(replay.start, replay.moves)]
    lines.append(f"# {replay.ending}")
    if replay.note:
        lines.append(f"# This verdict is what the run's row says. {replay.note}")
    else:
        lines.append("# This is what the run's row says.")
    print(*lines, sep="\n", file=stream)
    if not replay.final.won:
        print(file=stream)
        BoardView(stream).draw(replay.final, "Final position")
        if never_seen := _unseen_lines(replay.final, "Never seen"):
            print("", *never_seen, sep="\n", file=stream)


def _unseen_lines(board: Board, heading: str) -> list[str]:
    """Each pile that has unseen cards as its player saw it, and what those cards were."""
    seen = board.view()
    lines = [
        f"{number:>2}: {spelled(seen.pile(number))}  ({spelled(board.pile(number)[:count])})"
        for number, count in enumerate(board.unseen, start=1)
        if count
    ]
    return [f"{heading}, from the bottom of each pile:", *lines] if lines else []
