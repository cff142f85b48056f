"""What a losing move took away. The win from the position before it is the evidence.

After the move, the win could be played all the same until it needs the card that was covered, needs the
card that moved, or reshuffles. So whichever of those it does first shows what was lost.
"""

from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from crescent_cli.game.anchors import anchors_of, may_finish
from crescent_cli.game.board import Board
from crescent_cli.game.cards import SUIT_NAMES, Card
from crescent_cli.game.moves import PILE_NUMBERS, PLACES, RESHUFFLE, Move, Place
from crescent_cli.game.placed import Placed, top_of
from crescent_cli.notation.moves import place_in_words
from crescent_cli.solver.proofs.chains import distance, low_cards
from crescent_cli.solver.reasons import Reason
from crescent_cli.text import counted, joined


class _Copy(NamedTuple):
    """One of the two copies of a card, known by where it lay before the losing move."""

    card: Card
    place: Place
    height: int

    def __str__(self) -> str:
        if self.place in PILE_NUMBERS:
            return f"{self.card} in pile {self.place}"
        return f"{self.card} on {place_in_words(self.place)}"


class _Play(NamedTuple):
    """One card's move in the win."""

    number: int
    move: Move
    moved: _Copy
    onto: _Copy
    uncovered: _Copy | None

    @property
    def origin(self) -> str:
        return f"{self.moved.card} from {place_in_words(self.move.source)}"

    def as_a_move(self) -> str:
        return f"moves {self.origin} to {place_in_words(self.move.target)} at move {self.number}"

    def as_a_landing(self) -> str:
        return f"puts {self.origin} on {self.onto.card} at move {self.number}"

    def as_a_use_of(self, card: _Copy) -> str:
        return self.as_a_move() if self.moved == card else self.as_a_landing()

    def as_a_dig(self) -> str:
        return f"uncovers {self.uncovered} at move {self.number}"


class _Win(NamedTuple):
    plays: list[_Play]
    reshuffle: int | None
    """The number of its first."""

    @property
    def first_phase(self) -> list[_Play]:
        return [play for play in self.plays if self.reshuffle is None or play.number < self.reshuffle]


def taken_away(board: Board, move: Move, reason: Reason, win: list[Move], number: int) -> str:
    """`move` loses for `reason`, where `win` wins. Either would begin at move `number`."""
    reshuffle = number + win.index(RESHUFFLE) if RESHUFFLE in win else None
    evidence = _Win(list(_plays(board, win, number)), reshuffle)
    if move == RESHUFFLE:
        return _lost_by_reshuffling(board, reason, evidence)
    return _lost_by_moving(board, move, reason.suits, evidence)


def _plays(board: Board, win: list[Move], first: int) -> Iterator[_Play]:
    cards = {at: [_Copy(card, at, height) for height, card in enumerate(board.pile(at))] for at in PLACES}
    for number, move in enumerate(win, start=first):
        if move == RESHUFFLE:
            for pile in PILE_NUMBERS:
                cards[pile] = cards[pile][1:] + cards[pile][:1]
            continue
        source, target = cards[move.source], cards[move.target]
        target.append(source.pop())
        yield _Play(number, move, target[-1], target[-2], source[-1] if source else None)


