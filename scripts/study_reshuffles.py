"""When should you reshuffle? Pairs every strategy with `when-stuck`, and writes `reshuffles.md`."""

from typing import Any

import click
from studies.counts import GAP_HEADINGS, GAP_METHOD, gaps, worth
from studies.study import Study, study_command

import crescent_cli
from crescent_cli.reports import wording
from crescent_cli.reports.analysis.divisions import rows
from crescent_cli.reports.charts import plots
from crescent_cli.reports.tabular import markdown_table

POLICIES = ("tips", "expert")
BASELINE = "when-stuck"
BLIND = ("opening:count=1", "opening:count=2", "opening:count=3", "no-foundation-move")
"""These reshuffle early by a fixed rule."""
SCORED = ("score-gain", "score-gain:margin=0.8,ceiling=3")
OTHERS = ("lookahead", *SCORED, *BLIND, "never")


@study_command("reshuffles", __doc__)
@click.option("--deals", type=click.IntRange(2), default=20_000, show_default=True)
def main(study: Study, deals: int) -> None:
    # Most gaps are wide, and only those of `score-gain` under `expert` need all the deals.
    games = study.simulate(deals // 2, str(deals), policy=POLICIES, reshuffle_strategy=[BASELINE, *OTHERS])
    study.simulate(deals, str(deals), policy="expert", reshuffle_strategy=[BASELINE, *SCORED])
    found = gaps(crescent_cli.report(study.run(str(deals)), baseline=BASELINE, within="policy"))
    for column, names in (("policy", POLICIES), ("reshuffle_strategy", [BASELINE, *OTHERS])):
        found[column] = found[column].map(dict(zip(games[column].unique(), names, strict=True)))
    found = found.rename(columns={"reshuffle_strategy": "strategy"})
    found["label"] = found["policy"] + ", " + found["strategy"]
    lines, answers = [], []
    for policy, own in found.groupby("policy", sort=False):
        baseline = [f"{own['deals'].max():,}", own["baseline_won"].iloc[0], *[wording.MISSING] * 3]
        lines.append([f"`{policy}`, `{BASELINE}`", *baseline])
        lines += [[f"`{policy}`, `{gap.strategy}`", f"{gap.deals:,}", *gap.cells] for gap in rows(own)]
        answers.append(f"- Under `{policy}`, {answer(rows(own))}")
    study.publish(
        "When should you reshuffle?",
        'The usual advice is "hold the reshuffles back while a real move exists", which is `when-stuck`. '
        "Is it right?\n\n" + "\n".join(answers),
        plots.differences(found, f"Win rate against {BASELINE}"),
        markdown_table(["Policy and strategy", "Deals", *GAP_HEADINGS], lines),
        f"All play the first deals of seed {study.seed} under the default rules, and each is compared with "
        f"its own policy under `{BASELINE}`. {GAP_METHOD} `score-gain` asks the engine's score whether a "
        "reshuffle would help now; its settings were chosen on other seeds. `lookahead` plays copies of the "
        "game to the end before it chooses, so it shows what perfect foresight of one's own play is worth. "
        "[The strategies](../docs/policies.md#reshuffle-strategies) are described in the manual.",
    )


def answer(found: list[Any]) -> str:
    """What one policy's gaps show. They come best first."""
    blind = next(gap for gap in found if gap.strategy in BLIND)
    told = [gap for gap in found if gap.strategy.startswith(("score-gain", "lookahead"))]
    return (
        ", ".join(f"`{gap.strategy}` {worth(gap)}" for gap in told)
        + f", and the best fixed rule for going early, `{blind.strategy}`, {worth(blind)}."
    )


if __name__ == "__main__":
    main()
