"""Every claim in a reason for a loss, tried on the plain board and by random play."""

import re
from random import Random

from crescent_cli import RESHUFFLE
from crescent_cli.engine.convert import to_position
from crescent_cli.engine.layout import LAYOUT, lay_out, unfinishable_suits
from crescent_cli.engine.records import new_record
from crescent_cli.game.cards import ACE, CARDS_BY_NAME, KING, NEIGHBOURS
from crescent_cli.game.moves import FOUNDATIONS
from crescent_cli.game.placed import placed_piles
from crescent_cli.game.playback import after

CARD = r"\b([2-9ATJQK][CDHS])"
IN_PILE = rf"{CARD} in pile (\d+)"
ORDINALS = ["next", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth"]
NEVER = 10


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
        return any(finisher not in piles[finisher.pile] for finisher in held)

    def is_lost(game, piles):
        lay_out(to_position(game), layout := new_record(LAYOUT))
        return unfinishable_suits(layout)

    return is_lost if condition == "a suit first loses its finisher" else is_given_up


def check(board, reason, games=12):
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
    for card, pile, others in re.findall(rf"{IN_PILE} can never move: it needs (.*)", text):
        needed = re.findall(CARD, others.partition(" to land on")[0])
        places = [
            (each, at) for at in range(1, 17) for each in piles[at] if each in needed and at != int(pile)
        ]
        assert needed == list(map(str, NEIGHBOURS[CARDS_BY_NAME[card]])), text
        assert all(
            re.search(rf"{each}( and \w\w| and both copies of \w\w)? in pile {at}\b", others)
            for each, at in places
        )
        assert bool(places) != others.endswith("no other pile has one"), text
    text, _, condition = text.partition(", unless ")
    if "no reshuffle can bring one to the bottom" in text:
        assert not any(card.suit in reason.suits for card in random_play(board, games=games)[1]), text
    claims = [claim for sentence in text.split(". ") for claim in stuck_claims(sentence)]
    # A condition ends the last sentence, which has all the claims.
    first_moved = random_play(board, excuse(condition, named), games)[0] if claims else {}
    for card, pile, until in claims:
        copies = [each for each in reason.named if (str(each.card), each.pile) == (card, pile)]
        assert max(first_moved.get(each, NEVER) for each in copies) >= until, f"{card} moved: {text}"
    return len(claims)
