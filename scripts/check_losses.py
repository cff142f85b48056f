"""Proves lost deals again, with none of the solver's code. docs/solver.md has the arguments and their terms.

RUN_OR_CSV is a run's folder, or a CSV file with the columns `seed`, `deal` and `verdict` or `end`. Every deal
marked `unwinnable` is checked, under the rules in its row if it has any. The script lists the deals that it
could not confirm, and its exit status is 1 if it wins one.
"""

import csv
from collections import Counter
from collections.abc import Collection, Iterator
from functools import lru_cache
from itertools import product
from pathlib import Path
from random import Random
from typing import NamedTuple

import click
import pandas as pd
from tqdm import tqdm

from crescent_cli import RESHUFFLE, Board, Card, InputError, Move, Rules
from crescent_cli.game.outcomes import ENDS

SUITS = "CDHS"
ACE = 1
KING = 13
DEFAULT_LIMIT = 2_000_000
FULL_FAMILY = 20_000
SHORT_FAMILY = 150
SHORT_SEARCHES = 15
STUCK_RULE_POSITIONS = 500  # as many as it could look at in the time of one test for stuck cards


class Spot(NamedTuple):
    """A card where it lies at the start."""

    card: Card
    pile: int
    height: int


Pile = list[Spot]


def spots(board: Board) -> list[Pile]:
    return [
        [Spot(card, number, height) for height, card in enumerate(pile)]
        for number, pile in enumerate(board.piles, start=1)
        if pile
    ]


def distance(card: Card) -> int:
    return min(card.rank - ACE, KING - card.rank)


def neighbours(card: Card) -> set[Card]:
    return {Card(card.rank % KING + 1, card.suit), Card((card.rank - 2) % KING + 1, card.suit)}


# ---- The finisher rule

Finisher = tuple[str, frozenset[str]]
"""A suit, and the suits that would be under its last card."""


def can_be_ordered(board: Board, finishers: Collection[Finisher]) -> bool:
    """Whether the suits can finish one after another. The order is built from its end."""
    ends = zip(board.up, board.down, strict=True)
    waiting = {up.suit for up, down in ends if (up.rank, down.rank) != (KING, ACE)}
    while accepted := {suit for suit, under in finishers if suit in waiting and waiting.isdisjoint(under)}:
        waiting -= accepted
    return not waiting


@lru_cache(maxsize=100_000)
def finishers_in(pile: tuple[Card, ...], reshuffles: int) -> set[Finisher]:
    finishers: set[Finisher] = set()
    for height, card in enumerate(pile):
        if height + distance(card) <= reshuffles:
            finishers.add((card.suit, frozenset()))
        elif distance(card) == 0:
            finishers.add((card.suit, frozenset(under.suit for under in pile[reshuffles:height])))
    return finishers


def fails_finisher_rule(board: Board) -> bool:
    return not can_be_ordered(
        board, [a for pile in board.piles for a in finishers_in(pile, board.reshuffles)]
    )


# ---- Stuck cards

Phases = dict[Spot, int]
"""The first phase in which each card might move. For one that never can, that is the phase after the last."""


def first_moves(board: Board, held: Collection[Spot] = ()) -> Phases:
    """A card that is `held` moves only after all the rest of its suit."""
    piles = spots(board)
    first = Phases()
    cards = [spot for pile in piles for spot in pile]
    on_foundations = {
        card for suit in SUITS for side in ("up", "down") for card in board.pile(side + suit)[1:]
    }

    def might_show(pile: Pile, height: int, phase: int) -> bool:
        return height < phase or all(other in first for other in pile[:phase] + pile[height + 1 :])

    def might_move(spot: Spot, showing: list[Spot]) -> bool:
        if spot in held and any(s.card.suit == spot.card.suit and s not in first for s in cards if s != spot):
            return False
        elsewhere = (other.card for other in showing if other.pile != spot.pile)
        places = {*on_foundations, *(other.card for other in first), *elsewhere}
        return distance(spot.card) == 1 or bool(neighbours(spot.card) & places)

    for phase in range(board.reshuffles + 1):
        while True:
            showing = [spot for pile in piles for spot in pile if might_show(pile, spot.height, phase)]
            if not (new := [spot for spot in showing if spot not in first and might_move(spot, showing)]):
                break
            first |= dict.fromkeys(new, phase)
    return {spot: first.get(spot, board.reshuffles + 1) for spot in cards}


