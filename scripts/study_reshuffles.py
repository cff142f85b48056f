"""When should you reshuffle? Pairs every strategy with `when-stuck`, and writes `reshuffles.md`."""

from typing import Any

import click
from studies.counts import GAP_HEADINGS, GAP_METHOD, gaps
from studies.study import Study, study_command

import crescent_cli
from crescent_cli.reports import wording
from crescent_cli.reports.analysis.showing import rows
from crescent_cli.reports.charts import plots
from crescent_cli.reports.tabular import markdown_table

POLICIES = ("tips", "expert")
BASELINE = "when-stuck"
BLIND = ("opening:count=1", "opening:count=2", "opening:count=3", "no-foundation-move")
"""These reshuffle early by a fixed rule."""
OTHERS = ("lookahead", *BLIND, "never")


@study_command("reshuffles", __doc__)
@click.option("--deals", default=20_000, show_default=True)
def main(study: Study, deals: int) -> None:
    games = study.simulate(deals, str(deals), policy=POLICIES, reshuffle_strategy=[BASELINE, *OTHERS])
    found = gaps(crescent_cli.report(games.attrs["run"], baseline=BASELINE, within="policy"))
    found["policy"] = found["a_label"].str.partition(" / ")[0]
    found["strategy"] = found["a_label"].str.partition(" / ")[2]
    lines, answers = [], []
    for policy, own in found.groupby("policy", sort=False):
        lines.append([f"`{policy}`, `{BASELINE}`", own["baseline_won"].iloc[0], *[wording.MISSING] * 3])
        lines += [[f"`{policy}`, `{gap.strategy}`", *gap.cells] for gap in rows(own)]
        answers.append(answer(str(policy), {gap.strategy: gap for gap in rows(own)}))
    study.publish(
        "When should you reshuffle?",
        'Is "hold the reshuffles back while a real move exists" good advice? That is `when-stuck`.\n\n'
        + "\n".join(f"- {text}" for text in answers),
        plots.differences(found.assign(label=found["a_label"]), f"Win rate against {BASELINE}"),
        markdown_table(["Policy and strategy", *GAP_HEADINGS], lines),
        f"All play the first {deals:,} deals of seed {study.seed} under the default rules, and each is "
        f"compared with its own policy under `{BASELINE}`. {GAP_METHOD} `lookahead` plays copies of the "
        "game to the end before it chooses, so it shows what perfect foresight of one's own play is worth. "
        "[The strategies](../docs/policies.md#reshuffle-strategies) are described in the manual.",
    )


def answer(policy: str, found: dict[str, Any]) -> str:
    blind = [found[strategy] for strategy in BLIND]
    best, lookahead = max(blind, key=lambda gap: gap.difference), found["lookahead"]
    if best.clear and best.difference > 0:
        verdict = f"**no**: `{best.strategy}` wins {best.points} points more"
    elif all(gap.clear for gap in blind):
        verdict = f"**yes**: each fixed rule for reshuffling early loses at least {best.points} points"
    else:
        verdict = "**these deals cannot tell**: no fixed rule for reshuffling early is clearly better"
    gain = f"gains {lookahead.points} points" if lookahead.clear else "gains nothing clear"
    return f"Under `{policy}`, {verdict}. `lookahead`, which goes early only where that pays, {gain}."


if __name__ == "__main__":
    main()
