"""When `play` calls a game over, against an exhaustive search of the plain board."""

from collections import Counter

import pytest
from positions import endgame, scattered

from crescent_cli import Move, Rules
from crescent_cli.game.steps import find_step, is_over


def position_graph(board, limit=150):
    """Each position that can be reached, with those one move away. None if there are too many."""
    graph, waiting = {}, [(str(board), board)]
    while waiting:
        key, position = waiting.pop()
        if key in graph:
            continue
        if len(graph) == limit:
            return None
        graph[key] = set()
        for move in position.legal_moves:
            after = position.copy()
            after.play(move)
            graph[key].add(text := str(after))
            waiting.append((text, after))
    return graph


def only_circles(graph, start):
    """Whether every position leads back to the start."""
    returning = {start}
    while more := {key for key, nexts in graph.items() if nexts & returning} - returning:
        returning |= more
    return len(returning) == len(graph)


@pytest.mark.slow
@pytest.mark.parametrize("takeback", [True, False])
@pytest.mark.parametrize("transfer", [True, False])
def test_over_means_that_every_move_can_be_come_back_from(transfer, takeback):
    seen = Counter()
    for seed in range(1000, 1050):
        board = scattered(seed, Rules(0, transfer, takeback), most=8, suits="HS"[: 1 + seed % 2], piles=4)
        earlier = []
        while step := find_step(board):
            earlier = [board.copy()]
            for move in step:
                board.play(move)
        for position in (*earlier, board):
            if not position.won and (graph := position_graph(position)):
                assert is_over(position) == only_circles(graph, str(position)), position
                seen[is_over(position), len(graph) > 1] += 1
    # Without take-backs only transfers can circle, which is rare; a test below has that case.
    assert seen[True, takeback] >= 3 and seen[False, True] >= 10, seen


def test_a_way_forward_may_need_a_transfer():
    pile = "AH 2H 3H 4H 6H 7H 8H 9H TH JH QH KH 5H"
    rules = {"up": "6H", "down": "7H", "reshuffles": 0, "takeback": False}
    assert find_step(endgame(pile, **rules)) == [Move("upH", "downH"), Move(1, "downH")]
    assert is_over(endgame(pile, **rules, transfer=False))


def test_transfers_that_lead_nowhere_leave_the_game_over():
    pile = "AH 2H 3H 4H 5H 6H 7H 8H 9H TH JH QH KH QC KC"
    board = endgame(pile, up="6H JC", down="7H", reshuffles=0, takeback=False)
    assert board.legal_moves and is_over(board)


def test_a_game_with_a_reshuffle_left_or_a_won_one_is_not_over():
    assert is_over(endgame("QH KH", up="JH", reshuffles=0))
    assert not is_over(endgame("QH KH", up="JH", reshuffles=1))
    assert not is_over(endgame(reshuffles=0))
