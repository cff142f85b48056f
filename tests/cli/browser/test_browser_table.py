"""What taps mean, and what the page is sent, without a server."""

import threading
import time
from random import Random

import pytest
from positions import endgame, layout, scattered

from crescent_cli import RESHUFFLE, Board, CrescentError, Move, Rules
from crescent_cli.cli.playing.browser.own_board import OwnBoard
from crescent_cli.cli.playing.browser.picture import picture
from crescent_cli.cli.playing.browser.table import Table
from crescent_cli.cli.playing.game import Game
from crescent_cli.game.moves import PLACES
from crescent_cli.game.placed import Spot, spot_before
from crescent_cli.game.playback import after
from crescent_cli.notation.log import Log

BURIED = layout("2C 9H 8H", "7H", "TH", "TH", "5D 4S", "7H")
LOSABLE = endgame("KH", "QH", "KC QC", up="JH JC", reshuffles=0)


def table_of(board, **options):
    return Table(Game(Log(board), "-", **options))


def settled(table):
    while True:
        with table.lock:
            if not table.thinker.is_busy:
                return picture(table)
        time.sleep(0.005)


def marked(table, mark):
    places = picture(table)["places"].items()
    return [f"{card['name']}@{place}" for place, cards in places for card in cards if mark in card["marks"]]


def played(table):
    return " ".join(map(str, table.game.log.board.history))


def test_a_card_with_several_places_lights_them_and_waits():
    table = table_of(BURIED)
    table.tap(1, None)
    assert (marked(table, "chosen"), marked(table, "lit")) == (["8H@1"], ["7H@2", "7H@6"])
    table.tap(1, None)
    assert marked(table, "chosen") == [] and not played(table)
    table.tap(1, None)
    table.tap(6, None)
    assert played(table) == "1-6" and marked(table, "lit") == []


def test_a_card_with_one_place_goes_there_at_a_tap_but_not_when_it_is_lifted():
    table = table_of(BURIED)
    table.lift(2, None)
    assert marked(table, "lit") == ["8H@1"] and not played(table)
    table.drop(2)
    table.cancel()
    table.tap(2, None)
    assert played(table) == "2-1"


@pytest.mark.parametrize("height", [0, 1])
def test_a_buried_base_or_a_card_under_it_offers_the_step_which_is_undone_whole(height):
    table = table_of(BURIED)
    table.tap(1, height)
    shown = picture(table)
    assert shown["cue"]["moves"] == ["8H from pile 1 onto 7H in pile 2", "9H from pile 1 onto TH in pile 3"]
    assert [card.get("number") for card in shown["places"]["1"]] == [None, 2, 1] and not played(table)
    table.tap(4, None)
    assert marked(table, "lit") == ["TH@4"] and not played(table)
    table.tap(4, None)
    assert played(table) == "1-2 1-4"
    table.undo()
    assert table.game.log.board == BURIED


@pytest.mark.parametrize(
    ("taps", "rule"),
    [
        ([(1, None), (5, None)], "8H cannot go on 4S: a pile takes the same suit"),
        ([(1, None), (7, None)], "an empty pile takes no card"),
        ([(1, None), ("upH", None)], "upH takes 2H next"),
        ([(5, None)], "4S cannot move"),
        ([(7, None)], "pile 7 is empty"),
        ([(7, -2)], "pile 7 is empty"),
        ([(5, 99)], "4S cannot move"),
        ([(1, 1), (5, None)], "no route was found that takes 9H there"),
    ],
)
def test_an_illegal_move_names_its_rule(taps, rule):
    table = table_of(BURIED)
    with pytest.raises(CrescentError, match=rule):
        for tap in taps:
            table.tap(*tap)
    assert not played(table)


def test_a_plan_stays_drawn_while_it_is_followed_by_hand():
    table = table_of(BURIED)
    table.go_back(0, [Move(1, 2), Move(1, 3)])
    table.tap(1, None)
    assert picture(table)["move"] == "1-2"
    table.tap(2, None)
    assert picture(table)["move"] == "1-3"
    table.play([Move(1, 4)])
    assert picture(table)["move"] == ""


