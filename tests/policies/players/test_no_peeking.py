"""Dealing the unseen cards differently never changes a decision before the next card is turned."""

import random
from dataclasses import replace
from functools import lru_cache
from itertools import product

import pytest
from plugin_kit import EXAMPLES, SEED, player

from crescent_cli import Board, Policy, ReshuffleStrategy, Rules, steps
from crescent_cli.advice.hints import Adviser
from crescent_cli.engine import dealer as dealing
from crescent_cli.engine.convert import to_position
from crescent_cli.engine.position import POSITION
from crescent_cli.engine.records import new_record
from crescent_cli.game import board as board_module
from crescent_cli.game.rules import PILES
from crescent_cli.policies.pairing import peeks
from crescent_cli.policies.players import base, make_players
from crescent_cli.policies.registry import POLICY, STRATEGY

RULES = [Rules(3, face_down=True), Rules(2, False, True, True), Rules(9, True, False, True)]
NEW_DEALER = dealing.new_dealer


class Whim(ReshuffleStrategy):
    """Uses all that a strategy is given: the board, a trial reshuffle, a sample and its generator."""

    def should_reshuffle(self, board, stuck):
        board.play("reshuffle")
        return stuck or (board.sample(self.rng).top(1) or board.up[0]).rank == 7


class Cheat(Policy):
    """Looks up the deal's true cards."""

    def choose(self, board, rng):
        truth = Board.deal(0, rules=Rules(9))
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


@pytest.fixture
def recorded(monkeypatch):
    """Has a player play any piles at all, through its own driver, as if they were the deal of that number."""

    def record(each, piles, number, rules):
        def rigged_dealer(seed, rules):
            dealer, wanted = NEW_DEALER(seed, rules), to_position(Board(piles))
            dealing.deal_position(dealer, number, new_record(POSITION))
            cards = []
            for card in wanted["top"][:PILES][::-1]:
                for _ in piles[0]:
                    cards.insert(0, card)
                    card = wanted["below"][card]
            instead = dict(zip(dealer["cards"], cards, strict=True))
            dealer["pack"] = [instead[card] for card in dealer["pack"]]
            return dealer

        monkeypatch.setattr(dealing, "new_dealer", rigged_dealer)
        monkeypatch.setattr(base, "_driver", lru_cache(1)(base._driver.__wrapped__))
        monkeypatch.setattr(board_module, "dealt_piles", lambda *_: piles)
        return each.record(SEED, number, rules)[1]

    return record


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
def test_no_player_peeks(recorded, policy, strategy):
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


def test_it_catches_a_compiled_policy_that_is_given_the_position(recorded):
    tips = player("tips")
    assert peeking_found(
        lambda piles, n, rules: recorded(tips, piles, n, replace(rules, face_down=False)), games(6)
    )


def test_it_catches_a_plug_in_that_looks_up_the_deal(recorded):
    cheat = player(Cheat, rules=RULES[0])
    assert peeking_found(lambda *game: recorded(cheat, *game), games(6))


def test_it_catches_a_hint_from_the_face_up_score():
    def hint(board):
        return next((step.moves for step in steps(board)), None)

    assert peeking_found(following(hint), games(3))
