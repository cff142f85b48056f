"""The finisher rule with stuck cards, and the room test: they call no winnable position lost."""

import os
from collections import Counter
from functools import cache
from itertools import count, islice, product
from random import Random

import pytest
from small_games import after, all_rules, brute_force, key, tight_position, tight_positions, unfinishable

from crescent_cli import RESHUFFLE, Board, Card, Rules
from crescent_cli.engine.convert import to_moves, to_position
from crescent_cli.engine.layout import LAYOUT, arrange_ideally, lay_out, reshuffle, unfinishable_suits
from crescent_cli.engine.native.jit import kernel
from crescent_cli.engine.records import new_record
from crescent_cli.engine.search.beam import new_meter
from crescent_cli.solver.limits import DEFAULT_MEMORY
from crescent_cli.solver.proofs import stuck
from crescent_cli.solver.proofs.chains import chains_of
from crescent_cli.solver.proofs.exact.search import ExactSearch
from crescent_cli.solver.proofs.room import automaton, outlines, search
from crescent_cli.solver.stages import StagedSearch

SCALE = int(os.environ.get("CRESCENT_SOUNDNESS_SCALE", "1"))
"""How many times as many positions and lines to try."""


def room_proof(board):
    return search.RoomTest(board).proof(new_meter())


def only_stuck_cards(reshuffles):
    """A card can be stuck only if no neighbour is on a foundation, which takes a long suit."""
    return filter(stuck.stuck_proof, tight_positions(Rules(reshuffles), longest=21))


def only_room(reshuffles):
    boards = filter(room_proof, tight_positions(Rules(reshuffles)))
    return (board for board in boards if not stuck.stuck_proof(board))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("losses", "reshuffles"),
    [*product([only_stuck_cards], [0, 1, 2, 3]), *product([only_room], [0, 1])],
)
def test_brute_force_agrees_where_only_this_rule_loses(losses, reshuffles):
    judged = Counter()
    for board in islice(losses(reshuffles), 3 * SCALE):
        for rules in all_rules([reshuffles]):
            won = brute_force(Board(board.piles, up=board.up, down=board.down, rules=rules), 1000)
            assert not won, (board, rules)
            judged[rules] += won is not None
    assert min(judged.values()) >= SCALE


@pytest.mark.slow
def test_searches_agree_where_only_the_room_test_loses_with_two_reshuffles():
    """Take-backs leave too many positions for brute force, so there the exact search judges."""
    for board in islice(only_room(2), 3 * SCALE):
        for rules in all_rules([2]):
            board = Board(board.piles, up=board.up, down=board.down, rules=rules)
            exact = ExactSearch(to_position(board), DEFAULT_MEMORY)
            exact.advance(10**7)
            assert exact.lost and not brute_force(board, 1000), board


@kernel
def reshuffle_ideally(layout):
    arrange_ideally(layout)
    reshuffle(layout)


@pytest.mark.slow
@pytest.mark.parametrize("rules", all_rules([1, 2, 3]), ids=str)
def test_the_ideal_arrangement_passes_the_finisher_rule_whenever_a_real_one_does(rules):
    """Along random play, so that there are long chains and bare piles."""
    rng, layout, answers = Random(0), new_record(LAYOUT), Counter()
    for board in islice(tight_positions(rules, longest=21), 100 * SCALE):
        lay_out(to_position(board), layout)
        reshuffle_ideally(layout)
        hopeful = not unfinishable_suits(layout)
        chains = len(chains_of(board))
        rearrangements = {}  # a walk often stands still or comes back
        for _ in range(30):
            if key(board) not in rearrangements:
                answers[hopeful, not unfinishable(after(board, RESHUFFLE))] += 1
                moved = [after(board, move) for move in board.legal_moves if move != RESHUFFLE]
                rearrangements[key(board)] = [each for each in moved if len(chains_of(each)) == chains]
            board = rng.choice([board, *rearrangements[key(board)]])
    assert answers[True, True] and answers[False, False] and not answers[False, True]


