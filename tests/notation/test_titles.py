"""What a skipped line may say, and what it may not."""

import pytest

from crescent_cli import Board, InputError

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
        "Listed from the top",
        "top-down",
        "The first card is the top card",
        "The leftmost card is on top",
        "left to right = top to bottom",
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
        "Spins: 1",
        "Turn = 2",
        "Lives 0",
        "Goes left 1",
        "Level,2,,,",
        "Stock (left): 0.0",
        "1 spin left",
        "No shifts left in my game of Monday",
        "I have used two rotations so far",
        "Score: 120  Spins: 1  Time: 3:20",
        "Spins: 1/3",
        "Shifts used: 2",
        "Face-dwn",
    ],
)
def test_a_title_that_may_be_a_rule_is_refused(title):
    with pytest.raises(InputError, match=r"^line 2: .* looks like a rule"):
        Board.parse(f"Mine\n{title}\n{PILES}")