def present_finishers(board: Board, first: Phases) -> dict[Spot, list[Spot]]:
    """The first two kinds: each Ace and King where it is, with the cards that it must have under it."""
    r = board.reshuffles
    return {
        spot: pile[r : spot.height] if spot.height >= r else [s for s in pile[r:] if first[s] > spot.height]
        for pile in spots(board)
        for spot in pile
        if distance(spot.card) == 0
    }


def later_bottoms(board: Board, pile: Pile, cleared: int, first: Phases) -> set[Card]:
    """The cards that might come to the bottom of a pile that is first cleared in the phase `cleared`."""

    def might_have_moved(card: Card, phase: int) -> bool:
        on_piles = [first[spot] for spot in first if spot.card == card]
        on_a_foundation = len(on_piles) < (2 if distance(card) else 1)  # and so might be taken back
        return on_a_foundation or min(on_piles) <= phase

    bottoms = [{spot.card} for spot in pile[: cleared + 1]]  # by phase
    for phase in range(cleared, board.reshuffles):
        next_leaves = first[pile[phase + 1]] if phase + 1 < len(pile) else 0
        if next_leaves > phase:
            return set()
        put_on = {card for old in bottoms[phase] for card in neighbours(old) if might_have_moved(card, phase)}
        bottoms.append(put_on.union(*bottoms[next_leaves:]))
    return set[Card]().union(*bottoms[cleared + 1 :])


def new_finishers(board: Board, first: Phases) -> dict[str, set[tuple[int, int]]]:
    """The third kind: by suit, each pile that might make one, with the phase in which it is first cleared."""
    found: dict[str, set[tuple[int, int]]] = {suit: set() for suit in SUITS}
    for pile in spots(board):
        for phase in range(min(board.reshuffles, len(pile))):
            for card in later_bottoms(board, pile, phase, first):
                if distance(card) == 0:
                    found[card.suit].add((pile[0].pile, phase))
    return found


def has_finishers(board: Board, first: Phases) -> bool:
    present = present_finishers(board, first)
    new = new_finishers(board, first)
    finishers = [(spot.card.suit, frozenset(s.card.suit for s in under)) for spot, under in present.items()]
    for choice in product(*([*new[suit], None] for suit in SUITS)):
        clearings = {suit: clearing for suit, clearing in zip(SUITS, choice, strict=True) if clearing}
        one_phase_a_pile = len(set(clearings.values())) == len({pile for pile, _ in clearings.values()})
        if one_phase_a_pile and can_be_ordered(
            board, finishers + [(suit, frozenset()) for suit in clearings]
        ):
            return True
    return False


def sole_finishers(board: Board, first: Phases) -> list[Spot]:
    possible = [
        spot
        for spot, under in present_finishers(board, first).items()
        if all(each.card.suit != spot.card.suit for each in under)
    ]
    counts = Counter(spot.card.suit for spot in possible)
    new = new_finishers(board, first)
    return [spot for spot in possible if counts[spot.card.suit] == 1 and not new[spot.card.suit]]


def fails_stuck_rule(board: Board) -> bool:
    first = first_moves(board)
    if any(phase > board.reshuffles for phase in first.values()) or not has_finishers(board, first):
        return True
    return not has_finishers(board, first_moves(board, held=sole_finishers(board, first)))


# ---- The search over families

UP, DOWN, FIRST_CHAIN = range(3)
Arrangement = tuple[tuple[int, ...], ...]
"""A suit's ranks, from the bottom: on its two foundations, and then in each top chain that it has."""
Shift = tuple[int, int]
"""A move from one part of an arrangement to another."""


@lru_cache(maxsize=100_000)
def top_chain(pile: tuple[Card, ...]) -> tuple[int, ...]:
    height = len(pile) - 1
    while height > 0 and pile[height].is_neighbour(pile[height - 1]):
        height -= 1
    return tuple(card.rank for card in pile[height:])


def places_of(board: Board, suit: str) -> list[int | str]:
    showing = (number for number, pile in enumerate(board.piles, start=1) if pile and pile[-1].suit == suit)
    return [f"up{suit}", f"down{suit}", *showing]


def arrangement_of(board: Board, suit: str) -> Arrangement:
    return tuple(top_chain(board.pile(place)) for place in places_of(board, suit))


def shifts(arrangement: Arrangement, rules: Rules) -> Iterator[tuple[Shift, bool]]:
    """Every legal move, and whether it is reversible."""
    tops = [(number, part[-1]) for number, part in enumerate(arrangement) if part]
    for (source, rank), (target, top) in product(tops, tops):
        to_pile = target >= FIRST_CHAIN
        is_base = len(arrangement[source]) == 1
        if abs(rank - top) in (1, KING - ACE) if to_pile else rank - top == (1 if target == UP else -1):
            if source >= FIRST_CHAIN:
                yield (source, target), not is_base and (to_pile or rules.takeback)
            elif not is_base and (rules.takeback if to_pile else rules.transfer):
                yield (source, target), True


