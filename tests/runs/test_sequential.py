"""Intervals and p-values that may be looked at after every round."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom

from crescent_cli.reports.analysis.statistics import tango, wilson
from crescent_cli.runs import sequential
from crescent_cli.runs.stopping import rounds
from crescent_cli.wording import percent_range

SIZES = [len(deals) for deals in rounds(range(30_000))]


def looks(rng, chances):
    """The running counts of some kinds of deal, after each round."""
    return rng.multinomial(SIZES, chances).cumsum(axis=0).tolist()


@pytest.mark.parametrize("rate", [0.002, 0.5, 0.94])
def test_a_rates_interval_holds_at_every_look_at_once_and_wilsons_does_not(rate):
    rng, missed, missed_by_wilson = np.random.default_rng(1000), 0, 0
    for _ in range(200):
        counts = looks(rng, [rate, 1 - rate])
        missed += any(
            sequential.rate_is_above(wins, wins + losses, rate)
            or sequential.rate_is_above(losses, wins + losses, 1 - rate)
            for wins, losses in counts
        )
        intervals = [wilson(wins, wins + losses) for wins, losses in counts]
        missed_by_wilson += any(not low <= rate <= high for low, high in intervals)
    assert missed <= 10 and missed_by_wilson > 40


@pytest.mark.parametrize(("only_a", "only_b"), [(0.004, 0.0), (0.04, 0.02), (0.1, 0.5)])
def test_a_gaps_interval_holds_at_every_look_at_once(only_a, only_b):
    rng, gap = np.random.default_rng(1000), only_a - only_b
    missed = sum(
        any(
            sequential.gap_is_above(a, b, a + b + same, gap)
            or sequential.gap_is_above(b, a, a + b + same, -gap)
            for a, b, same in looks(rng, [only_a, only_b, 1 - only_a - only_b])
        )
        for _ in range(200)
    )
    assert missed <= 10


def test_the_stake_of_a_fair_bet_is_one_on_average():
    """This, exactly, is what makes looking free."""
    stakes = [np.exp(sequential._rate_evidence(wins, 200, 0.3)) for wins in range(201)]
    assert 2 * binom.pmf(range(201), 200, 0.3) @ stakes == pytest.approx(1)


@given(st.integers(0, 10**6), st.integers(0, 10**6), st.integers(1, 10**9))
def test_the_intervals_the_tests_and_the_p_value_agree(only_a, only_b, same):
    deals = only_a + only_b + same
    low, high = sequential.gap_interval(only_a, only_b, deals)
    assert -1 <= low < (only_a - only_b) / deals < high <= 1
    assert sequential.gap_is_above(only_a, only_b, deals, low - 1e-12)
    assert low == -1 or not sequential.gap_is_above(only_a, only_b, deals, low + 1e-12)
    assert (sequential.gap_p_value(only_a, only_b) < 0.05) == (not low <= 0 <= high)
    low, high = sequential.rate_interval(only_a, deals)
    assert 0 <= low <= only_a / deals < high <= 1


@pytest.mark.parametrize(("each", "deals"), [(130, 5000), (500, 10_000), (3000, 25_000), (500, 20_000)])
def test_the_price_is_an_interval_at_most_two_thirds_wider(each, deals):
    assert 1.4 < sequential.gap_interval(each, each, deals)[1] / tango(each, each, deals)[1] < 1.67


def test_undecided_deals_go_against_each_bound():
    assert sequential.rate_interval(900, 1000, 50) == (
        sequential.rate_interval(900, 1000)[0],
        sequential.rate_interval(950, 1000)[1],
    )
    assert sequential.gap_interval(90, 10, 1000, 50) == (
        sequential.gap_interval(90, 60, 1000)[0],
        sequential.gap_interval(140, 10, 1000)[1],
    )


def test_cards_left_are_covered_at_every_look_at_once():
    rng, missed, differences = np.random.default_rng(1000), 0, np.array([-40, 0, 70])
    chances = np.array([0.05, 0.9, 0.05])
    for _ in range(40):
        results = [
            sequential.paired_mean(counts @ differences, counts @ differences**2, counts.sum())
            for counts in np.array(looks(rng, chances))[::3]
        ]
        missed += any(not low <= chances @ differences <= high for _, low, high, _ in results)
        assert results[-1][1] > 0 and results[-1][3] < 0.05
    assert missed <= 2


def test_a_rate_with_a_loss_never_reads_as_up_to_100_percent():
    assert percent_range(*sequential.rate_interval(19_992, 20_000)) == "99.88% to below 100%"
    assert percent_range(*sequential.rate_interval(8, 20_000)) == "above 0% to 0.12%"
    assert percent_range(*sequential.rate_interval(19_992, 20_000, unknown=8)).endswith("to 100%")


@pytest.mark.parametrize(
    ("wins", "deals", "times"),
    [(10_000, 20_000, 1.6), (19_992, 20_000, 2), (500_000, 10**6, 1.9), (0, 1000, 2.2)],
)
def test_intervals_are_as_much_wider_as_the_manual_says(wins, deals, times):
    (low, high), (plain_low, plain_high) = sequential.rate_interval(wins, deals), wilson(wins, deals)
    assert (high - low) / (plain_high - plain_low) == pytest.approx(times, abs=0.05)


@pytest.mark.parametrize(
    ("share", "points", "least", "most"),
    [(0.01, 1, 0.8, 1.25), (0.05, 1, 0.8, 1.25), (0.2, 0.5, 0.8, 1.25), (0.5, 0.1, 1.5, 1.7)],
)
def test_the_manuals_formula_for_the_deals_needed(share, points, least, most):
    looks = ((deals.stop, round(deals.stop * share / 2)) for deals in rounds(range(10**9)))
    needed = next(deals for deals, each in looks if sequential.gap_is_above(each, each, deals, -points / 100))
    assert least <= needed / (100_000 * share / points**2 + 1000 / points) <= most