def _lost_by_moving(board: Board, move: Move, suits: str, win: _Win) -> str:
    top = top_of(board, int(move.source))
    moved = _Copy(*top)
    name = SUIT_NAMES[top.card.suit]
    covered = _Copy(board.pile(move.target)[-1], move.target, len(board.pile(move.target)) - 1)
    leaving = next(play for play in win.plays if play.moved == moved)
    keeps = f"keeps {moved} until move {leaving.number}"
    if moved.card.suit in suits and may_finish(board, top):
        is_anchor = anchors_of(board)[top.card.suit] == top
        what = f"the anchor of {name}" if is_anchor else "a finisher"
        return f"The move took away {what}: {_as_a_finisher(board, top)}. The win {keeps}."

    meanwhile = list(takewhile(lambda play: play != leaving, win.first_phase))
    use = next((play for play in meanwhile if covered in (play.moved, play.onto)), None)
    landing = next((play for play in meanwhile if play.onto == moved and play.moved != covered), None)
    low = low_cards(board, suits)
    dug = next((play for play in meanwhile if play.uncovered in low), None)
    facts = []
    for play in meanwhile:
        if play == use:
            facts.append(play.as_a_use_of(covered))
        if play == landing:
            facts.append(play.as_a_landing())
        if play == dug:
            facts.append(play.as_a_dig())

    losses = []
    if top in low:
        losses.append(f"took away {moved}, which lay low enough for {name} to build a finisher on it")
    elif landing and move.kind == "foundation":  # on a pile, it would still be a place to land on
        losses.append(f"took away a place for {name} to land on, {moved}")
    if use:
        losses.append(f"covered {covered}, which the win needs")
    if losses:
        return f"The move {'. It also '.join(losses)}. The win {joined([*facts, keeps])}."
    if win.reshuffle is not None and win.reshuffle < leaving.number:
        facts.append(f"reshuffles at move {win.reshuffle}")
        later = next((play for play in win.plays if covered in (play.moved, play.onto)), None)
        if later and later.number < leaving.number:
            facts.append(later.as_a_use_of(covered))
        return (
            f"The move took {moved.card} out of its pile too soon, and covered {covered} with it. "
            f"The win {joined([*facts, keeps])}."
        )
    facts.append(leaving.as_a_move())
    return f"The move spent {moved} on {covered.card}, but it is needed elsewhere. The win {joined(facts)}."


def _as_a_finisher(board: Board, finisher: Placed) -> str:
    text = f"{finisher} covered no {SUIT_NAMES[finisher.card.suit]}"
    if own := [str(card) for card in board.pile(finisher.pile)[:-1] if card.suit == finisher.card.suit]:
        return f"{text} but {joined(own)}, which reshuffles would lift from the bottom"
    return text


def _lost_by_reshuffling(board: Board, reason: Reason, win: _Win) -> str:
    low = low_cards(board, reason.suits)
    opening = "The reshuffle came too soon" if win.reshuffle else "The reshuffle was a mistake"
    if bottoms := [str(each) for each in low if not each.height and len(board.pile(each.pile)) > 1]:
        opening += f": it took {joined(bottoms)} from the bottom, where finishers are made"
    deed = _work_before_reshuffling(board, reason, low, win.first_phase)
    if win.reshuffle:
        return f"{opening}. The win first {deed}, and reshuffles at move {win.reshuffle}."
    return f"{opening}. The win {deed}, and never reshuffles."


def _work_before_reshuffling(board: Board, reason: Reason, low: Sequence[Placed], plays: list[_Play]) -> str:
    """What bears most on the reason, of all that the win does before it reshuffles."""
    last_plays = {play.moved: play for play in plays}
    for play in last_plays.values():
        if play.onto in low and play.onto not in last_plays and _builds_towards_a_finisher(play):
            return f"puts {play.origin} on {play.onto} at move {play.number}"
    for play in plays:
        if play.uncovered in low:
            return play.as_a_dig()
    # The reason names cards where they lie after the reshuffle.
    named = {(each.pile, (each.height + 1) % len(board.pile(each.pile))) for each in reason.named}
    for play in plays:
        if (play.moved.place, play.moved.height) in named:
            return play.as_a_move()
    for play in plays:
        pile = board.pile(play.moved.place)
        if play.moved.place in PILE_NUMBERS and play.moved.height == len(pile) - 1 > 0:
            return f"{play.as_a_move()}, a card that the reshuffle covered with {pile[0]}"
    return f"makes {counted(len(plays), 'move')}, and {plays[-1].as_a_move()}"


def _builds_towards_a_finisher(play: _Play) -> bool:
    return distance(play.moved.card) <= distance(play.onto.card)
