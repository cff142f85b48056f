"""The space and the search, on made-up results."""

from collections import Counter

import numpy as np
import pytest

from crescent_cli import InputError, Policy, Rules
from crescent_cli.game.outcomes import DEAD, OUTCOME, WON
from crescent_cli.policies.registry import POLICY, STRATEGY
from crescent_cli.tuning.search import FIRST_DEAL, Search
from crescent_cli.tuning.space import Span, read_space


class Knobs(Policy):
    whole: int = 1
    real: float = 0.0
    switch: bool = False
    mode: str = "a"

    def choose(self, board, rng):
        return None


def space_of(ranges):
    return read_space((Knobs, ranges), None, Rules())


class Games:
    """Half of a game's luck is the deal's, and half the candidate's own."""

    def __init__(self, rate):
        self.rate = rate
        self.played = []

    def __call__(self, candidates, deals):
        self.played.append((list(candidates), deals))
        rng = np.random.default_rng(deals.start)
        shared = rng.random(len(deals))
        found = {}
        for candidate in candidates:
            luck = np.where(rng.random(len(deals)) < 0.5, shared, rng.random(len(deals)))
            found[candidate] = np.zeros(len(deals), OUTCOME)
            found[candidate]["end"] = np.where(luck < self.rate(*candidate), WON, DEAD)
        return found


def test_a_range_follows_its_parameters_type():
    space = space_of("whole=-2..4,real=0..5,switch=on/off,mode=x/y,move_limit=9")
    assert [each.values for each in space.dimensions] == [range(-2, 5), Span(0, 5), [False, True], ["x", "y"]]
    assert [space.at([share] * 4) for share in (0, 0.12345, 1)] == [
        (-2, 0, False, "x"),
        (-2, 0.62, False, "x"),
        (4, 5, True, "y"),
    ]
    assert space.option(POLICY, space.defaults).endswith("whole=1,real=0.0,switch=false,mode=a,move_limit=9")
    assert space.option(STRATEGY, space.defaults) == "when-stuck"


def test_text_that_is_a_path_is_no_choice():
    assert len(space_of(f"mode={__file__},whole=1/2").dimensions) == 1


@pytest.mark.parametrize(
    ("policy", "strategy", "message"),
    [
        ("weighted:anchor=3", None, "nothing to tune"),
        ("weighted:bounce=3..3", None, "nothing to tune"),
        ("weighted:anchor=5..1", None, "runs backwards: write 1.0..5.0"),
        ("weighted:anchor=0...5", None, "three dots"),
        ("weighted:anchor=0..", None, "must be a number"),
        ("weighted:anchor=0..nan", None, "must be a number"),
        ("weighted:bounce=0..2.5", None, "must be a whole number"),
        ("beam:width=0..4", None, "from 1 to"),
        ("tips:anchor=0..1", None, "is a switch"),
        ("tips:colour=1..2", None, "no parameter 'colour'"),
        (None, "score-gain:margin=-1e308..1e308", "too wide"),
        (None, "opening:count=0..5", "more reshuffles than"),
    ],
)
def test_a_wrong_space_is_refused(policy, strategy, message):
    with pytest.raises(InputError, match=message):
        read_space(policy, strategy, Rules())


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("ranges", "rate"),
    [
        ("whole=2..64", lambda whole: 0.6 - ((whole - 20) / 60) ** 2),
        ("real=-1..1", lambda real: 0.4 + 0.2 * real),
        (
            "whole=0..999,real=0..1,switch=on/off,mode=a/b/c",
            lambda whole, real, switch, mode: 0.5 + 0.05 * (switch + (mode == "c")) - (real - 0.2) ** 2,
        ),
    ],
)
def test_the_winner_is_nearly_the_best(ranges, rate, seed):
    assert rate(*Search(space_of(ranges), 100_000, seed, Games(rate)).winner()) > 0.585


@pytest.mark.parametrize("budget", [100, 777, 20_000])
@pytest.mark.parametrize("ranges", ["switch=on/off", "whole=1..64", "whole=1..65", "real=0..1,whole=1..9"])
def test_candidates_share_deals_weak_ones_stop_and_the_budget_holds(ranges, budget):
    games = Games(lambda *_: 0.5)
    space = space_of(ranges)
    assert space.has(Search(space, budget, 0, games).winner())
    assert budget / 2 < sum(len(field) * len(deals) for field, deals in games.played) <= budget
    uses = Counter(deal for _, deals in games.played for deal in deals)
    assert min(uses) == FIRST_DEAL and set(uses.values()) == {1}
    assert ranges.startswith("switch") or len(games.played[1][0]) < len(games.played[0][0])


def test_the_defaults_win_a_tie():
    assert Search(space_of("whole=0..5"), 1000, 0, Games(lambda _: 0)).winner() == (1,)
