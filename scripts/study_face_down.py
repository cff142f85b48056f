"""What is seeing the cards worth? Plays the same deals face up and face down, and writes `face_down.md`."""

from dataclasses import asdict

import click
import pandas as pd
from studies.counts import Count, gaps
from studies.study import Study, study_command

from crescent_cli import Rules
from crescent_cli.reports import wording
from crescent_cli.reports.charts import plots
from crescent_cli.reports.tabular import markdown_table

RESHUFFLES = (3, 6, 9)


@study_command("face_down", __doc__)
@click.option("--deals", default=2_000, show_default=True)
@click.option("--nodes", default=50_000, show_default=True, help="The solver's budget for each deal.")
@click.option("--effort", default=32, show_default=True, help="The effort of sampler.")
def main(study: Study, deals: int, nodes: int, effort: int) -> None:
    players = {"face up": f"solver:nodes={nodes}", "face down": f"sampler:effort={effort}"}
    rates, lines = [], []
    for reshuffles in RESHUFFLES:
        runs, won = [], []
        for way, policy in players.items():
            rules = Rules(reshuffles, face_down=way == "face down")
            part = f"{deals}-{reshuffles}-{way.split()[1]}"
            games = study.simulate(deals, part, policy=policy, **asdict(rules))
            runs.append(games.attrs["run"])
            count = Count.of(games)
            won.append(count.rate_text)
            rates.append((f"{reshuffles} reshuffles, {way}", count.rate, *count.interval))
        (gap,) = gaps(*runs, baseline="sampler")
        lead = wording.points(gap.pair.gap.difference, *gap.pair.interval, sign="")
        lines.append([str(reshuffles), *won, *lead])
    first, *later = lines
    study.publish(
        "What is seeing the cards worth?",
        f"With {first[0]} reshuffles, at most {first[3]} points: the solver wins {first[1]} of deals face "
        f"up, and `sampler` {first[2]} face down. More reshuffles turn more cards: face down it wins "
        + " and ".join(f"{line[2]} with {line[0]}" for line in later)
        + ".",
        plots.win_rates(pd.DataFrame(rates, columns=["label", "win_rate", "ci_low", "ci_high"]), "Deals won"),
        markdown_table(["Reshuffles", "Face up", "Face down", "Points", "95% interval"], lines),
        f"Each row plays the first {deals:,} deals of seed {study.seed} both ways: face up by "
        f"`{players['face up']}`, whose undecided deals count as not won, and "
        f"[face down](../docs/face-down.md) by `{players['face down']}`. Points are percentage points of win "
        "rate on the same deals, with Tango's interval. The solver's play is all but perfect and `sampler`'s "
        "is not, so the points are an upper bound on what sight is worth to a perfect player.",
    )


if __name__ == "__main__":
    main()
