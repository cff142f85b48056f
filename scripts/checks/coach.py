"""Is the coach worth listening to? Has it watch whole games, and holds what it says against the solver."""

from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle, islice, pairwise, repeat

import click

import crescent_cli
from crescent_cli import Board, Move
from crescent_cli.advice.chances import Outlooks
from crescent_cli.advice.coach import Coach
from crescent_cli.advice.hints import Adviser
from crescent_cli.engine.master.playouts import share_won
from crescent_cli.game.playback import after, turning_points
from crescent_cli.notation.log import Log
from crescent_cli.solver.game_solver import GameSolver

PLAYERS = ("playbook:sight=0.7,slips=0.2,look_hard=off", "tips", "playbook", "playbook:keep_anchors=off")
"""They take turns, so that mistakes of every size are made."""
BLUNDER = 0.2
JUDGE_NODES = 100_000
MEASURES = ("the chance that hints give", "playing on alone", "the score alone")


def watched(policy: str, seed: int, deal: int) -> tuple[Board, tuple[Move, ...], Coach, list[int]]:
    """A game, its coach, and the numbers of the moves that drew a remark."""
    start = Board.deal(deal, seed=seed)
    played = crescent_cli.play(start, policy).history
    log, coach = Log(start), Coach()
    remarked = []
    for number, move in enumerate(played, start=1):
        log.add(move)
        remarked += [number for _ in coach.remarks(log)]
    return start, played, coach, remarked


def remarks_on_a_win(seed: int, deal: int) -> int:
    return len(watched("solver", seed, deal)[3])


def examined(policy: str, seed: int, deal: int) -> Counter[str]:
    start, played, coach, remarked = watched(policy, seed, deal)
    counts = Counter(remarks=len(remarked))
    for name, number in blunders(start, played):
        counts[f"blunders by {name}"] += 1
        counts[f"remarked by {name}"] += number in remarked
    for _, board, better in coach.told:
        if better:
            counts["recommended"] += 1
            counts[GameSolver(JUDGE_NODES).decide(after(board, better)).verdict] += 1
            counts["hinted"] += Adviser().hint(board, part="all").moves[: len(better)] == better
    return counts


def blunders(start: Board, played: tuple[Move, ...]) -> Iterator[tuple[str, int]]:
    """By each measure, the moves that lose that much of the chance, until no game from there is won."""
    rows = []
    outlooks = Outlooks()
    for number, board in [(0, start), *turning_points(start, played)]:
        both, played_on = outlooks.at(board).chance, share_won(board)
        rows.append((number, (both, played_on, 2 * both - played_on)))
        if not played_on:
            break
    for (_, before), (number, later) in pairwise(rows):
        for name, was, now in zip(MEASURES, before, later, strict=True):
            if was - now >= BLUNDER:
                yield name, number


@click.command(help=__doc__)
@click.option(
    "--games", default=200, show_default=True, help="Of weaker players, and a quarter as many wins."
)
@click.option("--seed", default=0, show_default=True)
@click.option("--workers", type=int, help="Worker processes.  [default: one for each core]")
def main(games: int, seed: int, workers: int | None) -> None:
    with ProcessPoolExecutor(workers) as pool:
        wins = list(pool.map(remarks_on_a_win, repeat(seed), range(max(games // 4, 1))))
        found = pool.map(examined, islice(cycle(PLAYERS), games), repeat(seed), range(games))
        counts = sum(found, Counter[str]())
    click.echo(f"Remarks on {len(wins)} of the solver's wins: {sum(wins)}, and at most {max(wins)} in a game")
    click.echo(f"Remarks on {games} games of weaker players: {counts['remarks']}")
    for name in MEASURES:
        remarked, blundered = counts[f"remarked by {name}"], counts[f"blunders by {name}"]
        click.echo(f"Moves that lose 20 points by {name}: {blundered}, of which {remarked} drew a remark")
    click.echo(
        f"Recommended plays: {counts['recommended']}, of which {counts['hinted']} are the hint's. The solver "
        f"wins after {counts['winnable']}, and proves {counts['unwinnable']} lost."
    )


if __name__ == "__main__":
    main()
