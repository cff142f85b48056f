import functools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, stats

from crescent_cli import wording
from crescent_cli.reports.analysis.statistics import (
    Z,
    deals_to_tell,
    holm,
    mcnemar,
    paired_mean,
    tango,
    wilson,
)


@pytest.mark.parametrize(
    ("wins", "deals", "low", "high"),
    [(81, 263, 0.2553, 0.3662), (15, 148, 0.0624, 0.1605), (0, 20, 0, 0.1611), (1, 29, 0.0061, 0.1718)],
)
def test_wilson_matches_newcombe_1998(wins, deals, low, high):
    assert [round(bound, 4) for bound in wilson(wins, deals)] == [low, high]


@pytest.mark.parametrize(("wins", "deals"), [(0, 1), (1, 1), (12, 10**6), (9999, 10**4), (65 * 10**6, 10**8)])
def test_wilson_matches_scipy(wins, deals):
    expected = stats.binomtest(wins, deals).proportion_ci(method="wilson")
    assert wilson(wins, deals) == pytest.approx(tuple(expected), rel=1e-9)


def test_unknown_deals_are_losses_below_and_wins_above():
    assert wilson(50, 100, unknown=20) == (wilson(50, 100)[0], wilson(70, 100)[1])


@pytest.mark.parametrize(
    ("deals", "only_a", "only_b"),
    [
        (100, 0.2, 0.1),
        (1000, 0.15, 0.15),
        (1000, 0.65, 0.0001),
        (1000, 0.01, 0.004),
        (1000, 0.002, 0.001),
        (10**6, 12e-6, 4e-6),
        (10**6, 12e-6, 0),
        (10**8, 1e-7, 1e-7),
    ],
)
def test_paired_interval_covers_about_95_percent(deals, only_a, only_b):
    samples = np.random.default_rng(1000).multinomial(deals, [only_a, only_b, 1 - only_a - only_b], 4000)
    interval = functools.cache(lambda a, b: tango(a, b, deals))
    bounds = np.array([interval(a, b) for a, b, _ in samples.tolist()])
    coverage = np.mean((bounds[:, 0] <= only_a - only_b) & (only_a - only_b <= bounds[:, 1]))
    print(f"coverage {coverage:.3f}")
    # With only a handful of sole wins, no interval on whole numbers can come closer to 95%.
    assert 0.935 <= coverage <= (0.965 if deals * (only_a + only_b) > 10 else 0.99)


@pytest.mark.parametrize(("only_a", "only_b", "deals"), [(1, 7, 21), (30, 12, 200), (5, 5, 1000)])
def test_tango_bounds_are_where_the_score_test_turns(only_a, only_b, deals):
    for gap in tango(only_a, only_b, deals):

        def unlikelihood(b, gap=gap):
            return -stats.multinomial.logpmf(
                [only_a, only_b, deals - only_a - only_b], deals, [b + gap, b, 1 - 2 * b - gap]
            )

        limits = max(0, -gap), (1 - gap) / 2
        b = optimize.minimize_scalar(unlikelihood, bounds=limits, options={"xatol": 1e-10}).x
        score = (only_a - only_b - deals * gap) / math.sqrt(deals * (2 * b + gap - gap**2))
        assert abs(score) == pytest.approx(Z, abs=1e-4)


@given(*[st.sampled_from([0, 1, 2, 17, 10**4, 10**9])] * 4)
def test_paired_interval_holds_every_outcome_of_the_undecided(only_a, only_b, undecided, ties):
    deals = max(1, only_a + only_b + undecided + ties)
    low, high = tango(only_a, only_b, deals, undecided)
    assert -1 <= low <= (only_a - only_b - undecided) / deals
    assert (only_a - only_b + undecided) / deals <= high <= 1
    assert low < high
    assert tango(only_b, only_a, deals, undecided) == (-high, -low)


@pytest.mark.parametrize(
    ("only_a", "only_b"), [(1, 0), (1, 7), (6, 5), (12, 0), (5100, 4900), (10**7, 10**7 + 9000)]
)
def test_mcnemar_is_the_exact_binomial_test(only_a, only_b):
    assert mcnemar(only_a, only_b) == pytest.approx(stats.binomtest(only_a, only_a + only_b).pvalue)


def test_holm_steps_down_and_never_falls():
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    assert holm([0.9, 0.8]) == [1, 1]


def test_paired_mean_is_students():
    gaps = np.random.default_rng(1000).integers(-20, 25, 40)
    test = stats.ttest_1samp(gaps, 0)
    expected = gaps.mean(), *test.confidence_interval(), test.pvalue
    assert paired_mean(int(gaps.sum()), int((gaps**2).sum()), 40) == pytest.approx(expected)


def test_two_equal_gaps_are_not_yet_evidence():
    assert paired_mean(6, 18, 2) == (3, 3, 3, 0.5)


@pytest.mark.parametrize(
    ("gap", "discordance", "comparisons"), [(0.02, 0.3, 1), (0.01, 0.05, 10), (1e-5, 1e-5, 1)]
)
def test_the_suggested_deals_usually_find_the_gap(gap, discordance, comparisons):
    deals = deals_to_tell(gap, discordance, comparisons)
    shares = [(discordance + gap) / 2, (discordance - gap) / 2, 1 - discordance]
    samples = np.random.default_rng(1000).multinomial(deals, shares, 2000)
    assert 0.77 < np.mean([mcnemar(a, b) < 0.05 / comparisons for a, b, _ in samples]) < 0.95


@pytest.mark.parametrize(
    ("fraction", "text"),
    [
        (12e-6, "0.0012%"),
        (0.3853, "38.5%"),
        (0, "0%"),
        (1, "100%"),
        (0.99999, "99.999%"),
        (1e-9, "0.00000010%"),
    ],
)
def test_percent_never_rounds_to_all_or_nothing(fraction, text):
    assert wording.percent(fraction) == text


def test_narrow_intervals_get_more_digits():
    assert wording.percent_range(*wilson(65_000_000, 10**8)) == "64.991% to 65.009%"
    assert wording.points(0.012, 0.0001, 0.03) == ("+1.2", "+0.01 to +3.0")


@pytest.mark.parametrize("deals", [56_000_440, 10**9, 10**12])
@pytest.mark.parametrize("ties", [1, 2])
def test_tango_at_the_edge_of_a_huge_run(deals, ties):
    """In the limit, the score test's bound is this many deals short of a gap of -1."""
    low, high = tango(0, deals - ties, deals)
    assert (1 + high) * deals == pytest.approx(ties + 2 * Z**2, rel=1e-3)
    assert -1 < low < ties / deals - 1 and tango(deals - ties, 0, deals) == (-high, -low)
