"""When should you reshuffle? Plays every strategy under a few policies until the answer is clear.

    python scripts/compare_reshuffles.py --deals 20000 --precision 1

It uses only the public API, so copy it as the start of your own study. Running it again, with a smaller
--precision or another policy, plays only what is missing.
"""

from pathlib import Path
from typing import Any

import click

import crescent_cli
from crescent_cli import RESHUFFLE

BASELINE = "when-stuck"
STRATEGIES = [BASELINE, "never", "opening:count=1/2", "no-foundation-move", "score-gain", "lookahead"]
POLICIES = ["greedy", "tips", "playbook", "master"]
REPLAYED = 20


@click.command(help=__doc__)
@click.option("--deals", default=1000, show_default=True, help="The most deals for each policy and strategy.")
@click.option("--precision", type=float, help="Stop once each gap is clear, or known to this many points.")
@click.option("--seed", default=0, show_default=True)
@click.option("--policy", multiple=True, default=POLICIES, show_default=True)
@click.option("--workers", type=int, help="Worker processes.  [default: one for each core]")
@click.option("--out", type=Path, help="The run's folder.  [default: under results/runs]")
def main(deals: int, seed: int, out: Path | None, **options: Any) -> None:
    out = out or Path(f"results/runs/reshuffle-strategies-seed{seed}")
    try:
        crescent_cli.simulate(deals, seed=seed, reshuffle_strategy=STRATEGIES, out=out, **options)
        found = crescent_cli.report(out, within="policy", baseline=BASELINE)
    except crescent_cli.InputError as error:
        raise click.UsageError(str(error)) from error
    except crescent_cli.CrescentError as error:
        raise click.ClickException(str(error)) from error

    click.echo(found)

    # The report's tables are data frames too, best group first, and any row of a run can be replayed.
    click.echo(f"\nMoves before the first reshuffle, in up to {REPLAYED} games of each policy's leader:")
    for group in found.groups.drop_duplicates("policy").to_dict("records"):
        games = (crescent_cli.replay(out, deal, group["id"]) for deal in range(min(REPLAYED, group["deals"])))
        moves = [game.history.index(RESHUFFLE) for game in games if RESHUFFLE in game.history]
        click.echo(f"{group['label']}: {' '.join(map(str, sorted(moves))) or 'no reshuffle'}")


if __name__ == "__main__":
    main()
