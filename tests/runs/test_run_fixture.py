"""A run that the first release wrote. Nothing here may depend on how any policy plays today."""

import shutil

import pandas as pd
import pytest
from run_kit import FRAGILE, options, stored
from support import DATA

import crescent_cli
from crescent_cli import Rules
from crescent_cli.runs.storage.reading import open_run

RUN = DATA / "run_format_1"
ROWS = pd.read_csv(DATA / "run_format_1.csv", dtype={"policy_version": str, "strategy_version": str})
FIRST_GAP = 40


def assert_same(rows, expected):
    rows = rows.sort_values(["policy", "deal"], ignore_index=True)
    pd.testing.assert_frame_equal(rows, expected.reset_index(drop=True), check_dtype=False)


def test_it_opens_with_its_settings_and_the_rows_before_its_gap():
    run = open_run(RUN)
    assert (run.seed, run.rules, len(run.groups), len(run.commands)) == (1000, Rules(1), 3, 4)
    with pytest.warns(UserWarning, match="unfinished.*40 of 50 deals"):
        assert_same(crescent_cli.load(RUN), ROWS[ROWS["deal"] < FIRST_GAP])


def test_it_can_be_reported_on_and_extended(cli):
    assert cli("report", RUN).status == 0
    shutil.copytree(RUN, "run")
    assert cli(*options(3, FRAGILE, "--reshuffles", 1)).status == 0
    rows = stored()
    assert_same(rows[~rows["policy"].str.contains("Fragile")], ROWS)
