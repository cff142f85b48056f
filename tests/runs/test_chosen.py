"""Runs of chosen games, and what reads them."""

import json
import random
import shutil
from pathlib import Path

import pandas as pd
import pytest
from plugin_kit import SEED, player, write
from run_kit import FRAGILE, TROUBLE_DEAL, snapshot

import crescent_cli
from crescent_cli import Board, CrescentError, InputError, Rules, load, play, replay, report, simulate
from crescent_cli.game.playback import after

pytestmark = pytest.mark.usefixtures("cli", "workers_here")

WHIM = """
class Whim(Policy):
    def choose(self, board, rng):
        moves = [move for move in board.legal_moves if move != RESHUFFLE]
        return rng.choice(moves) if moves and len(board.history) < 20 else None
"""
OUTCOME = ["won", "end", "cards_left", "moves", "reshuffles_used", "nodes"]


def part_played(deal=3, rules=None):
    rules = rules or Rules()
    moves = player("tips", rules=rules).record(SEED, deal, rules)[1]
    return after(Board.deal(deal, seed=SEED, rules=rules), moves[: moves.index(crescent_cli.RESHUFFLE) + 5])


def summary(cli, *arguments, input=""):
    status, out, err = cli("simulate", *arguments, "--out", "run", "--format", "json", input=input)
    assert status == 0, err
    return json.loads(out)


@pytest.mark.parametrize("policy", ["tips", "mine.py:Whim"])
def test_a_numbered_deal_gives_the_row_of_a_numbered_run(policy):
    write("mine.py", WHIM)
    numbered = simulate(12, seed=SEED, policy=policy, out="numbered")
    chosen = simulate(games=[f"{SEED}:8-11", f"{SEED}:0-9"], policy=policy, out="chosen")
    assert list(chosen["game"]) == [f"{SEED}:{deal}" for deal in (8, 9, 10, 11, *range(8))]
    pd.testing.assert_frame_equal(chosen.sort_values("deal", ignore_index=True)[list(numbered)], numbered)
    pd.testing.assert_frame_equal(pd.read_parquet("chosen"), chosen)
    formats = [json.loads(Path(run, "_run.json").read_text())["format"] for run in ("numbered", "chosen")]
    assert formats == [1, 3]


def test_a_run_plays_each_position_once_however_it_is_named(cli):
    Path("five.txt").write_text(str(Board.deal(5)))
    assert summary(cli, "1-6", "0:2", "five.txt", "--policy", "greedy")["played"] == 6
    more = summary(cli, "--list", "-", "--policy", "greedy", "--policy", "tips", input="9\nfive.txt\n1\n3")
    assert (more["deals"], more["played"], more["reused"], more["seed"]) == (4, 5, 3, None)
    assert summary(cli, "--policy", "tips")["played"] == 3
    rows = load("run")
    assert len(rows) == 14 and list(rows["game"].unique()) == ["1", "2", "3", "4", "5", "6", "9"]
    assert report("run").comparisons["deals"].tolist() == [7]


def test_a_run_needs_no_file_afterwards(cli):
    board = part_played()
    Path("mine.txt").write_text(str(board))
    summary(cli, "mine.txt", "pysol:1", 17, "--policy", "tips")
    Path("mine.txt").unlink()
    assert summary(cli, "mine.txt", "--policy", "greedy")["played"] == 1
    row = load("run").query("game == 'mine.txt'").iloc[0]
    assert row["reshuffles_allowed"] == 2 and pd.isna(row["deal"])
    finished = play(board, policy="tips")
    names = cli("deals", "run").out.split()
    assert names == ["mine.txt,reshuffles=2", "pysol:1", "0:17"]
    for game in ("mine.txt", names[0], board):
        assert replay("run", game, "tips") == finished
    assert cli("replay", "run", "0:17").status == cli("replay", "run", "ms1").status == 0
    assert "run does not have 18. Its games are mine.txt, pysol:1, 17" in cli("replay", "run", 18).err
    assert set(crescent_cli.diagnose("run", nodes=50).games["game"]) == {"mine.txt", "pysol:1", "17"}


def test_an_edited_file_is_another_game_and_its_name_never_stands_for_the_old_one(cli):
    old, new = Board.deal(1, seed=SEED), Board.deal(2, seed=SEED)
    for board in (old, new):
        Path("mine.txt").write_text(str(board))
        said = cli("simulate", "mine.txt", "--policy", "tips", "--out", "run").err
    assert "mine.txt#2" in said
    names = cli("deals", "run").out.split()
    assert names == ["mine.txt#1", "mine.txt#2"]
    assert [replay("run", name) for name in names] == [play(board, "tips") for board in (old, new)]
    assert cli("show", names[0]).status == 2


@pytest.mark.parametrize("rules", [Rules(), Rules(2, transfer=False, face_down=True)])
@pytest.mark.parametrize("form", ["json", "csv"])
def test_what_deals_prints_reads_back_whole(cli, rules, form):
    games = [part_played(rules=rules), "pysol:5", "7:3"]
    first = simulate(games=games, policy="tips", out="first", **vars(rules) | {"reshuffles": 3})
    listed = cli("deals", "first", "--format", form).out
    summary(cli, "--list", "-", "--policy", "tips", input=listed)
    pd.testing.assert_frame_equal(load("run")[OUTCOME], first[OUTCOME])
    assert report("run", "first").groups["deals"].tolist() == [3]
    one_row = "\n".join(listed.splitlines()[: 1 if form == "json" else 2])
    assert Board.parse(one_row) == games[0]


