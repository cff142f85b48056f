"""`play --coach`, what hints say that they achieve, and help on the playbook."""

import re
from random import Random

import pytest
from plugin_kit import SEED, player
from positions import endgame, layout

from crescent_cli import RESHUFFLE, Board, Rules, score, steps
from crescent_cli.advice.coach import broken_rules
from crescent_cli.advice.hints import Adviser
from crescent_cli.engine.network.evaluation import chance
from crescent_cli.game.playback import after
from crescent_cli.game.playbook import RULES

LOSABLE = endgame("KH", "QH", "KC QC", up="JH JC", reshuffles=0)
TABLE = layout("9D 6H", "7H", "2C", "TD", "TD", "JD", "", "3S 9C", up="5H")


@pytest.fixture
def coach(play, monkeypatch):
    """What the coach says of these lines. Only its nodes limit it, however busy the machine is."""
    monkeypatch.setattr("crescent_cli.advice.coach._SECONDS", 600)
    return lambda board, *lines: re.findall("Coach: (.*)", play(board, *lines, options=["--coach"])[0])


def game(policy, deal, rules):
    return Board.deal(deal, seed=SEED, rules=rules), player(policy, rules=rules).record(SEED, deal, rules)[1]


def rules_broken(policy, deal, rules):
    return {int(re.search(r"rule (\d)", fault)[1]) for fault in broken_rules(*game(policy, deal, rules))}


@pytest.mark.slow
@pytest.mark.parametrize("rules", [Rules(), Rules(1, transfer=False), Rules(takeback=False)], ids=repr)
def test_the_playbook_breaks_no_rule(rules):
    assert [rules_broken("playbook", deal, rules) for deal in range(2)] == [set()] * 2


@pytest.mark.slow
def test_nor_does_its_version_without_arithmetic():
    assert [rules_broken("playbook:add_up=off", deal, Rules()) for deal in range(3)] == [set()] * 3


@pytest.mark.slow
@pytest.mark.parametrize("switch", RULES)
def test_a_game_with_a_rule_switched_off_is_caught_breaking_it(switch):
    named = 2 if switch == "reshuffle_first" else list(RULES).index(switch) + 1
    assert named in rules_broken(f"playbook:{switch}=off", 20, Rules())


@pytest.mark.parametrize(
    ("board", "line", "words"),
    [
        (
            LOSABLE,
            "1-2",
            "rule 2: KH in pile 1 was the anchor of hearts. The playbook would move QH in pile 2.",
        ),
        (LOSABLE, "1-2", "rule 1: QC in pile 3 lay on a neighbour and fitted a foundation."),
        (TABLE, "4-6", "rule 3: it emptied pile 4 for no gain. The playbook would move 6H in pile 1."),
        (TABLE, "3-upC", "rule 3: it emptied pile 3 while another step was allowed."),
        (TABLE, "reshuffle", "rule 5: a step was still allowed. The playbook would move 6H in pile 1."),
        (Board.deal(0, seed=1003), "5-9", "QC in pile 2, which clears more cards and scores 41."),
    ],
)
def test_a_broken_rule_is_named_with_its_cards(coach, board, line, words):
    assert words in " ".join(coach(board, line))


def test_it_is_silent_on_good_moves_on_moves_that_can_be_undone_and_without_its_flag(coach, play):
    assert coach(LOSABLE, "3-upC", "upC-3", "3-upC x2", "2-upH", "1-upH") == []
    assert "Coach" not in play(LOSABLE, "1-2")[0]


def test_a_losing_move_is_told_once_with_the_way_back(coach):
    def losses(*lines):
        return [remark for remark in coach(LOSABLE, *lines) if "broke" not in remark]

    assert losses("1-2", "3-upC x2") == [
        "Move 1 lost the game. Type undo to take it back, or why for the reason."
    ]
    assert losses("3-upC 1-2 3-upC")[0].startswith("Move 2 lost the game. Type undo 2 to")
    assert losses("1-2", "undo", "2-upH") == losses("1-2")
    assert losses("1-2", "undo", "1-2") == losses("1-2") * 2


