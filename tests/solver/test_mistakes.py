"""What a review says of the losing move and the better step, held against the board and the winning line."""

import re
from collections import Counter
from dataclasses import replace

import pytest
from claims import CARD, IN_PILE, check
from plugin_kit import player
from small_games import board_with, wins

from crescent_cli import RESHUFFLE, Board, Move, Rules
from crescent_cli.game.anchors import anchors_of
from crescent_cli.game.cards import SUIT_NAMES
from crescent_cli.game.playback import after, turning_points
from crescent_cli.solver.reasons import Reason
from crescent_cli.solver.review import explain, review

PLACE = r"(pile \d+|the up foundation|the down foundation)"
AT = r"at move (\d+)"
ENOUGH = 20
"""Losing moves to check for each player, unless some kind of clause has yet to come up."""


def place(words, card):
    return int(words.split()[1]) if words.startswith("pile") else words.split()[1] + card[1]


class Claims:
    """Each method checks one kind of clause, with the groups of its pattern in `PATTERNS`."""

    def __init__(self, found):
        self.found, self.first = found, found.losing_move
        self.start, self.move = found.board_after(self.first - 1), found.played[self.first - 1]

    def before(self, number):
        return after(self.start, self.found.moves[: int(number) - self.first])

    def played(self, number):
        return self.found.moves[int(number) - self.first]

    def top(self, where):
        return str(self.start.top(where))

    def first_use(self, where):
        """The win's first move of this place's top card or onto it, unless it reshuffles first."""
        for move in self.found.moves:
            if move == RESHUFFLE or where in move:
                return None if move == RESHUFFLE else move

    def covered(self, card, words):
        assert (card, place(words, card)) == (self.top(self.move.target), self.move.target)
        assert after(self.start, [self.move]).pile(self.move.target)[-2] == self.start.top(self.move.target)

    def needs(self):
        assert self.first_use(self.move.target)

    def landing(self, suit, card, pile):
        assert (card, int(pile), suit) == (self.top(self.move.source), self.move.source, SUIT_NAMES[card[1]])
        assert self.move.kind == "foundation" and self.first_use(int(pile)).target == int(pile)

    def finisher(self, card, pile, suit):
        assert (card, int(pile), card[0] in "AK") == (self.top(self.move.source), self.move.source, True)
        covered = self.start.pile(int(pile))[self.start.reshuffles : -1]
        assert suit == SUIT_NAMES[card[1]] and all(each.suit != card[1] for each in covered)

    def anchor(self, suit, card, pile, covered_suit):
        self.finisher(card, pile, covered_suit)
        assert suit == covered_suit and str(anchors_of(self.start)[card[1]]) == f"{card} in pile {pile}"

    def lifted(self, cards):
        bottom = self.start.pile(self.move.source)[: self.start.reshuffles]
        assert set(re.findall(CARD, cards)) <= set(map(str, bottom))

    def low(self, card, pile, suit):
        top, height = self.start.top(int(pile)), len(self.start.pile(int(pile))) - 1
        assert (card, int(pile), suit) == (str(top), self.move.source, SUIT_NAMES[top.suit])
        assert (
            height + min(top.rank - 1, 13 - top.rank) <= self.start.reshuffles and suit in self.found.reason
        )

    def too_soon(self, card):
        assert card == self.top(self.move.source) and not self.first_use(self.move.target)

    def spent(self, card, pile, onto):
        assert (card, int(pile), onto) == (
            self.top(self.move.source),
            self.move.source,
            self.top(self.move.target),
        )

    def puts(self, card, source, onto, pile, number):
        board, move = self.before(number), self.played(number)
        assert (str(board.top(move.source)), move.source) == (card, place(source, card))
        assert str(board.top(move.target)) == onto and pile in (None, str(move.target))

    def moves(self, card, source, target, number):
        assert self.played(number) == Move(place(source, card), place(target, card))
        assert str(self.before(number).top(place(source, card))) == card

    def uncovers(self, card, pile, number):
        assert str(self.before(int(number) + 1).top(int(pile))) == card
        assert self.played(number).source == int(pile)

    def keeps(self, card, pile, number):
        assert int(pile) == self.move.source == self.played(number).source
        assert str(self.before(number).top(int(pile))) == card == self.top(int(pile))
        board = self.start.copy()
        for move in self.found.moves[: int(number) - self.first]:
            board.play(move)
            assert card in map(str, board.pile(int(pile)))

    def reshuffles(self, number):
        assert self.found.moves.index(RESHUFFLE) == int(number) - self.first > 0

    def reshuffled(self, verdict):
        assert self.move == RESHUFFLE and (RESHUFFLE in self.found.moves) == (verdict == "came too soon")

    def bottoms(self, cards):
        assert all(str(self.start.pile(int(pile))[0]) == card for card, pile in re.findall(IN_PILE, cards))

    def buried(self, card):
        assert card in [str(pile[0]) for pile in self.start.piles if len(pile) > 1]

    def check_the_loss(self):
        """Returns the kinds of clause. Nothing is left over but the words that join them."""
        text, kinds = self.found.taken_away, set()
        for name, pattern in PATTERNS.items():
            for match in re.finditer(pattern, text):
                getattr(self, name)(*match.groups())
                kinds.add(name)
            text = re.sub(pattern, "", text)
        assert re.fullmatch(r"(The move|The win|It also|first|and|with it|never reshuffles|[ ,.:])*", text), (
            text
        )
        return kinds

    def check_the_better_step(self):
        (text,) = (each for each in explain(self.found) if each.startswith("The better step"))
        board, runs = (
            self.start.copy(),
            rf"((?:\b[2-9ATJQK][CDHS] )+)from {PLACE} (?:onto (\w\w) in|to) {PLACE}",
        )
        for cards, source, onto, target in re.findall(runs, text):
            cards = cards.split()
            assert onto in ("", str(board.top(place(target, cards[0]))))
            for card in cards:
                assert str(board.top(place(source, card))) == card
                board.play(Move(place(source, card), place(target, card)))
        if re.search(r"(to|then) reshuffle\.", text):
            board.play(RESHUFFLE)
        step = list(board.history[len(self.start.history) :])
        assert self.found.moves[: len(step)] == step and wins(self.start, self.found.moves)
        assert [number for number, _ in turning_points(self.start, step)] == [len(step)]
        for card, pile in re.findall(rf"uncovers {IN_PILE}", text):
            assert str(board.top(int(pile))) == card
        assert all(not board.pile(int(pile)) for pile in re.findall(r"empties pile (\d+)", text))
        gain = re.search(r"(clears|takes back) (\d+)", text)
        cleared = int(gain[2]) * (1 if gain[1] == "clears" else -1) if gain else 0
        assert step[-1] == RESHUFFLE or cleared == self.start.cards_left - board.cards_left
        assert f"a win in {len(self.found.moves)} move" in text and not re.search(r"\w-\w", text)


