"""Which groups a report compares, and what it says of a grid and a sweep."""

import json

import pytest
from made_up import group, solved, wins, write_run

from crescent_cli import InputError
from crescent_cli.reports.analysis.statistics import holm
from crescent_cli.reports.analysis.summary import summarise
from crescent_cli.reports.formats.tables import tables
from crescent_cli.reports.formats.verdict import verdict, verdict_paragraphs

WINS = {
    "weak": {"when-stuck": 30, "early:lead=1.0": 20, "early:lead=2.0": 5, "early:lead=10.0": 4},
    "strong": {"when-stuck": 70, "early:lead=1.0": 80, "early:lead=2.0": 95, "early:lead=10.0": 60},
}


@pytest.fixture(scope="module")
def grid(tmp_path_factory):
    rows = {group(policy, name): wins(count) for policy in WINS for name, count in WINS[policy].items()}
    return write_run(
        tmp_path_factory.mktemp("grid"), rows | {group("solver", "own"): solved("w" * 96 + "llll")}
    )


@pytest.mark.parametrize(
    ("within", "column", "count"), [("policy", "policy", 12), ("strategy", "reshuffle_strategy", 4)]
)
def test_within_keeps_and_corrects_for_only_its_own_pairs(grid, within, column, count):
    report = summarise([grid], within=within)
    pairs, shared = report.comparisons, report.groups.set_index("id")[column]
    assert len(pairs) == count and pairs["a"].map(shared).equals(pairs["b"].map(shared))
    assert pairs["p_adjusted"].tolist() == holm(pairs["p_value"].tolist())
    assert verdict(report).endswith("on the same deals: solver.")


@pytest.mark.parametrize(
    "baseline", ["early:lead=1", "strong / early:lead=1.0", group("weak", "early:lead=1.0").id]
)
def test_each_policy_has_its_own_baseline(grid, baseline):
    pairs = summarise([grid], baseline, "policy").comparisons
    assert pairs["b_label"].tolist() == ["strong / early:lead=1.0"] * 3 + ["weak / early:lead=1.0"] * 3


def test_each_strategy_has_its_own_baseline(grid):
    report = summarise([grid], "weak", "strategy")
    assert report.comparisons["difference"].tolist() == [0.9, 0.6, 0.4, 0.56]
    assert (
        "With when-stuck, strong leads, winning 70.0% of 100 deals. "
        "It is clearly ahead of the baseline, weak, by 40.0" in verdict(report)
    )


def test_a_baseline_that_fits_several_strategies_is_refused(grid):
    with pytest.raises(InputError, match="fits 3 groups"):
        summarise([grid], "early", "policy")


def test_a_policy_without_the_baseline_is_left_out(tmp_path):
    rows = [("a", "when-stuck"), ("a", "never"), ("b", "never"), ("b", "opening")]
    report = summarise([write_run(tmp_path, {group(*row): wins(9) for row in rows})], "when-stuck", "policy")
    assert report.comparisons["a_label"].tolist() == ["a / never"]
    assert "for want of a baseline on the same deals: b / never and b / opening." in verdict(report)


def test_other_rules_are_another_division(tmp_path):
    runs = [write_run(tmp_path / str(n), {group("a", reshuffles=n): wins(n)}) for n in (1, 2)]
    assert "No two groups have the same policy and rules" in verdict(summarise(runs, within="policy"))


def test_people_are_told_each_policys_best_strategy_without_asking(grid):
    report = summarise([grid])
    strong, weak, overall, *_ = verdict_paragraphs(report)
    assert strong.startswith(
        "Under strong, early:lead=2.0 is best, winning 95.0% of 100 deals. "
        "It beats the next best, early:lead=1.0, by 15.0 percentage points"
    )
    assert weak.startswith("Under weak, when-stuck is best, winning 30.0% of 100 deals.")
    assert overall.startswith(
        "With each policy at its best: The data can't tell solver from strong / early:lead=2.0"
    )
    paired = next(table for table in tables(report) if table.title.startswith("Paired wins"))
    assert {row[0]: row[3] for row in paired.rows}["weak / early:lead=1.0"] == "-10.0"


def test_one_baseline_does_not_hide_each_policys_best_strategy(grid):
    words = " ".join(verdict_paragraphs(summarise([grid], "weak / when-stuck")))
    assert (
        words.startswith("solver does best against the baseline") and "Under strong, early:lead=2.0" in words
    )


def test_programs_get_every_pair_of_a_grid_unless_they_ask(cli, grid):
    plain = json.loads(cli("report", grid, "--format", "json").out)
    assert list(plain) == ["groups", "comparisons", "baseline", "verdict", "warnings", "runs"]
    assert len(plain["comparisons"]) == 36 and "Under" not in plain["verdict"]
    asked = json.loads(
        cli("report", grid, *["--format", "json", "--within", "policy", "--baseline", "when-stuck"]).out
    )
    assert (asked["within"], asked["baselines"]) == ("policy", [group("strong").id, group("weak").id])
    assert asked["groups"] == plain["groups"] and len(asked["comparisons"]) == 6


def test_a_sweep_compares_neighbouring_values(grid):
    report = summarise([grid])
    assert [(row[0], row[3]) for row in tables(report)[-1].rows] == [
        ("strong / early: 2.0 vs 1.0", "+15.0"),
        ("strong / early: 10.0 vs 2.0", "-35.0"),
        ("weak / early: 2.0 vs 1.0", "-15.0"),
        ("weak / early: 10.0 vs 2.0", "-1.0"),
    ]
    assert verdict_paragraphs(report)[-2:] == [
        "The wins of strong / early rise as lead goes from 1.0 to 2.0, then fall from 2.0 to 10.0.",
        "The wins of weak / early fall as lead goes from 1.0 to 2.0, then "
        "take no clear step from 2.0 to 10.0.",
    ]
    assert not any("Neighbouring" in table.title for table in tables(summarise([grid], within="strategy")))
