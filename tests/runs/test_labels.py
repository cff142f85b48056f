import pytest
from made_up import group, played, write_run

from crescent_cli import InputError
from crescent_cli.policies.players import make_players
from crescent_cli.reports.analysis.summary import summarise
from crescent_cli.reports.analysis.sweeps import sweeps
from crescent_cli.runs.labels import Labels
from crescent_cli.runs.lookup import resolve_group


def texts(*groups):
    labels = Labels(groups)
    return [labels[each.id].text for each in groups]


def test_what_all_groups_share_is_said_once():
    groups = [
        group("a", "never", transfer=False),
        group("b", "never", transfer=False),
        group("s", "own", transfer=False),
    ]
    assert texts(*groups) == ["a", "b", "s"]
    assert Labels(groups).common == {
        "Rules": "3 reshuffles, transfer off, take-back on",
        "Reshuffle strategy": "never",
    }


def test_what_differs_is_named():
    assert texts(group("a"), group("a", "never", takeback=False)) == [
        "a / when-stuck",
        "a / never / no take-back",
    ]
    assert texts(group("a"), group("a", version="2")) == ["a (version 1)", "a (version 2)"]


def test_defaults_are_left_out_unless_swept():
    assert texts(group("a"), group("a", "opening:count=1"))[1] == "a / opening"
    assert texts(group("a", "opening:count=1"), group("a", "opening:count=2"))[0] == "a / opening:count=1"
    assert texts(group("my.py:Mine:depth=2,move_limit=2000")) == ["my.py:Mine:depth=2"]


def test_a_label_of_tips_names_only_the_switch_that_was_changed():
    rules = group("tips").rules
    (usual,) = make_players(["tips"], [], rules)
    switch = next(setting for setting in usual.policy[len("tips:") :].split(",") if setting.endswith("=true"))
    option = f"tips:{switch.replace('true', 'false')}"
    (changed,) = make_players([option], [], rules)
    assert texts(group(usual.policy), group(changed.policy)) == ["tips", option]


def test_a_label_with_a_strategy_names_a_group():
    groups = [group("a"), group("a", "never")]
    assert resolve_group(Labels(groups), "a/never") == resolve_group(Labels(groups), "a / never") == groups[1]
    with pytest.raises(InputError, match="fits 2 groups"):
        resolve_group(Labels(groups), "a")


def test_a_group_is_found_by_id_name_or_some_parameters():
    narrow, wide = group("beam:width=1,depth=2"), group("beam:width=16,depth=2")
    mine, never = group("my.py:Mine:risk=1.0"), group("greedy", "never")
    groups = [group("greedy"), never, narrow, wide, mine]
    names = {
        **dict.fromkeys([never.id, "never", "greedy with never"], never),
        **dict.fromkeys(["Mine", "my.py:Mine", "Mine:risk=1", "Mine / when-stuck"], mine),
        "beam:width=1": narrow,
        wide.policy: wide,
    }
    assert {name: resolve_group(Labels(groups), name) for name in names} == names
    for name, message in [
        ("greedy", f"fits 2.*{never.id}"),
        ("beam", "fits 2"),
        ("tips", "no group.*greedy"),
    ]:
        with pytest.raises(InputError, match=message):
            resolve_group(Labels(groups), name)


def test_a_switch_names_a_group_in_any_spelling_that_simulate_takes():
    on, off = group("p:dig=true,n=1"), group("p:dig=false,n=0")
    assert [resolve_group(Labels([on, off]), f"p:dig={word}") for word in ("on", "Yes", "1", "off")] == [
        on
    ] * 3 + [off]
    with pytest.raises(InputError, match="no group"):
        resolve_group(Labels([on, off]), "p:n=off")


def test_sweeps_join_groups_that_differ_in_one_thing(tmp_path):
    names = ["p:n=2,on=true", "p:n=10,on=true", "p:n=10,on=false", "q:n=3"]
    usual = write_run(tmp_path / "1", {group(name): played([0]) for name in names})
    harder = write_run(tmp_path / "2", {group("q:n=3", reshuffles=0): played([1])})
    found = {
        sweep.parameter: [(label, *values.values()) for label, values in sweep.lines]
        for sweep in sweeps(summarise([usual, harder]))
    }
    assert found == {
        "n of p": [("p:on=true / 3 reshuffles", "2", "10")],
        "on of p": [("p:n=10 / 3 reshuffles", "false", "true")],
        "reshuffles allowed": [("q:n=3", "0", "3")],
    }
