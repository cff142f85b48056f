"""What is seeing the cards worth? Plays the same deals face up and face down, and writes `face_down.md`."""

from dataclasses import asdict
from typing import NamedTuple

import click

from crescent_cli import Rules, wording
from crescent_cli.reports.tabular import markdown_table
from crescent_cli.text import joined
from scripts.studies.counts import Count, gaps, rates_chart
from scripts.studies.study import Study, study_command

RESHUFFLES = (3, 6, 9)


class Line(NamedTuple):
    """Of the page's table."""

    reshuffles: str
    face_up: str
    face_down: str
    points: str
    interval: str


@study_command("face_down", __doc__)
@click.option("--deals", default=2_000, show_default=True)
@click.option("--nodes", default=50_000, show_default=True, help="The solver's budget for each deal.")
@click.option("--effort", default=32, show_default=True, help="The effort of sampler.")
def main(study: Study, deals: int, nodes: int, effort: int) -> None:
    players = {"face up": f"solver:nodes={nodes}", "face down": f"sampler:effort={effort}"}
    counts = {}
    lines = []
    for reshuffles in RESHUFFLES:
        runs = []
        won = []
        for way, policy in players.items():
            rules = Rules(reshuffles, face_down=way == "face down")
            part = f"{deals}-{reshuffles}-{policy.partition(':')[2]}"
            games = study.simulate(deals, part, policy=policy, **asdict(rules))
            runs.append(games.attrs["run"])
            count = counts[f"{reshuffles} reshuffles, {way}"] = Count.of(games)
            won.append(count.rate_text)
        (gap,) = gaps(*runs, baseline="sampler")
        points, interval = wording.points(gap.pair.gap.difference, *gap.pair.interval, sign="")
        lines.append(Line(str(reshuffles), won[0], won[1], points, interval))
    first, *later = lines
    study.publish(
        "What is seeing the cards worth?",
        f"With {first.reshuffles} reshuffles, the solver wins {first.face_up} of deals face up, and "
        f"`sampler` {first.face_down} face down: {first.points} points fewer (95% interval "
        f"{first.interval}). So sight is worth at most the far end of that interval. More reshuffles turn "
        "more cards: face down it wins "
        f"{joined(f'{line.face_down} with {line.reshuffles}' for line in later)}.",
        rates_chart(counts, "Deals won"),
        markdown_table(["Reshuffles", "Face up", "Face down", "Points", "95% interval"], lines),
        f"Each row plays the first {deals:,} deals of seed {study.seed} both ways: face up by "
        f"`{players['face up']}`, whose undecided deals count as not won, and "
        f"[face down](../docs/face-down.md) by `{players['face down']}`. Points are percentage points of win "
        "rate on the same deals, with Tango's interval. The solver's play is all but perfect and `sampler`'s "
        "is not, so sight is worth no more than that to a perfect player.",
    )


if __name__ == "__main__":
    main()
