"""One suit's part of a position, and the moves within it.

A suit can reach only its foundations and the top chains of the piles that show it. An *arrangement*
records those. A chain's *base*, its lowest card, is known by a *tag*: twice its rank, plus one for the
second copy. `bases` is the set of tags. `chains` lists the chains by tag, lowest bits first, with a
two-bit code for each card: `BASE`, or whether it is `HIGHER` or `LOWER` than the card under it. At most
24 cards of a suit are on the piles, so the codes fit one word.
"""

import numpy as np

from crescent_cli.engine.cards import ACE_INDEX, KING_INDEX, RANK_COUNT
from crescent_cli.engine.native.intrinsics import as_int, pop_lowest
from crescent_cli.engine.native.jit import inline, inner
from crescent_cli.engine.position import MAX_LEGAL_MOVES, Position
from crescent_cli.engine.records import Record, new_record, record_type
from crescent_cli.game.rules import PILES
from crescent_cli.solver.proofs.exact.tables import NONE, key_words

BASE, HIGHER, LOWER = 1, 2, 3
CODE_BITS = 2
CODE_MASK = (1 << CODE_BITS) - 1
TAGS = 2 * RANK_COUNT

PACKED_SUIT = record_type(
    chains=np.int64,
    bases=np.int32,
    up=np.int16,  # the ranks on the foundations
    down=np.int16,
    family=np.int32,
    parent=np.int32,  # one reversible move nearer to the family's first arrangement
)
PACKED_SUIT_KEY = key_words(PACKED_SUIT, "family")
PackedSuit = Record

MOVER = record_type(
    # The top card of each chain. No two chains share a pile.
    rank=(np.int64, PILES),
    end=(np.int64, PILES),  # the bit after its code
    tag=(np.int64, PILES),
    showing=(np.int64, RANK_COUNT),  # by rank, a mask of chains
    results=(PACKED_SUIT, MAX_LEGAL_MOVES),  # one for each legal move
    count=np.int64,
    transfer=np.bool_,
    takeback=np.bool_,
)
"""The rules, and scratch space for `list_moves`."""
Mover = Record


def new_mover(pos: Position) -> Mover:
    mover = new_record(MOVER)
    mover["transfer"], mover["takeback"] = pos["transfer"], pos["takeback"]
    return mover


@inline
def rank_after(rank: int, code: int) -> int:
    """The rank of the card that lies on `rank` with this code."""
    if code == HIGHER:
        return ACE_INDEX if rank == KING_INDEX else rank + 1
    return KING_INDEX if rank == ACE_INDEX else rank - 1


@inline
def code_at(chains: int, at: int) -> int:
    return (chains >> at) & CODE_MASK


@inline
def with_card(chains: int, at: int, rank: int, under: int) -> int:
    """Inserts at a bit the code for a card that lies on the rank `under`, or on `NONE` for a base."""
    code = BASE
    if under != NONE:
        code = HIGHER if rank == rank_after(under, HIGHER) else LOWER
    return (chains & ((1 << at) - 1)) | (code << at) | ((chains >> at) << (at + CODE_BITS))


@inner
def list_moves(arrangement: PackedSuit, reversible: bool, mover: Mover) -> None:
    """Lists where the suit's reversible moves lead, or else where all its other moves do."""
    chains = arrangement.chains
    up = as_int(arrangement.up)
    down = as_int(arrangement.down)
    mover.count = 0
    for source in range(_find_tops(arrangement, mover)):
        rank = mover.rank[source]
        at = mover.end[source] - CODE_BITS
        loose = code_at(chains, at) != BASE
        bases = arrangement.bases if loose else arrangement.bases & ~(1 << mover.tag[source])
        rest = (chains & ((1 << at) - 1)) | ((chains >> mover.end[source]) << at)
        if reversible == (loose and mover.takeback):
            if rank == up + 1:
                _add(mover, rest, bases, rank, down)
            if rank == down - 1:
                _add(mover, rest, bases, up, rank)
        if reversible == loose:
            _add_landings(mover, rank, at, rest, bases, up, down)
    if not reversible:
        return
    bases = as_int(arrangement.bases)
    nowhere = TAGS * CODE_BITS
    if mover.transfer and up + 1 == down:
        if up != ACE_INDEX:
            _add(mover, chains, bases, up - 1, up)
        if down != KING_INDEX:
            _add(mover, chains, bases, down, down + 1)
    if mover.takeback and up != ACE_INDEX:
        _add_landings(mover, up, nowhere, chains, bases, up - 1, down)
    if mover.takeback and down != KING_INDEX:
        _add_landings(mover, down, nowhere, chains, bases, up, down + 1)


@inline
def _find_tops(arrangement: PackedSuit, mover: Mover) -> int:
    """Describes the top card of each chain, and returns how many there are."""
    chain = -1
    rank = as_int(0)
    at = as_int(0)
    bases = as_int(arrangement.bases)
    while arrangement.chains >> at:
        code = code_at(arrangement.chains, at)
        if code == BASE:
            chain += 1
            mover.tag[chain], bases = pop_lowest(bases)
            rank = mover.tag[chain] // 2
        else:
            rank = rank_after(rank, code)
        at += CODE_BITS
        mover.rank[chain] = rank
        mover.end[chain] = at
    for rank in range(RANK_COUNT):
        mover.showing[rank] = 0
    for each in range(chain + 1):
        mover.showing[mover.rank[each]] |= 1 << each
    return chain + 1


@inline
def _add_landings(mover: Mover, rank: int, gap: int, chains: int, bases: int, up: int, down: int) -> None:
    """Puts a card on each neighbour in turn. Its old code has been cut from `chains` at the bit `gap`."""
    targets = mover.showing[rank_after(rank, HIGHER)] | mover.showing[rank_after(rank, LOWER)]
    while targets:
        target, targets = pop_lowest(targets)
        end = as_int(mover.end[target])
        if end > gap:
            end -= CODE_BITS
        _add(mover, with_card(chains, end, rank, mover.rank[target]), bases, up, down)


@inline
def _add(mover: Mover, chains: int, bases: int, up: int, down: int) -> None:
    result = mover.results[mover.count]
    result.chains = chains
    result.bases = bases
    result.up = up
    result.down = down
    mover.count += 1
