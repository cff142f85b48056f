"""Why a game is lost, in words that a player can check against the board."""

from collections.abc import Iterable
from itertools import groupby

from crescent_cli.engine.convert import FACES
from crescent_cli.game.board import Board, after
from crescent_cli.game.cards import SUITS
from crescent_cli.game.moves import FOUNDATIONS, RESHUFFLE
from crescent_cli.solver.proofs.chains import Placed, distance, placed_piles
from crescent_cli.solver.proofs.exact.search import Exhausted
from crescent_cli.solver.proofs.lone_suit import Unfinished
from crescent_cli.solver.proofs.room.search import NoRoom
from crescent_cli.solver.proofs.stuck import Immovable, Unanchored, stuck_proof
from crescent_cli.solver.stages import Finding
from crescent_cli.text import counted, joined

_SUIT_NAMES = dict(zip(SUITS, ("clubs", "diamonds", "hearts", "spades"), strict=True))
_ORDINALS = ("next", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth")
_MOST_NAMED = 4


def why_lost(board: Board, finding: Finding) -> str:
    """A sentence or two, with no capital at the start and no stop at the end."""
    # The plain anchor rule names no cards, but the one with stuck cards finds all that it does.
    match proof := finding.proof or stuck_proof(board):
        case Unanchored():
            return _unanchored(board, proof)
        case Immovable():
            return _immovable(proof)
        case NoRoom():
            return _no_room(board, proof)
        case Unfinished():
            return _unfinished(proof)
        case Exhausted():
            return _exhausted(board, proof)
    raise ValueError("the game has not been proved lost")


def _unanchored(board: Board, proof: Unanchored) -> str:
    suits = _suit_names(proof.suits)
    if proof.contested:
        claim = f"{suits} must each end with an Ace or King that lies only on suits that end later"
    elif len(proof.suits) == 1:
        claim = f"{suits} must end with an Ace or King that has no {suits.removesuffix('s')} under it"
    else:
        claim = f"the last of {suits} to end needs an Ace or King with none of those suits under it"
    facts = []
    for anchor in sorted(proof.blocked, key=lambda each: (each.card.suit, each.card.rank)):
        lies = "will be reshuffled to lie" if anchor.height < board.reshuffles else "lies"
        facts.append(f"{anchor} {lies} above {proof.blocked[anchor].card}")
    for card in (card for place in FOUNDATIONS for card in board.pile(place)[1:]):
        if card.suit in proof.suits and not distance(card):
            facts.append(f"{card} is on its foundation")
    text = f"by the anchor rule {claim}, but {joined(facts)}"
    if not board.reshuffles:
        return text
    causes = []
    for phase in sorted(set(proof.late.values())):
        highest = {each.pile: each for each in proof.late if proof.late[each] == phase}
        when = "at all" if phase > board.reshuffles else f"before the {_ORDINALS[phase - 1]} reshuffle"
        causes.append(f"{_named(highest.values())} cannot move {when}")
    because = f", because {', and '.join(causes)}" if causes else ""
    if proof.held:
        because += f", with {_named(proof.held)} kept as the only way to end a suit"
    if not proof.contested:
        return f"{text}. {counted(board.reshuffles, 'reshuffle')} cannot change that{because}"
    piles = f"pile{'s' if proof.contested[1:] else ''} {joined(map(str, proof.contested))}"
    return (
        f"{text}. Reshuffles can bring one to the bottom only in {piles}, and not for enough suits{because}"
    )


def _immovable(proof: Immovable) -> str:
    cards = _some(sorted(proof.cards, key=lambda each: -each.height))
    return f"{cards} can never move, since no neighbour is ever on top at the same time"


def _no_room(board: Board, proof: NoRoom) -> str:
    count = len(proof.shortages)
    choices = {1: "the only choice", 2: "both choices"}.get(count, f"all {count} choices")
    verb, example = ("fails", "With") if count == 1 else ("fail", "For one, with")
    text = f"each suit must end with an Ace or King, and {choices} that the anchor rule leaves {verb}"
    held, suit, cards, circular = proof.shortages[0]
    if held := [each for each in held if each.height or board.reshuffles]:
        kept = f"{_named(held)} left in place"
        if any(distance(each.card) for each in held):
            kept += " (the reshuffle can trade a bottom 2 or Queen for an Ace or King put on it)"
    else:
        kept = "every Ace or King at the bottom of its pile"
    when = " before the reshuffle" if board.reshuffles else ""
    if circular:
        return f"{text}. {example} {kept}, {_named(cards)} has to move{when} but is never uncovered"
    stuck = f"{_some(cards)} cannot {'all ' if cards[1:] else ''}move{when}"
    return f"{text}. {example} {kept}, {_SUIT_NAMES[suit]} run out of places for their cards: {stuck}"


def _unfinished(proof: Unfinished) -> str:
    left = joined(f"{' '.join(map(str, cards[::-1]))} in pile {pile}" for pile, cards in proof.left.items())
    claim = f"{_SUIT_NAMES[proof.suit]} cannot finish, even if the other suits get out of the way at will"
    return f"{claim}. The best that they can do leaves {left}"


def _exhausted(board: Board, proof: Exhausted) -> str:
    text = "an exact search tried every way to play, and each gets stuck or fails the anchor rule"
    piles, needy = placed_piles(board), SUITS
    if proof.reshuffles:
        count = board.reshuffles - proof.reshuffles + 1
        text += f" by the {_ORDINALS[count - 1]} reshuffle"
        if isinstance(example := stuck_proof(after(board, [RESHUFFLE] * count)), Unanchored):
            needy = example.suits
            text += f", as {_suit_names(needy)} do if nothing is moved"
    kept = []
    for pile, faces in zip(piles, proof.kept, strict=True):
        lowest_copies = {each.card: each for each in reversed(pile) if faces & (1 << FACES[each.card])}
        kept.append(sorted(lowest_copies.values(), key=lambda each: each.height))
    # A stuck card says most if it holds down one that could have made an anchor.
    buried = [
        f"{each} stays under {pile[-1].card}"
        for pile in kept
        for each in pile[:-1]
        if each.card.suit in needy and each.height + distance(each.card) <= board.reshuffles
    ]
    if proof.reshuffles == board.reshuffles > 0 and buried:
        return f"{text}. Until then {joined(buried[:_MOST_NAMED])}"
    stuck = [pile[-1] for pile in sorted(kept, key=len, reverse=True) if pile]
    return f"{text}. Until then {_some(stuck)} can never move" if stuck else text


def _suit_names(suits: str) -> str:
    return joined(_SUIT_NAMES[suit] for suit in suits)


def _named(cards: Iterable[Placed]) -> str:
    """`AH in pile 2 and 5C 6C in pile 7`."""
    piles = groupby(sorted(cards, key=lambda each: (each.pile, -each.height)), key=lambda each: each.pile)
    return joined(f"{' '.join(str(each.card) for each in own)} in pile {pile}" for pile, own in piles)


def _some(cards: list[Placed]) -> str:
    """The first few."""
    return _named(cards[:_MOST_NAMED]) + (", among others," if cards[_MOST_NAMED:] else "")
