"""Dealing the unseen cards differently never changes a decision before the next card is turned."""

import random
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from plugin_kit import EXAMPLES, SEED, player

from crescent_cli import Board, Policy, ReshuffleStrategy, Rules, steps
from crescent_cli.advice.hints import Adviser
from crescent_cli.books.making import book_of
from crescent_cli.notation.games import Given
from crescent_cli.policies.pairing import peeks
from crescent_cli.policies.players import make_players
from crescent_cli.policies.registry import POLICY, STRATEGY

RULES = [Rules(3, face_down=True), Rules(2, False, True, True), Rules(9, True, False, True)]


class Whim(ReshuffleStrategy):
    """Uses all that a strategy is given: the board, a trial reshuffle, a sample and its generator."""

    def should_reshuffle(self, board, stuck):
        board.play("reshuffle")
        return stuck or (board.sample(self.rng).top(1) or board.up[0]).rank == 7


class Cheat(Policy):
    """Looks up the deal's true cards."""

    piles = staticmethod(lambda: ())

    def choose(self, board, rng):
        truth = Board(self.piles(), rules=Rules(9))
        for move in board.history:
            truth.play(move)
        moves = [move for move in board.legal_moves if move.kind == "foundation"]
        return max(moves, key=lambda move: truth.pile(move.source)[-2:-1], default=None)


def able(kind, other):
    """The built-in policies or strategies that are not refused face down."""
    players = {name: make_players(*other(name), Rules())[0] for name in kind.builtins() if name != "own"}
    return [
        name for name, each in players.items() if not peeks(each.policy_choice) | peeks(each.strategy_choice)
    ]


POLICIES = able(POLICY, lambda name: ([name], ["when-stuck"]))
STRATEGIES = able(STRATEGY, lambda name: (["tips"], [name]))


def recorded(each, piles, number, rules):
    """Has a player play any piles at all, as if they were the deal of that number."""
    book, _ = book_of([Given("", Board(piles, rules=rules))])
    return each.record(replace(book, seeds=np.array([SEED]), deals=np.array([number])), 0, rules)[1]


def redealt(start, board, rng):
    """The starting piles, with the cards that are still unseen on `board` shuffled among their places."""
    spent = start.reshuffles - board.reshuffles
    places = [(pile, spent + height) for pile, count in enumerate(board.unseen) for height in range(count)]
    piles = [list(pile) for pile in start.piles]
    for (pile, height), (other, at) in zip(places, rng.sample(places, len(places)), strict=True):
        piles[pile][height] = start.piles[other][at]
    return piles


def peeking_found(play, starts, cuts=3):
    """How often `play(piles, number, rules)` changed a move when only unseen cards had been changed."""
    rng, found, checked = random.Random(0), 0, 0
    for start in starts:
        line = play(start.piles, 0, start.rules)
        board, turning = start.copy(), []  # the board before each move that turned a card
        for move in line:
            before = board.copy()
            board.play(move)
            if board.unseen != before.unseen:
                turning.append(before)
        for before in rng.sample(turning, min(cuts, len(turning))):
            # Another number too, lest anything be seeded from the deal's name.
            other = play(redealt(start, before, rng), rng.randrange(1, 10**6), start.rules)
            through = len(before.history) + 1
            found, checked = found + (other[:through] != line[:through]), checked + 1
    assert checked >= len(starts)
    return found


def games(count):
    return [Board.deal(deal, seed=SEED, rules=RULES[deal % len(RULES)]) for deal in range(count)]


def test_every_player_that_the_rule_admits_is_covered():
    assert {"random", "foundation-only", "tips", "weighted", "sampler"} <= set(POLICIES)
    assert {"when-stuck", "never", "opening", "no-foundation-move"} <= set(STRATEGIES)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("policy", "strategy"),
    [
        *product(POLICIES, [*STRATEGIES, Whim]),
        ("sampler:effort=1", "when-stuck"),
        ("sampler:effort=32", "when-stuck"),
        ("tips:anchor=true", "when-stuck"),
        (f"{EXAMPLES / 'face_down.py'}:Guesser:worlds=1", "when-stuck"),
    ],
)
def test_no_player_peeks(policy, strategy):
    each = player(policy, strategy, RULES[0])
    assert (
        peeking_found(lambda *game: recorded(each, *game), games(6 if strategy == "when-stuck" else 3)) == 0
    )


def following(hint):
    def play(piles, _, rules):
        board = Board(piles, rules=rules)
        while any(board.unseen) and (moves := hint(board)):
            for move in moves:
                board.play(move)
        return list(board.history)

    return play


@pytest.mark.slow
def test_no_hint_peeks():
    assert peeking_found(following(lambda board: Adviser().hint(board.view()).moves), games(3), cuts=2) == 0


def test_it_catches_a_compiled_policy_that_is_given_the_position():
    tips = player("tips")
    assert peeking_found(
        lambda piles, n, rules: recorded(tips, piles, n, replace(rules, face_down=False)), games(6)
    )


def test_it_catches_a_plug_in_that_looks_up_the_deal(monkeypatch):
    def cheat(piles, number, rules):
        monkeypatch.setattr(Cheat, "piles", staticmethod(lambda: piles))
        return recorded(player(Cheat, rules=RULES[0]), piles, number, rules)

    assert peeking_found(cheat, games(6))


def test_it_catches_a_hint_from_the_face_up_score():
    def hint(board):
        return next((step.moves for step in steps(board)), None)

    assert peeking_found(following(hint), games(3))
