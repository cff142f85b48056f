"""The reports on games that were really played."""

import json
import subprocess
import sys
from pathlib import Path

import pandas as pd

from crescent_cli.policies.strategies import BUILTIN_STRATEGIES

SCRIPTS = Path(__file__).parents[2] / "scripts"


def script(name, *arguments):
    done = subprocess.run([sys.executable, SCRIPTS / name, *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_worked_example_compares_every_strategy(cli):
    out = script("compare_reshuffles.py", "--deals=20", "--seed=1000", "--policy=greedy", "--workers=1")
    assert "Paired cards left" in out
    groups = json.loads(cli("report", "--format", "json").out)["groups"]
    played = {group["reshuffle_strategy"].partition(":")[0] for group in groups}
    assert played == {strategy.name for strategy in BUILTIN_STRATEGIES}


def test_listed_deals_are_the_games_that_show_draws(cli):
    options = "--deals 30 --seed 1000 --workers 1 --policy expert --policy greedy --out run"
    assert cli("simulate", *options.split()).status == 0
    listed = cli("deals", "run", "--won-by", "expert", "--lost-by", "greedy", "--format", "json").out
    found = [json.loads(line) for line in listed.splitlines()]
    won = pd.read_parquet("run").query("policy == 'expert' and won")
    assert [deal["deal"] for deal in found] == sorted(won["deal"])
    assert json.loads(cli("show", found[0]["game"], "--format", "json").out)["piles"] == found[0]["piles"]
