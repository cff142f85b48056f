"""A plug-in strategy cannot tell that a compiled policy plays ahead of it, or that its boards are lazy."""

import copy
import pickle

import pytest
from plugin_kit import PLAIN_GREEDY, SEED, player, rows

from crescent_cli import RESHUFFLE, Board, ReshuffleStrategy, Rules, score
from crescent_cli.engine import driver
from crescent_cli.policies.plugins.failures import PluginError


def questions(policy, look, rules):
    """What `look` makes of each board that a strategy is asked about, with `stuck`."""
    asked = []

    class Whim(ReshuffleStrategy):
        def should_reshuffle(self, board, stuck):
            asked.append((look(board), stuck))
            return self.rng.random() < (0.8 if stuck else 0.03)

    rows(player(policy, Whim, rules), 4, rules)
    return asked


def reshuffled(board):
    board.play(RESHUFFLE)
    return board


def changed(board):
    board.reshuffles = 7
    return str(board)


def played_on_a_shallow_copy(board):
    twin = copy.copy(board)
    twin.play(twin.legal_moves[0])
    assert board.piles != twin.piles and board.cards_left == sum(map(len, board.piles))
    return board.cards_left, twin.cards_left, board.history


def tried_on_a_copy(board):
    twin = board.copy()
    seen = []
    while twin.reshuffles:
        twin.play(RESHUFFLE)
        seen += [score(twin), twin.legal_moves, twin.reshuffles, twin.why_illegal(RESHUFFLE)]
    return seen, score(board), twin.history, twin.undo(), twin, board


def under_other_rules(board):
    board.play("reshuffle")
    board.reshuffles, board.transfer, board.takeback = 0, True, False
    return board.legal_moves, score(board), board.rules, board.piles, board.rules


@pytest.mark.slow
@pytest.mark.parametrize(
    "look",
    [
        lambda board: (board.cards_left, board.rules, board.won, isinstance(board, Board)),
        lambda board: (board.history, board.legal_moves, board.piles, board.dead),
        lambda board: board.history and (board.undo(), board.cards_left, board.reshuffles),
        lambda board: pickle.loads(pickle.dumps(board)),
        lambda board: (board.parse(str(board)), type(board).deal(1)),
        lambda board: type(board)(board.piles, up=board.up, down=board.down, rules=board.rules),
        played_on_a_shallow_copy,
        lambda board: (board.legal_moves, score(board)),
        tried_on_a_copy,
        under_other_rules,
        *(repr, reshuffled, changed, Board.copy, copy.copy, copy.deepcopy),
    ],
)
def test_it_is_asked_just_what_the_plain_driver_asks(look):
    rules = Rules(4, transfer=False)
    assert questions("greedy", look, rules) == questions(PLAIN_GREEDY, look, rules)


def test_a_board_that_it_keeps_is_right_whenever_it_is_read():
    kept, plain = (questions(policy, lambda board: board, Rules()) for policy in ("greedy", PLAIN_GREEDY))
    assert [(board, board.history) for board, _ in kept[::-1]] == [
        (board, board.history) for board, _ in plain[::-1]
    ]


def test_it_needs_no_kernel_of_its_own():
    rows(player("greedy"))
    kernels = len(driver._play.signatures)
    assert questions("greedy", str, Rules()) and len(driver._play.signatures) == kernels


def test_its_failure_names_the_move_that_it_was_asked_about():
    class Brittle(ReshuffleStrategy):
        def should_reshuffle(self, board, stuck):
            assert len(board.history) < 5
            return stuck

    with pytest.raises(PluginError, match=f"Brittle failed on deal {SEED}:0 at move 6: AssertionError"):
        rows(player("greedy", Brittle))