def shifted(arrangement: Arrangement, shift: Shift) -> Arrangement:
    source, target = shift
    parts = list(arrangement)
    parts[source], parts[target] = parts[source][:-1], parts[target] + parts[source][-1:]
    return tuple(parts)


def founded(arrangement: Arrangement) -> int:
    return len(arrangement[UP]) + len(arrangement[DOWN])


class Family:
    """The arrangements that reversible moves reach from a first one, up to `most` of them."""

    def __init__(self, first: Arrangement, rules: Rules, most: int) -> None:
        self.routes: dict[Arrangement, list[Shift]] = {first: []}
        self.exits: list[tuple[Arrangement, Shift]] = []
        self.whole = True
        members = [first]
        for member in members:
            for shift, reversible in shifts(member, rules):
                if not reversible:
                    self.exits.append((member, shift))
                elif (reached := shifted(member, shift)) in self.routes:
                    continue
                elif len(members) < most:
                    self.routes[reached] = [*self.routes[member], shift]
                    members.append(reached)
                else:
                    self.whole = False


def play(board: Board, suit: str, route: list[Shift]) -> Board:
    places = places_of(board, suit) if route else []
    for source, target in route:
        board.play(Move(places[source], places[target]))
    return board


def promise(board: Board) -> int:
    """Orders the search, so that it comes on a win sooner. No proof depends on it."""
    finishers = (finisher for pile in board.piles for finisher in finishers_in(pile[board.reshuffles :], 0))
    finishable = {suit for suit, under in finishers if suit not in under}
    return 10 * len(finishable) + 3 * sum(map(bool, board.piles)) - board.cards_left


class Search:
    """Depth first. A node is a board with each suit in its family's first arrangement.

    The plain `Board` plays every move, so a win has been checked by the time that it is found.
    """

    def __init__(self, rules: Rules, family_size: int, seed: int = 0, *, stuck_rule: bool = False) -> None:
        """With `stuck_rule`, it tests for stuck cards after each reshuffle, which is slow."""
        self._rules = rules
        self._family_size = family_size
        self._rng = Random(seed)
        self._stuck_rule = stuck_rule
        self._families: dict[Arrangement, Family] = {}
        self._exits: dict[Family, list[list[Shift]]] = {}
        self.complete = True
        """Whether nothing has been left out. Only then does finding no win prove that there is none."""

    def win(self, start: Board, limit: int) -> Board | None:
        """`limit` bounds the positions and arrangements that it looks at."""
        seen = set()
        path = [iter([start.copy()])]
        positions = 0
        while path and positions + len(self._families) < limit:
            positions += 1
            if (board := next(path[-1], None)) is None:
                path.pop()
            elif board.won:
                return board
            elif not fails_finisher_rule(board):
                to_test = self._stuck_rule and board.history[-1:] == (RESHUFFLE,)
                families = [self._settle(board, suit) for suit in SUITS]
                if (node := (board.piles, board.up, board.down, board.reshuffles)) not in seen:
                    seen.add(node)
                    positions += STUCK_RULE_POSITIONS if to_test else 0
                    if not (to_test and fails_stuck_rule(board)):
                        path.append(self._children(board, families))
        self.complete &= not path
        return None

    def _family(self, arrangement: Arrangement) -> Family:
        if arrangement not in self._families:
            family = Family(arrangement, self._rules, self._family_size)
            self._families |= dict.fromkeys(family.routes, family)
            self.complete &= family.whole
        return self._families[arrangement]

    def _settle(self, board: Board, suit: str) -> Family:
        """Takes a suit back to its family's first arrangement."""
        family = self._family(arrangement := arrangement_of(board, suit))
        play(board, suit, [(target, source) for source, target in reversed(family.routes[arrangement])])
        return family

    def _children(self, board: Board, families: list[Family]) -> Iterator[Board]:
        children = [
            play(board.copy(), suit, route)
            for suit, family in zip(SUITS, families, strict=True)
            for route in self._ways_out(family)
        ]
        yield from sorted(children, key=lambda child: promise(child) + 2 * self._rng.random(), reverse=True)
        if board.reshuffles:
            yield from self._reshuffled(board, families)

    def _ways_out(self, family: Family) -> list[list[Shift]]:
        """One for each family that an exit leads to. From a family that was cut short, one for each chain."""
        if family not in self._exits:
            ways = {}
            for member, shift in sorted(family.exits, key=lambda way: founded(shifted(*way))):
                kind = self._family(shifted(member, shift)) if family.whole else shift[0]
                ways[kind] = [*family.routes[member], shift]
            self._exits[family] = list(ways.values())
        return self._exits[family]

    def _reshuffled(self, board: Board, families: list[Family], suits: str = SUITS) -> Iterator[Board]:
        """From every combination of these suits' arrangements."""
        for route in families[0].routes.values():
            child = play(board.copy(), suits[0], route)
            if len(suits) > 1:
                yield from self._reshuffled(child, families[1:], suits[1:])
            else:
                child.play(RESHUFFLE)
                yield child


