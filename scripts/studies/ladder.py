"""What does each policy win, and at what cost? Writes `ladder.md`. Run it on an idle machine. POSIX only."""

import json
import os
import re
import shutil
from typing import NamedTuple

import click
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullLocator
from matplotlib.transforms import Bbox

from crescent_cli.reports.charts.style import BLUE, GREY, new_chart, styled
from crescent_cli.reports.tabular import markdown_table
from crescent_cli.text import counted
from crescent_cli.wording import duration
from scripts.benchmarks.cost import fresh_run, machine
from scripts.studies.counts import Count
from scripts.studies.study import Study, study_command

WEIGHTED = (
    "weighted:keep_piles=24.9,free_ends=-0.8,avoid_burying=0.22,anchor=74,movable=3.35,level=0.253,meet=8.9"
)
"""By `crescent tune --seed 1000`, on the ranges in docs/tune.md."""
SHORT = {WEIGHTED: "tuned weighted"}


class Player(NamedTuple):
    policy: str
    deals: int
    strategy: str | None = None

    @property
    def label(self) -> str:
        return " + ".join(SHORT.get(part, part) for part in (self.policy, self.strategy) if part)


PLAYERS = (
    Player("random", 250_000),
    Player("foundation-only", 10_000_000),
    Player("greedy", 10_000_000),
    Player("tips", 30_000),
    Player(WEIGHTED, 30_000),
    Player("playbook", 30_000),
    Player("expert", 30_000),
    Player("master", 300_000),
    Player("master:horizon=30", 150_000),
    Player("master", 60_000, "lookahead"),
    Player("beam:width=4", 8_000),
    Player("beam:width=16", 4_000),
    Player("solver", 300_000),
)
PUBLISHED = {
    "SolSuite and Open Crescent: 1 in 25": 1 / 25,
    "Pretty Good Solitaire's Crescent Four: 30%": 0.3,
}
TICKS = {
    1e-6: "1 in a million",
    1e-4: "1 in 10,000",
    0.01: "1%",
    0.1: "10%",
    0.5: "50%",
    0.9: "90%",
    0.99: "99%",
    0.999: "99.9%",
    0.9999: "99.99%",
}
SIDES = (
    (8, 0, "left"),
    (-8, 0, "right"),
    (6, 9, "left"),
    (6, -9, "left"),
    (-6, 9, "right"),
    (-6, -9, "right"),
)
"""Where a name may stand, in points from its dot, best first."""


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
    won = {label: result.games.rate_text for label, result in results.items()}
    study.publish(
        "How good is each way of playing?",
        f"`greedy` wins {won['greedy']} of deals, the usual advice in `tips` {won['tips']}, the eight rules "
        f"in `playbook` {won['playbook']}, `master` {won['master']} and the solver {won['solver']}.",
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
        "The chart's scale is of log-odds, which spreads out both ends. A triangle marks the 95% bound for a "
        "player that won every deal or none. The published odds are 1 in 25, by SolSuite and Open Crescent, "
        "and 30%, by Pretty Good Solitaire for Crescent Four, with four reshuffles. None gives a method.",
        f"All training and tuning used other seeds. Tuned `weighted` is `{WEIGHTED}`.",
        f"Each player has the first deals of seed {study.seed} and the default rules, and reshuffles when "
        "stuck unless it names a strategy; the solver times its own. `playbook` and `master` count as "
        "stuck when they want to reshuffle. CPU is that of a whole `crescent simulate`, with start-up and "
        f"Parquet but no compiling, on {machine()}.",
    )
    shutil.rmtree(study.run())


def play(player: Player, share: float, study: Study) -> Result:
    """Plays afresh, since stored rows would cost nothing. An interrupted study keeps its finished players."""
    deals = max(1, round(player.deals * share))
    kept = study.run() / re.sub(r"\W+", "-", f"{player.label} {deals}")
    if not kept.exists():
        options = ["--policy", player.policy]
        if player.strategy:
            options += ["--reshuffle-strategy", player.strategy]
        # This compiles it. The solver's rarer stages wait for a deal that needs them.
        fresh_run(deals if player.policy == "solver" else 1, study.seed, 1, *options)
        cost, group = fresh_run(deals, study.seed, study.workers or os.cpu_count() or 1, *options)
        kept.parent.mkdir(parents=True, exist_ok=True)
        kept.write_text(json.dumps([cost.cpu_seconds, group["wins"], group["unwinnable"], group["unknown"]]))
    cpu_seconds, *ends = json.loads(kept.read_text())
    count = Count(deals, *ends)
    click.echo(f"{player.label}: {count.rate_text} of {counted(deals, 'deal')}", err=True)
    return Result(player, count, cpu_seconds / deals)


@styled()
def chart(results: list[Result]) -> Figure:
    figure, axes = new_chart("Deals won against cost", 6.4)
    axes.set(
        xscale="log", yscale="logit", xlabel="CPU time for a deal", ylabel="Deals won, with 95% interval"
    )
    for source, rate in PUBLISHED.items():
        axes.axhline(rate, color=GREY, linestyle="--", linewidth=1)
        axes.text(0.01, rate, source, transform=axes.get_yaxis_transform(), va="bottom", color=GREY)
    names = {}
    for player, count, cpu in results:
        low, high = count.interval
        if count.rate == 0:
            rate = high
            marker = "v"
        elif count.rate == 1:
            rate = low
            marker = "^"
        else:
            rate = count.rate
            marker = "o"
            axes.plot([cpu, cpu], [low, min(high, 1 - 1e-6)], color=BLUE, linewidth=1.2)
        axes.plot(cpu, rate, marker, color=BLUE)
        names[cpu, rate] = f"{player.label} ({count.rate_text if count.wins else f'none of {count.deals:,}'})"
    axes.set_xlim(right=30 * max(result.cpu_per_deal for result in results))  # room for a name
    axes.set_yticks(list(TICKS), list(TICKS.values()))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda seconds, _: duration(seconds)))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_minor_locator(NullLocator())
    axes.grid()
    figure.draw_without_rendering()
    name_dots(axes, names)
    return figure


def name_dots(axes: Axes, names: dict[tuple[float, float], str]) -> None:
    """Writes each name on the first side of its dot where it covers nothing."""
    taken: list[Bbox] = [line.get_window_extent() for line in axes.lines]
    for dot, name in sorted(names.items(), reverse=True):
        text = axes.annotate(name, dot, (0, 0), textcoords="offset points", va="center", in_layout=False)
        others = [box.padded(20, 0) for box in taken if not box.contains(*axes.transData.transform(dot))]
        for x, y, side in (*SIDES, SIDES[0]):
            text.set(position=(x, y), horizontalalignment=side)
            if not text.get_window_extent().count_overlaps(others):
                break
        taken.append(text.get_window_extent())


if __name__ == "__main__":
    main()
