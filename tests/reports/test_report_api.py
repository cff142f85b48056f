import json

import pandas as pd
import pytest
from made_up import group, wins, write_run
from matplotlib.figure import Figure

import crescent_cli


@pytest.fixture
def run(cli):
    rows = {
        group(policy, name): wins(count)
        for policy in "ab"
        for name, count in [("never", 9), ("when-stuck", 40)]
    }
    return write_run("results/runs/only", rows)


@pytest.mark.parametrize("options", [{}, {"within": "policy", "baseline": "never"}])
def test_it_has_what_the_command_prints(cli, run, options):
    found = crescent_cli.report(**options)
    flags = [f"--{name}={value}" for name, value in options.items()]
    document = json.loads(cli("report", run, *flags, "--format", "json").out)
    for table in ("groups", "comparisons"):
        expected = pd.DataFrame(document[table]).dropna(axis=1)
        pd.testing.assert_frame_equal(getattr(found, table).dropna(axis=1), expected)
    assert found.verdict == document["verdict"]
    del found.groups["wins"]
    assert f"{found}\n" == cli("report", run, *flags).out


@pytest.mark.parametrize("label", [{"a / never": "Stubborn"}, "a / never=Stubborn", ["a / never=Stubborn"]])
def test_it_chooses_and_names_groups(run, label):
    found = crescent_cli.report(run, group="a", label=label)
    assert found.groups["label"].tolist() == ["a / when-stuck", "Stubborn"]


@pytest.mark.slow
def test_it_gives_figures_with_those_names(run):
    found = crescent_cli.report(run, group="a", label="a / never=Stubborn")
    assert all(isinstance(figure, Figure) for figure in found.charts.values())
    assert [tick.get_text() for tick in found.charts["differences"].axes[0].get_yticklabels()] == ["Stubborn"]
    assert "grid" not in found.charts  # one policy makes no grid
    write_run(run, {group("c"): wins(5), group("c", "never"): wins(1)})
    grid = crescent_cli.report(run, label="a / never=Stubborn").charts["grid"]
    assert "Stubborn is a / never." in grid.get_supxlabel().replace("\n", " ")


def test_an_unfinished_run_gives_a_warning(tmp_path):
    write_run(tmp_path, {group("a"): wins(5)}, asked=range(500))
    with pytest.warns(UserWarning, match="unfinished"):
        assert crescent_cli.report(tmp_path).comparisons.empty


@pytest.mark.parametrize(
    ("runs", "options", "cause"),
    [
        ([pd.DataFrame()], {}, "attrs"),
        (["nowhere"], {}, "no run at"),
        ([], {"within": "policies"}, "within must be"),
        ([], {"baseline": 3}, "baseline must be"),
        ([], {"group": 3}, "group must be"),
        ([], {"label": {"a / never": 3}}, "label must be"),
    ],
)
def test_bad_arguments_are_named(run, runs, options, cause):
    with pytest.raises(crescent_cli.InputError, match=cause):
        crescent_cli.report(*runs, **options)


class Passive(crescent_cli.Policy):
    patience: int = 3
    bold: bool = False

    def choose(self, board, rng):
        return None


@pytest.mark.slow
@pytest.mark.usefixtures("workers_here")
def test_a_plugins_label_leaves_out_its_defaults(tmp_path):
    crescent_cli.simulate(2, policy=[Passive, Passive(bold=True)], out=tmp_path, workers=1)
    labels = crescent_cli.report(tmp_path).groups["label"]
    assert sorted(label.partition("Passive")[2] for label in labels) == ["", ":bold=true"]


@pytest.mark.usefixtures("cli", "workers_here")
def test_groups_have_a_column_for_each_parameter_that_differs():
    policies = ["random:patience=1/2,move_limit=5/6", "tips:anchor=on/off"]
    rows = crescent_cli.simulate(2, policy=policies, reshuffle_strategy=["score-gain:margin=0.5/2", "never"])
    groups = crescent_cli.report(rows.attrs["run"]).groups
    added = groups.iloc[:, list(groups).index("unwinnable") + 1 :]
    assert {name: set(column.dropna()) for name, column in added.items()} == {
        "patience": {1, 2},
        "policy_move_limit": {5, 6},
        "anchor": {False, True},
        "margin": {0.5, 2},
    }
    assert list(groups["anchor"].isna()) == list(groups["policy"].str.startswith("random"))