# ---- Checking a deal, and a file of them


class Check(NamedTuple):
    proof: str = ""
    """Empty if the loss is not confirmed."""
    win: tuple[Move, ...] | None = None


def check(board: Board, limit: int = DEFAULT_LIMIT) -> Check:
    if fails_finisher_rule(board):
        return Check("finisher rule")
    if fails_stuck_rule(board):
        return Check("stuck cards")
    # A short search settles most. The later short ones can hardly prove a loss, but often find a win.
    short = SHORT_FAMILY, limit // (2 * SHORT_SEARCHES), False
    full = (FULL_FAMILY, limit, False)
    with_stuck_rule = (FULL_FAMILY, limit, True)
    searches = [short, full, *[short] * SHORT_SEARCHES, with_stuck_rule]
    for seed, (family_size, most, stuck_rule) in enumerate(searches):
        search = Search(board.rules, family_size, seed, stuck_rule=stuck_rule)
        if won := search.win(board, most):
            return Check(win=won.history)
        if search.complete:
            return Check("search")
    return Check()


USUAL_RULES = {"reshuffles_allowed": str(Rules.reshuffles), "transfer": "true", "takeback": "true"}
SWITCHES = {"true": True, "false": False}


def lost_deals(path: Path) -> Iterator[tuple[str, Board]]:
    """Each with its name. A row that cannot be read is an error, so that no loss is passed over."""
    if path.is_dir():
        table = pd.read_parquet(path, filters=[("end", "=", "unwinnable")]).astype(str)
    else:
        table = pd.read_csv(path, sep=None, engine="python", dtype=str, encoding="utf-8-sig")
    for cells in table.dropna(how="all").fillna("").to_dict("records"):
        row = USUAL_RULES | {str(name).strip().lower(): cell.strip().lower() for name, cell in cells.items()}
        row.setdefault("verdict", row.get("end", ""))
        if missing := [name for name in ("seed", "deal", "verdict") if not row.get(name)]:
            raise ValueError(f"a row has no {missing[0]}")
        name = f"{row['seed']}:{row['deal']}"
        if row["verdict"] not in ENDS or not {row["transfer"], row["takeback"]} <= SWITCHES.keys():
            raise ValueError(f"deal {name!r} has a verdict or a rule that crescent does not write")
        if row["verdict"] == "unwinnable":
            rules = Rules(
                int(row["reshuffles_allowed"]), SWITCHES[row["transfer"]], SWITCHES[row["takeback"]]
            )
            yield name, Board.deal(int(row["deal"]), seed=int(row["seed"]), rules=rules)


@click.command(help=__doc__)
@click.argument("path", metavar="RUN_OR_CSV", type=click.Path(exists=True, path_type=Path))
@click.option(
    "--limit",
    type=click.IntRange(min=0),
    default=DEFAULT_LIMIT,
    show_default=True,
    help="The positions and arrangements that a full search of one deal may look at.",
)
def main(path: Path, limit: int) -> None:
    try:
        deals = list({(name, board.rules): (name, board) for name, board in lost_deals(path)}.values())
    except (OSError, ValueError, csv.Error, InputError) as error:
        raise click.UsageError(f"cannot read deals from {path}: {str(error).splitlines()[0]}") from error
    checks = [(name, check(board, limit)) for name, board in tqdm(deals, unit=" deals", disable=None)]
    proofs = Counter(each.proof for _, each in checks if each.proof)
    click.echo(f"Confirmed {proofs.total():,} of {len(deals):,} losses.")
    for proof, number in proofs.most_common():
        click.echo(f"  {proof}: {number:,}")
    if unconfirmed := [name for name, each in checks if each == Check()]:
        click.echo(f"Not confirmed within the limit: {', '.join(unconfirmed)}")
    if wins := [f"{name} is won by: {' '.join(map(str, each.win))}" for name, each in checks if each.win]:
        raise click.ClickException("\n".join(["a deal that is marked unwinnable can be won.", *wins]))


if __name__ == "__main__":
    main()
