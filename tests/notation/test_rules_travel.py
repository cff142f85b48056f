"""A game's rules go with its name and its moves, and whatever is printed reads back."""

import json
from pathlib import Path

import pytest

import crescent_cli
from crescent_cli import Board, InputError, Rules
from crescent_cli.notation.inputs import load_game

UNUSUAL = {
    "--reshuffles 1": Rules(1),
    "--no-transfer --no-takeback": Rules(transfer=False, takeback=False),
    "--reshuffles 5 --face-down": Rules(5, face_down=True),
}


def shown(cli, *arguments, **keywords):
    status, out, err = cli("show", *arguments, "--format", "board", **keywords)
    assert status == 0, err
    return Board.parse(out)


@pytest.mark.parametrize("flags", UNUSUAL)
def test_a_record_states_its_rules_and_every_reader_obeys_them(cli, flags):
    cli("play", 17, *flags.split(), input="3-8\nrecord mine\nsave end")
    end = shown(cli, "end")
    assert end.rules == UNUSUAL[flags] and shown(cli, 17, "--moves", "mine") == end
    for options, piped in (["--moves", "mine"], ""), ([], Path("mine").read_text()):
        status, out, _ = cli("play", 17, *options, input=f"{piped}save! again")
        assert status == 0 and "Error" not in out and shown(cli, "again") == end
        assert ("??" in out.partition("1. ")[0]) == end.face_down


def test_rules_that_come_down_the_pipe_late_are_obeyed_too(cli, monkeypatch):
    monkeypatch.setattr("crescent_cli.cli.playing.terminal.loop.waiting_lines", list)
    assert cli("play", 17, input="reshuffles: 1\n3-8\nsave end").status == 0
    assert shown(cli, "end").reshuffles == 1
    assert cli("play", 17, "--reshuffles", 2, input="reshuffles: 1\n3-8").status == 2


def test_under_the_default_rules_a_record_is_only_its_moves(cli):
    cli("play", 17, input="3-8\nrecord mine")
    assert Path("mine").read_text() == "3-8\n"


@pytest.mark.slow
def test_a_game_that_its_rules_make_lost_is_reviewed_as_lost(cli):
    cli("play", 17, "--reshuffles", 1, input="reshuffle\nrecord mine")
    assert crescent_cli.review(Board.deal(17), ["reshuffle"])["verdict"] == "winnable"
    by_command = json.loads(cli("review", 17, "--moves", "mine", "--format", "json").out)
    for found in (by_command, crescent_cli.review(Board.deal(17), Path("mine"))):
        assert (found["reshuffles"], found["verdict"]) == (1, "thrown_away")


@pytest.mark.parametrize("command", ["show", "verify", "review", "play"])
@pytest.mark.parametrize(
    ("game", "options"), [("17", ["--reshuffles", 2]), ("17,reshuffles=2", []), ("board", [])]
)
def test_whatever_contradicts_a_move_file_is_refused(cli, command, game, options):
    Path("board").write_text(str(Board.deal(17, rules=Rules(2))))
    Path("mine").write_text("reshuffles: 1\n3-8")
    status, _, err = cli(command, game, *options, "--moves", "mine")
    assert status == 2 and "mine has 'reshuffles: 1'" in err and "has 'reshuffles: 2'" in err


def test_an_option_still_overrides_a_board_file_and_still_shows_the_cards(cli):
    Path("board").write_text(str(Board.deal(17)))
    Path("mine").write_text("reshuffles: 1\nface-down: yes")
    options = "--reshuffles", 1, "--no-face-down"
    assert shown(cli, "board", "--moves", "mine", *options) == Board.deal(17, rules=Rules(1))
    assert shown(cli, "17,face-down=yes", "--no-face-down") == Board.deal(17)


def test_a_move_files_title_may_not_hide_a_rule(cli):
    text = "Played with one redeal\n3-8"
    status, _, err = cli("show", 17, "--moves", "-", input=text)
    assert status == 2 and "line 1: the title" in err
    assert cli("show", "17,reshuffles=1", "--moves", "-", input=text).status == 0
    with pytest.raises(InputError, match="line 1: the title"):
        crescent_cli.review(Board.deal(17), text)


