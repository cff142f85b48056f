"""When should you reshuffle? Measures the playbook's rule and each strategy, and writes `reshuffles.md`."""

import click

import crescent_cli
from crescent_cli import wording
from crescent_cli.diagnosis.habits import HABITS
from crescent_cli.reports.charts import plots
from crescent_cli.reports.tabular import markdown_table
from scripts.studies.counts import GAP_HEADINGS, GAP_METHOD, Contrast, gaps
from scripts.studies.study import Study, study_command

POLICIES = ("playbook", "master", "expert", "tips")
PLAYS_ON = "playbook:reshuffle_first=off"
BASELINE = "when-stuck"
BLIND = ("opening:count=1", "opening:count=2", "opening:count=3", "no-foundation-move")
"""These reshuffle early by a fixed rule."""
SCORED = ("score-gain", "score-gain:margin=0.8,ceiling=3")
OTHERS = ("lookahead", *SCORED, *BLIND, "never")


@study_command("reshuffles", __doc__)
@click.option("--deals", type=click.IntRange(2), default=20_000, show_default=True)
def main(study: Study, deals: int) -> None:
    games = study.simulate(deals, f"rule-{deals}", policy=[PLAYS_ON, "playbook"])
    (rule,) = gaps(games.attrs["run"], baseline=games["policy"].iloc[0])
    # Most gaps are wide, and only those of `score-gain` need all the deals.
    games = study.simulate(deals // 2, str(deals), policy=POLICIES, reshuffle_strategy=[BASELINE, *OTHERS])
    study.simulate(deals, str(deals), policy=POLICIES[:-1], reshuffle_strategy=[BASELINE, *SCORED])
    found = gaps(study.run(str(deals)), baseline=BASELINE, within="policy")
    typed = dict(zip(games["reshuffle_strategy"].unique(), [BASELINE, *OTHERS], strict=True))
    panels = [plots.Panel("playbook, against playing on", [rule.mark("its own rule")])]
    lines = []
    answers = []
    for policy, spelled in zip(POLICIES, games["policy"].unique(), strict=True):
        own = {typed[gap.pair.a.reshuffle_strategy]: gap for gap in found if gap.pair.a.policy == spelled}
        panels.append(plots.Panel(f"{policy}, against {BASELINE}", [gap.mark(n) for n, gap in own.items()]))
        lines.append(baseline_line(f"`{policy}`, `{BASELINE}`", list(own.values())))
        lines += [
            [f"`{policy}`, `{name}`", f"{gap.pair.gap.deals:,}", *gap.cells] for name, gap in own.items()
        ]
        answers.append(f"- Under `{policy}`, {answer(own)}")
    study.publish(
        "When should you reshuffle?",
        'The usual advice is "hold the reshuffles back while a real move exists". [The playbook]'
        "(../docs/how-to-win.md) says to reshuffle rather than move a suit's [anchor](../docs/glossary.md) "
        f"or empty a pile for no gain. **That rule {rule.worth()}:** `playbook` wins {rule.won} of deals "
        f"with it, and {rule.baseline_won} if it plays on until it has no step at all.\n\n"
        f"Can a strategy time the reshuffles better? Each is compared with `{BASELINE}`, which waits until "
        "the policy offers no move. `playbook` and `master` offer none when they want to reshuffle, so they "
        "keep their own timing under every strategy but `never`.\n\n" + "\n".join(answers),
        plots.differences(panels, "What the timing of reshuffles is worth"),
        markdown_table(
            ["Policy", "Deals", *GAP_HEADINGS],
            [baseline_line(f"`{PLAYS_ON}`", [rule]), ["`playbook`", f"{rule.pair.gap.deals:,}", *rule.cells]],
        ),
        markdown_table(["Policy and strategy", "Deals", *GAP_HEADINGS], lines),
        *why(study, max(deals // 100, 5)),
        "## Method",
        f"All play the first deals of seed {study.seed} under the default rules. Each strategy is compared "
        f"with its own policy under `{BASELINE}`, on that row's deals. {GAP_METHOD} "
        "`score-gain` asks `expert`'s score whether a reshuffle would help now. Its settings and the "
        "playbook's rules were chosen on other seeds. `lookahead` plays copies of the game to the end before "
        "it chooses, so it shows what perfect foresight of one's own play is worth. "
        "[The strategies](../docs/policies.md#reshuffle-strategies) are described in the manual.",
    )


def why(study: Study, deals: int) -> list[str]:
    """A section that diagnoses each way of losing ground, beside the playbook's own rule."""
    strategies = [BASELINE, *BLIND, "never"]
    study.simulate(deals, f"why-{deals}", policy="playbook", reshuffle_strategy=strategies)
    study.simulate(deals, f"why-{deals}", policy=PLAYS_ON)
    names = [*(f"`playbook`, `{strategy}`" for strategy in strategies), f"`{PLAYS_ON}`"]
    run = study.run(f"why-{deals}")
    own_rule = "playbook:reshuffle_first=on / when-stuck"
    found = crescent_cli.diagnose(run, games=deals, baseline=own_rule, nodes=0, workers=study.workers)
    used = found.reshuffles.set_index(["group", "reshuffle"])["cleared"]
    first_habits = found.habits.groupby("group").first()
    lines: list[list[str]] = []
    for name, group, gap in zip(names, found.gaps["group"], found.gaps["gap"], strict=True):
        cleared = [wording.mean(used[group, number], 0) for number in (1, 2, 3)]
        habit, cost = first_habits.loc[group, ["name", "cost"]]
        cause = [wording.in_points(gap), HABITS[habit], wording.in_points(cost)]
        lines.append([name, *cleared, *(cause if lines else [wording.MISSING] * len(cause))])
    headings = ["Player", "After the first", "Second", "Third", "Gap", "Habit", "Its part"]
    return [
        "## Why the others lose",
        f"[`diagnose`](../docs/diagnose.md) held the first {deals:,} deals of each against the first row. "
        "The table has the mean cards cleared after each reshuffle and before the next. It also has the gap "
        "in points, and the habit that is charged most. A reshuffle that is made early is not there later, "
        "when the piles are stuck or a suit needs an anchor.",
        markdown_table(headings, lines),
    ]


def baseline_line(label: str, found: list[Contrast]) -> list[str]:
    """The table's row for what these gaps are measured from."""
    return [
        label,
        f"{max(gap.pair.gap.deals for gap in found):,}",
        found[0].baseline_won,
        *[wording.MISSING] * 3,
    ]


def answer(found: dict[str, Contrast]) -> str:
    """What one policy's gaps show. They come best first."""
    blind = next(name for name in found if name in BLIND)
    told = [f"`{name}` {gap.worth()}" for name, gap in found.items() if name in ("lookahead", *SCORED)]
    return f"{', '.join(told)}, and the best fixed rule for going early, `{blind}`, {found[blind].worth()}."


if __name__ == "__main__":
    main()
