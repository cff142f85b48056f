"""Why a game is lost, in words that a player can check against the board. Every clause is proved."""

from collections import Counter
from collections.abc import Iterable
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from crescent_cli.engine.convert import FACES, to_position
from crescent_cli.engine.search.beam import new_meter
from crescent_cli.game.board import Board
from crescent_cli.game.cards import NEIGHBOURS, SUIT_NAMES, SUITS
from crescent_cli.game.moves import FOUNDATIONS
from crescent_cli.game.placed import Placed, placed_piles
from crescent_cli.solver.findings import Proof
from crescent_cli.solver.limits import MIN_MEMORY
from crescent_cli.solver.proofs.chains import distance, low_cards
from crescent_cli.solver.proofs.exact.search import ExactSearch, Exhausted
from crescent_cli.solver.proofs.lone_suit import Unfinished, lone_suit_proof
from crescent_cli.solver.proofs.room.search import NoRoom
from crescent_cli.solver.proofs.stuck import Immovable, NoFinisher, simplified, stuck_proof, subsets
from crescent_cli.text import joined

_ORDINALS = ("next", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth")
_NEED = "need a finisher as their last card: an Ace or King that covers"
_MOST_NAMED = 4
_EXACT_WORK = 4_000_000
_LONE_NODES = 1_000
_MEMORY = MIN_MEMORY
_HEIGHT = attrgetter("height")


class Reason(NamedTuple):
    text: str
    """A few sentences, with no capital at the start and no stop at the end."""
    suits: str = ""
    """Those that it blames."""
    named: tuple[Placed, ...] = ()
    cause: str | None = None
    """`no_anchor`, `no_anchor_in_time`, `no_room` or `stuck_cards`."""


def why_lost(board: Board, found: Proof | None) -> Reason:
    """The proof that was found first may not be the plainest, so this looks for one that blames one suit."""
    # The plain finisher rule names no cards, but the one with stuck cards finds all that it does.
    proof = stuck_proof(board) or found
    writer = _Writer(board)
    if isinstance(proof, Exhausted) and not proof.by_cases:
        (search := ExactSearch(to_position(board), _MEMORY, blaming=True)).advance(_EXACT_WORK)
        proof = search.proof() if search.lost else proof
    if isinstance(proof, NoRoom) or (isinstance(proof, Exhausted) and len(proof.suits) != 1):
        proof = lone_suit_proof(board, new_meter(), _LONE_NODES, _MEMORY) or proof
    match proof:
        case NoFinisher():
            proof = simplified(board, proof)
            suits = proof.suits
            text = writer.unfinishable(proof)
        case Immovable():
            suits, text = writer.immovable(proof)
        case NoRoom():
            suits = SUITS
            text = writer.no_room(proof)
        case Unfinished():
            suits = proof.suit
            text = writer.unfinished(proof)
        case Exhausted():
            suits, text = writer.exhausted(proof)
        case _:
            raise ValueError("the game has not been proved lost")
    quantity = {1: "", 2: "both "}.get(len(suits), "all ")
    text = f"{_suits(suits)} cannot {quantity}finish. {text}"
    return Reason(text, suits, tuple(dict.fromkeys(writer.named)), writer.cause)


class _Writer:
    """Words for each kind of proof. It notes the cards that it names, so that a page can mark them."""

    def __init__(self, board: Board) -> None:
        self._board = board
        self._piles = placed_piles(board)
        self._reshuffles = board.reshuffles
        self._cards = [each for pile in self._piles for each in pile]
        self.named: list[Placed] = []
        self.cause = "stuck_cards"  # until the words say otherwise

    def unfinishable(self, proof: NoFinisher) -> str:
        text = self._no_finisher("They", proof.suits, proof.blocked)
        facts = [f"{_piles(proof.contested)} cannot serve enough of them"] if proof.contested else []
        for phase in sorted(set(proof.late.values())):
            highest = {each.pile: each for each in proof.late if proof.late[each] == phase}
            when = f"before the {_ORDINALS[phase - 1]} reshuffle" if phase <= self._reshuffles else "at all"
            facts.append(f"{self._name(highest.values())} cannot move {when}")
        held = (
            f", unless a suit gives up its only finisher, {self._name(proof.held, 'or')}"
            if proof.held
            else ""
        )
        return f"{text}. But {joined(facts)}{held}" if facts else text

    def exhausted(self, proof: Exhausted) -> tuple[str, str]:
        stuck: dict[int, Placed] = {}  # by pile, the highest card that stays
        for pile, faces in zip(self._piles, proof.kept, strict=True):
            lowest_copies = {each.card: each for each in reversed(pile) if faces & (1 << FACES[each.card])}
            stuck |= {each.pile: each for each in sorted(lowest_copies.values(), key=_HEIGHT)}
        if blamed := proof.suits:
            suits, blocked = self._if_nothing_moves(blamed)
            text = self._no_finisher("They" if suits == blamed else _suits(suits), suits, blocked)
            if len(blamed) > 1:
                names = joined((SUIT_NAMES[suit] for suit in blamed), "or")
                text += f". But every way to play leaves {names} without one"
            else:
                text += ". But no way to play gets them one"
            low = low_cards(self._board, suits)
            wanted = [each for each in low if stuck.get(each.pile, each).height > each.height]
            if wanted != low:  # one can be uncovered, so the trouble may be to fetch the Ace or King
                wanted += [each for each in blocked if each not in low]
        else:
            text = "The cards get in each other's way, in whatever order they are played"
            wanted = sorted(stuck.values(), key=_HEIGHT, reverse=True)
            blamed = wanted[0].card.suit if wanted and not (self._reshuffles or proof.cut_short) else SUITS
        held = {at.pile: at for at in wanted if at.pile in stuck and at.height <= stuck[at.pile].height}
        shown = list(held.values())[:_MOST_NAMED]
        buried = [each for each in shown if each != stuck[each.pile]]
        facts = [f"{self._name([each])} stays buried by {self._card(stuck[each.pile])}" for each in buried]
        if buried != shown:
            facts.append(f"{self._name(set(shown) - set(buried))} cannot move")
        when = "Until the next reshuffle" if self._reshuffles else "To the end"
        unless = ", unless a suit first loses its finisher" if proof.cut_short else ""
        return blamed, f"{text}. {when}, {joined(facts)}{unless}" if facts else text

    def unfinished(self, proof: Unfinished) -> str:
        if blocked := self._if_nothing_moves(proof.suit)[1]:
            text = self._no_finisher("They", proof.suit, blocked)
            return f"{text}. But no way to play does that and also gets every {_one(proof.suit)} out"
        self.cause = "no_room"
        piles = sorted({each.pile for each in self._cards if each.card.suit == proof.suit})
        return (
            f"They run out of places: besides the foundations, they can land only in {_piles(piles)}. "
            f"Even with the other suits out of the way, at best {sum(map(len, proof.left.values()))} "
            f"of them would be left, in {_piles(list(proof.left))}"
        )

    def immovable(self, proof: Immovable) -> tuple[str, str]:
        """Of the cards that never move, it names the one with the fewest neighbours to check."""
        elsewhere = {
            stuck: [at for at in self._cards if at.card.is_neighbour(stuck.card) and at.pile != stuck.pile]
            for stuck in proof.cards
        }
        stuck, others = min(elsewhere.items(), key=lambda item: len(item[1]))
        needs = joined(map(str, NEIGHBOURS[stuck.card]), "or")
        text = f"{self._name([stuck])} can never move: it needs {needs} to land on"
        if not others:
            return stuck.card.suit, f"{text}, and no other pile has one"
        text += f". Outside its own pile, that leaves {self._name(others)}"
        which = "That card is never" if len(others) == 1 else "None of them is ever"
        return stuck.card.suit, f"{text}. {which} on top at the same time as {stuck.card}"

    def no_room(self, proof: NoRoom) -> str:
        self.cause = "no_room"
        held, suit, cards, circular = proof.shortages[0]
        text = f"They {_NEED} only suits that finish later. "
        text += "Every choice of finishers fails. For one, with" if len(proof.shortages) > 1 else "With"
        if held := [each for each in held if each.height or self._reshuffles]:
            built = ", or to build one on" if any(distance(each.card) for each in held) else ""
            text += f" {self._name(held)} kept as finishers{built}, "
        elif self._reshuffles > 1:
            text += " bottom cards as the only source of some, "
        else:
            text += " the finishers at the bottom of their piles, "
        text += self._name(cards[:_MOST_NAMED])
        if len(cards) > _MOST_NAMED:
            text += ", among others,"
        when = {0: "", 1: " before the reshuffle"}.get(self._reshuffles, " before the next reshuffle")
        text += f" must move{when}, but "
        return text + ("it stays buried" if circular else f"{SUIT_NAMES[suit]} run out of places")

    def _no_finisher(self, subject: str, suits: str, blocked: dict[Placed, Placed]) -> str:
        """What the suits need, why their Aces and Kings will not do, and how they might get one that will."""
        facts = [
            f"{self._name([finisher])} covers {self._card(blocked[finisher])}"
            if finisher.height >= self._reshuffles
            else f"{self._name([finisher])} will cover {self._card(blocked[finisher])} once reshuffled"
            for finisher in sorted(blocked, key=lambda each: (each.card.suit, each.card.rank))
        ]
        founded = [
            card for place in FOUNDATIONS for card in self._board.pile(place)[1:] if not distance(card)
        ]
        facts += [f"{card} is on a foundation" for card in founded if card.suit in suits]
        text = f"{subject.capitalize()} {_NEED} "
        if len(suits) > 1:
            text += f"only suits that finish later. They cannot each have one: {joined(facts)}. "
        else:
            text += f"no {_one(suits)}. They have none: {joined(facts)}. "
        low = low_cards(self._board, suits)
        ways = []
        self.cause = "no_anchor_in_time" if low else "no_anchor"
        if ends := sorted({each.pile for each in low if not distance(each.card)}):
            ways.append(f"by clearing {_piles(ends, 'or')} in time")
        if others := [each for each in low if distance(each.card)]:
            bases = self._name(others, "or")
            ways.append(f"by building to an Ace or King on {bases}, for a reshuffle to bring to the bottom")
        if ways:
            return f"{text}They could get one {', or '.join(ways)}"
        later = ", and no reshuffle can bring one to the bottom of a pile" if self._reshuffles else ""
        return f"{text}Moving an Ace or King cannot help, since it would land on its own suit{later}"

    def _if_nothing_moves(self, suits: str) -> tuple[str, dict[Placed, Placed]]:
        """The fewest of these suits that reshuffles alone leave with no finisher, and what blocks them."""
        turns = (self._reshuffles % (len(pile) or 1) for pile in self._piles)
        piles = [pile[turn:] + pile[:turn] for pile, turn in zip(self._piles, turns, strict=True)]
        for some in subsets(suits):
            covered = {
                finisher: [each for each in pile[:height] if each.card.suit in some]
                for pile in piles
                for height, finisher in enumerate(pile)
                if finisher.card.suit in some and not distance(finisher.card)
            }
            if covered and all(covered.values()):
                return some, {finisher: max(cards, key=_HEIGHT) for finisher, cards in covered.items()}
        return suits, {}

    def _name(self, cards: Iterable[Placed], joint: str = "and") -> str:
        """`AH in pile 2, 5C and 6C in pile 7 and both copies of 8H in pile 9`."""
        piles = groupby(sorted(cards, key=attrgetter("pile", "height")), key=attrgetter("pile"))
        return joined((f"{self._cards_in_words(own, joint)} in pile {pile}" for pile, own in piles), joint)

    def _cards_in_words(self, cards: Iterable[Placed], joint: str) -> str:
        twice = "both copies of" if joint == "and" else "either copy of"
        copies = Counter(map(self._card, cards))
        return joined((card if count == 1 else f"{twice} {card}" for card, count in copies.items()), joint)

    def _card(self, placed: Placed) -> str:
        self.named.append(placed)
        return str(placed.card)


def _suits(suits: str) -> str:
    return "the suits" if suits == SUITS else joined(SUIT_NAMES[suit] for suit in suits)


def _one(suit: str) -> str:
    return SUIT_NAMES[suit].removesuffix("s")


def _piles(numbers: list[int], joint: str = "and") -> str:
    noun = "piles" if len(numbers) > 1 and joint == "and" else "pile"
    return f"{noun} {joined(map(str, numbers), joint)}"