def test_no_move_is_blamed_for_a_game_that_was_already_lost(coach):
    lost = endgame("QH KH", "KC", "QC", up="JH JC", reshuffles=0)
    assert coach(lost, "3-upC", "2-upC") == ["This game was already lost. No move could have won it."]


def test_a_hint_is_not_held_to_the_playbook(coach):
    board = Board.deal(17)
    assert not any("broke" in remark for remark in coach(board, *["follow"] * 12))
    moves = []
    for _ in range(12):
        moves += Adviser().hint(after(board, moves)).moves
    assert any("broke" in remark for remark in coach(board, *map(str, moves)))


@pytest.mark.parametrize("deal", [0, 1])
def test_it_never_speaks_from_an_unseen_card(coach, deal):
    start, rng = Board.deal(deal, seed=SEED, rules=Rules(face_down=True)), Random(deal)
    end = start.copy()
    while len(end.history) < 60 and end.legal_moves:
        end.play(rng.choice(end.legal_moves))
    moves = end.history
    assert any(end.unseen)
    remarks = coach(start, *map(str, moves))
    assert remarks and not any("lost" in remark or "would" in remark for remark in remarks)
    for seed in range(2):
        other = end.view().sample(Random(seed))
        for _ in moves:
            other.undo()
        assert other != start and coach(other, *map(str, moves)) == remarks


def test_face_down_an_anchor_is_named_only_if_no_unseen_card_could_change_that(coach):
    def remarks(*piles):
        return coach(Board.parse(f"face-down: yes\n{layout(*piles, reshuffles=1)}"), "1-2")

    assert remarks("9C KH", "QH", "5D 2H AH") == []  # the Ace covers unseen cards
    assert remarks("9C 4D KH", "QH", "AH") == []
    assert remarks("9C KH", "QH") == []  # the Ace is unseen
    assert remarks("KH", "QH", "9C AH") == ["Move 1 broke rule 2: KH in pile 1 was the anchor of hearts."]


def test_a_companion_is_coached_once_the_turned_card_is_named(coach):
    view = Board.parse(f"face-down: yes\n{layout('9C 2H', '3C', '2C')}").view()
    assert coach(view, "3-2", "1-upH") == []
    assert coach(view, "3-2", "1-upH", "9C")[0].startswith("Move 2 broke rule 1: 2C in pile 2")


def test_a_hint_says_what_it_achieves_and_the_chance(play):
    board = Board.deal(0, seed=1003)
    percent = round(100 * chance(score(after(board, Adviser().hint(board).moves))))
    assert (
        "It clears 1 card and uncovers JS in pile 1. It protects the anchor AC in pile 7. "
        f"The engine estimates its chance of winning at {percent}%."
    ) in play(board, "hint")[0]
    assert "It clears 2 cards and empties pile 1. That wins" in play(endgame("KH QH", up="JH"), "hint")[0]
    assert "turns a card in pile" in play(Board.deal(17, rules=Rules(face_down=True)), "hint")[0]


def test_a_hint_may_be_to_reshuffle_while_a_step_is_left():
    def early_reshuffles(board):
        while (hint := Adviser().hint(board)).moves:
            if "That looks better than playing on." in hint.note:
                yield board, hint
            board = after(board, hint.moves)

    board, hint = next(found for deal in range(9) for found in early_reshuffles(Board.deal(deal, seed=SEED)))
    assert hint.moves == [RESHUFFLE] and steps(board)


def test_help_explains_the_anchor_and_the_playbook(play):
    out, _ = play(TABLE, "help", "help anchor", "Help Playbook", "help me")
    assert all(rule in " ".join(out.split()) for rule in RULES.values()) and "help anchor  " in out
    assert max(map(len, out.splitlines())) <= 80
    assert "covers none is an anchor" in out and "or anchor or playbook, not 'me'" in out
