"""What a skipped line may say, and what it may not."""

from itertools import product
from pathlib import Path

import pytest

from crescent_cli import Board, InputError, Rules

DEAL = Board.deal(1001)
PILES = "\n".join(str(DEAL).splitlines()[3:])
TURNED = "\n".join(f"{number}: {' '.join(map(str, pile[::-1]))}" for number, pile in enumerate(DEAL.piles, 1))


@pytest.mark.parametrize(
    "title",
    [
        "Piles are written top card first",
        "TOP FIRST",
        "top-first: yes",
        "Order: topFirst",
        "From top to bottom",
        "Cards (top -> bottom)",
        "Last night's game, top card first",
        "Deal 7 typed top card first",
        "Sunday's game with the top card first",
        "I typed the top card first",
        "Left = top, right = bottom",
        "Game 7 (with the top card on the left)",
        "top-down",
        "The first card is the top card",
        "The leftmost card is on top",
        "left to right = top to bottom",
        "Piles,Top,2nd,3rd,4th,5th,Bottom",
        "Bottom card last",
        "Face-up card first",
        "Each line starts with the playable card",
        "# top card first",
        "Pile,Top,,,,,Bottom",
        "Pile;Top card;Card 2;Card 3;Card 4;Card 5;Card 6",
        "pile,1 (top),2,3,4,5,6",
        "Pile,1,2,3,4,5,Bottom",
        "Pile,Top,,,,,",
    ],
)
def test_a_title_that_puts_the_top_card_first_needs_the_option(title):
    with pytest.raises(InputError, match=r"^line 2: .*add --top-first"):
        Board.parse(f"Mine\n{title}\n{TURNED}")
    assert Board.parse(f"Mine\n{title}\n{TURNED}", top_first=True) == DEAL


@pytest.mark.parametrize(
    "title",
    [
        "From bottom to top",
        "Top card last",
        "Bottom card first, top card last",
        "The top card is on the right",
        "top-first: no",
        "# not top first",
        "# was top card first, reversed by hand",
        "# top-first.txt",
        "Pile,Bottom,,,,,Top",
        "Pile,First,Second,Third,Fourth,Fifth,Top",
        "Pile,Bottom,2,3,4,5,6",
        "Top row first, left to right",
        "My top game, 96 cards left",
        "pile,c1,c2,c3,c4,c5,c6",
        "C1,C2,C3,C4,C5,C6",
        "Queen of Hearts",
        "???? ??",
        "Game 3",
        "Deal 0",
        "Game: 17",
        "Date: 3 March 2024",
        "Date: 3/4/2024",
        "Time: 3:20",
        "Version: 1.2",
        "Night shift",
        "Shift work",
        "Unseen by anyone",
        "16 piles of 6 cards",
        "# Lives: 2",
        "# I got to the top first",
        "# always play the top card first",
        "Left to right, top card last",
        "Left = bottom, right = top",
        "Piles run left to right, top to bottom",
        "No moves left",
        "Locations",
        "3 March ?",
        "Up for it ??",
        "Transfer of my game from the web",
        "Shift: night",
        "Face down game",
        "Unseen: 3 cards",
        "Sealed 12 March",
        "My game with three reshuffles left",
        "Won with one reshuffle",
        "Foundations: AC AD AH AS KC KD KH KS",
    ],
)
def test_a_harmless_title_is_skipped(title):
    assert Board.parse(f"{title}\n{PILES}") == DEAL


@pytest.mark.parametrize(
    ("line", "reshuffles"),
    [
        ("Shifts left: 0", 0),
        ("ROTATIONS REMAINING = 1", 1),
        ("shift,2,,,", 2),
        ("Remaining rotations: none", 0),
        ("reshuffles_left: two", 2),
    ],
)
def test_other_names_for_reshuffles(line, reshuffles):
    assert Board.parse(f"{line}\n{PILES}").reshuffles == reshuffles
    assert Board.parse(f"{PILES}\n{line}").reshuffles == reshuffles


@pytest.mark.parametrize(
    "title",
    [
        "2 reshuffles left",
        "Crescent, no redeals",
        "No shifts left in my game of Monday",
        "My game, with two reshuffles remaining",
        "Score: 120  Reshuffles: 1  Time: 3:20",
        "Reshufles: 1",
        "Played without transfers",
        "House rules: no take-backs",
    ],
)
def test_a_title_that_sets_a_rule_is_refused_unless_the_rule_is_given(title):
    with pytest.raises(InputError, match=r"^line 2: .* looks like a rule"):
        Board.parse(f"Mine\n{title}\n{PILES}")
    board = Board.parse(f"{title}\nreshuffles: 1\ntransfer: no\ntakeback: no\n{PILES}")
    assert board.rules == Rules(1, False, False)


def test_names_with_numbers_are_titles():
    names = ["Score", "Game", "Round", "Level", "Wins", "Decks", "Spins", "Lives", "Moves", "Top", "Left"]
    forms = ["{}: {}", "{} {}", "{} = {}", "{},{},,,", "{1} {0} left", "Crescent ({} {})", "{}: {} of 9"]
    for name, form, number in product(names, forms, (0, 1, 7)):
        assert Board.parse(f"{form.format(name, number)}\n{PILES}") == DEAL


@pytest.mark.parametrize("title", ["Face down", "FACE-DOWN", "facedown,,,"])
def test_face_down_alone_sets_the_rule(title):
    board = Board.deal(1001, rules=Rules(face_down=True))
    assert Board.parse(f"{title}\n{PILES}") == board
    assert Board.parse(str(board.view()).replace("face-down: yes", title)) == board.view()


@pytest.mark.parametrize("command", ["show", "solve", "play", "verify", "review"])
def test_every_command_notes_a_skipped_title_and_what_it_assumed(cli, command):
    Path("mine.txt").write_text(f"# a comment\nScore: 0  Time: 0:00  Moves: 0  Undone: 0\n{PILES}")
    err = cli(command, "mine.txt", *(["--moves", "-"] if command in ("verify", "review") else [])).err
    assert [line for line in err.splitlines() if "Compiling" not in line] == [
        "Note: mine.txt: skipped the title on line 2 ('Score: 0  Time: 0:00  Moves: 0  Undone: 0'), "
        "and assumed bottom card first, 3 reshuffles, face up."
    ]


def test_the_note_follows_the_options_and_a_board_without_a_title_gets_none(cli):
    err = cli(
        "show", "-", "--top-first", "--reshuffles", 1, input=f"Mine\nNo transfers\ntransfer: no\n{TURNED}"
    ).err
    assert err.count("\n") == 1 and "line 1 ('Mine') and line 2 ('No transfers')" in err
    assert "assumed top card first, 1 reshuffle, no transfer, face up." in err
    assert cli("show", "-", input=str(DEAL)).err == cli("show", "-", input=cli("show", 17).out).err == ""
