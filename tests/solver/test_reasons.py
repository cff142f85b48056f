"""Reasons for a loss: their words, and every claim in them tried by random play on the plain board."""

import re
from random import Random

import pytest
from small_games import all_rules, board_with, key, single_moves, small_position, tight_position, wins

from crescent_cli import RESHUFFLE, Board, Move, Rules, replay, simulate
from crescent_cli.engine.convert import to_position
from crescent_cli.engine.layout import LAYOUT, lay_out, unanchored_suits
from crescent_cli.engine.records import new_record
from crescent_cli.game.board import after
from crescent_cli.game.cards import ACE, KING, SUIT_NAMES
from crescent_cli.game.moves import FOUNDATIONS
from crescent_cli.game.steps import turning_points
from crescent_cli.notation.moves import describe, move_words
from crescent_cli.solver.game_solver import GameSolver, reason_for
from crescent_cli.solver.proofs.chains import placed_piles
from crescent_cli.solver.reasons import Reason
from crescent_cli.solver.review import explain, review

CARD = r"\b([2-9ATJQK][CDHS])"
IN_PILE = rf"{CARD} in pile (\d+)"
ORDINALS = ["next", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth"]
NEVER = 10
SUITS_BY_NAME = {name: suit for suit, name in SUIT_NAMES.items()}


def reason(board, nodes=20_000):
    answer = GameSolver(nodes).decide(board)
    assert answer.verdict == "unwinnable"
    return reason_for(board, answer)


def random_play(board, excused=lambda game, piles: False, games=12, moves=150):
    """By card, the fewest reshuffles after which it moved. And the Aces and Kings that reached a bottom.

    A game stops once it is `excused`. `piles` has the cards that still lie where they began.
    """
    first_moved, bottoms, rng = {}, set(), Random(str(board))
    for _ in range(games):
        game, piles, phase = board.copy(), dict(enumerate(placed_piles(board), start=1)), 0
        while len(game.history) < len(board.history) + moves and (legal := game.legal_moves):
            if excused(game, piles):
                break
            # Most legal moves only shuttle cards to and fro, so a card's first move is preferred.
            fresh = [move for move in legal if move.source in piles and piles[move.source][-1]]
            move = rng.choice(fresh if fresh and rng.random() < 0.7 else legal)
            if move == RESHUFFLE and legal[1:] and rng.random() < 0.8:
                continue
            game.play(move)
            if move == RESHUFFLE:
                piles, phase = {number: pile[1:] + pile[:1] for number, pile in piles.items()}, phase + 1
                bottoms |= {pile[0] for pile in game.piles if pile and pile[0].rank in (ACE, KING)}
                continue
            if move.source in piles and (placed := piles[move.source].pop()):
                first_moved[placed] = min(first_moved.get(placed, NEVER), phase)
            piles.get(move.target, []).append(None)
    return first_moved, bottoms


def stuck_claims(sentence):
    """Each card that is said to stay, with its pile and the reshuffles that it stays for."""
    until = 1 if sentence.startswith("Until the next reshuffle") else NEVER
    for _, pile, card in re.findall(rf"{IN_PILE} stays buried by {CARD}", sentence):
        yield card, int(pile), until
    pattern = r"((?:\w\w in pile \d+(?:, | and )?)+) can(?:not| never) move(?: before the (\w+))?"
    for cards, ordinal in re.findall(pattern, sentence):
        for card, pile in re.findall(IN_PILE, cards):
            yield card, int(pile), ORDINALS.index(ordinal) + 1 if ordinal else until


def excuse(condition, named):
    """A test for the words after "unless", if there are any."""
    held = [named[card, int(pile)] for card, pile in re.findall(IN_PILE, condition)]

    def is_given_up(game, piles):
        return any(anchor not in piles[anchor.pile] for anchor in held)

    def is_lost(game, piles):
        lay_out(to_position(game), layout := new_record(LAYOUT))
        return unanchored_suits(layout)

    return is_lost if condition == "a suit first loses its anchor" else is_given_up


def check(board, reason):
    """Returns how many claims about stuck cards were tried."""
    text, piles = reason.text, [list(map(str, pile)) for pile in ((), *board.piles)]
    assert not re.search(r"\b(above|under|search|rule|nodes?)\b", text)
    assert all(board.pile(each.pile)[each.height] == each.card for each in reason.named)
    named = {(str(each.card), each.pile): each for each in reason.named}
    assert {(card, int(pile)) for card, pile in re.findall(IN_PILE, text)} <= set(named), text
    for upper, pile, lower in re.findall(rf"{IN_PILE} covers {CARD}", text):
        assert lower in piles[int(pile)][board.reshuffles : piles[int(pile)].index(upper)], text
    for upper, pile, lower in re.findall(rf"{IN_PILE} will cover {CARD}", text):
        later = list(map(str, after(board, [RESHUFFLE] * board.reshuffles).pile(int(pile))))
        assert lower in later[: later.index(upper)], text
    for card in re.findall(rf"{CARD} is on a foundation", text):
        assert any(card in map(str, board.pile(place)[1:]) for place in FOUNDATIONS), text
    text, _, condition = text.partition(", unless ")
    if "no reshuffle can bring one to the bottom" in text:
        assert not any(card.suit in reason.suits for card in random_play(board)[1]), text
    claims = [claim for sentence in text.split(". ") for claim in stuck_claims(sentence)]
    # A condition ends the last sentence, which has all the claims.
    first_moved = random_play(board, excuse(condition, named))[0] if claims else {}
    for card, pile, until in claims:
        copies = [each for each in reason.named if (str(each.card), each.pile) == (card, pile)]
        assert max(first_moved.get(each, NEVER) for each in copies) >= until, f"{card} moved: {text}"
    return len(claims)


def can_finish(board, suits, limit=400):
    """Whether a search of so many positions, with these suits' moves first, gets them all out."""
    seen, stack = {key(board)}, [board]

    def left(board):
        return sum(card.suit in suits for pile in board.piles for card in pile)

    while stack and len(seen) < limit:
        if not left(board := stack.pop()):
            return True
        children = [child for child in single_moves(board) if key(child) not in seen]
        seen.update(map(key, children))
        stack += sorted(children, key=left, reverse=True)
    return False


@pytest.mark.parametrize(
    ("deal", "reshuffles", "words"),
    [
        (3279, 3, "no spade. They have none: AS in pile 14 covers 6S and KS in pile 2 covers 9S."),
        (31752, 3, "KH in pile 2 will cover AH once reshuffled"),
        (31752, 3, "But AH in pile 2 cannot move before the third reshuffle"),
        (26843, 3, "Until the next reshuffle, QH in pile 5 stays buried by 8D"),
        (573173, 3, "pile 10 cannot serve enough of them"),
        (74, 0, "With AD in pile 10 and KC in pile 16 kept as anchors"),
        (980, 1, "unless a suit gives up its only anchor"),
        (1202, 1, "JH in pile 5 can never move: it needs TH or QH to land on"),
    ],
)
def test_lost_deals(deal, reshuffles, words):
    board = Board.deal(deal, rules=Rules(reshuffles))
    check(board, found := reason(board))
    assert words in found.text


def test_a_card_that_an_anchor_holds_down():
    board = Board.deal(30, seed=1004, rules=Rules(1))
    check(board, found := reason(board))
    assert "Every choice of anchors fails" in found.text and found.text.endswith("but it stays buried")


def test_a_loss_with_nine_reshuffles():
    """Random positions are hardly ever lost with so many."""
    empty = "".join(f"{number}: -\n" for number in range(2, 17))
    settings = "reshuffles: 9\nup: KC KD TH TS\ndown: AC AD 4H 2S"
    board = Board.parse(f"{settings}\n1: AS KS QH JH AH 3H 2H KH JS QS\n{empty}")
    assert check(board, found := reason(board)) == 1 and not can_finish(board, found.suits)


def test_suits_that_wait_for_each_other():
    assert reason(board_with(["QS KH", "QH KS"], 0)).text == (
        "hearts and spades cannot both finish. They need an anchor as their last card: an Ace or King that "
        "covers only suits that finish later. They cannot each have one: KH in pile 1 covers QS, "
        "KS in pile 2 covers QH, AH is on a foundation and AS is on a foundation. Moving an Ace or King "
        "cannot help, since it would land on its own suit"
    )


def test_the_checks_catch_false_claims():
    board = Board.deal(17)
    move = board.legal_moves[0]
    top = placed_piles(board)[move.source - 1][-1]
    with pytest.raises(AssertionError, match="moved"):
        check(board, Reason(f"But {top} cannot move before the next reshuffle", "C", (top,)))
    with pytest.raises(AssertionError, match="moved"):
        check(
            board, Reason(f"To the end, {top} cannot move, unless a suit first loses its anchor", "C", (top,))
        )
    assert can_finish(board_with(["KH QH", "QS KS"], 0), "H")
    assert not can_finish(board_with(["KH QH", "QS KS"], 0), "S")


@pytest.mark.parametrize("rules", all_rules([0, 1, 2]), ids=str)
def test_small_losses(rules):
    rng, solver, lost = Random(str(rules)), GameSolver(500), 0
    while lost < 4:
        board = tight_position(rng, rules, 9) if rng.random() < 0.5 else small_position(rng, rules, False)
        if (answer := solver.decide(board)).verdict == "unwinnable":
            lost += 1
            check(board, found := reason_for(board, answer))
            assert not can_finish(board, found.suits), found.text


def check_against_the_win(found):
    """What the move is said to have taken away, and the better step. Returns the kinds of claim tried."""
    first, text, kinds = found.losing_move, " ".join(explain(found)), set()
    start = found.board_after(first - 1)

    def before(number):
        return after(start, found.moves[: int(number) - first])

    for card, onto, number in re.findall(rf"puts {CARD} on {CARD} at move (\d+)", text):
        assert describe(before(number), found.moves[int(number) - first]).startswith(f"{card} onto {onto}")
        kinds.add("puts")
    for card, pile, number in re.findall(rf"uncovers {IN_PILE} at move (\d+)", text):
        assert str(before(int(number) + 1).top(int(pile))) == card
        kinds.add("uncovers")
    for card, number in re.findall(rf"keeps {CARD} in its pile until move (\d+)", text):
        pile = found.played[first - 1].source
        assert all(card in map(str, before(at).pile(pile)) for at in range(first, int(number) + 1))
        assert (str(before(number).top(pile)), found.moves[int(number) - first].source) == (card, pile)
        kinds.add("keeps")
    words = re.search(r"better step is (?:to )?(?:play )?(.*?)(?:, which|\. It)", text)[1]
    step = [Move.parse(word) for word in move_words(words.replace("and then ", ""))]
    assert found.moves[: len(step)] == step and wins(start, found.moves)
    assert [number for number, _ in turning_points(start, step)] == [len(step)]
    return kinds


@pytest.mark.slow
@pytest.mark.usefixtures("workers_here")
def test_lost_games(tmp_path):
    """Among them is deal 6, in which a card moves only in lines that are lost at once."""
    simulate(12, policy="tips", seed=1000, out=tmp_path, workers=1)
    claims, kinds, reasons = 0, set(), {}
    for deal in range(12):
        found = review(Board.deal(deal, seed=1000), replay(tmp_path, deal).history, nodes=2_000)
        if found.losing_move:
            board = found.board_after(found.losing_move)
            claims += check(board, lost := reason(board))
            assert (found.reason, found.named) == (lost.text, lost.named)
            kinds |= check_against_the_win(found)
            reasons[deal] = found.reason
    assert reasons[6].endswith(", unless a suit first loses its anchor")
    assert claims >= 5 and kinds == {"puts", "uncovers", "keeps"}


@pytest.mark.parametrize(
    ("piles", "reshuffles", "move", "words"),
    [
        (["KH", "QH", "KS QS"], 0, "1-2", "an anchor: KH in pile 1 covered no hearts."),
        (["JH KH", "KS QH"], 1, "1-2", "covered no hearts but JH, which reshuffles would lift"),
        (["KH QH"], 1, "reshuffle", "it took KH in pile 1 from the bottom, where anchors are made"),
    ],
)
def test_what_a_move_took_away(piles, reshuffles, move, words):
    assert words in review(board_with(piles, reshuffles), [Move.parse(move)]).taken_away
