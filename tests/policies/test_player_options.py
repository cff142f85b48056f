"""Option text, parameters, sweeps, refusals and the listing."""

import json
import subprocess
import sys

import pytest
from hypothesis import given, strategies
from plugin_kit import player, player_for_row
from support import ROOT

from crescent_cli import InputError, Policy, Rules
from crescent_cli.policies.players import make_players

TUNABLE = """
from __future__ import annotations
from crescent_cli import Policy, parameter

class Mine(Policy):
    depth: int = parameter(2, "How deep.", low=1, high=9)
    weight: float = 1
    bold: bool = False
    label: str = "a"
    _calls: int = 0
    table: tuple = ()

    def choose(self, board, rng):
        return None
"""


@pytest.fixture
def tunable(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text(TUNABLE)


def pairs(policies=(), strategies=(), rules=None):
    return [(p.policy, p.reshuffle_strategy) for p in make_players(policies, strategies, rules or Rules())]


def test_the_default_is_master_when_stuck():
    ((policy, strategy),) = pairs()
    assert (policy.partition(":")[0], strategy) == ("master", "when-stuck")


def test_a_name_spells_out_every_parameter_and_reads_back(tunable):
    name = player("mine.py:Mine: bold=ON, label=x/y:z.py ,Move-Limit=1_000,").policy
    assert name == "mine.py:Mine:depth=2,weight=1.0,bold=true,label=x/y:z.py,move_limit=1000"
    assert player(name).policy == name


def test_sweeps_cross_in_order_and_repeats_count_once(tunable):
    swept = make_players(
        ["mine.py:Mine:bold=off/on,depth=3/1/3", "mine.py:Mine:depth=1"],
        ["opening:count=1/2", "opening"],
        Rules(),
    )
    assert [(p.policy, p.reshuffle_strategy) for p in swept] == [
        (
            f"mine.py:Mine:depth={depth},weight=1.0,bold={bold},label=a,move_limit=2000",
            f"opening:count={count}",
        )
        for depth in (3, 1)
        for bold in ("false", "true")
        for count in (1, 2)
    ]


def test_a_sweep_of_a_built_in_policy():
    names = [policy for policy, _ in pairs(["beam:width=1/4/16"])]
    assert [name.split(",")[0] for name in names] == ["beam:width=1", "beam:width=4", "beam:width=16"]


def test_the_solver_plays_once_under_its_own_strategy(caplog):
    crossed = pairs(["solver", "greedy"], ["never", "when-stuck"])
    assert [strategy for _, strategy in crossed] == ["own", "never", "when-stuck"]
    assert pairs(["solver"], ["own"]) == crossed[:1] and not caplog.text
    assert pairs(["solver"], ["never"]) == crossed[:1] and "times its own reshuffles" in caplog.text


@pytest.mark.parametrize(
    ("policy", "strategy", "message"),
    [
        ("gredy", "never", "unknown policy 'gredy'. Did you mean greedy?.*random, foundation-only"),
        ("", "never", "unknown policy ''"),
        ("greedy", "soon", "unknown reshuffle strategy 'soon'.*when-stuck, never"),
        ("never", "never", "give it to --reshuffle-strategy"),
        ("greedy:depth=2", "never", "greedy has no parameter 'depth'. It takes none"),
        ("beam:16", "never", "not key=value.*width"),
        ("beam:width=0", "never", "width of beam must be a whole number from 1"),
        ("mine.py:Mine:_calls=1", "never", "Its parameters are depth, weight, bold, label, move_limit"),
        ("mine.py:Mine:depth=10", "never", "from 1 to 9, not '10'"),
        ("mine.py:Mine:depth=1.5", "never", "a whole number"),
        ("mine.py:Mine:depth=1//2", "never", "not ''"),
        ("mine.py:Mine:depth=1,2", "never", "for a sweep, key=1/2/3"),
        ("mine.py:Mine:depth=1,depth=2", "never", "given twice"),
        ("mine.py:Mine:weight=nan", "never", "must be a number"),
        ("mine.py:Mine:weight=inf", "never", "must be a number"),
        ("mine.py:Mine:bold=maybe", "never", "true or false"),
        ("mine.py:Mine:weight=" + "/".join(map(str, range(1001))), "never", "the limit is 1,000"),
        ("greedy", "own", "only the solver times its own reshuffles"),
        ("greedy", "opening:count=4", "more reshuffles than the 3 that the rules allow"),
    ],
    ids=lambda value: value[:30],
)
def test_bad_options_are_refused_with_the_reason(tunable, policy, strategy, message):
    with pytest.raises(InputError, match=message):
        player(policy, strategy)


@pytest.mark.slow
@given(strategies.lists(strategies.sampled_from([*":=,/. 1-\0\n", "beam", "width", "x.py", "é", "9" * 30])))
def test_any_text_gives_players_or_a_one_line_refusal(pieces):
    try:
        assert pairs(["".join(pieces)])
    except InputError as error:
        assert "\n" not in str(error)


def test_keywords_from_python_are_checked_too():
    class Mine(Policy):
        depth: int = 1

    assert (Mine(depth=2).depth, Mine().depth) == (2, 1)
    for wrong in ({"depth": 1.5}, {"depth": True}, {"depth": "2"}, {"width": 1}, {"move_limit": 0}):
        with pytest.raises(InputError):
            Mine(**wrong)


def test_a_version_that_is_not_here_is_refused():
    with pytest.raises(InputError, match="version 0 of the policy greedy"):
        player_for_row("greedy", "when-stuck", "0", "1", Rules())


def test_the_listing_describes_everything_in_names_that_options_take(cli):
    listing, text = json.loads(cli("policies", "--format", "json").out), cli("policies").out
    names = [entry["name"] for entry in listing["policies"]]
    assert {"random", "foundation-only", "greedy", "tips", "expert", "beam", "solver"} <= set(names)
    for entry in listing["policies"]:
        assert player(entry["name"]).policy == player(entry["full_name"]).policy == entry["full_name"]
    for entry in listing["policies"] + listing["reshuffle_strategies"]:
        assert entry["description"] and f"\n  {entry['name']}" in text
        assert all(each["description"] and f"{each['name']}=" in text for each in entry["parameters"])
    assert max(map(len, text.splitlines())) <= 80


def test_the_listing_loads_no_heavy_library():
    script = (
        "import sys; from crescent_cli.cli import run; run(['policies']);"
        "sys.exit(sorted({'numpy', 'numba', 'pandas', 'pyarrow'} & set(sys.modules)) or 0)"
    )
    done = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
