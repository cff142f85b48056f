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
        "Sorted topFirst",
        "Cards (top -> bottom)",
        "Uppermost card first",
        "Outermost to innermost",
        "Left = top, right = bottom",
        "Piles,Top,2nd,3rd,4th,5th,Bottom",
        "Pile,1,2,3,4,5,Bottom",
        "Face-up card first",
        "The free card first",
        "Each line starts with the playable card",
        "Reversed",
        "pile,c6,c5,c4,c3,c2,c1",
        "Read right to left",
        "Bottom card first",
        "My top game",
    ],
)
def test_a_title_that_may_be_about_the_order_needs_it_settled(title):
    with pytest.raises(InputError, match=r"^line 2: .*add --top-first or --bottom-first"):
        Board.parse(f"Mine\n{title}\n{TURNED}")
    assert Board.parse(f"Mine\n{title}\n{TURNED}", top_first=True) == DEAL
    assert Board.parse(f"Mine\n{title}\n{PILES}", bottom_first=True) == DEAL
    assert Board.parse(f"{title}\n{TURNED}\norder: top-first") == DEAL
    assert Board.parse(f"Order = bottom card first\n{title}\n{PILES}") == DEAL


@pytest.mark.parametrize(
    "comment", ["top card first", "Uppermost card first", "From top to bottom", "Pile,Top,,,,,Bottom"]
)
def test_a_comment_that_plainly_puts_the_top_card_first_needs_it_settled_too(comment):
    with pytest.raises(InputError, match=r"^line 2: .*add --top-first"):
        Board.parse(f"Mine\n# {comment}\n{TURNED}")
    assert Board.parse(f"# {comment}\n{TURNED}", top_first=True) == DEAL


def test_the_order_cannot_be_given_both_ways(cli):
    for options, text in (["--top-first", "--bottom-first"], ""), (["--top-first"], "order: bottom-first"):
        status, _, err = cli("show", "-", *options, input=f"{text}\n{PILES}")
        assert status == 2 and "bottom-first" in err and "--top-first" in err
    assert cli("show", "-", "--bottom-first", "--format", "board", input=f"Top\n{PILES}").out == f"{DEAL}\n"


@pytest.mark.parametrize(
    "title",
    [
        "# not top first",
        "# was top card first, reversed by hand",
        "# top-first.txt",
        "# I got to the top first",
        "# always play the top card first",
        "# Game with two reshuffles",
        "# Lives: 2",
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
        "16 piles of 6 cards",
        "No moves left",
        "Locations",
        "3 March ?",
        "Up for it ??",
        "Sealed 12 March",
        "My first game, from last night",
        "Almost stopped, on the laptop",
        "Foundations: AC AD AH AS KC KD KH KS",
    ],
)
def test_any_other_title_is_skipped(title):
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
        "Game with two reshuffles",
        "One redeal",
        "May be re-dealt once",
        "Shuffled twice",
        "No worrying back",
        "No moves between the foundations",
        "Face down game",
        "Crescent, no redeals",
        "No shifts left in my game of Monday",
        "My game, with two reshuffles remaining",
        "Score: 120  Reshuffles: 1  Time: 3:20",
        "Reshufles: 1",
        "Played without transfers",
        "House rules: no take-backs",
    ],
)
def test_a_title_that_may_be_about_a_rule_is_refused_unless_the_rule_is_given(title):
    with pytest.raises(InputError, match=r"^line 2: .* may be about .*: add --"):
        Board.parse(f"Mine\n{title}\n{PILES}")
    board = Board.parse(f"{title}\nreshuffles: 1\ntransfer: no\ntakeback: no\nface-down: no\n{PILES}")
    assert board.rules == Rules(1, False, False)


def test_only_the_rule_that_a_title_is_about_settles_it(cli):
    text = f"Game with two reshuffles\n{PILES}"
    assert cli("show", "-", "--no-transfer", "--bottom-first", input=text).status == 2
    assert "2 reshuffles left" in cli("show", "-", "--reshuffles", 2, input=text).out


def test_names_with_numbers_are_titles():
    names = ["Score", "Game", "Round", "Level", "Wins", "Decks", "Spins", "Lives", "Moves", "Left"]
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
