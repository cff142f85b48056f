"""What does each policy win, and at what cost? Writes `ladder.md`. Run it on an idle machine. POSIX only."""

import os
from typing import NamedTuple

import click
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullLocator, PercentFormatter
from measuring import duration, fresh_run, machine
from studies.counts import Count
from studies.study import Study, study_command

from crescent_cli.notation.words import counted
from crescent_cli.reports.charts.style import BLUE, GREY, new_chart, styled
from crescent_cli.reports.tabular import markdown_table


class Player(NamedTuple):
    policy: str
    deals: int
    strategy: str | None = None

    @property
    def label(self) -> str:
        return f"{self.policy} + {self.strategy}" if self.strategy else self.policy


PLAYERS = (
    Player("random", 500_000),
    Player("foundation-only", 20_000_000),
    Player("greedy", 20_000_000),
    Player("tips", 100_000),
    Player("expert", 100_000),
    Player("expert", 50_000, "lookahead"),
    Player("beam:width=4", 20_000),
    Player("beam:width=16", 5_000),
    Player("beam:width=64", 2_000),
    Player("solver", 100_000),
)
HEADLINE = ("greedy", "tips", "expert", "solver")
PUBLISHED = {
    "SolSuite and Open Crescent: 1 in 25": 1 / 25,
    "Pretty Good Solitaire, with 4 reshuffles: 30%": 0.3,
}
FIRST_STAIR, STAIR = 0.055, 0.052
LABEL_ROOM = 7


class Result(NamedTuple):
    player: Player
    games: Count
    cpu_per_deal: float


@study_command("ladder", __doc__)
@click.option(
    "--share", type=click.FloatRange(0, min_open=True), default=1.0, help="Multiplies each player's deals."
)
def main(study: Study, share: float) -> None:
    results = {player.label: play(player, share, study) for player in PLAYERS}
    greedy, tips, expert, solver = (results[label].games.rate_text for label in HEADLINE)
    study.publish(
        "How good is each way of playing?",
        f"`greedy` wins {greedy} of deals, the usual advice in `tips` {tips}, `expert` {expert} and the "
        f"solver {solver}.",
        chart(list(results.values())),
        markdown_table(
            ["Player", "Deals", "Won", "95% interval", "CPU a deal", "Deals a second a core"],
            [
                [
                    f"`{player.label}`",
                    f"{n.deals:,}",
                    n.rate_text,
                    n.interval_text,
                    duration(cpu),
                    f"{1 / cpu:,.0f}",
                ]
                for player, n, cpu in results.values()
            ],
        ),
        "The published odds are 1 in 25, by SolSuite and Open Crescent, and 30%, by Pretty Good Solitaire "
        "for its game with four reshuffles. None gives a method.",
        f"Each player has the first deals of seed {study.seed} and the default rules, and reshuffles when "
        "stuck unless it names a strategy; the solver times its own. CPU is that of a whole `crescent "
        f"simulate`, with start-up and Parquet but no compiling, on {machine()}.",
    )


def play(player: Player, share: float, study: Study) -> Result:
    """Always plays afresh, since stored rows would cost nothing."""
    deals = max(1, round(player.deals * share))
    options = [
        "--policy",
        player.policy,
        *(["--reshuffle-strategy", player.strategy] if player.strategy else []),
    ]
    fresh_run(1, study.seed, 1, *options)  # compiles it
    cost, group = fresh_run(deals, study.seed, study.workers or os.cpu_count() or 1, *options)
    count = Count(deals, group["wins"], group["unwinnable"], group["unknown"])
    click.echo(f"{player.label}: {count.rate_text} of {counted(deals, 'deal')}", err=True)
    return Result(player, count, cost.cpu_seconds / deals)


@styled()
def chart(results: list[Result]) -> Figure:
    figure, axes = new_chart("Deals won against cost", 4.6)
    for source, rate in PUBLISHED.items():
        axes.axhline(rate, color=GREY, linestyle="--", linewidth=1)
        axes.text(1, rate + 0.012, source, transform=axes.get_yaxis_transform(), ha="right", color=GREY)
    for side, players in (
        (-1, [result for result in results if result.games.rate > 0.5]),
        (1, [result for result in results if result.games.rate <= 0.5]),
    ):
        # Names stand on a staircase towards the middle, since the dots crowd together.
        for stair, (player, count, cpu) in enumerate(sorted(players, key=lambda r: -r.cpu_per_deal)):
            height = (1 if side < 0 else FIRST_STAIR) + side * STAIR * (stair + 1)
            axes.plot([cpu, cpu], [count.rate, height], color=BLUE, linewidth=0.6, alpha=0.6)
            axes.scatter(cpu, count.rate, color=BLUE, zorder=3)
            axes.annotate(player.label, (cpu, height), (3, 0), textcoords="offset points", va="center")
    axes.set_xscale("log")
    axes.set_xlim(right=LABEL_ROOM * max(result.cpu_per_deal for result in results))
    axes.set(xlabel="CPU time for a deal", ylabel="Deals won", ylim=(-0.03, 1.04))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda seconds, _: duration(seconds)))
    axes.xaxis.set_minor_locator(NullLocator())
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid()
    return figure


if __name__ == "__main__":
    main()
