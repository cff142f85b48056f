"""The policy `weighted`, and the example that tunes it."""

import pytest
from plugin_kit import SEED, player, rows

from crescent_cli import Board, Rules


@pytest.mark.parametrize(
    ("weights", "switches"),
    [
        ("", ""),
        ("anchor=100", "anchor=on"),
        ("keep_piles=0,free_ends=0", "keep_piles=off,free_ends=off"),
        ("bounce=0,avoid_burying=0", "bounce=off,avoid_burying=off"),
        ("take_back=0", "take_back=off"),
        ("keep_piles=10,free_ends=1.5,avoid_burying=0.5,clear_cards=1", ""),
    ],
)
def test_it_can_play_as_any_tips_does(weights, switches):
    assert rows(player(f"weighted:{weights}"), 40) == rows(player(f"tips:{switches}"), 40)


@pytest.mark.parametrize("weight", ["movable=2", "level=0.2", "meet=9", "clear_cards=-1e6", "bounce=1"])
def test_each_further_weight_changes_play(weight):
    assert rows(player(f"weighted:{weight}"), 40) != rows(player("tips"), 40)


def test_a_limit_on_take_backs_holds_for_every_step():
    def most_in_a_step(policy):
        most = 0
        for deal in range(10):
            board, count = Board.deal(deal, seed=SEED), 0
            for move in player(policy).record(SEED, deal, Rules())[1]:
                count += move.kind == "takeback"
                most = max(most, count)
                pile = board.pile(move.source) if isinstance(move.source, int) else None
                if pile and not (len(pile) > 1 and pile[-1].is_neighbour(pile[-2])):
                    count = 0
                board.play(move)
        return most

    assert most_in_a_step("weighted:take_back=1") == 1 < most_in_a_step("weighted")