def positions_along(board, codes):
    for move in to_moves(codes):
        yield board.copy()
        board.play(move)
    assert board.won


@cache
def small_wins(rules):
    """Winnable positions that the rules come close to losing: those along the wins of small games."""

    def win(board):
        exact = ExactSearch(to_position(board), DEFAULT_MEMORY)
        exact.advance(3000)
        return exact.won and list(dict.fromkeys(map(str, positions_along(board, exact.line()))))

    lines = filter(None, (win(board) for board in tight_positions(rules)))
    return [Board.parse(text) for line in islice(lines, 5 * SCALE) for text in line]


@pytest.mark.slow
@pytest.mark.parametrize("rules", all_rules([0, 1, 2, 3, 9]), ids=str)
def test_no_position_along_a_small_win_is_called_lost(rules):
    assert [board for board in small_wins(rules) if stuck.stuck_proof(board) or room_proof(board)] == []


@pytest.mark.slow
@pytest.mark.parametrize("rules", all_rules([0, 1, 3]), ids=str)
def test_no_position_along_the_win_of_a_deal_is_called_lost(rules):
    search, boards = (
        StagedSearch(DEFAULT_MEMORY),
        (Board.deal(index, seed=1003, rules=rules) for index in count()),
    )
    findings = ((board, search.solve(to_position(board), new_meter(500))) for board in boards)
    for board, finding in islice((pair for pair in findings if pair[1].moves is not None), SCALE):
        for each in islice(positions_along(board, finding.moves), 0, None, 16):
            assert not stuck.stuck_proof(each) and not room_proof(each), each


# Each mutant wraps one step of a rule, and makes it claim a little too much.
def without_the_newest_top(showing, pile, phase, moved):
    return (each for each in showing(pile, phase, moved) if each.height != phase - 1)


def with_one_more_under(kept_under, finishers, finisher, pile):
    return kept_under(finishers, finisher, pile) + pile[:1] * bool(finisher.height)


def holding_both_finishers(_, finishers):
    return tuple(finisher for finisher in finishers._under if not finishers._new[finisher.card.suit])


def without_new_bottoms(*_):
    return set()


def a_phase_later(late_cards, *arguments):
    return {each: phase + 1 for each, phase in late_cards(*arguments).items()}


def with_one_support_less(next_cuts, *arguments):
    cuts = list(next_cuts(*arguments))
    return [cut for cut in cuts if cut.rising < max(each.rising for each in cuts)]


def always_falling(next_cuts, *arguments):
    return [cut for cut in next_cuts(*arguments) if cut.falling]


def under_the_bottom_card(finishers, board, chains, suit, later):
    bottoms = {1 << number: board.pile(chain.base.pile)[0] for number, chain in enumerate(chains)}
    found = finishers(board, chains, suit, later)
    return [(held, due) for held, due in found if not held or bottoms[held].suit in later]


def mutate(monkeypatch, owner, name, mutant):
    sound = getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *arguments: mutant(sound, *arguments))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("owner", "name", "mutant"),
    [
        (stuck, "_showing", without_the_newest_top),
        (stuck._Finishers, "_kept_under", with_one_more_under),
        (stuck._Finishers, "sole", holding_both_finishers),
        (stuck._Finishers, "_new_bottoms", without_new_bottoms),
        (stuck, "late_cards", a_phase_later),
    ],
)
def test_an_off_by_one_in_the_rule_with_stuck_cards_is_caught(monkeypatch, owner, name, mutant):
    def called_lost(board):
        with monkeypatch.context() as patch:
            mutate(patch, owner, name, mutant)
            return stuck.stuck_proof(board)

    boards, search = (
        (Board.deal(index, seed=1003, rules=Rules(1)) for index in range(500)),
        StagedSearch(DEFAULT_MEMORY),
    )
    doubted = (
        board
        for board in boards
        if not unfinishable(board) and called_lost(board) and not stuck.stuck_proof(board)
    )
    assert any(search.solve(to_position(board), new_meter(500)).moves is not None for board in doubted)


