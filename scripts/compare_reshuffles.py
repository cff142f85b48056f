"""When should you reshuffle? Plays every strategy under a few policies, then prints the report.

    python scripts/compare_reshuffles.py --deals 1000

It uses only the public API, so copy it as the start of your own study. Running it again, with more deals or
another policy, plays only what is missing.
"""

import subprocess
import sys
from pathlib import Path

import click

import crescent_cli

STRATEGIES = ["when-stuck", "never", "opening:count=1/2", "no-foundation-move", "lookahead"]
POLICIES = ["greedy", "tips", "expert"]


@click.command(help=__doc__)
@click.option("--deals", default=1000, show_default=True, help="Deals for each policy and strategy.")
@click.option("--seed", default=0, show_default=True)
@click.option("--policy", "policies", multiple=True, default=POLICIES, show_default=True)
@click.option("--workers", type=int, help="Worker processes.  [default: one for each core]")
@click.option("--out", type=Path, help="The run's folder.  [default: under results/runs]")
def main(deals: int, seed: int, policies: tuple[str, ...], workers: int | None, out: Path | None) -> None:
    try:
        games = crescent_cli.simulate(
            deals,
            seed=seed,
            policy=policies,
            reshuffle_strategy=STRATEGIES,
            workers=workers,
            out=out or f"results/runs/reshuffle-strategies-seed{seed}",
        )
    except crescent_cli.InputError as error:
        raise click.UsageError(str(error)) from error
    except crescent_cli.CrescentError as error:
        raise click.ClickException(str(error)) from error

    # `games` is a data frame with a row for each policy, strategy and deal.
    for policy, rows in games.groupby("policy", sort=False):
        rates = rows.groupby("reshuffle_strategy")["won"].mean().sort_values(ascending=False)
        click.echo(f"{policy}\n{rates.to_string(header=False, float_format='{:.2%}'.format)}\n")

    # The report adds the intervals and the paired comparisons.
    sys.exit(subprocess.call([sys.executable, "-m", "crescent_cli", "report", games.attrs["run"]]))


if __name__ == "__main__":
    main()
