import dataclasses
import json
import re
import shutil
from pathlib import Path

import pytest

from crescent_cli import (
    RESHUFFLE,
    Board,
    CrescentError,
    InputError,
    ReshuffleStrategy,
    Rules,
    load,
    replay,
    simulate,
)
from crescent_cli.cli import run
from crescent_cli.game.placed import placed_piles
from crescent_cli.runs.replay import Replayer
from crescent_cli.runs.storage.reading import open_run
from crescent_cli.solver.solve import Solution, solve

PLUGIN = """
from pathlib import Path
from crescent_cli import Policy

class Mine(Policy):
    def choose(self, board, rng):
        if not Path("sulk").exists():
            return next((move for move in board.legal_moves if move.kind == "foundation"), None)
"""
SMALL = ["--seed", "1000", "--deals", "6", "--workers", "1"]


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    """A run under rules other than the default, in which games end in every way that a policy's can."""
    path = tmp_path_factory.mktemp("replay") / "run"
    policies = ["--policy", "greedy", "--policy", "expert", "--policy", "random:move_limit=40"]
    assert run(["simulate", *SMALL, *policies, "--no-transfer", "--reshuffles", "4", "--out", str(path)]) == 0
    return open_run(path)


@pytest.mark.slow
def test_the_moves_of_every_row_end_as_the_row_says(cli, stored):
    ends = set()
    for group in stored.groups:
        for deal in range(6):
            row = stored.row(group, deal)
            status, moves, _ = cli("replay", stored.path, deal, "--group", group.id, "--format", "moves")
            shown = json.loads(
                cli("show", f"1000:{deal}", "--moves", "-", "--format", "json", input=moves).out
            )
            rules, _, moves = moves.partition("transfer: no\n")
            assert (status, rules, len(moves.split())) == (0, "reshuffles: 4\n", row["moves"])
            assert (sum(map(len, shown["piles"])), shown["won"]) == (row["cards_left"], row["won"])
            ends.add(row["end"])
    assert ends >= {"won", "move_limit"} and ends & {"dead", "stalled"}


@pytest.mark.slow
def test_text_numbers_the_moves_and_draws_a_lost_game_s_end(cli, stored):
    _, row = Replayer(stored).find(3, "greedy")
    out = cli("replay", stored.path, "1000:3", "--group", "greedy").out
    assert out.startswith("# Game 1000:3,reshuffles=4,transfer=no, played by greedy with when-stuck\n")
    assert f"\n{row['moves']}. " in out
    assert f"Final position: {row['cards_left']} cards left" in out


def test_html_is_written_to_a_file_under_the_group_s_short_label(cli, stored):
    assert (
        cli("replay", stored.path, 3, "--group", "greedy", "--format", "html", "--out", "p.html").status == 0
    )
    title = "<title>Crescent: Game 1000:3,reshuffles=4,transfer=no, played by greedy</title>"
    assert title in Path("p.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["3"], "deal 3 has 3 rows"),
        (["6"], "has no row for deal 6. It has deals 0 to 5"),
        (["3", "--group", "beam"], "no group is called 'beam'"),
        (["7:3"], "holds deals of seed 1000, not 7"),
        (["three"], "'three' is not a deal's index"),
        ([str(2**63)], "is not a deal's index"),
    ],
)
def test_a_row_that_cannot_be_picked_is_bad_input(cli, stored, arguments, message):
    status, out, err = cli("replay", stored.path, *arguments)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err


@pytest.mark.parametrize("column", ["cards_left", "moves", "reshuffles_used", "end", "won", "nodes"])
def test_every_column_of_the_row_is_checked(stored, column):
    group, row = Replayer(stored).find(3, "greedy")
    wrong = {"end": "move_limit", "won": True}.get(column, 999)
    with pytest.raises(CrescentError, match=f"{column} is .* where the row has {wrong}"):
        Replayer(stored).recreate(group, row | {column: wrong})


def test_another_version_of_a_built_in_policy_is_refused(stored):
    group, row = Replayer(stored).find(3, "greedy")
    with pytest.raises(CrescentError, match="version old"):
        Replayer(stored).recreate(dataclasses.replace(group, policy_version="old"), row)


@pytest.mark.slow
@pytest.mark.usefixtures("workers_here")
def test_a_plug_in_replays_until_it_plays_differently_or_is_edited(cli):
    Path("mine.py").write_text(PLUGIN)
    assert cli("simulate", *SMALL, "--policy", "mine.py:Mine", "--out", "run").status == 0
    assert cli("replay", "run", 0).status == 0

    Path("sulk").touch()
    status, out, err = cli("replay", "run", 0)
    assert (status, out) == (1, "") and "does not replay as its row says" in err

    Path("mine.py").write_text(PLUGIN.replace("foundation", "pile"))
    status, out, err = cli("replay", "run", 0)
    assert (status, out) == (2, "") and "was played by version" in err


