"""A book's arrays and the engine's set-up agree with the plain board."""

import random
from dataclasses import replace

import numpy as np
import pytest
from plugin_kit import PLAIN_GREEDY, SEED, player

from crescent_cli import RESHUFFLE, Board, InputError, Rules
from crescent_cli.books.book import board_of
from crescent_cli.books.making import book_of
from crescent_cli.books.shuffles import AT_ONCE
from crescent_cli.game.outcomes import WON
from crescent_cli.game.playback import after
from crescent_cli.game.shuffle import MAX_NUMBER
from crescent_cli.notation.games import Given
from crescent_cli.notation.inputs import load_games


def part_played(count, rules):
    """Boards at any point of a game, won ones too."""
    rng = random.Random(0)
    for deal in range(count):
        moves = player("playbook", rules=rules).record(SEED, deal, rules)[1]
        cut = len(moves) if deal % 5 == 0 else rng.randrange(len(moves))
        yield after(Board.deal(deal, seed=SEED, rules=rules), moves[:cut])


def book_with(boards):
    return book_of([Given("", board) for board in boards])


@pytest.mark.parametrize(
    "games",
    [
        f"1000:0-{AT_ONCE + 1}",
        f"{MAX_NUMBER}:{MAX_NUMBER - 2}-{MAX_NUMBER}",
        "pysol:1-20",
        "pysol:31990-32010",
        f"pysol:{10**20 - 3}-{10**20 - 1}",
        "ms31999-32001",
        *(f"pysol:ms{edge - 3}-{edge + 3}" for edge in (2**31, 2**32, 2**33 - 4)),
    ],
)
def test_games_shuffled_at_once_are_those_shuffled_singly(games):
    dealt = load_games(games)
    book, rules = book_of([dealt])
    assert [board_of(book, entry, rules) for entry in book.entries] == list(dealt.boards())
    assert list(book.names) == dealt.names()


@pytest.mark.parametrize("rules", [Rules(), Rules(9, False, False), Rules(face_down=True)])
def test_a_start_keeps_all_of_a_position(rules):
    boards = list({str(board): board for board in part_played(15, rules)}.values())
    book, shared = book_with(boards)
    assert [board_of(book, entry, shared) for entry in book.entries] == boards


def test_a_position_comes_once_and_a_seeds_deal_gives_the_name():
    items = [
        Given("mine.txt", Board.deal(2)),
        *map(load_games, ["1-3", "0:1", "pysol:7", "ms7", "1,reshuffles=2"]),
    ]
    book, rules = book_of(items)
    assert list(book.names) == ["1", "2", "3", "pysol:7", "1,reshuffles=2"]
    assert (list(book.entries), rules) == ([0, 1, 2, 3, 4], Rules())


def test_games_may_differ_only_in_their_reshuffles():
    with pytest.raises(
        InputError, match="the game 1 has --transfer, but the game 5,transfer=no has --no-transfer"
    ):
        book_of([load_games("1-3"), load_games("5-6,transfer=no")])
    with pytest.raises(InputError, match="80 unseen"):
        book_with([Board.deal(1, rules=Rules(face_down=True)).view()])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("policy", "face_down"),
    [
        *((name, False) for name in ("random", "tips", "expert", "master", "beam", "solver")),
        ("sampler", True),
    ],
)
def test_a_deal_plays_the_same_by_its_number_and_by_its_cards(policy, face_down):
    rules = Rules(face_down=face_down)
    count = 4 if face_down else 40
    book, _ = book_with(Board.deal(deal, seed=SEED, rules=rules) for deal in range(count))
    each = player(policy, "own" if policy == "solver" else "when-stuck", rules)
    assert each.play(book, range(count), rules).tolist() == each.play(SEED, range(count), rules).tolist()


@pytest.mark.parametrize("strategy", ["when-stuck", "opening", "lookahead"])
def test_the_compiled_driver_plays_a_part_played_board_as_the_plain_one_does(strategy):
    book, rules = book_with(part_played(12, Rules()))
    rules = replace(rules, reshuffles=3)
    compiled, plain = (
        player(policy, strategy).play(book, book.entries, rules) for policy in ("greedy", PLAIN_GREEDY)
    )
    assert compiled.tolist() == plain.tolist()


@pytest.mark.slow
@pytest.mark.parametrize(("policy", "face_down"), [("master", False), ("solver", False), ("playbook", True)])
def test_part_played_games_are_legal_and_end_as_their_outcomes_say(policy, face_down):
    book, rules = book_with(part_played(15, Rules(face_down=face_down)))
    each = player(policy, "own" if policy == "solver" else "when-stuck", rules)
    outcomes = each.play(book, book.entries, rules)
    for entry, outcome in enumerate(outcomes):
        moves = each.record(book, entry, rules)[1]
        end = after(board_of(book, entry, rules), moves)
        assert end.won == (outcome["end"] == WON)
        if moves:
            assert (outcome["moves"], outcome["reshuffles_used"]) == (len(moves), moves.count(RESHUFFLE))
    assert np.count_nonzero(outcomes["end"] == WON) > 1


@pytest.mark.slow
def test_face_down_a_part_played_board_shows_a_policy_what_has_been_seen():
    """`tips` remembers nothing, so from the end of any step it must go on as it did."""
    rules = Rules(face_down=True)
    tips = player("tips", rules=rules)
    for deal in range(10):
        moves = tips.record(SEED, deal, rules)[1]
        cut = moves.index(RESHUFFLE) + 1
        book, _ = book_with([after(Board.deal(deal, seed=SEED, rules=rules), moves[:cut])])
        assert book.starts["seen"].any()
        assert tips.record(book, 0, rules)[1] == moves[cut:]
