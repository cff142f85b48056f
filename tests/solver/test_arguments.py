"""Each step of the proofs' arguments, in both provers, holds along real winning lines.

A verdict is a blunt test: a step can be wrong, and the rule still call few winnable positions lost.
"""

import os
from collections import Counter
from functools import cache
from random import Random

import pytest
from backward_games import Story, backward_game
from small_games import all_rules, board_with, wins

from crescent_cli import Board, Rules
from crescent_cli.engine.convert import to_moves, to_position
from crescent_cli.engine.search.beam import new_meter
from crescent_cli.game.placed import placed_piles
from crescent_cli.solver.limits import DEFAULT_MEMORY
from crescent_cli.solver.proofs import stuck
from crescent_cli.solver.proofs.chains import chains_of
from crescent_cli.solver.proofs.room.outlines import members, outlines_of
from crescent_cli.solver.stages import StagedSearch
from scripts import check_losses as second

pytestmark = pytest.mark.slow

GAMES = 25 * int(os.environ.get("CRESCENT_SOUNDNESS_SCALE", "1"))
"""Under each of the rules."""
ON_STUCK_CARDS = 1681, 3795
"""Rare deals, where a reshuffle puts a finisher on cards that could not move in time."""


@cache
def games():
    rng = Random(0)
    made = [backward_game(rng, rules) for rules in all_rules([0, 1, 1, 2, 3, 6]) for _ in range(GAMES)]
    # Cards are stuck more often in whole deals, which the solver wins for us.
    search, deals = StagedSearch(DEFAULT_MEMORY), [*range(3 * GAMES), *ON_STUCK_CARDS]
    for board in (Board.deal(deal, seed=1003, rules=Rules(1 + deal % 3)) for deal in deals):
        if (moves := search.solve(to_position(board), new_meter(300)).moves) is not None:
            made.append((board, to_moves(moves)))
    return [(board, Story(board, line), finishers_of(board)) for board, line in made if not board.won]


def finishers_of(board):
    return stuck._Finishers(placed_piles(board), board.reshuffles, stuck.late_cards(board))


def test_no_card_moves_earlier_than_the_rule_allows():
    in_time = Counter()
    for board, story, finishers in games():
        for held in ((), finishers.sole()):
            for card, phase in stuck.late_cards(board, held).items():
                assert story.first_move[card].phase >= phase, (board, card)
                in_time[bool(held)] += story.first_move[card].phase == phase
    assert min(in_time[True], in_time[False]) > 50


def test_a_held_card_leaves_last():
    held = [(story, card) for _, story, finishers in games() for card in finishers.sole()]
    assert len(held) > 100 and all(story.endings[card.card.suit].finisher == card for story, card in held)


def test_a_finisher_that_has_not_moved_has_the_predicted_cards_under_it():
    kinds = Counter()
    for board, story, finishers in games():
        under = finishers._under
        for ending in story.endings.values():
            if ending.finisher:
                assert set(under[ending.finisher]) <= set(ending.under), board
                kinds[ending.finisher.height < board.reshuffles] += bool(under[ending.finisher])
    assert kinds[False] > 20 and kinds[True]


def test_every_new_finisher_comes_from_a_predicted_pile_and_phase():
    made = Counter()
    for board, story, finishers in games():
        piles = {suit: ending.pile for suit, ending in story.endings.items() if not ending.finisher}
        assert all((pile, story.cleared.get(pile)) in finishers._new[suit] for suit, pile in piles.items()), (
            board
        )
        assert set(piles) in finishers._served("CDHS"), board
        made[len(piles)] += 1
    assert made[1] > 50 and made[2] > 5


def never_taken_back(monkeypatch):
    sound = stuck._Finishers._new_bottoms

    def unsound(finishers, pile, cleared):
        on_piles = {each.card for each in finishers._under}
        return {card for card in sound(finishers, pile, cleared) if card in on_piles}

    monkeypatch.setattr(stuck._Finishers, "_new_bottoms", unsound)


def one_suit_a_pile(monkeypatch):
    sound = stuck._Finishers._served

    def unsound(finishers, suits):
        for served in sound(finishers, suits):
            if len({pile for suit in served for pile, _ in finishers._new[suit]}) >= len(served):
                yield served

    monkeypatch.setattr(stuck._Finishers, "_served", unsound)


CORNERS = {
    never_taken_back: (["2H", "KC QH KH JH TH 9H 8H 7H 6H 5H 4H 3H"], 1),
    one_suit_a_pile: (["QH QS", "TC JC QC KC JH KH", "TD JD QD KD JS KS"], 4),
}


@pytest.mark.parametrize("mistake", CORNERS)
def test_a_win_that_needs_a_corner_of_the_rule_is_not_called_lost(monkeypatch, mistake):
    board = board_with(*CORNERS[mistake])
    assert wins(board, second.check(board).win) and not stuck.stuck_proof(board)
    mistake(monkeypatch)
    assert stuck.stuck_proof(board)


def fits(outline, chains, story):
    left = {at: story.first_move[chain.base] for at, chain in enumerate(chains)}
    gone = {at for at, moment in left.items() if moment.phase == 0}
    in_order = all(left[other] < left[at] for at in gone for other in members(outline.leaves_after[at]))
    return in_order and gone >= set(members(outline.due))


def test_every_line_fits_an_outline():
    unfit = Counter()
    for board, story, _ in games():
        chains = chains_of(board)
        fitting = [fits(outline, chains, story) for outline in outlines_of(board, chains)]
        assert any(fitting), board
        unfit[board.reshuffles] += fitting.count(False)
    assert min(unfit[0], unfit[1]) > 20 and unfit[2] > 5


def test_the_second_prover_takes_the_same_steps():
    for board, _, finishers in games()[::5]:
        first = second.first_moves(board)
        held = second.sole_finishers(board, first)
        assert set(held) == set(finishers.sole())
        for some in ((), held):
            late = {card: phase for card, phase in second.first_moves(board, some).items() if phase}
            assert late == stuck.late_cards(board, some), board
        assert second.present_finishers(board, first) == finishers._under
        assert second.new_finishers(board, first) == finishers._new
        assert not second.fails_finisher_rule(board) and not second.fails_stuck_rule(board)
