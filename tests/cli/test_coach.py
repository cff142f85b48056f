"""`play --coach`, what hints say that they achieve, and help on the playbook."""

import re
from functools import cache
from random import Random

import pytest
from plugin_kit import SEED
from positions import endgame, layout

import crescent_cli
from crescent_cli import RESHUFFLE, Board, Move, Rules, steps
from crescent_cli.advice.chances import Outlooks
from crescent_cli.advice.coach import Coach
from crescent_cli.advice.hints import Adviser
from crescent_cli.advice.mistakes import Mistake, Priced
from crescent_cli.engine.master.policy import advise
from crescent_cli.game.anchors import anchors_of
from crescent_cli.game.playback import after, before_each
from crescent_cli.game.playbook import RULES
from crescent_cli.notation.log import Log

LOSABLE = endgame("KH", "QH", "KC QC", up="JH JC", reshuffles=0)
TABLE = layout("9D 6H", "7H", "2C", "TD", "TD", "JD", "", "3S 9C", up="5H")
AS_IN_1_2 = "playbook:pin_anchors=off,gather_first=off,reach=10"


@pytest.fixture
def coach(play):
    """What the coach says of these lines."""
    return lambda board, *lines: re.findall("Coach: (.*)", play(board, *lines, options=["--coach"])[0])


def watched(start, policy):
    """The coach of a game, its log, and the remarks."""
    log, coach, remarks = Log(start), Coach(), []
    for move in crescent_cli.play(start, policy).history:
        log.add(move)
        remarks += [remark.text for remark in coach.remarks(log)]
    return coach, log, remarks


@pytest.mark.slow
def test_it_hardly_speaks_on_the_solver_s_wins():
    assert len(watched(Board.deal(0, seed=SEED), "solver")[2]) <= 1


@pytest.mark.slow
def test_it_speaks_of_real_costs_and_recommends_the_hint_which_wins():
    coach, log, remarks = watched(Board.deal(2, seed=1003), "tips")
    assert re.match(
        r"Move 15 .* from 8\d% to 6\d%. AH in pile 3 was the anchor of hearts .rule 2", remarks[0]
    )
    assert "lost the game" in remarks[-1] and len(remarks) == len(coach.told) < 6
    for _, board, better in coach.told:
        assert better and Adviser().hint(board).moves[: len(better)] == better
        assert crescent_cli.solve(after(board, better))["verdict"] == "winnable"
    _, (first, *others) = coach.summary(log, typed=True)
    assert "lost the game. Better was to move" in first and len(others) == 2


@pytest.mark.slow
def test_small_costs_that_add_up_draw_a_remark_too(coach):
    start = Board.deal(0, seed=1003)
    slide = coach(start, *map(str, crescent_cli.play(start, "tips").history))[0]
    assert re.match(r"Your last \d+ steps cost 2\d points .* cost the most.*Type undo \d+ to try", slide)


@pytest.mark.slow
def test_where_the_playbook_s_move_loses_it_faults_that_and_not_the_winning_one(coach):
    start = Board.deal(10, seed=21)
    board = after(start, crescent_cli.play(start, AS_IN_1_2).history[:20])
    assert coach(board, "10-downH") == []
    assert "lost the game" in coach(board, "9-downD")[0]


def test_it_offers_the_undo_first_and_the_answer_when_asked_or_at_a_second_try(coach, play):
    told = (
        "Move 1 (KH from pile 1 onto QH in pile 2) lost the game. KH in pile 1 was the anchor of hearts "
        "(rule 2). Type undo to try again"
    )
    assert coach(LOSABLE, "1-2")[0] == f"{told}, or better for the answer."
    assert f"{told}. Better is to move " in " ".join(coach(LOSABLE, "1-2", "undo", "1-2"))
    out, _ = play(LOSABLE, "1-2", "undo", "better", "hint", options=["--coach"])
    better = re.search(r"The better play at move 1 is to move .*: (.*)\.", out)[1]
    assert f"Hint: {better}" in out


def test_better_needs_a_remark(play):
    assert "Error: better answers the coach" in play(LOSABLE, "better")[0]
    assert "Error: the coach has no better move" in play(LOSABLE, "b", options=["--coach"])[0]


def test_it_is_silent_on_good_moves_on_moves_that_can_be_undone_and_without_its_flag(coach, play):
    moves = "3-upC", "upC-3", "3-upC x2", "2-upH", "1-upH"
    assert coach(LOSABLE, *moves) == ["No move of that win cost much."]
    assert "Coach" not in play(LOSABLE, "1-2")[0]


def test_a_loss_is_told_once_and_summed_up_when_the_game_ends_or_is_left(coach, play):
    told, summed_up = coach(LOSABLE, "3-upC 1-2 3-upC")
    assert told.startswith("Move 2 (") and "Type undo 2 to" in told and summed_up == "Your costliest move:"
    assert len(coach(LOSABLE, "1-2")) == 1 and len(coach(LOSABLE, "1-2", "new 3")) == 2


def test_no_move_is_blamed_for_a_game_that_was_already_lost(coach):
    lost = endgame("QH KH", "KC", "QC", up="JH JC", reshuffles=0)
    assert coach(lost, "3-upC", "2-upC") == ["This game was already lost. No move could have won it."]


