"""Measures `sampler` face down: its wins, each replayed on the plain `Board`, and its CPU time.

python scripts/measure_face_down.py --effort 6 10000 --effort 32 2000
"""

import time

import click
from studies.counts import Count

from crescent_cli import Board, Rules
from crescent_cli.game.outcomes import WON
from crescent_cli.policies.players import make_players
from crescent_cli.reports.tabular import markdown_table

RULES = Rules(face_down=True)


@click.command(help=__doc__)
@click.option(
    "--effort", "efforts", type=(int, int), multiple=True, required=True, help="And how many deals."
)
@click.option("--seed", default=0, show_default=True)
def main(efforts: tuple[tuple[int, int], ...], seed: int) -> None:
    lines = [measure(f"sampler:effort={effort}", seed, deals) for effort, deals in efforts]
    click.echo(markdown_table(["Policy", "Deals", "Won", "95% interval", "CPU a deal"], lines))


def measure(policy: str, seed: int, deals: int) -> list[str]:
    (player,) = make_players([policy], ["when-stuck"], RULES)
    player.record(seed, 0, RULES)  # compiles
    wins, seconds = 0, 0.0
    for deal in range(deals):
        start = time.process_time()
        outcome, moves = player.record(seed, deal, RULES)
        seconds += time.process_time() - start
        if outcome["end"] == WON:
            board = Board.deal(deal, seed=seed)  # the same moves are legal face up, and quicker to judge
            for move in moves:
                board.play(move)
            if not board.won:
                raise click.ClickException(f"the win of deal {deal} by {policy} does not replay")
            wins += 1
    count = Count(deals, wins, 0, 0)
    return [
        f"`{policy}`",
        f"{deals:,}",
        count.rate_text,
        count.interval_text,
        f"{1e3 * seconds / deals:.1f} ms",
    ]


if __name__ == "__main__":
    main()
