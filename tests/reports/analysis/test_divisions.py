"""Which groups a report compares, and what it says of a grid and a sweep."""

import json

import pytest
from made_up import group, solved, wins, write_run

from crescent_cli import InputError
from crescent_cli.reports.analysis.statistics import holm
from crescent_cli.reports.analysis.summary import summarise
from crescent_cli.reports.formats.tables import other_tables
from crescent_cli.reports.verdict.paragraphs import verdict, verdict_paragraphs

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
    assert "With waiting until stuck, strong beats weak by 40.0 points." in verdict(report)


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
    assert verdict_paragraphs(report) == [
        "Under strong, early:lead=2.0 is best, and beats waiting until stuck by 25.0 points; "
        "early:lead=1.0 also beats it.",
        "Under weak, no setting of early beats waiting until stuck; the closest, lead=1.0, "
        "is 10.0 points behind.",
        "With each policy at its best, the data can't tell solver from strong / early:lead=2.0, "
        "which is 1.0 points behind.",
    ]
    paired = next(table for table in other_tables(report) if table.title.startswith("Paired wins"))
    assert {row[0]: row[3] for row in paired.rows}["weak / early:lead=1.0"] == "-10.0"


def test_one_baseline_does_not_hide_each_policys_best_strategy(grid):
    words = " ".join(verdict_paragraphs(summarise([grid], "weak / when-stuck")))
    assert (
        words.startswith("solver leads, and beats weak / when-stuck")
        and "Under strong, early:lead=2" in words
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
    assert [(row[0], row[3]) for row in other_tables(report)[-1].rows] == [
        ("strong / early: 2.0 vs 1.0", "+15.0"),
        ("strong / early: 10.0 vs 2.0", "-35.0"),
        ("weak / early: 2.0 vs 1.0", "-15.0"),
        ("weak / early: 10.0 vs 2.0", "-1.0"),
    ]
    assert verdict_paragraphs(report, full=True)[-2:] == [
        "As lead goes from 1.0 to 10.0, the wins of strong / early rise to a peak at 2.0, and then fall.",
        "As lead goes from 1.0 to 10.0, the wins of weak / early fall.",
    ]
    assert not any(
        "Neighbouring" in table.title for table in other_tables(summarise([grid], within="strategy"))
    )
