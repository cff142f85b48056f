"""The plug-ins in examples/."""

import json
import shutil
import tomllib

import pytest
from plugin_kit import EXAMPLES, PLAIN_GREEDY, SEED, player, rows, rows_in_another_process

from crescent_cli import Rules
from crescent_cli.game.ends import WON


@pytest.mark.parametrize(
    ("rules", "count"), [(Rules(), 150), (Rules(9, False, False), 20), (Rules(0, True, False), 50)], ids=str
)
def test_plain_greedy_is_the_built_in_greedy(rules, count):
    plain, builtin = player(PLAIN_GREEDY), player("greedy")
    assert rows(plain, count, rules) == rows(builtin, count, rules)
    assert plain.record(SEED, 0, rules)[1] == builtin.record(SEED, 0, rules)[1]


def test_two_steps_wins_games():
    outcomes = player(f"{EXAMPLES / 'two_steps.py'}:TwoSteps:candidates=2").play(SEED, range(8), Rules())
    assert (outcomes["end"] == WON).sum() >= 3


def test_last_resort_steers_a_built_in_policy():
    name, waiting = f"{EXAMPLES / 'last_resort.py'}:LastResort", rows(player("greedy"), 10)
    assert rows(player("greedy", f"{name}:keep=3"), 10) == waiting
    assert rows(player("greedy", f"{name}:keep=0,few=4"), 10) != waiting


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """Lays the example package out as an installer would, with one more entry point that is broken."""
    site = tmp_path / "site-packages"
    shutil.copytree(EXAMPLES / "package/crescent_example", site / "crescent_example")
    groups = tomllib.loads((EXAMPLES / "package/pyproject.toml").read_text())["project"]["entry-points"]
    groups["crescent_cli.policies"] |= {"broken": "gone:Mine", "greedy": "crescent_example:Tallest"}
    metadata = site / "crescent_example-1.0.dist-info"
    metadata.mkdir()
    (metadata / "METADATA").write_text("Name: crescent-example\nVersion: 1.0\n")
    with (metadata / "entry_points.txt").open("w") as file:
        for group, points in groups.items():
            print(
                f"[{group}]", *(f"{name} = {target}" for name, target in points.items()), sep="\n", file=file
            )
    monkeypatch.syspath_prepend(site)


def test_an_installed_package_plays_by_its_short_names_on_a_worker_that_lacks_it(installed):
    short = player("tallest", "coin:chance=0.5")
    assert (short.policy, short.reshuffle_strategy) == ("tallest:move_limit=2000", "coin:chance=0.5")
    long = player("crescent_example:Tallest", "crescent_example:Coin:chance=0.5")
    assert rows_in_another_process(short) == rows(long)
    assert player("greedy").policy == "greedy"


def test_an_installed_package_is_listed_and_a_broken_one_is_only_a_warning(installed, cli):
    result = cli("policies", "--format", "json")
    plugins = [
        entry["name"] for entries in json.loads(result.out).values() for entry in entries if entry["plugin"]
    ]
    assert result.status == 0 and {"tallest", "coin"} <= set(plugins)
    assert "the installed policy broken is left out" in result.err
