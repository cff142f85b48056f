import csv
import io
import json

import pandas as pd
import pytest
from made_up import HOSTILE, group, played, solved, write_run

from crescent_cli.game.shuffle import dealt_piles

WEAK, STRONG, SOLVER = group("weak"), group("strong"), group("solver:nodes=9", "own")


@pytest.fixture
def deals(cli):
    rows = {STRONG: played([0, 0, 3, 4, 2]), WEAK: played([0, 5, 6, 8]), SOLVER: solved("wwl?w")}
    write_run("results/runs/only", rows, start=10)
    return lambda *arguments: cli("deals", *arguments)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("", [10, 11, 12, 13, 14]),
        ("--limit 2", [10, 11]),
        ("--won-by strong --lost-by weak", [11]),
        (f"--won-by strong --won-by {WEAK.id}", [10]),
        ("--lost-by solver", [12]),
        ("--end unknown", [13]),
        ("--end won", [10, 11, 14]),
        ("--end unknown --end unwinnable", [12, 13]),
        ("--end dead", [11, 12]),
        ("--end dead --group weak", [11]),
        ("--end stalled --lost-by solver", [12]),
    ],
)
def test_filters(deals, arguments, expected):
    assert deals(*arguments.split()).out.split() == [f"1000:{deal}" for deal in expected]


def test_no_match_is_not_an_error(deals):
    result = deals("--end", "move_limit")
    assert (result.status, result.out) == (0, "")
    assert "No deal" in result.err


def test_json_grades_each_deal_by_its_weakest_winner(deals):
    found = [json.loads(line) for line in deals("--format", "json").out.splitlines()]
    assert [deal["weakest"] for deal in found] == ["weak", "strong", None, None, "solver:nodes=9"]
    assert found[0]["won_by"] == [WEAK.id, STRONG.id, SOLVER.id]
    assert found[4]["ends"] == {STRONG.id: "stalled", SOLVER.id: "won"}
    assert found[1]["piles"] == [list(map(str, pile)) for pile in dealt_piles(1000, 11)]


def test_csv_carries_piles_and_winners(deals):
    (row,) = csv.DictReader(io.StringIO(deals("--format", "csv", "--limit", 1, "--lost-by", "weak").out))
    assert (row["game"], row["weakest"], row["won_by"]) == ("1000:11", "strong", f"{STRONG.id} {SOLVER.id}")
    assert row["pile_16"].split() == list(map(str, dealt_piles(1000, 11)[-1]))


@pytest.mark.parametrize("face_down", [False, True])
def test_only_a_face_down_run_has_that_field(cli, face_down):
    write_run("run", {group("a", face_down=face_down): played([0])})
    (row,) = csv.DictReader(io.StringIO(cli("deals", "run", "--format", "csv").out))
    record = json.loads(cli("deals", "run", "--format", "json").out)
    assert (row.get("face_down"), record.get("face_down")) == (("True", True) if face_down else (None, None))


def test_names_stay_text_in_the_csv(cli):
    write_run("run", {group(HOSTILE): played([0])})
    (row,) = csv.DictReader(io.StringIO(cli("deals", "run", "--format", "csv").out))
    assert row["weakest"] == row["won_by_labels"] == f"'{HOSTILE}"


def test_an_unfinished_run_is_flagged(cli):
    result = cli("deals", write_run("run", {WEAK: played([0])}, asked=range(5)))
    assert result.out == "1000:0\n"
    assert "unfinished" in result.err


@pytest.mark.parametrize(
    "arguments", ["--won-by nobody", "--won-by weak --lost-by weak", "--limit 0", "--end lost", "nowhere"]
)
def test_bad_filters_get_one_line(deals, arguments):
    result = deals(*arguments.split())
    assert (result.status, result.out, result.err.count("\n")) == (2, "", 1)


@pytest.mark.slow
@pytest.mark.usefixtures("workers_here")
def test_listed_deals_are_the_games_that_show_draws(cli):
    options = "--deals 30 --seed 1000 --workers 1 --policy expert --policy greedy --out run"
    assert cli("simulate", *options.split()).status == 0
    listed = cli("deals", "run", "--won-by", "expert", "--lost-by", "greedy", "--format", "json").out
    found = [json.loads(line) for line in listed.splitlines()]
    won = pd.read_parquet("run").query("policy == 'expert' and won")
    assert [deal["deal"] for deal in found] == sorted(won["deal"])
    assert json.loads(cli("show", found[0]["game"], "--format", "json").out)["piles"] == found[0]["piles"]
