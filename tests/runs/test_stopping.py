"""When `--precision` stops, on made-up players."""

import numpy as np
import pytest

from crescent_cli import Rules
from crescent_cli.game.outcomes import DEAD, NULL, UNKNOWN, WON
from crescent_cli.runs import sequential
from crescent_cli.runs.groups import Group
from crescent_cli.runs.stopping import Reason, contests, rounds


def group(policy, strategy="when-stuck"):
    return Group(Rules(), policy, str(strategy), "1", "1")


def play(rates, points, cap, rng=None, spoil=lambda ends: ends):
    """Each group finds half of the deals as hard as the others do. Returns the contests and groups' deals."""
    rng, field, reached = rng or np.random.default_rng(1000), contests(list(rates), points), {}
    for deals in rounds(range(cap)):
        if not (playing := [one for contest in field for one in contest.playing]):
            break
        shared, *own = rng.random((len(playing) + 1, len(deals)))
        luck = np.where(np.arange(len(deals)) % 2, shared, own)
        ends = {
            one: spoil(np.where(draws < rates[one], WON, DEAD))
            for one, draws in zip(playing, luck, strict=True)
        }
        reached |= dict.fromkeys(playing, deals.stop)
        for contest in field:
            contest.judge(ends)
    return field, reached


def test_rounds_are_fixed_in_advance_and_start_small():
    short, long = list(rounds(range(7, 10_007))), list(rounds(range(7, 10**9)))
    assert short[:-1] == long[: len(short) - 1] and len(short[0]) <= 1000
    assert [deal for deals in short for deal in deals] == list(range(7, 10_007))
    assert max(map(len, long)) == 250_000


@pytest.mark.slow
@pytest.mark.parametrize(("policies", "strategies", "trials"), [(2, 1, 200), (2, 5, 100), (24, 1, 40)])
def test_equal_players_name_a_false_winner_at_most_one_time_in_twenty(policies, strategies, trials):
    rng = np.random.default_rng(1000)
    rates = {
        group(str(policy), strategy): 0.96 for policy in range(policies) for strategy in range(strategies)
    }
    false = sum(any(contest.dropped for contest in play(rates, 1, 10**5, rng)[0]) for _ in range(trials))
    assert false <= 0.05 * trials


def test_each_policy_drops_its_own_laggards_and_stops_by_itself():
    rates = {group("weak", 1): 0.3, group("weak", 2): 0.5}
    rates |= {group("strong", 1): 0.9, group("strong", 2): 0.9, group("strong", 3): 0.85}
    (weak, strong), reached = play(rates, 1, 10**6)
    assert (weak.reason, weak.dropped) == (Reason.CLEAR, {group("weak", 1)})
    assert (strong.reason, list(strong.dropped)) == (Reason.PRECISE, [group("strong", 3)])
    assert (
        reached[group("weak", 2)] == 500 < reached[group("strong", 3)] < reached[group("strong", 1)] < 12_000
    )
    gap = strong.counts.gap(group("strong", 1), group("strong", 2))
    margins = np.abs(np.array(sequential.gap_interval(*gap)) - (gap.only_a - gap.only_b) / gap.deals)
    assert 0.009 < margins.max() <= 0.01


def test_policies_with_one_strategy_each_meet_in_one_contest():
    (contest,), _ = play({group("tips"): 0.4, group("solver", "own"): 0.99, group("expert"): 0.9}, 1, 10**6)
    assert (contest.reason, set(contest.groups) - contest.dropped) == (Reason.CLEAR, {group("solver", "own")})


@pytest.mark.parametrize("rate", [0.0, 0.5, 0.94, 1.0])
def test_a_lone_group_stops_when_its_win_rate_is_known(rate):
    (contest,), reached = play({group("lone"): rate}, 1, 10**6)
    (deals,) = reached.values()
    low, high = sequential.rate_interval(round(rate * deals), deals)
    assert contest.reason == Reason.PRECISE and 0.008 < max(rate - low, high - rate) < 0.0101


def test_the_cap_ends_a_contest_that_is_still_open():
    (contest,), reached = play({group("a"): 0.5, group("b"): 0.5}, 0.1, 1234)
    assert (contest.reason, set(reached.values())) == (Reason.CAP, {1234})


@pytest.mark.parametrize("names", ["a", "ab"])
def test_unknown_deals_are_not_played_against_for_ever_nor_called_precise(names):
    def spoil(ends):
        return np.where(np.arange(len(ends)) % 20, ends, UNKNOWN)

    (contest,), reached = play({group(name): 0.9 for name in names}, 2, 10**6, spoil=spoil)
    assert (contest.reason, contest.dropped) == (Reason.UNDECIDED, set()) and max(reached.values()) < 5000


def test_skipped_deals_count_for_nothing():
    (contest,), _ = play(
        {group("a"): 0.9, group("b"): 0.1}, 1, 1000, spoil=lambda ends: np.full_like(ends, NULL)
    )
    assert (contest.reason, contest.counts.gap(group("a"), group("b")).deals) == (Reason.CAP, 0)