@pytest.mark.parametrize(
    ("owner", "name", "mutant"),
    [
        (automaton, "_next_cuts", with_one_support_less),
        (automaton, "_next_cuts", always_falling),
        (outlines, "_finishers", under_the_bottom_card),
    ],
)
def test_an_off_by_one_in_the_room_test_is_caught(monkeypatch, owner, name, mutant):
    mutate(monkeypatch, owner, name, mutant)
    monkeypatch.setattr(search, "room_automaton", cache(automaton.room_automaton.__wrapped__))
    assert any(room_proof(board) for rules in all_rules([0, 1]) for board in small_wins(rules))


def can_lay(moved, tops, mover):
    """By brute force. The mover goes last, and `tops` are the ranks that show, foundations first."""

    def takes(place, rank):
        gap = rank - tops[place]
        return gap == (1, -1)[place] if place < 2 else abs(gap) in (1, 12)

    return any(
        not moved or can_lay(moved[:at] + moved[at + 1 :], (*tops[:place], rank, *tops[place + 1 :]), mover)
        for at, rank in enumerate(moved or [mover])
        for place in range(len(tops))
        if takes(place, rank)
    )


def test_the_automaton_finds_room_exactly_where_brute_force_does():
    rng, table, answers = Random(0), automaton.room_automaton(), []
    for _ in range(1500):
        pack = [1, 13, *range(2, 13), *range(2, 13)]
        centre = rng.randint(1, 13)
        pack.sort(key=lambda rank: min((rank - centre) % 13, (centre - rank) % 13) + 4 * rng.random())
        ranks = rng.sample(pack[:8], rng.randint(2, 8))
        mover, bases, moved = ranks[0], ranks[1 : (cut := rng.randint(1, 3))], ranks[cut:]
        state = 0
        for rank in range(1, 14):
            counts = [1, 13, *moved].count(rank), bases.count(rank), int(rank == mover)
            state = table.following[(state, *counts)]
        answers.append(can_lay(moved, (1, 13, *bases), mover))
        assert table.fits[state] == answers[-1], (moved, bases, mover)
    assert 0.1 < sum(answers) / len(answers) < 0.9


def test_the_rule_with_stuck_cards_loses_all_that_the_plain_rule_does():
    boards = [tight_position(Random(seed), Rules(seed % 4), 9) for seed in range(400)]
    proofs = [stuck.stuck_proof(board) for board in boards if unfinishable(board)]
    assert len(proofs) > 50 and all(isinstance(proof, stuck.NoFinisher) for proof in proofs)


@pytest.mark.parametrize(("deal", "suit"), [(31752, "H"), (31857, "C"), (37923, "H"), (308898, "C")])
def test_deals_that_only_stuck_cards_lose(deal, suit):
    board = Board.deal(deal)
    proof = stuck.simplified(board, stuck.stuck_proof(board))
    assert not unfinishable(board) and proof.suits == suit and proof.late
    assert {each.card for each in proof.blocked} == {Card(1, suit), Card(13, suit)}


def test_two_suits_cannot_both_get_their_finisher_from_one_pile():
    proof = stuck.stuck_proof(Board.deal(573173))
    assert (proof.suits, proof.contested) == ("CD", [10])


def test_a_suits_only_finisher_holds_down_the_cards_under_it():
    proof = stuck.stuck_proof(Board.deal(550894))
    assert (proof.suits, list(map(str, proof.held))) == ("H", ["KS in pile 6"])


def test_a_card_whose_neighbours_are_all_under_it_never_moves():
    proof = stuck.stuck_proof(Board.deal(1202, rules=Rules(1)))
    assert list(map(str, proof.cards)) == ["JH in pile 5", "JH in pile 13"]
