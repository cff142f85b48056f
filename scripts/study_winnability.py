"""How many deals can be won? Solves each, retries the unknown ones, and writes `winnability.md`."""

import click
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import StrMethodFormatter
from studies.counts import Count
from studies.study import Study, study_command

from crescent_cli import Board
from crescent_cli.engine.convert import to_position
from crescent_cli.engine.search.beam import new_meter
from crescent_cli.reports import wording
from crescent_cli.reports.charts.style import new_chart, styled
from crescent_cli.reports.tabular import markdown_table
from crescent_cli.solver.limits import DEFAULT_MEMORY, DEFAULT_NODES
from crescent_cli.solver.stages import StagedSearch

UNWON_FILE = "winnability-not-won.csv"
PROOFS = {
    "NoneType": "anchor rule",
    "Unanchored": "stuck cards",
    "Immovable": "stuck cards",
    "Unfinished": "lone suit",
    "Exhausted": "exact search",
}
"""By the type of a finding's proof. The room test needs fewer reshuffles than these deals have."""


@study_command("winnability", __doc__)
@click.option("--deals", default=1_000_000, show_default=True)
@click.option(
    "--nodes",
    "budgets",
    type=int,
    multiple=True,
    default=[DEFAULT_NODES],
    show_default=True,
    help="A budget for each deal; repeat it to retry the unknown deals with more.",
)
def main(study: Study, deals: int, budgets: tuple[int, ...]) -> None:
    counts = {}
    for nodes in sorted(budgets):
        rows = study.simulate(deals, policy=f"solver:nodes={nodes}")
        counts[nodes] = Count.of(rows)
    final, unwon = counts[max(budgets)], not_won(rows)
    proofs = unwon.loc[unwon["proof"] != "", "proof"].value_counts()
    unknown = ", ".join(f"`{game}`" for game in games(unwon[unwon["verdict"] == "unknown"], study.seed))
    used = rows["reshuffles_used"].dropna()
    study.publish(
        "How many deals can be won?",
        f"**{final.rate_text}** under the default rules (95% interval {final.interval_text}). Of the first "
        f"{deals:,} deals of seed {study.seed}, {final.wins:,} were won, {final.lost:,} were proved lost and "
        f"{final.unknown:,} stayed unknown.",
        undecided_chart(rows, max(budgets)),
        markdown_table(
            ["Budget in nodes", "Won", "Proved lost", "Unknown", "Decided"],
            [
                [
                    *(f"{number:,}" for number in (nodes, n.wins, n.lost, n.unknown)),
                    wording.percent(1 - n.unknown / deals),
                ]
                for nodes, n in counts.items()
            ],
        ),
        f"Every win was replayed. The average win has {wording.mean(rows['moves'].mean(), 0)} moves and "
        f"uses {wording.mean(used.mean(), 2)} reshuffles; `simulate` does not look for the fewest. The "
        "interval is Wilson's, with any unknown deals counted as lost for its lower end and as won for its "
        "upper end. Each loss is counted under the first of [the proofs](../docs/solver.md#the-proofs) that "
        "showed it.",
        markdown_table(
            ["Proof", "Deals"], [[str(name).capitalize(), f"{n:,}"] for name, n in proofs.items()]
        ),
        f"[{UNWON_FILE}]({UNWON_FILE}) lists every deal that was not won. Unknown: {unknown or 'none'}.",
    )
    unwon.to_csv(study.out / UNWON_FILE, index=False, lineterminator="\n")


def not_won(rows: pd.DataFrame) -> pd.DataFrame:
    unwon = rows.loc[~rows["won"], ["seed", "deal", "end", "nodes"]].rename(columns={"end": "verdict"})
    search = StagedSearch(DEFAULT_MEMORY)

    def proof(seed: int, deal: int, verdict: str, nodes: int) -> str:
        """Rows do not say which proof it was, so a lost deal is solved again."""
        if verdict != "unwinnable":
            return ""
        finding = search.solve(to_position(Board.deal(deal, seed=seed)), new_meter(nodes))
        return PROOFS[type(finding.proof).__name__]

    return unwon.assign(proof=[proof(*row) for row in unwon.itertuples(index=False)])


def games(rows: pd.DataFrame, seed: int) -> list[str]:
    return [f"{seed}:{deal}" if seed else str(deal) for deal in rows["deal"]]


@styled()
def undecided_chart(rows: pd.DataFrame, budget: int) -> Figure:
    figure, axes = new_chart(f"Deals still undecided, out of {len(rows):,}", 4)
    spent = np.sort(rows.loc[rows["end"] != "unknown", "nodes"].to_numpy())
    budgets = np.geomspace(min(10, budget), budget, 400)
    undecided = len(rows) - np.searchsorted(spent, budgets, side="right")
    axes.plot(budgets, undecided, linewidth=2)
    axes.set_xscale("log")
    axes.set_yscale("symlog", linthresh=1, linscale=0.3)
    axes.set(xlabel="Budget for each deal, in nodes", ylabel="Undecided deals", ylim=(0, None))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.grid()
    return figure


if __name__ == "__main__":
    main()