@pytest.mark.slow
def test_it_never_faults_a_hint(coach):
    assert coach(Board.deal(17), *["follow"] * 25) == []


@pytest.mark.parametrize(
    ("own", "better", "rule"),
    [
        ("4-6", "1-upH", "It emptied pile 4 while another step was allowed (rule 3)."),
        ("4-6", "reshuffle", "It emptied pile 4 for no gain (rule 3)."),
        ("reshuffle", "1-upH", "A step was still allowed (rule 5)."),
        ("1-2", "1-upH", ""),  # both tidy to the same position
        ("1-upH", "3-upC", ""),
        ("1-upH", "reshuffle", ""),
    ],
)
def test_a_rule_is_named_only_if_it_tells_the_two_plays_apart(own, better, rule):
    own = Priced(TABLE, (Move.parse(own),), 0.9, 0.5)
    assert Mistake(own, TABLE, [Move.parse(better)]).rule == rule


def test_the_answer_gives_the_card_the_target_and_the_route():
    board = layout("2C 9H 8H", "7H", "TH")
    mistake = Mistake(Priced(board, (RESHUFFLE,), 0.9, 0.5), board, [Move(1, 2), Move(1, 3)])
    words = "move 9H from pile 1 onto TH in pile 3. First move 8H from pile 1 onto 7H in pile 2."
    assert mistake.answer(typed=False) == words
    assert mistake.answer(typed=True) == f"{words} In all: 1-2 1-3."


@pytest.mark.slow
def test_it_never_speaks_from_an_unseen_card(coach):
    start = Board.deal(13, seed=1003, rules=Rules(face_down=True))
    moves = crescent_cli.play(start, "tips").history[:45]
    end = after(start, moves)
    assert any(end.unseen)
    remarks = coach(start, *map(str, moves))
    assert remarks and not any("lost" in remark for remark in remarks)
    other = end.view().sample(Random(0))
    for _ in moves:
        other.undo()
    assert other != start and coach(other, *map(str, moves)) == remarks
    # A companion is told the same, but its named cards are entries to undo too.
    lines = []
    for move, board in before_each(start, moves):
        turned = after(board.view(), [move]).turned
        lines += [str(move), *(f"{pile}={after(board, [move]).top(pile)}" for pile in turned)]
    told = coach(start.view(), *lines)
    assert [each.partition(" Type")[0] for each in told] == [each.partition(" Type")[0] for each in remarks]


def test_a_hint_says_what_it_achieves_and_the_chance(play):
    board = Board.deal(0, seed=1003)
    percent = round(100 * Outlooks().after(board, Adviser().hint(board).moves).chance)
    assert re.search(
        rf"This .*uncovers \w\w in pile \d+\. .*The engine estimates its chance of winning at {percent}%\.",
        play(board, "hint")[0],
    )
    assert "This clears 2 cards and empties pile 1. That wins" in play(endgame("KH QH", up="JH"), "hint")[0]
    assert "turns a card in pile" in play(Board.deal(17, rules=Rules(face_down=True)), "hint")[0]


@cache
def hinted_game(deal):
    """Each position of a game that follows the hints, with its hint."""
    board, turns = Board.deal(deal, seed=SEED), []
    while (hint := Adviser().hint(board)).moves:
        turns.append((board, hint))
        board = after(board, hint.moves)
    return turns


@pytest.mark.slow
def test_hints_are_masters_and_win_games():
    boards = [Board.deal(deal, seed=SEED) for deal in range(5)]
    assert [Adviser().hint(board).moves for board in boards] == list(map(advise, boards))
    board, hint = hinted_game(0)[-1]
    assert after(board, hint.moves).won


@pytest.mark.slow
def test_hints_name_only_the_anchors_that_the_board_marks():
    named = 0
    for board, hint in hinted_game(0):
        for cards in re.findall(r"protects the anchors? ([^.]*)", hint.note):
            named += 1
            assert set(re.split(", | and ", cards)) <= set(map(str, anchors_of(board).values()))
    assert named


def test_a_hint_drops_the_engine_s_choice_if_that_loses(monkeypatch):
    monkeypatch.setattr("crescent_cli.engine.master.policy.advise", lambda board: [Move(1, 2)])
    assert Adviser().hint(LOSABLE).moves[0] != Move(1, 2)
    # Where no game that is played on wins, the solver has the say.
    monkeypatch.setattr("crescent_cli.engine.master.playouts.share_won", lambda board: 0.0)
    hint = Adviser().hint(LOSABLE)
    assert after(LOSABLE, hint.moves).won and "This line wins" in hint.note


@pytest.mark.slow
def test_a_hint_may_be_to_reshuffle_while_a_step_is_left():
    turns = (turn for deal in range(9) for turn in hinted_game(deal))
    board, hint = next((board, hint) for board, hint in turns if "looks better than playing on." in hint.note)
    assert hint.moves == [RESHUFFLE] and steps(board)


def test_help_explains_the_anchor_and_the_playbook(play):
    out, _ = play(TABLE, "help", "help anchor", "Help Playbook", "help me")
    assert all(rule in " ".join(out.split()) for rule in RULES.values()) and "help anchor  " in out
    assert max(map(len, out.splitlines())) <= 80
    assert "covers none of that suit" in out and "or anchor or playbook, not 'me'" in out
