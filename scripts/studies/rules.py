"""How do the rules change the odds? Solves the same deals under each variant, and writes `rules.md`."""

from dataclasses import asdict

import click

from crescent_cli import Rules, wording
from crescent_cli.game.rules import unusual_switches
from crescent_cli.reports.tabular import markdown_table
from crescent_cli.solver.limits import DEFAULT_NODES
from scripts.studies.counts import Count, rates_chart
from scripts.studies.study import Study, study_command

DEFAULT = "3 reshuffles (default)"
VARIANTS = {
    "No reshuffle": Rules(reshuffles=0),
    "1 reshuffle": Rules(reshuffles=1),
    "2 reshuffles": Rules(reshuffles=2),
    DEFAULT: Rules(),
    "4 reshuffles": Rules(reshuffles=4),
    "6 reshuffles": Rules(reshuffles=6),
    "9 reshuffles": Rules(reshuffles=9),
    "3, no transfer": Rules(transfer=False),
    "3, no take-back": Rules(takeback=False),
    "3, neither": Rules(transfer=False, takeback=False),
}


@study_command("rules", __doc__)
@click.option("--deals", default=4_000, show_default=True)
@click.option("--nodes", default=DEFAULT_NODES, show_default=True, help="The budget for each deal.")
def main(study: Study, deals: int, nodes: int) -> None:
    counts = {}
    for label, rules in VARIANTS.items():
        part = "-".join(
            [str(rules.reshuffles), *(switch.flag(rules)[2:] for switch in unusual_switches(rules))]
        )
        counts[label] = Count.of(study.simulate(deals, part, policy=f"solver:nodes={nodes}", **asdict(rules)))
    study.publish(
        "How do the rules change the odds?",
        f"With no reshuffle, {bounds(counts['No reshuffle'])} of deals can be won; with one, "
        f"{bounds(counts['1 reshuffle'])}; with two, {bounds(counts['2 reshuffles'])}. With three but "
        f"neither transfers nor take-backs, {bounds(counts['3, neither'])} can.",
        rates_chart(counts, "Deals that can be won"),
        markdown_table(
            ["Rules", "Won", "Proved lost", "Unknown", "Bounds on these deals", "95% interval for all deals"],
            [
                [label, f"{n.wins:,}", f"{n.lost:,}", f"{n.unknown:,}", bounds(n), n.interval_text]
                for label, n in counts.items()
            ],
        ),
        f"Each row is the solver on the first {deals:,} deals of seed {study.seed}, with {nodes:,} nodes "
        "for each. The lower bound counts replayed wins, and the upper bound adds the unknown deals. The "
        "interval widens both for sampling error, by Wilson's method. [Winnability](winnability.md) has "
        "the default rules on more deals.",
    )


def bounds(count: Count) -> str:
    if not count.unknown:
        return count.rate_text
    return wording.percent_range(count.rate, (count.wins + count.unknown) / count.deals)


if __name__ == "__main__":
    main()
