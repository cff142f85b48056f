"""The face-down rule on the plain board: what is seen, and the view that holds no more."""

import pickle
import random
from collections import Counter

import numpy as np
import pytest

from crescent_cli import Board, Card, IllegalMoveError, InputError, Rules
from crescent_cli.game.board import View
from crescent_cli.game.cards import UNSEEN

FACE_DOWN = Rules(face_down=True)


def wander(deal, moves=60, rules=FACE_DOWN):
    """The same board after each of some random moves."""
    board, rng = Board.deal(deal, rules=rules), random.Random(deal)
    while len(board.history) < moves and board.legal_moves:
        board.play(rng.choice(board.legal_moves))
        yield board


def test_only_the_top_cards_are_seen_at_first():
    board = Board.deal(0, rules=FACE_DOWN)
    assert board.unseen == (5,) * 16
    assert board.piles == Board.deal(0).piles
    assert board.legal_moves == board.view().legal_moves == Board.deal(0).legal_moves
    assert "face-down: yes\n1: ?? ?? ?? ?? ?? 5H\n" in str(board.view())
    assert board != Board.deal(0)


def test_face_up_everything_is_seen():
    *_, board = wander(0, rules=Rules())
    assert board.unseen == (0,) * 16
    assert board.view() == board
    assert "face-down" not in str(board)


@pytest.mark.parametrize("reshuffles", [0, 3, 9])
@pytest.mark.parametrize("deal", range(5))
def test_a_card_is_seen_once_it_has_been_on_top(deal, reshuffles):
    flags = {number: [False] * 5 + [True] for number in range(1, 17)}
    for board in wander(deal, rules=Rules(reshuffles, face_down=True)):
        move = board.history[-1]
        if move.kind == "reshuffle":
            flags = {number: pile[1:] + pile[:1] for number, pile in flags.items()}
        flags.get(move.source, [True]).pop()
        flags.get(move.target, []).append(True)
        for pile in filter(None, flags.values()):
            pile[-1] = True
        assert [[card != UNSEEN for card in pile] for pile in board.view().piles] == list(flags.values())
        assert board.view().legal_moves == board.legal_moves


def test_undo_and_copy_keep_track():
    earlier = [Board.deal(3, rules=FACE_DOWN)]
    for board in wander(3):
        earlier.append(board.copy())
    assert earlier.pop().unseen != earlier[0].unseen
    while earlier:
        board.undo()
        assert board.view() == earlier.pop().view()


def test_a_view_holds_no_trace_of_the_unseen_cards():
    rng = random.Random(0)
    for board in wander(4, moves=20):
        other = board.view().sample(rng)
        assert other.piles != board.piles
        assert vars(other.view()) == vars(board.view())
    assert pickle.loads(pickle.dumps(board.view())) == board.view()


def test_trying_a_move_or_a_reshuffle_turns_nothing():
    view = Board.deal(17, rules=FACE_DOWN).view()
    start, move = view.copy(), view.legal_moves[0]
    view.play(move)
    assert view.turned == (move.source,)
    with pytest.raises(IllegalMoveError, match=f"pile {move.source} has not been seen"):
        view.play(f"{move.source}-upC")
    for _ in range(3):
        view.play("reshuffle")
    assert view.turned == tuple(range(1, 17))
    assert view.unseen_cards == start.unseen_cards
    assert not view.dead
    while view.history:
        view.undo()
    assert view == start


@pytest.mark.parametrize("rng", [random.Random(1), np.random.default_rng(1)])
def test_a_sample_agrees_with_the_view_and_is_fair(rng):
    *_, board = wander(5, moves=10)
    view = board.view()
    pile = 1 + view.unseen.index(max(view.unseen))
    samples = [view.sample(rng) for _ in range(600)]
    assert type(samples[0]) is Board
    assert samples[0].view() == view
    assert samples[0].history == board.history
    assert Board(samples[0].piles, up=view.up, down=view.down).cards_left == board.cards_left
    suits = Counter(sample.pile(pile)[0].suit for sample in samples)
    for suit, count in Counter(card.suit for card in view.unseen_cards).items():
        assert suits[suit] / 600 == pytest.approx(count / len(view.unseen_cards), abs=0.06)


def test_naming_turned_cards_follows_the_real_game():
    view = Board.deal(6, rules=FACE_DOWN).view()
    for board in wander(6):
        view.play(board.history[-1])
        for pile in view.turned:
            view.reveal(pile, board.top(pile))
        assert view == board.view()


def test_a_third_copy_is_refused_and_a_slip_undone():
    view = Board.deal(0, rules=FACE_DOWN).view()
    view.play("reshuffle")
    before = view.copy()
    view.reveal(2, Card(5, "H"))
    with pytest.raises(InputError, match="third 5H: both have been seen, on pile 1 and pile 2"):
        view.reveal(3, Card(5, "H"))
    with pytest.raises(InputError, match="pile 2 has no unseen card on top"):
        view.reveal(2, view.unseen_cards[0])
    view.conceal(2)
    assert view == before


def test_impossible_boards_are_refused():
    board = Board.deal(0, rules=FACE_DOWN)
    piles = board.view().piles
    assert View(piles) == board.view()
    with pytest.raises(InputError, match=r"has 79 \?\?, but the cards that it names leave 80 unseen"):
        View([piles[0][1:], *piles[1:]])
    with pytest.raises(InputError, match="three 5H"):
        View([(*piles[0][2:], Card(5, "H"), Card(5, "H")), *piles[1:]])
    with pytest.raises(InputError, match="only lie on a pile of a View"):
        Board(piles, rules=FACE_DOWN)
    with pytest.raises(InputError, match="pile 1 can have from 0 to 5 unseen cards, not 6"):
        Board(board.piles, rules=FACE_DOWN, unseen=[6] * 16)
    with pytest.raises(InputError, match="each of the 16 piles, not 3"):
        Board(board.piles, rules=FACE_DOWN, unseen=[1, 2, 3])