def test_each_card_is_traced_back_through_moves_and_reshuffles():
    rng = Random(0)
    start = scattered(1000, Rules(9))
    end = start.copy()
    for _ in range(60):
        end.play(rng.choice(end.legal_moves))
    spots = [Spot(place, height) for place in PLACES for height in range(len(end.pile(place)))]
    origins = [spot_before(start, end.history, spot) for spot in spots]
    assert RESHUFFLE in end.history and len(set(origins)) == len(spots)
    assert [start.pile(at)[height] for at, height in origins] == [
        end.pile(at)[height] for at, height in spots
    ]


def test_why_changes_nothing_until_the_player_plays_on():
    table = table_of(LOSABLE)
    table.play([Move(1, 2)])
    table.play([Move(3, "upC")])
    for leave, history in ((table.cancel, "1-2 3-upC"), (table.redo, "1-2")):
        table.why(30)
        assert settled(table)["status"].startswith("0 moves") and marked(table, "losing") == ["KH@1"]
        assert played(table) == "1-2 3-upC"
        leave()
        assert played(table) == history


def test_the_coach_says_nothing_of_moves_made_while_it_was_off():
    table = table_of(LOSABLE)
    table.play([Move(1, 2)])
    table.switch_coach(True)
    assert settled(table)["coaching"] is None
    table.undo()
    table.play([Move(1, 2)])
    assert "lost the game" in settled(table)["coaching"]["paragraphs"][0]
    table.undo()
    assert settled(table)["coaching"] is None


def test_advice_for_a_position_that_has_gone_is_never_shown(monkeypatch):
    table, begun, moved = table_of(LOSABLE), threading.Event(), threading.Event()

    def slow_advice(board):
        begun.set()
        moved.wait()
        return [Move(2, "upH")]

    monkeypatch.setattr("crescent_cli.engine.master.policy.advise", slow_advice)
    table.hint()
    begun.wait()
    table.play([Move(2, "upH")])
    moved.set()
    table.thinker.start(lambda: None, lambda _: None)
    assert settled(table)["move"] == ""


def test_a_card_that_is_chosen_while_advice_is_on_its_way_stays_chosen():
    table = table_of(LOSABLE)
    with table.lock:
        table.hint()
        table.lift(1, None)
        assert picture(table)["cue"]["offers"][0]["label"] == "Cancel"
    assert settled(table)["cue"]["paragraphs"][0].startswith("Hint") and marked(table, "chosen") == ["KH@1"]
    table.tap(2, None)
    assert played(table) == "1-2"


def test_a_failure_of_the_engine_is_told(monkeypatch):
    monkeypatch.setattr("crescent_cli.advice.hints.choose", lambda *_: 1 / 0)
    table = table_of(LOSABLE)
    table.hint()
    assert settled(table)["cue"]["paragraphs"][0].startswith("The engine failed")


def test_a_companion_names_corrects_and_is_refused_a_third_copy():
    start = Board.deal(17, rules=Rules(face_down=True))
    table = table_of(start.view())
    table.tap(3, None)
    with pytest.raises(CrescentError, match="first name the card on top of pile 3"):
        table.hint()
    for wrong, why in (("3-8", "is not a card"), ("", "is not a card"), ("KS QS", "2 cards for 1 pile")):
        with pytest.raises(CrescentError, match=why):
            table.name_cards(wrong)
    table.name_cards("2 of hearts")
    table.name_cards("3=KS")
    assert table.game.log.board == after(start, [Move(3, 8)]).view()
    with pytest.raises(CrescentError, match="a third KD"):
        table.name_cards("3=KD")


def test_a_typed_board_s_own_rules_come_before_the_command_s():
    typed = OwnBoard(None, {"reshuffles": 1, "transfer": False})
    typed.text = str(Board.deal(3, rules=Rules(reshuffles=2)))
    assert typed.game(coached=False).log.start.rules == Rules(reshuffles=2, transfer=False)
    typed.text = f"Top card first\n{typed.text}"
    assert typed.findings()["message"].endswith("add a line such as 'order: top-first'.")
