"""What is each piece of advice worth? Turns one switch of `tips` at a time, and writes `tips.md`."""

import click
from studies.counts import GAP_HEADINGS, GAP_METHOD, gaps, worth
from studies.study import Study, study_command

import crescent_cli
from crescent_cli.reports import wording
from crescent_cli.reports.analysis.divisions import rows
from crescent_cli.reports.charts import plots
from crescent_cli.reports.tabular import markdown_table

ADVICE = {
    "keep_piles": "keeping piles open",
    "free_ends": "keeping Aces and Kings free",
    "avoid_burying": "sparing the cards needed next",
    "bounce": "bouncing between piles",
    "take_back": "taking cards back",
}
ANCHOR, NO_ADVICE = "Plus the anchor rule", "Without any of the advice"


@study_command("tips", __doc__)
@click.option("--deals", default=50_000, show_default=True)
def main(study: Study, deals: int) -> None:
    turned = {ANCHOR: "anchor=true"} | {f"Without {name}": f"{key}=false" for key, name in ADVICE.items()}
    turned[NO_ADVICE] = ",".join(f"{key}=false" for key in ADVICE)
    games = study.simulate(deals, str(deals), policy=["tips", *(f"tips:{each}" for each in turned.values())])
    usual, *others = games["policy"].unique()
    ranked = gaps(crescent_cli.report(games.attrs["run"], baseline=usual))
    ranked["label"] = ranked["policy"].map(dict(zip(others, turned, strict=True)))
    found = {gap.label: gap for gap in rows(ranked)}
    pieces = sorted(ADVICE.values(), key=lambda name: found[f"Without {name}"].difference)
    findings = [f"{name[0].upper()}{name[1:]} {worth(found[f'Without {name}'], sign=-1)}." for name in pieces]
    findings.append(
        "The [anchor rule](../docs/solver.md#the-anchor-rule), which is not usual advice, "
        f"{worth(found[ANCHOR])}."
    )
    study.publish(
        "What is the usual advice worth?",
        f"With all five pieces, `tips` wins {found[ANCHOR].baseline_won} of deals; with none, "
        f"{found[NO_ADVICE].won}. Given the others:\n\n" + "\n".join(f"- {text}" for text in findings),
        plots.differences(ranked, "Win rate against tips with all five pieces of advice"),
        markdown_table(
            ["`tips`", *GAP_HEADINGS],
            [["With all five", found[ANCHOR].baseline_won, *[wording.MISSING] * 3]]
            + [[gap.label, *gap.cells] for gap in rows(ranked)],
        ),
        f"All play the first {deals:,} deals of seed {study.seed} under the default rules, and reshuffle "
        f"when stuck. {GAP_METHOD} The pieces depend on each other, so their worths do not add up. Each is "
        "[one reading of the advice](../docs/policies.md#tips), with untuned weights: another reading may "
        "be worth more.",
    )


if __name__ == "__main__":
    main()
