"""Intervals and p-values that stay valid however often they are looked at, and whenever play stops.

To test a value m for the mean of a result x, bet on every deal that x will beat m: a bet of size b multiplies
the stake by 1 + b(x - m). If m is right the bets are fair, and the chance that the stake *ever* grows k-fold
is at most 1/k (Ville's inequality). So the interval is the values whose stake has grown less than 20-fold,
and a p-value is one over the growth. The best b depends on the truth, so the stake is split over many.
"""

import math
from bisect import bisect_left
from collections.abc import Callable
from functools import partial

import numpy as np

from crescent_cli.game.rules import CARDS
from crescent_cli.wording import JUST_ABOVE_ZERO

LEVEL = 0.05
"""The chance of error that every interval and verdict allows."""

# The best bet is about the interval's half-width over a deal's variance: from 0.02 to 0.4 in most studies.
# Any weights are valid. These favour that range, with heavy tails for the rest.
_LOG_ODDS = np.linspace(-12, 3, 61)
_BETS = 1 / (1 + np.exp(-_LOG_ODDS))
_WEIGHTS = (1 + (_LOG_ODDS + 2.5) ** 2 / 4) ** -2
_LOG_STAKES = np.log(_WEIGHTS / _WEIGHTS.sum() / 2)  # the other half bets on a lower mean
_CONVINCING = -math.log(LEVEL)
_STEPS = 2**44
"""An interval's end is found to within one of so many equal steps."""


def rate_interval(wins: int, deals: int, unknown: int = 0) -> tuple[float, float]:
    """For a win rate. Unknown deals count as losses for the lower bound and as wins for the upper."""

    def low(count: int) -> float:
        bound = _bound(lambda rate: _rate_evidence(count, deals, rate), 0.0, count / deals)
        # A few wins rule out zero, but are too few for any bet to rule out more.
        return max(bound, JUST_ABOVE_ZERO) if count else 0.0

    return low(wins), 1 - low(deals - wins - unknown)


def gap_interval(only_a: int, only_b: int, deals: int, undecided: int = 0) -> tuple[float, float]:
    """For a's win rate minus b's on the same deals. Undecided deals go against each bound."""

    def low(ahead: int, behind: int) -> float:
        return _bound(lambda gap: _gap_evidence(ahead, behind, deals, gap), -1.0, (ahead - behind) / deals)

    return low(only_a, only_b + undecided), -low(only_b, only_a + undecided)


def gap_p_value(only_a: int, only_b: int) -> float:
    """Two-sided, for equal win rates. Deals on which the two agree say nothing about that."""
    deals = only_a + only_b
    return _p_value(_gap_evidence(only_a, only_b, deals, 0.0), _gap_evidence(only_b, only_a, deals, 0.0))


def rate_is_above(wins: int, deals: int, rate: float) -> bool:
    """Whether `rate_interval` lies at or above `rate`, without the search for its end."""
    return rate <= 0 or _rate_evidence(wins, deals, rate) >= _CONVINCING


def gap_is_above(only_a: int, only_b: int, deals: int, gap: float) -> bool:
    """Whether `gap_interval` lies at or above `gap`, without the search for its end."""
    return gap <= -1 or _gap_evidence(only_a, only_b, deals, gap) >= _CONVINCING


def paired_mean(total: int, squares: int, deals: int) -> tuple[float, float, float, float]:
    """Mean, interval and p-value of paired differences in cards left, from their sum and sum of squares.

    The bets are normalised by the squares. That is exact for differences that are symmetric about their
    mean, as those of equal players are, and otherwise holds for large samples, like Student's interval.
    """
    mean = total / deals
    bets = _BETS / CARDS

    def evidence(sign: int, guess: float) -> float:
        excess = sign * total - deals * guess
        spread = squares - 2 * guess * sign * total + deals * guess**2
        return _mixed(bets * excess - bets**2 * spread / 2)

    low, high = (sign * _bound(partial(evidence, sign), -CARDS, sign * mean) for sign in (1, -1))
    return mean, low, high, _p_value(evidence(1, 0.0), evidence(-1, 0.0))


def _rate_evidence(wins: int, deals: int, rate: float) -> float:
    return _evidence(np.array([1, 0]) - rate, [wins, deals - wins])


def _gap_evidence(only_a: int, only_b: int, deals: int, gap: float) -> float:
    # Scaled so that no deal can take more than the whole bet.
    gains = (np.array([1, -1, 0]) - gap) / (1 + max(gap, 0))
    return _evidence(gains, [only_a, only_b, deals - only_a - only_b])


def _evidence(gains: np.ndarray, counts: list[int]) -> float:
    """The logarithm of the stake after deals that paid each of `gains`, per unit bet, `counts` times."""
    return _mixed(np.log1p(np.outer(_BETS, gains)) @ np.asarray(counts, float))


def _mixed(log_growth: np.ndarray) -> float:
    return float(np.logaddexp.reduce(_LOG_STAKES + log_growth))


def _p_value(higher: float, lower: float) -> float:
    return math.exp(-max(0.0, np.logaddexp(higher, lower)))


def _bound(evidence: Callable[[float], float], least: float, estimate: float) -> float:
    """The lowest value that the evidence does not reject as too low."""
    step = (estimate - least) / _STEPS
    # scipy's root finders take longer to import than a small `simulate` takes to run.
    rejected = bisect_left(
        range(_STEPS), True, key=lambda steps: evidence(least + steps * step) <= _CONVINCING
    )
    return least + max(rejected - 1, 0) * step