@pytest.mark.slow
@pytest.mark.usefixtures("workers_here")
def test_the_solver_s_rows_replay_with_a_win_or_a_reason(cli, monkeypatch):
    assert (
        cli("simulate", *SMALL, "--policy", "solver:nodes=20000", "--reshuffles", 0, "--out", "none").status
        == 0
    )
    assert cli("simulate", *SMALL, "--policy", "solver", "--out", "three").status == 0
    assert cli("verify", "1000:0", "--moves", "-", input=cli("replay", "three", 0).out).status == 0

    deal = next(row.deal for row in load("none").itertuples() if row.end == "unwinnable")
    board = Board.deal(deal, seed=1000, rules=Rules(reshuffles=0))
    solution = solve(board)
    for form in ("text", "moves"):
        assert f"# Unwinnable: {solution.reason}.\n" in cli("replay", "none", deal, "--format", form).out

    def page_after(answer):
        monkeypatch.setattr("crescent_cli.solver.solve.solve", lambda board, nodes: answer)
        page = cli("replay", "none", deal, "--format", "html").out
        (game,) = json.loads(re.search('"application/json">(.*)</script>', page)[1])
        return game["notes"], game["named"]

    marked = dataclasses.replace(solution, named=(placed_piles(board)[4][2],))
    assert page_after(marked) == ([f"Unwinnable: {solution.reason}."], [[5, 2]])
    assert "proved this deal lost" in page_after(Solution("unknown", [], "out of nodes", 0, 0))[0][0]


def test_python_gets_each_row_s_finished_board_from_one_opening_of_the_run(stored, monkeypatch):
    opened = []
    monkeypatch.setattr(
        "crescent_cli.runs.replay.open_run", lambda path: opened.append(path) or open_run(path)
    )
    for row in load(stored.path).itertuples():
        board = replay(stored.path, row.deal, row.policy)
        assert (board.won, board.cards_left, len(board.history)) == (row.won, row.cards_left, row.moves)
        assert board.history.count(RESHUFFLE) == row.reshuffles_used
        while board.history:
            board.undo()
        assert board == Board.deal(row.deal, seed=1000, rules=stored.rules)
    assert len(opened) == 1
    for deal, message in [(-1, "not a deal's index"), (1.5, "not a deal's index"), (3, "group= in Python")]:
        with pytest.raises(InputError, match=message):
            replay(stored.path, deal)


@pytest.mark.slow
@pytest.mark.usefixtures("workers_here")
def test_python_follows_a_run_that_grows_is_replaced_or_is_gone(cli):
    def fill(*options):
        assert cli("simulate", "--policy", "greedy", "--workers", 1, "--out", "run", *options).status == 0

    fill("--deals", 2)
    first = replay("run", 1)
    with pytest.raises(InputError, match="no row for deal 2"):
        replay("run", 2)
    fill("--deals", 3)
    assert replay("run", "0:2").history
    shutil.rmtree("run")
    with pytest.raises(InputError, match="there is no run"):
        replay("run", 1)
    fill("--deals", 2, "--seed", 5)
    assert replay("run", 1) != first


@pytest.mark.slow
def test_a_review_follows_the_moves_and_its_better_line_wins(cli, stored):
    row = ["replay", stored.path, 3, "--group", "greedy"]
    plain, reviewed = cli(*row).out, cli(*row, "--review", "--nodes", 2000).out
    assert "# Lost (" in plain and reviewed.startswith(plain + "\nReview\n") and "lost the game" in reviewed
    moves = cli(*row, "--review", "--nodes", 2000, "--format", "moves").out
    assert (
        cli("verify", "1000:3", "--no-transfer", "--reshuffles", 4, "--moves", "-", input=moves).status == 0
    )
    assert '"losingMove"' in cli(*row, "--review", "--nodes", 2000, "--format", "html").out
    assert cli(*row, "--nodes", 2000) == (
        2,
        "",
        "Error: --nodes limits the search of a review: add --review\n",
    )


@pytest.mark.slow
@pytest.mark.usefixtures("workers_here")
def test_the_text_of_a_face_down_game_shows_what_was_unseen(cli):
    options = ["--policy", "foundation-only", "--face-down", "--reshuffles", 1, "--out", "run"]
    assert cli("simulate", *SMALL, *options).status == 0
    start, final = Board.deal(0, seed=1000), replay("run", 0)
    moves, drawing, never_seen = re.split("Final position|Never seen", cli("replay", "run", 0).out)
    *covered, top = map(str, start.pile(1))
    assert f"#  1: ?? ?? ?? ?? ?? {top}  ({' '.join(covered)})\n" in moves
    hidden = [
        str(card) for pile, count in zip(final.piles, final.unseen, strict=True) for card in pile[:count]
    ]
    assert " ".join(re.findall(r"\((.*)\)", never_seen)).split() == hidden
    assert drawing.count("??") == len(hidden) > 0


@pytest.mark.slow
def test_python_replays_a_strategy_that_only_this_process_has(cli):
    class Early(ReshuffleStrategy):
        after: int = 5

        def should_reshuffle(self, board, stuck):
            return stuck or len(board.history) == self.after

    simulate(1, policy="foundation-only", reshuffle_strategy=[Early(after=0), "never"], out="run", workers=1)
    assert replay("run", 0, "Early").history[0] == RESHUFFLE
    assert RESHUFFLE not in replay("run", 0, "never").history
