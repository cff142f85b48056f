"""`crescent solve`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import click

from crescent_cli.cli import options
from crescent_cli.cli.inputs import refuse_two_readers
from crescent_cli.cli.output import compiling_notice, results, showing_progress
from crescent_cli.game.board import Board
from crescent_cli.game.rules import rule_lines
from crescent_cli.notation.files import source_name
from crescent_cli.notation.moves import move_file, numbered_moves
from crescent_cli.solver.limits import DEFAULT_NODES, require_every_card
from crescent_cli.text import counted

if TYPE_CHECKING:
    from crescent_cli.reports.formats.replay_page import ShownGame
    from crescent_cli.solver.solve import Solution


class _Solved(NamedTuple):
    game: str
    board: Board
    solution: "Solution"

    @property
    def remarks(self) -> list[str]:
        fewest = self.solution.fewest
        remarks = [fewest.in_words(self.board.reshuffles)] if fewest else []
        if self.board.face_down and self.solution.moves:
            remarks.append(
                "The solver sees every card, so this win may rest on some that are still face down."
            )
        return remarks

    def lines(self, form: str, alone: bool) -> list[str]:
        game, board, found = self
        headline = f"Game {source_name(game)} is {found.verdict}: {found.reason}."
        if form == "json":
            return [json.dumps({"game": game, **found.fields(board)})]
        if form == "moves":  # a comment says whose they are, or why there are none, if that is needed
            comments = self.remarks if alone and found.moves else [headline, *self.remarks]
            return [f"# {comment}" for comment in comments] + move_file(board.rules, found.moves).splitlines()
        lines = [headline, *self.remarks]
        lines.append(f"The search took {counted(found.nodes, 'node')} and {found.seconds:.2f} s.")
        if found.verdict == "unknown" or (found.fewest and not found.fewest.proved):
            lines.append(options.SEARCH_FURTHER)
        if found.moves:
            lines += [*rule_lines(board.rules), *numbered_moves(board, found.moves)]
        return lines

    def shown(self) -> "ShownGame":
        from crescent_cli.reports.formats.replay_page import ShownGame

        game, board, found = self
        note = " ".join([f"{found.verdict.title()}: {found.reason}.", *self.remarks])
        return ShownGame(f"Game {source_name(game)}", board, found.moves, note, found.named)


@click.command("solve", epilog=options.GAME_HELP)
@click.argument("games", metavar="GAME...", type=options.NAME, nargs=-1, required=True)
@click.option("--short", is_flag=True, help="Spend about a second on making each win shorter.")
@click.option(
    "--fewest-reshuffles",
    is_flag=True,
    help="Win with as few reshuffles as possible. For a lost game, say how many would win it.",
)
@options.limits_option(DEFAULT_NODES)
@options.game_options
@options.output_options("moves", "json", "html")
def command(
    games: tuple[str, ...],
    short: bool,
    fewest_reshuffles: bool,
    limits: options.Limits,
    load: options.Loader,
    form: str,
    out: Path | None,
) -> None:
    """Win a game, or prove that it cannot be won.

    The verdict is winnable, with the moves; unwinnable, with the reason; or unknown, with the limit that
    was reached. The exit status is 0 for all three.

    \b
    Examples:
      crescent solve 17
      crescent solve 17 --short --fewest-reshuffles
      crescent solve 1 2 3 --reshuffles 0 --format json
      crescent solve pysol:123456 --timeout 60 --format html --out win.html
    """
    refuse_two_readers(*games)
    boards = [load(game) for game in games]
    for board in boards:
        require_every_card(board)
    total = None if fewest_reshuffles else limits["nodes"] or (None if limits["timeout"] else DEFAULT_NODES)

    def solved(game: str, board: Board) -> _Solved:
        from crescent_cli.solver.solve import solve

        with showing_progress(f"Solving {source_name(game)}", total) as progress:
            found = solve(
                board, progress=progress, short=short, fewest_reshuffles=fewest_reshuffles, **limits
            )
        return _Solved(game, board, found)

    with results(out) as stream, compiling_notice():
        if form == "html":
            from crescent_cli.reports.formats.replay_page import replay_page

            stream.write(replay_page(each.shown() for each in map(solved, games, boards)))
            return
        for number, each in enumerate(map(solved, games, boards)):
            if number and form != "json":
                print(file=stream)
            print(*each.lines(form, alone=len(games) == 1), sep="\n", file=stream, flush=True)
