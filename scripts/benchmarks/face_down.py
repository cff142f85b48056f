"""What `sampler` wins face down."""

import click

from crescent_cli import Board, Rules
from crescent_cli.game.outcomes import WON
from crescent_cli.game.playback import after
from crescent_cli.policies.players import make_players
from scripts.benchmarks.rounds import COUNT, print_table, seed_option
from scripts.studies.counts import Count

RULES = Rules(face_down=True)


@click.command()
@click.option(
    "--effort", "efforts", type=(COUNT, COUNT), multiple=True, required=True, help="And how many deals."
)
@seed_option
def command(efforts: tuple[tuple[int, int], ...], seed: int) -> None:
    """Count the wins of `sampler`, each replayed on the plain board."""
    print_table([measure(f"sampler:effort={effort}", seed, deals) for effort, deals in efforts])


def measure(policy: str, seed: int, deals: int) -> dict[str, str]:
    (player,) = make_players([policy], ["when-stuck"], RULES)
    wins = 0
    for deal in range(deals):
        outcome, moves = player.record(seed, deal, RULES)
        if outcome["end"] == WON:
            # The same moves are legal face up, and quicker to judge.
            if not after(Board.deal(deal, seed=seed), moves).won:
                raise click.ClickException(f"the win of deal {deal} by {policy} does not replay")
            wins += 1
    count = Count(deals, wins, 0, 0)
    return {
        "Policy": f"`{policy}`",
        "Deals": f"{deals:,}",
        "Won": count.rate_text,
        "95% interval": count.interval_text,
    }