def test_a_report_pairs_by_position_and_says_that_games_were_chosen(cli):
    numbered = simulate(60, seed=SEED, policy="playbook", out="numbered")
    lost = list(numbered["deal"][~numbered["won"]])
    random.Random(0).shuffle(lost)
    half = len(lost) // 2
    games = [
        *(f"{SEED}:{deal}" for deal in lost[:half]),
        *(Board.deal(deal, seed=SEED) for deal in lost[half:]),
    ]
    master = simulate(games=[*games, "pysol:1"], policy="master", out="master")
    simulate(games=["pysol:2", *reversed(games)], policy=["playbook", "master"], out="both")
    wins = master["won"][:-1].sum()
    for runs, deals in [(("numbered", "master"), len(lost)), (("master", "numbered", "both"), len(lost) + 1)]:
        found = report(*runs, baseline="playbook")
        pair = found.comparisons.iloc[0]
        assert pair["deals"] == deals and pair["only_b"] == 0 and wins <= pair["only_a"] <= wins + 1
        assert "not the odds of a fresh deal" in found.verdict
    assert sorted(found.groups["deals"]) == [len(lost) + 2, 61]
    assert len(load(*runs)) == len(lost) + 2 + 61
    for form in ("text", "markdown", "html", "json", "csv"):
        status, out, err = cli("report", "master", "--format", form)
        assert status == 0 and "These games were chosen" in out + err
    assert "chosen" not in cli("report", "numbered").out


def test_the_same_cards_pair_across_rules_but_not_across_positions():
    for count in (1, 3):
        simulate(games=["pysol:1-5"], policy="tips", reshuffles=count, out=f"with{count}")
    assert report("with1", "with3").comparisons["deals"].tolist() == [5]
    simulate(games=["pysol:1-2", "pysol:3,reshuffles=1", "pysol:9"], policy="greedy", out="mixed")
    assert report("mixed", "with3").comparisons["deals"].tolist() == [2]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("1-3 --deals 5", "--deals is for a seed's deals"),
        ("1-3 --seed 5", "--seed is for a seed's deals"),
        ("1-3 --precision 1", "--precision is for a seed's deals"),
        ("--list -", "the list is empty"),
        ("--out numbered", "say what to play"),
        ("1-3 --out numbered", "has --seed 0, not chosen games"),
        ("--deals 3 --out run", "has chosen games, not --seed 0"),
        ("1-3 --reshuffles 1 --out run", "has --reshuffles 3, not --reshuffles 1"),
        ("1-3 --no-transfer --out run", "has --transfer, not --no-transfer"),
        ("--no-transfer --out run", "transfer: no"),
    ],
)
def test_what_cannot_be_played_is_refused_and_changes_nothing(cli, arguments, message):
    simulate(2, policy="greedy", out="numbered")
    simulate(games=[1, 2], policy="greedy", out="run")
    before = snapshot(".")
    status, _, err = cli("simulate", "--policy", "greedy", *arguments.split())
    assert status == 2 and message in err and snapshot(".") == before


def test_another_runs_part_is_not_taken_for_this_ones():
    simulate(games=[1, 2], policy="greedy", out="run")
    simulate(games=[3, 4], policy="tips", out="other")
    shutil.copy(next(Path("other").glob("*.parquet")), "run")
    with pytest.raises(CrescentError, match="other chosen games"):
        load("run")


@pytest.mark.parametrize("damage", [Path.unlink, lambda path: path.write_bytes(path.read_bytes()[:-9])])
@pytest.mark.parametrize("file", [0, 1])
def test_a_damaged_book_is_named(cli, damage, file):
    for games in ("1-2", "3-4"):
        summary(cli, games, "--policy", "greedy")
    damage(sorted(Path("run/_games").iterdir())[file])
    for command in (["report", "run"], ["simulate", "5", "--out", "run"]):
        status, _, err = cli(*command)
        assert status == 1 and "_games is damaged or incomplete" in err


def test_a_lost_manifest_is_rebuilt(cli):
    summary(cli, "1-4", "--policy", "greedy")
    Path("run/_run.json").unlink()
    assert summary(cli, "3-5", "--policy", "greedy")["played"] == 1
    assert len(load("run")) == 5


def test_a_failing_plug_in_names_its_game_and_the_run_resumes(cli):
    Path("trouble").write_text("raise")
    games = ["pysol:1-3", f"{SEED}:{TROUBLE_DEAL}", "pysol:4"]
    status, _, err = cli("simulate", *games, "--policy", FRAGILE, "--out", "run")
    assert status == 1 and "failed on game 1000:37" in err and "crescent simulate 1000:37 --policy" in err
    Path("trouble").unlink()
    assert summary(cli, *games, "--policy", FRAGILE)["deals"] == 5


@pytest.mark.parametrize("policy", [None, "solver", "mine.py:Whim"])
def test_play_gives_the_game_that_simulate_stores_and_stores_nothing(policy):
    write("mine.py", WHIM)
    board = part_played()
    before = board.copy()
    finished = play(board, policy=policy)
    assert [path.name for path in Path().iterdir()] == ["mine.py"]
    assert board == before and finished.history[: len(board.history)] == board.history
    (row,) = simulate(games=board, policy=policy or []).itertuples()
    assert row.won == finished.won
    assert row.end == "unwinnable" or row.moves == len(finished.history) - len(board.history)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: play(17), "needs a Board"),
        (lambda: play(Board.deal(1), "beam:width=1/2"), "one policy"),
        (lambda: simulate(games=[1.5]), "each game is a name"),
        (lambda: simulate(games=[]), "no game"),
        (lambda: simulate(), "say what to play"),
    ],
)
def test_wrong_arguments_are_refused(call, message):
    with pytest.raises(InputError, match=message):
        call()