def test_any_game_can_carry_rules(cli):
    Path("board").write_text(str(Board.deal(17)))
    Path("a,b=c").write_text(str(Board.deal(18)))
    assert load_game("42:17,reshuffles=1") == Board.deal(17, seed=42, rules=Rules(1))
    assert load_game("board,transfer=no, face_down=true") == load_game("17", transfer=False, face_down=True)
    assert load_game("pysol:123,456,takeback=off") == load_game("pysol:123456", takeback=False)
    assert load_game("a,b=c") == Board.deal(18)
    for game in ("17,reshuffles=10", "17,colour=red", "17,transfer=no,", "17,transfer=no,transfer=yes"):
        assert cli("show", game).status == 2
    assert cli("show", "17,reshuffles=1", "--reshuffles", 2).status == 2


@pytest.mark.slow
@pytest.mark.usefixtures("workers_here")
@pytest.mark.parametrize(("flags", "rules"), [("", Rules()), *UNUSUAL.items()])
def test_all_that_deals_and_replay_print_reads_back(cli, flags, rules):
    cli("simulate", "--deals", 1, "--seed", 1000, "--policy", "random", "--out", "run", *flags.split())
    start, end = Board.deal(0, seed=1000, rules=rules), crescent_cli.replay("run", 0)
    name = cli("deals", "run").out.strip()
    assert load_game(name) == start and (name == "1000:0") == (rules == Rules())
    table = cli("deals", "run", "--format", "csv").out
    for text in (table, table.splitlines()[1], cli("deals", "run", "--format", "json").out):
        assert Board.parse(text) == start
    seen = end.view() if rules.face_down else end
    for form in ("text", "moves", "html"):
        text = cli("replay", "run", name, "--format", form).out
        assert shown(cli, "1000:0", "--moves", "-", input=text) == seen
    assert Board.parse(text) == start and Board.parse(cli("replay", "run", 0).out) == seen
    assert cli("replay", "run", "1000:0,reshuffles=9").status == 2


@pytest.mark.slow
@pytest.mark.parametrize("form", ["text", "moves", "json", "html"])
@pytest.mark.parametrize("flags", ["", "--reshuffles 5 --face-down --fewest-reshuffles"])
def test_a_win_verifies_in_any_format(cli, form, flags):
    win = cli("solve", 17, *flags.split(), "--format", form).out
    assert cli("verify", 17, "--moves", "-", input=win)[::2] == (0, "")
    found = crescent_cli.review(Board.deal(17), win)
    assert (found["verdict"], found["reshuffles"], found["face_down"]) == (
        "won",
        5 if flags else 3,
        bool(flags),
    )


@pytest.mark.slow
def test_a_review_reads_back_in_any_format(cli):
    Path("lost").write_text("reshuffles: 1\n13-5 reshuffle")
    for form in ("moves", "json", "text"):
        cli("review", 17, "--moves", "lost", "--format", form, "--out", form)
        assert "with 1 reshuffle" in cli("verify", "text" if form == "text" else 17, "--moves", form).out
    assert "reshuffles: 1\n# As played:\n13-5\n" in Path("moves").read_text()


@pytest.mark.parametrize("form", ["text", "board", "json"])
def test_a_face_down_board_with_every_card_seen_reads_back(cli, form):
    board = Board(Board.deal(17).piles, rules=Rules(face_down=True), unseen=[0] * 16)
    assert Board.parse(cli("show", "-", "--format", form, input=str(board)).out) == board


def test_a_drawing_reads_back_whatever_its_game_was_called(cli):
    name = "top card first, with no reshuffles or transfers, as played face down.txt"
    Path(name).write_text(str(Board.deal(17)))
    assert Board.parse(cli("show", name).out) == Board.deal(17)


def test_several_games_in_one_file_are_refused(cli):
    line = json.dumps({"moves": ["3-8"]})
    for text, cause in (f"{line}\n{line}", "one game's moves"), ('{"piles": []}', "not as `solve`"):
        status, _, err = cli("verify", 17, "--moves", "-", input=text)
        assert status == 2 and cause in err


@pytest.mark.slow
def test_python_reviews_every_move_file_that_the_command_does(cli):
    text = "My game\nQS to foundation\nJ♠ onto Q♠\n\x1b[1m2c up\x1b[0m\n1=5S"
    Path("mine").write_text(text, encoding="utf-16")
    by_command = json.loads(cli("review", 23, "--moves", "mine", "--format", "json").out)
    for moves in (text, Path("mine")):
        found = crescent_cli.review(Board.deal(23), moves)
        assert (found["played"], found["moves"]) == (3, by_command["moves"])
    with pytest.raises(InputError, match="'reshuffles: 1', but the board has 'reshuffles: 2'"):
        crescent_cli.review(Board.deal(23, rules=Rules(2)), "reshuffles: 1")
