"""The plug-ins in examples/."""

import hashlib
import json
import shutil
import tomllib

import pytest
from plugin_kit import EXAMPLES, PLAIN_GREEDY, SEED, player, rows, rows_in_another_process

from crescent_cli import Rules
from crescent_cli.game.outcomes import WON


@pytest.mark.parametrize(
    ("rules", "count"), [(Rules(), 150), (Rules(9, False, False), 20), (Rules(0, True, False), 50)], ids=str
)
def test_plain_greedy_is_the_built_in_greedy(rules, count):
    plain, builtin = player(PLAIN_GREEDY), player("greedy")
    assert rows(plain, count, rules) == rows(builtin, count, rules)
    assert plain.record(SEED, 0, rules)[1] == builtin.record(SEED, 0, rules)[1]


# What release 1.0 gave: the two versions, and a digest of the rows.
RELEASED = {
    ("plain_greedy.py:PlainGreedy", "when-stuck"): ("7f70e745a3db", "1", "d20840ae7765"),
    ("two_steps.py:TwoSteps:candidates=2", "when-stuck"): ("10653964609f", "1", "a1f7b4e724f3"),
    ("expert", "last_resort.py:LastResort"): ("1", "39fa595acfac", "6493df061223"),
    ("random", "package/crescent_example/__init__.py:Coin"): ("1", "c07b76ebd11e", "b98a2f142bd0"),
    ("package/crescent_example/__init__.py:Tallest", "package/crescent_example/__init__.py:Coin"): (
        "a6618fb1ad90",
        "c07b76ebd11e",
        "6a9ec270045c",
    ),
}


@pytest.mark.parametrize("pair", RELEASED)
def test_the_released_examples_keep_their_versions_and_rows(pair):
    each = player(*(f"{EXAMPLES}/{name}" if ".py" in name else name for name in pair))
    played = [rows(each, 3, rules) for rules in (Rules(), Rules(5, False, False))]
    digest = hashlib.sha256(repr(played).encode()).hexdigest()[:12]
    assert (each.policy_version, each.strategy_version, digest) == RELEASED[pair]


def test_guesser_wins_face_down_games():
    rules = Rules(6, face_down=True)
    guesser = player(f"{EXAMPLES / 'face_down.py'}:Guesser:worlds=2", rules=rules)
    assert (guesser.play(SEED, range(6), rules)["end"] == WON).sum() >= 2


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
