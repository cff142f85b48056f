"""A run in each format, as first written. What they hold may not depend on how any policy plays today."""

import json
import shutil
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from run_kit import FRAGILE, options, stored
from support import DATA

import crescent_cli
from crescent_cli import Rules
from crescent_cli.game.outcomes import ENDS
from crescent_cli.runs import formats
from crescent_cli.runs.groups import Group
from crescent_cli.runs.storage import journal
from crescent_cli.runs.storage.reading import open_run

RUN = DATA / "run_format_1"
FACE_DOWN_RUN = DATA / "run_format_2"
CHOSEN_RUN = DATA / "run_format_3"
VERSIONS = {"policy_version": str, "strategy_version": str}
ROWS, FACE_DOWN_ROWS = (pd.read_csv(run.with_suffix(".csv"), dtype=VERSIONS) for run in (RUN, FACE_DOWN_RUN))
FIRST_GAP = 40


def assert_same(rows, expected):
    rows = rows.sort_values(["policy", "deal"], ignore_index=True)
    pd.testing.assert_frame_equal(rows, expected.reset_index(drop=True), check_dtype=False)


def test_it_opens_with_its_settings_and_the_rows_before_its_gap():
    run = open_run(RUN)
    assert (run.seed, run.rules, len(run.groups), len(run.commands)) == (1000, Rules(1), 3, 4)
    with pytest.warns(UserWarning, match="unfinished.*40 of 50 deals"):
        assert_same(crescent_cli.load(RUN), ROWS[ROWS["deal"] < FIRST_GAP])


@pytest.mark.usefixtures("workers_here")
def test_it_can_be_reported_on_and_extended(cli):
    assert cli("report", RUN).status == 0
    shutil.copytree(RUN, "run")
    assert cli(*options(3, FRAGILE, "--reshuffles", 1)).status == 0
    rows = stored()
    assert_same(rows[~rows["policy"].str.contains("Fragile")], ROWS)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:The (line|proof) is by today's solver")
@pytest.mark.parametrize(("folder", "rows"), [(RUN, ROWS), (FACE_DOWN_RUN, FACE_DOWN_ROWS)])
def test_every_stored_row_replays(folder, rows):
    for row in rows.itertuples():
        board = crescent_cli.replay(folder, row.deal, f"{row.policy} / {row.reshuffle_strategy}")
        assert board.won == row.won
        assert row.policy.startswith("solver") or len(board.history) == row.moves


@pytest.mark.usefixtures("workers_here")
def test_a_face_down_run_opens_whole_and_can_be_extended(cli):
    run = open_run(FACE_DOWN_RUN)
    assert (run.rules, [group.id for group in run.groups]) == (
        Rules(1, face_down=True),
        ["g3giaiwe", "gsj5x3rc"],
    )
    assert_same(crescent_cli.load(FACE_DOWN_RUN), FACE_DOWN_ROWS)
    shutil.copytree(FACE_DOWN_RUN, "run")
    face_up = cli(*options(3, FRAGILE, "--reshuffles", 1))
    assert face_up.status == 2 and "has --face-down, not --no-face-down" in face_up.err
    assert cli(*options(3, FRAGILE, "--reshuffles", 1, "--face-down")).status == 0
    rows = stored()
    assert_same(rows[~rows["policy"].str.contains("Fragile")], FACE_DOWN_ROWS)


def test_a_run_of_chosen_games_opens_whole_replays_and_can_be_extended(cli, workers_here):
    keys = ["policy", "reshuffle_strategy", "entry"]
    expected = pd.read_csv(
        CHOSEN_RUN.with_suffix(".csv"), dtype=VERSIONS | {"seed": "Int64", "deal": "Int64"}
    )
    rows = crescent_cli.load(CHOSEN_RUN).sort_values(keys, ignore_index=True)
    pd.testing.assert_frame_equal(rows, expected, check_dtype=False)
    for row in rows.itertuples():
        group = f"{row.policy} / {row.reshuffle_strategy}"
        assert len(crescent_cli.replay(CHOSEN_RUN, row.game, group, trust_code=True).history) == row.moves
    shutil.copytree(CHOSEN_RUN, "run")
    assert cli("simulate", "1000:0-8", "--policy", "tips", "--out", "run").status == 0
    assert len(pd.read_parquet("run")) == len(rows) + 4


@pytest.mark.usefixtures("cli", "workers_here")
def test_only_face_down_runs_have_the_column_and_the_new_format():
    up, down = (
        crescent_cli.simulate(3, policy=FRAGILE, seed=1000, face_down=rule, workers=1)
        for rule in (False, True)
    )
    assert (list(up), list(down)) == (list(ROWS), list(FACE_DOWN_ROWS))
    runs = [Path(rows.attrs["run"]) for rows in (up, down)]
    assert [run.name for run in runs] == ["seed1000-reshuffles3", "seed1000-reshuffles3-face-down"]
    manifests = [json.loads((run / "_run.json").read_text()) for run in runs]
    assert [manifest["format"] for manifest in manifests] == [1, 2]
    assert manifests[0]["rules"] == {"reshuffles": 3, "transfer": True, "takeback": True}
    assert manifests[0]["groups"][0]["id"] != manifests[1]["groups"][0]["id"]
    assert list(crescent_cli.load(*runs)["face_down"]) == [False] * 3 + [True] * 3


def test_a_new_rule_at_its_default_leaves_ids_and_columns_alone(monkeypatch):
    @dataclass(frozen=True)
    class LaterRules(Rules):
        jokers: bool = False

    released = Group(Rules(), "greedy", "when-stuck", "1", "1").columns()
    monkeypatch.setattr(formats, "Rules", LaterRules)
    group = Group(LaterRules(), "greedy", "when-stuck", "1", "1")
    assert (group.id, group.columns()) == ("gdihzmeu", released)


def test_a_journals_bytes_do_not_follow_the_live_outcome(monkeypatch, tmp_path):
    released = RUN / "_journal" / "gzlyv6kp"
    later = [("score", "f8"), *((name, "i8") for name in sorted(formats.JOURNAL_ROW["names"]))]
    monkeypatch.setattr(journal, "OUTCOME", np.dtype(later))
    for chunk in journal.read(released):
        rows = ROWS[(ROWS["policy"] == "greedy") & ROWS["deal"].isin(chunk.deals)]
        assert list(chunk.outcomes["moves"]) == list(rows["moves"])
        journal.append(tmp_path / str(chunk.first), chunk)
    records = [path.read_bytes() for path in tmp_path.iterdir()]
    assert b"".join(sorted(records, key=released.read_bytes().index)) == released.read_bytes()
    assert ENDS[:6] == ("won", "dead", "stalled", "move_limit", "unwinnable", "unknown")


def test_the_newest_format_holds_every_rule():
    assert list(formats.FORMATS[formats.NEWEST].rule_fields(Rules())) == list(asdict(Rules()))