PATTERNS = {
    "anchor": rf"took away the anchor of (\w+): {IN_PILE} covered no (\w+)",
    "finisher": rf"took away a finisher: {IN_PILE} covered no (\w+)",
    "lifted": r"but (.*), which reshuffles would lift from the bottom",
    "buried": rf"a card that the reshuffle covered with {CARD}",
    "covered": rf"covered {CARD} (?:in|on) {PLACE}",
    "needs": "which the win needs",
    "landing": rf"took away a place for (\w+) to land on, {IN_PILE}",
    "low": rf"took away {IN_PILE}, which lay low enough for (\w+) to build a finisher on it",
    "too_soon": rf"took {CARD} out of its pile too soon",
    "spent": rf"spent {IN_PILE} on {CARD}, but it is needed elsewhere",
    "puts": rf"puts {CARD} from {PLACE} on {CARD}(?: in pile (\d+))? {AT}",
    "moves": rf"moves {CARD} from {PLACE} to {PLACE} {AT}",
    "uncovers": rf"uncovers {IN_PILE} {AT}",
    "keeps": rf"keeps {IN_PILE} until move (\d+)",
    "reshuffles": rf"reshuffles {AT}",
    "reshuffled": "The reshuffle (came too soon|was a mistake)",
    "bottoms": "it took (.*) from the bottom, where finishers are made",
}


def reviewed(policy, seed, deal, rules=Rules(), nodes=None):  # noqa: B008
    moves = player(policy).record(seed, deal, rules)[1]
    return review(Board.deal(deal, seed=seed, rules=rules), moves, nodes=nodes)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("policy", "rules", "expected"),
    [
        ("tips", Rules(), {"covered", "needs", "anchor", "low", "puts", "moves", "keeps"}),
        ("greedy", Rules(), {"reshuffled", "reshuffles", "bottoms", "uncovers"}),
        ("tips", Rules(2, takeback=False), {"landing", "covered"}),
        ("foundation-only", Rules(transfer=False), {"puts", "reshuffled"}),
    ],
)
def test_every_sentence_holds_over_many_games(policy, rules, expected):
    kinds = Counter()
    for deal in range(100):
        if expected <= set(kinds) and kinds["exact"] >= ENOUGH:
            break
        found = reviewed(policy, 1001, deal, rules, nodes=400)
        if found.losing_move:
            claims = Claims(found)
            kinds.update([*claims.check_the_loss(), "exact"])
            claims.check_the_better_step()
            check(found.board_after(found.losing_move), Reason(found.reason, "", found.named), games=1)
    assert expected <= set(kinds) and kinds["exact"] >= ENOUGH, kinds


@pytest.mark.slow
@pytest.mark.parametrize(
    ("policy", "seed", "deal", "words"),
    [
        ("tips", 0, 5, "The move covered 5H on the up foundation, which the win needs."),
        ("tips", 0, 13, "The move covered 3C in pile 8, which the win needs."),
        ("tips", 0, 18, "The move covered 8C in pile 13, which the win needs."),
        ("tips", 0, 30, "The move covered TC in pile 14, which the win needs."),
        ("tips", 11, 17, "The move covered TD in pile 15, which the win needs."),
        ("tips", 11, 28, "The move covered 3D in pile 12, which the win needs."),
        ("greedy", 0, 38, "The reshuffle came too soon. The win first puts AS from pile 14 on 2S in pile 1"),
    ],
)
def test_the_card_that_the_win_needs_is_named(policy, seed, deal, words):
    found = reviewed(policy, seed, deal)
    assert found.taken_away.startswith(words) and Claims(found).check_the_loss()


@pytest.mark.slow
def test_the_checks_catch_a_false_sentence():
    found = reviewed("tips", 0, 13)
    for false in (
        "The move took away a place for clubs to land on, 4C in pile 14.",
        "It covered the top cards.",
    ):
        with pytest.raises(AssertionError):
            Claims(replace(found, taken_away=false)).check_the_loss()


@pytest.mark.parametrize(
    ("piles", "reshuffles", "move", "words"),
    [
        (["KH", "QH", "KS QS"], 0, "1-2", "the anchor of hearts: KH in pile 1 covered no hearts."),
        (["JH KH", "KS QH"], 1, "1-2", "covered no hearts but JH, which reshuffles would lift"),
        (["KH QH"], 1, "reshuffle", "it took KH in pile 1 from the bottom, where finishers are made"),
    ],
)
def test_what_a_move_took_away(piles, reshuffles, move, words):
    found = review(board_with(piles, reshuffles), [Move.parse(move)])
    assert words in found.taken_away and Claims(found).check_the_loss()
