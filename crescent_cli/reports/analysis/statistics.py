"""Intervals and tests on counts, for a number of deals that was fixed in advance.

docs/reports.md gives the methods.

`simulate` ends with `wilson`, and scipy takes about a second to import, so it is loaded only where needed.
"""

import math
from collections.abc import Sequence
from statistics import NormalDist

from crescent_cli.runs.sequential import LEVEL

POWER = 0.8
"""The chance that a study of the size `deals_to_tell` suggests finds the gap."""

Z = NormalDist().inv_cdf(1 - LEVEL / 2)


def wilson(wins: int, deals: int, unknown: int = 0) -> tuple[float, float]:
    """Wilson's interval. Unknown deals count as losses for the lower bound and as wins for the upper."""
    return _wilson_low(wins, deals), 1 - _wilson_low(deals - wins - unknown, deals)


def _wilson_low(wins: int, deals: int) -> float:
    if wins == 0:
        return 0.0
    spread = Z * math.sqrt(Z**2 + 4 * wins * (deals - wins) / deals)
    return (2 * wins + Z**2 - spread) / (2 * (deals + Z**2))


def tango(
    only_a: int, only_b: int, deals: int, undecided: int = 0, level: float = LEVEL
) -> tuple[float, float]:
    """Tango's score interval for a's win rate minus b's on the same deals.

    Undecided deals all go to b for the lower bound, and all to a for the upper.
    """
    z = NormalDist().inv_cdf(1 - level / 2)
    return _tango_low(only_a, only_b + undecided, deals, z), -_tango_low(only_b, only_a + undecided, deals, z)


def _tango_low(only_a: int, only_b: int, deals: int, z: float) -> float:
    from scipy.optimize import brentq

    if only_b == deals:
        return -1.0

    def excess(gap: float) -> float:
        """Positive where the score test rejects `gap` as too low."""
        return only_a - only_b - deals * gap - z * math.sqrt(_variance(only_a, only_b, deals, gap))

    # The variance can vanish at the estimate itself, which would be a false root.
    below_estimate = (only_a - only_b - 0.01) / deals
    return float(brentq(excess, -1.0, below_estimate, xtol=1e-15, maxiter=500))


def _variance(only_a: int, only_b: int, deals: int, gap: float) -> float:
    """Of `only_a - only_b`, at the likeliest rates that differ by `gap`."""
    if gap < 0:  # the same by symmetry, and no digits are then lost under the root
        return _variance(only_b, only_a, deals, -gap)
    linear = (2 * deals - only_a + only_b) * gap - only_a - only_b
    root = math.sqrt(linear**2 + 8 * deals * only_b * gap * (1 - gap))
    likeliest_only_b = (root - linear) / (4 * deals)
    return deals * (2 * likeliest_only_b + gap * (1 - gap))


def mcnemar(only_a: int, only_b: int) -> float:
    """The two-sided p-value of McNemar's exact test."""
    from scipy.special import betainc

    if only_a == only_b:
        return 1.0
    # The binomial's lower tail at one half, as an incomplete beta function.
    return min(1.0, 2 * float(betainc(max(only_a, only_b), min(only_a, only_b) + 1, 0.5)))


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's adjusted p-values, in the order given."""
    adjusted = [1.0] * len(p_values)
    highest = 0.0
    for rank, place in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = max(highest, min(1.0, (len(p_values) - rank) * p_values[place]))
        adjusted[place] = highest
    return adjusted


def paired_mean(
    total: int, squares: int, deals: int, level: float = LEVEL
) -> tuple[float, float, float, float]:
    """Mean, Student's interval and p-value of paired differences, from their sum and sum of squares."""
    from scipy.special import stdtr, stdtrit

    mean = total / deals
    if deals < 2:
        return mean, math.nan, math.nan, 1.0
    error = math.sqrt((deals * squares - total**2) / (deals - 1)) / deals
    if error == 0:
        # Every deal differs by the same amount. Only the signs are evidence then.
        return mean, mean, mean, mcnemar(deals if total else 0, 0)
    margin = float(stdtrit(deals - 1, 1 - level / 2)) * error
    return mean, mean - margin, mean + margin, 2 * float(stdtr(deals - 1, -abs(mean) / error))


def deals_to_tell(gap: float, discordance: float, comparisons: int = 1) -> int:
    """How many fresh deals McNemar's test needs to find `gap`, as one of several comparisons.

    `discordance` is the share of deals that just one of the two wins. It is never below the gap.
    """
    discordance = max(discordance, abs(gap))
    under_null = NormalDist().inv_cdf(1 - LEVEL / (2 * comparisons)) * math.sqrt(discordance)
    under_gap = NormalDist().inv_cdf(POWER) * math.sqrt(discordance - gap**2)
    # The second term is a continuity correction, because the exact test is the more cautious.
    return math.ceil(((under_null + under_gap) / gap) ** 2 + 2 / abs(gap))
