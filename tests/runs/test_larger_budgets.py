"""A larger solver budget takes over the decided rows of a smaller one."""

import json

import pandas as pd
import pytest
from run_kit import assert_unbroken, options, stored

from crescent_cli import Rules

pytestmark = pytest.mark.slow

SMALL, LARGE = "solver:nodes=400", "solver:nodes=4000"


def simulate(cli, deals, *policies, out):
    more = [word for policy in policies[1:] for word in ("--policy", policy)]
    result = cli(*options(deals, policies[0], *more, "--reshuffles", 1, "--format", "json", out=out))
    assert result.status == 0, result.err
    return json.loads(result.out)["groups"]


@pytest.mark.usefixtures("workers_here")
def test_only_unknown_and_new_deals_are_searched_again(cli):
    (small,) = simulate(cli, 30, SMALL, out="in turn")
    assert small["wins"] and small["unknown"] and small["unwinnable"]
    (large,) = simulate(cli, 35, LARGE, out="in turn")
    assert (large["copied"], large["played"]) == (30 - small["unknown"], small["unknown"] + 5)
    rows = stored("in turn")
    assert_unbroken(rows[rows["policy"] == large["policy"]], 35, LARGE, Rules(1))

    large, small = simulate(cli, 30, LARGE, SMALL, out="together")
    assert (small["played"], large["played"]) == (30, small["unknown"])
    pd.testing.assert_frame_equal(stored("together"), rows[rows["deal"] < 30].reset_index(drop=True))
