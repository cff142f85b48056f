"""What `solve` and `review` give a person: how short the wins are, and how often a review is exact."""

import tempfile
import time
from collections.abc import Iterator
from itertools import count, islice
from statistics import mean, median

import click

from crescent_cli import Board, Move, Rules, replay, simulate
from crescent_cli.cli.options import rules_option
from crescent_cli.game.rules import StatedRules
from crescent_cli.solver.game_solver import GameSolver, confirmed
from crescent_cli.solver.review import review
from crescent_cli.solver.solve import solve
from scripts.benchmarks.rounds import seed_option

DEALS_PER_RUN = 200


@click.command()
@click.option("--deals", type=click.IntRange(min=0), default=200, show_default=True, help="To solve.")
@click.option("--losses", type=click.IntRange(min=0), default=100, show_default=True, help="To review.")
@seed_option
@rules_option
def command(deals: int, losses: int, seed: int, rules: StatedRules) -> None:
    """Measure the lengths of wins, and reviews of `tips`. Every line is replayed."""
    boards = [Board.deal(index, seed=seed, rules=Rules(**rules)) for index in range(deals)]
    if wins := [(board, moves) for board in boards if (moves := GameSolver().decide(board).moves)]:
        _measure_shortening(wins)
    if losses:
        _measure_reviews(list(islice(_lost_games(seed, rules), losses)))


def _measure_shortening(wins: list[tuple[Board, list[Move]]]) -> None:
    click.echo(f"The solver's own {len(wins)} wins: mean {mean(len(win) for _, win in wins):.1f} moves")
    solve(wins[0][0])
    for name, short in (("solve", False), ("solve --short", True)):
        lengths = []
        seconds = []
        for board, _ in wins:
            began = time.process_time()
            moves = solve(board, short=short).moves
            seconds.append(time.process_time() - began)
            lengths.append(len(moves))
            confirmed(board, moves)
        click.echo(
            f"{name}: mean {mean(lengths):.1f} moves, from {min(lengths)} to {max(lengths)}; "
            f"mean {mean(seconds) * 1000:.0f} ms, at most {max(seconds) * 1000:.0f}"
        )


def _lost_games(seed: int, rules: StatedRules) -> Iterator[tuple[Board, tuple[Move, ...]]]:
    """The start and the moves of each game that `tips` lost, in the order of the deals."""
    with tempfile.TemporaryDirectory() as run:
        for start in count(0, DEALS_PER_RUN):
            rows = simulate(DEALS_PER_RUN, policy="tips", start=start, seed=seed, out=run, workers=1, **rules)
            for deal in sorted(rows["deal"][rows["end"] != "won"].tolist()):
                yield Board.deal(deal, seed=seed, rules=Rules(**rules)), replay(run, deal).history


def _measure_reviews(games: list[tuple[Board, tuple[Move, ...]]]) -> None:
    reviews = [review(start, played) for start, played in games]
    for each in reviews:
        if each.last_winnable is not None:
            confirmed(each.start, [*each.played[: each.last_winnable], *each.moves])
    exact = sum(each.losing_move is not None for each in reviews)
    ranges = sorted(len(each.undecided) + 1 for each in reviews if each.undecided)
    seconds = [each.seconds for each in reviews]
    click.echo(f"review: the exact move in {exact} of {len(reviews)} games; ranges of {ranges} moves")
    click.echo(f"review: median {median(seconds):.1f} s by the clock, at most {max(seconds):.1f}")
