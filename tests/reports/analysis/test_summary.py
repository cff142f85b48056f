import itertools

import numpy as np
import pandas as pd
import pytest
from made_up import group, played, solved, wins, with_skill, write_run
from scipy import stats

from crescent_cli import CrescentError, InputError
from crescent_cli.reports.analysis import summary, tallies
from crescent_cli.reports.analysis.statistics import holm, tango, wilson
from crescent_cli.reports.analysis.summary import summarise
from crescent_cli.reports.verdict.paragraphs import verdict
from crescent_cli.runs import sequential
from crescent_cli.runs.storage import parts
from crescent_cli.runs.storage.reading import open_run

A, B, C = group("a"), group("b"), group("c")
SOLVER = group("solver:nodes=5", "own")


@pytest.fixture
def small_windows(monkeypatch):
    monkeypatch.setattr(tallies, "WINDOW_ROWS", 1)
    monkeypatch.setattr(tallies, "MIN_WIDTH", 37)
    monkeypatch.setattr(parts, "ROW_GROUP_ROWS", 50)


@pytest.mark.slow
def test_streaming_agrees_with_pandas_on_ragged_runs(tmp_path, small_windows):
    rng = np.random.default_rng(1000)
    truth = {owner: with_skill(0.2 * (n + 1), 1000, n) for n, owner in enumerate([A, B, C])}
    truth[SOLVER] = solved(rng.choice(list("wwwwl?"), 1000))
    folders = [tmp_path / str(n) for n in range(4)]
    for (n, folder), owner, half in itertools.product(enumerate(folders), truth, (0, 500)):
        first = int(rng.integers(0, 300)) + half
        rows = {owner: truth[owner][first : first + rng.integers(1, 200)]}
        write_run(folder, rows, start=first, seed=1000 + n // 3)

    report = summarise(folders)

    table = pd.concat(map(pd.read_parquet, folders)).drop_duplicates().set_index(["seed", "deal"])
    rows = {owner.id: table[table["policy"] == owner.policy] for owner in truth}
    for found in report.groups.itertuples():
        own = rows[found.id]
        ends = own["end"].value_counts()
        assert (found.deals, found.wins) == (len(own), own["won"].sum())
        assert all(getattr(found, end) == ends.get(end, 0) for end in (*summary.LOSSES, "unknown"))
        for name in ("cards_left", "moves", "reshuffles_used", "nodes"):
            assert getattr(found, f"mean_{name}") == pytest.approx(own[name].mean(), nan_ok=True)
        assert (found.ci_low, found.ci_high) == wilson(found.wins, found.deals, found.unknown)
        assert report.totals.cards_left(report.ranked[found.Index])[20] == (own["cards_left"] == 20).sum()
    assert len(report.comparisons) == 6
    for pair in report.comparisons.itertuples():
        a, b = rows[pair.a].align(rows[pair.b], join="inner", axis=0)
        decided = (a["end"] != "unknown") & (b["end"] != "unknown")
        assert (pair.deals, pair.undecided) == (len(a), (~decided).sum())
        assert pair.only_a == (a["won"] & ~b["won"] & decided).sum()
        assert pair.only_b == (b["won"] & ~a["won"] & decided).sum()
        assert pair.difference == (pair.only_a - pair.only_b) / pair.deals
        assert (pair.ci_low, pair.ci_high) == tango(pair.only_a, pair.only_b, pair.deals, pair.undecided)
        test = stats.ttest_rel(a["cards_left"], b["cards_left"])
        cards = pair.cards_ci_low, pair.cards_ci_high, pair.cards_p_value
        assert cards == pytest.approx((*test.confidence_interval(), test.pvalue), nan_ok=True)
    assert report.comparisons["p_adjusted"].tolist() == holm(report.comparisons["p_value"].tolist())


def test_overlapping_shards_report_as_the_whole_run(tmp_path):
    rows = {A: with_skill(0.5, 300, 1), B: with_skill(0.4, 300, 2)}
    whole = summarise([write_run(tmp_path / "whole", rows)])
    shards = summarise(
        write_run(tmp_path / str(first), {key: rows[key][first:stop] for key in rows}, start=first)
        for first, stop in [(200, 300), (0, 100), (90, 200)]
    )
    pd.testing.assert_frame_equal(shards.groups, whole.groups)
    pd.testing.assert_frame_equal(shards.comparisons, whole.comparisons)


def test_seeds_add_up_but_never_pair(tmp_path):
    first = write_run(tmp_path / "1", {A: played([0, 5])}, seed=1001)
    second = write_run(tmp_path / "2", {A: played([7, 0])}, seed=1002)
    third = write_run(tmp_path / "3", {B: played([7, 7])}, seed=1003)
    report = summarise([first, second, third])
    assert report.groups["deals"].tolist() == [4, 2]
    assert report.comparisons.empty


def test_rule_variants_pair_on_their_shared_deals(tmp_path):
    usual = write_run(tmp_path / "1", {A: played([0, 0, 0, 4])})
    harder = write_run(tmp_path / "2", {group("a", reshuffles=1): played([9, 9, 9])}, start=2)
    (pair,) = summarise([harder, usual]).comparisons.itertuples()
    assert (pair.a_label, pair.b_label) == ("a / 3 reshuffles", "a / 1 reshuffle")
    assert (pair.deals, pair.only_a, pair.only_b, pair.cards_difference) == (2, 1, 0, -7)


@pytest.mark.parametrize("column", ["end", "cards_left", "moves", "reshuffles_used", "nodes"])
def test_rows_that_disagree_are_an_error(tmp_path, column):
    changed = played([3, 3, 3])
    changed[column][1] = 2
    runs = [
        write_run(tmp_path / "one", {A: played([3] * 9)}),
        write_run(tmp_path / "two", {A: changed}, start=5),
    ]
    with pytest.raises(CrescentError, match=f"one.* and .*two.* disagree on deal 1000:6 of group {A.id}"):
        summarise(runs)


def test_deals_far_apart_and_the_very_last_deal(tmp_path):
    for start in (0, 10**15, 2**63 - 3):
        write_run(tmp_path, {A: played([0, 0, 1]), B: played([0, 1, 1])}, start=start)
    (pair,) = summarise([tmp_path]).comparisons.itertuples()
    assert (pair.deals, pair.only_a) == (9, 3)


def test_a_baseline_is_b_in_every_comparison(tmp_path):
    write_run(tmp_path, {A: played([0, 0]), B: played([0, 1]), C: played([1, 1])})
    pairs = summarise([tmp_path], baseline="b").comparisons
    assert pairs[["a", "b", "difference"]].to_numpy().tolist() == [[A.id, B.id, 0.5], [C.id, B.id, -0.5]]


def test_a_shard_is_not_read_before_its_turn(tmp_path, small_windows):
    write_run(tmp_path / "early", {A: played([1] * 100)})
    write_run(tmp_path / "late", {A: played([1] * 100)}, start=100)
    stream = tallies.windows([open_run(tmp_path / "late"), open_run(tmp_path / "early")], [A])
    next((tmp_path / "late").glob("*.parquet")).unlink()
    assert next(stream).columns["end"].shape == (1, 37)
    with pytest.raises(CrescentError, match="late"):
        list(stream)


def test_groups_that_stopped_on_their_results_get_intervals_that_allow_for_it(tmp_path):
    write_run(tmp_path, {A: wins(90)}, stopped=True)
    write_run(tmp_path, {B: wins(60), C: wins(30)})
    report = summarise([tmp_path])
    bounds = ["ci_low", "ci_high"]
    rates, gaps = (
        list(map(tuple, frame[bounds].to_numpy())) for frame in (report.groups, report.comparisons)
    )
    assert rates == [sequential.rate_interval(90, 100), wilson(60, 100), wilson(30, 100)]
    assert gaps == [
        sequential.gap_interval(30, 0, 100),
        sequential.gap_interval(60, 0, 100),
        tango(30, 0, 100),
    ]
    first = report.comparisons.iloc[0]
    assert first["p_value"] == sequential.gap_p_value(30, 0)
    assert first["cards_ci_low"] == sequential.paired_mean(-300, 3000, 100)[1]
    assert "allow for play having stopped" in verdict(report)


def test_a_group_dropped_after_easy_deals_is_ranked_by_its_gap(tmp_path):
    rows = {group("a"): wins(100, 1000), group("a", "never"): wins(80), group("a", "opening"): wins(50, 200)}
    groups = summarise([write_run(tmp_path, rows, stopped=True)]).groups
    assert groups["label"].tolist() == ["a / when-stuck", "a / never", "a / opening"]
    assert groups["win_rate"].tolist() == [0.1, 0.8, 0.25]


def test_too_many_groups_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(summary, "MAX_REPORTED_GROUPS", 1)
    with pytest.raises(InputError, match="2 groups"):
        summarise([write_run(tmp_path, {A: played([0]), B: played([0])})])
